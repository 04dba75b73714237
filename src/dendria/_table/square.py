"""Recognising a matrix of distances or of similarities, and making distances of it."""

from typing import NamedTuple

import numpy as np

from dendria._errors import InputError
from dendria._messages import Argument, Message
from dendria._table.notes import MAY_BE_SIMILARITIES, SIMILARITIES_TURNED
from dendria._types import Array, Floats, Ids

AS_ROWS = Argument("distances", False, "--rows")
"""The option that keeps a file from being read as distances."""

AS_SIMILARITIES = Argument("similarities", True, "--similarities")

_ROUNDING = 4e-6  # what float32 arithmetic leaves, even after it is saved as text


class Square(NamedTuple):
    """A full matrix of distances or similarities."""

    values: Floats
    ids: Ids
    has_diagonal: bool = True
    """Whether the file shows, by its diagonal or a heading, which of the two they are."""
    says_similarities: bool = False


def looks_like_distances(values: Array) -> bool:
    """Whether a 2-D array is more likely distances than rows.

    It is if it is square with three rows or more, symmetric, zero on the diagonal, nowhere
    negative and not all 0/1. Rounding errors are allowed for.
    """
    if (slack := _slack(values)) is None or not (np.abs(values.diagonal()) <= slack).all():
        return False
    return _is_symmetric(values, slack) and bool(values.min() >= -slack)


def looks_like_similarities(values: Array) -> bool:
    """The same for a square in which each row is most like itself, as with correlations."""
    if (slack := _slack(values)) is None or not (values.diagonal() > slack).all():
        return False
    if not _is_symmetric(values, slack):
        return False
    # A few rows can be symmetric by design. Among more, this is a covariance matrix or the like.
    return len(values) > 5 or bool((values.max(axis=1) <= values.diagonal() + slack).all())


def _slack(values: Array) -> float | None:
    """How far rounding may have moved an entry; None if the array cannot be such a matrix."""
    rows, columns = values.shape
    if rows != columns or rows < 3 or values.dtype.kind == "b":
        return None
    largest = float(np.abs(values[0]).max())
    # A cosine distance is rounded as a part of 1, however small it is.
    scale = max(largest, min(1.0, 100 * largest))
    return _ROUNDING * scale if np.isfinite(largest) else None


def _is_symmetric(values: Array, slack: float) -> bool:
    """Row by row, so that ordinary rows are turned down at the first. A 0/1 table is not asked."""
    for number, row in enumerate(values):
        if not np.allclose(row, values[:, number], atol=slack):
            return False
    return any(((row != 0) & (row != 1)).any() for row in values)


def looks_like_mistyped_distances(square: Array) -> bool:
    """Whether a square has a zero diagonal, and most pairs are one positive number both ways."""
    if len(square) < 3 or square.diagonal().any() or np.isin(square, (0, 1)).all():
        return False
    agreeing = np.count_nonzero((square == square.T) & (square > 0))
    return bool(2 * agreeing > len(square) * (len(square) - 1))


def distances_in(
    square: Square, distances: bool | None, similarities: bool, notes: list[Message]
) -> Floats:
    """The distances that a matrix stands for, given what the user has said that it is."""
    values = square.values
    if similarities or (square.says_similarities and not distances):
        values = _turned(square, notes)
    elif not distances and looks_like_similarities(values):
        raise InputError(
            "file_holds_similarities",
            "The file holds a symmetric matrix whose diagonal is not zero, so these may be "
            "similarities or correlations. Say that they are ({option}), or read the file as "
            "ordinary rows ({other}).",
            option=AS_SIMILARITIES,
            other=AS_ROWS,
        )
    elif not (distances or square.has_diagonal):
        notes.append(MAY_BE_SIMILARITIES(option=AS_SIMILARITIES))
    if looks_like_distances(values):  # so whatever is amiss is rounding
        values = np.maximum(np.triu(values, 1), 0)
        values = values + values.T
    return values


def _turned(square: Square, notes: list[Message]) -> Floats:
    """Similarities as distances. Without a diagonal, full likeness is taken to be 1 or 100."""
    values = square.values
    if square.has_diagonal and not values.diagonal().any():
        raise InputError(
            "similarities_with_zero_diagonal",
            "The diagonal is zero, so these are distances. Leave out {option}.",
            option=AS_SIMILARITIES,
        )
    top = float(np.nanmax(values))
    if not square.has_diagonal:
        top = next((full for full in (1.0, 100.0) if top <= full * (1 + 1e-6)), top)
    notes.append(SIMILARITIES_TURNED(top=top))
    turned = np.maximum(top - values, 0)
    np.fill_diagonal(turned, 0)
    return turned
