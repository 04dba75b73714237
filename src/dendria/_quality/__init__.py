"""Judging a tree and its clusters, and laying them out."""
