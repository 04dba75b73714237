"""Putting new rows into the clusters of an analysis."""
