"""The multiscale bootstrap of a tree's branches."""
