"""Settling what the user left open, before the tree is built."""
