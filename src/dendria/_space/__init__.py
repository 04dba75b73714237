"""Spaces: where algorithms get distances and neighbours from."""
