"""Minimum spanning trees, which give single linkage and Genie."""
