"""Recognising a matrix of distances."""

import numpy as np

from dendria._types import Array

_ROUNDING = 1e-9


def looks_like_distances(values: Array) -> bool:
    """Whether a 2-D array is more likely distances than rows.

    It is if it is square with three rows or more, symmetric, zero on the diagonal, nowhere
    negative and not all 0/1. Rounding errors are allowed for.
    """
    rows, columns = values.shape
    if rows != columns or rows < 3 or values.dtype.kind == "b":
        return False
    slack = _ROUNDING * float(np.abs(values[0]).max())
    if not np.isfinite(slack) or not (np.abs(values.diagonal()) <= slack).all():
        return False
    # Row by row, so that rows which are not distances are turned down at the first one.
    for number, row in enumerate(values):
        if not ((row >= -slack).all() and np.allclose(row, values[:, number], atol=slack)):
            return False
    return any(((row != 0) & (row != 1)).any() for row in values)


def looks_like_mistyped_distances(square: Array) -> bool:
    """Whether a square has a zero diagonal, and most pairs are one positive number both ways."""
    if len(square) < 3 or square.diagonal().any() or np.isin(square, (0, 1)).all():
        return False
    agreeing = np.count_nonzero((square == square.T) & (square > 0))
    return bool(2 * agreeing > len(square) * (len(square) - 1))
