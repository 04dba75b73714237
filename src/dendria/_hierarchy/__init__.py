"""The algorithms that build trees, one to a file, and the choice among them."""
