"""The rows as points in a few dimensions."""
