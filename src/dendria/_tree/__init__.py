"""The tree, its cuts, and passes over it."""
