"""Checks of distances that the user supplies. Rounding errors pass; anything more is refused."""

from typing import Any, NoReturn

import numpy as np

from dendria._errors import InputError
from dendria._resources import spans
from dendria._space.space import LARGEST_DISTANCE
from dendria._space.tiles import row_offset
from dendria._types import Array, Ids

_STRIPE_CELLS = 2**18
_SAMPLE = 10_000


def float_type(values: Array) -> type:
    """float32 stays as it is; everything else is held as float64."""
    return np.float32 if values.dtype.kind == "f" and values.dtype.itemsize == 4 else np.float64


def _tolerances(values: Array) -> tuple[float, float]:
    """How far rounding may have moved an entry: relative to itself, and in absolute terms."""
    epsilon = float(np.finfo(float_type(values)).eps)
    sample = values.flat[:: 1 + values.size // _SAMPLE].astype(float)
    sample = sample[np.isfinite(sample) & (sample > 0)]
    typical = float(np.percentile(sample, 75)) if len(sample) else 1.0
    return epsilon ** (2 / 3), 256 * epsilon * typical


def _refuse_entry(value: Any, first: Any, second: Any) -> NoReturn:
    fault = "is missing" if np.isnan(value) else f"is {'negative: ' if value < 0 else ''}{value}"
    raise InputError(
        f"The distance between rows {first!r} and {second!r} {fault}. "
        "Give a finite number from 0 to 1e300 for every pair."
    )


def checked_condensed(values: Array, ids: Ids) -> Array:
    """A copy of condensed distances, with negative rounding errors set to 0."""
    condensed: Array = np.array(values, float_type(values))
    low, high = float(condensed.min(initial=0)), float(condensed.max(initial=0))
    if not 0 <= low <= high <= LARGEST_DISTANCE:
        _, slack = _tolerances(condensed)
        valid = (condensed >= -slack) & (condensed <= np.float64(LARGEST_DISTANCE))
        if not valid.all():
            place, numbers = int(np.argmin(valid)), np.arange(len(ids))
            offsets = row_offset(numbers, len(ids))
            row = int(np.searchsorted(offsets + numbers + 1, place, side="right")) - 1
            _refuse_entry(condensed[place], ids[row], ids[place - offsets[row]])
        np.maximum(condensed, 0, out=condensed)
    return condensed


def upper_triangle(square: Array, ids: Ids) -> Array:
    """The entries above the diagonal of a symmetric matrix with zeros on that diagonal."""
    n_rows = len(square)
    relative, absolute = _tolerances(square)
    diagonal = square.diagonal().astype(float)
    if not (zero := np.abs(diagonal) <= absolute).all():
        row = int(np.argmin(zero))
        similar = np.allclose(diagonal, 1)
        raise InputError(
            f"Row {ids[row]!r} is at {diagonal[row]:g} from itself, not at 0. "
            + ("These look like similarities: pass 1 - matrix." if similar else "Set it to 0.")
        )
    condensed: Array = np.empty(n_rows * (n_rows - 1) // 2, float_type(square))
    for top, bottom in spans(0, n_rows, 1 + _STRIPE_CELLS // n_rows):
        upper, lower = square[top:bottom, top:].astype(float), square[top:, top:bottom].T
        with np.errstate(invalid="ignore"):
            differs = ~(np.abs(upper - lower) <= absolute + relative * np.abs(upper))
        if (differs := differs & np.isfinite(upper)).any():  # the others are refused later
            row, column = top + np.argwhere(differs)[0]
            raise InputError(
                f"The distance from row {ids[row]!r} to {ids[column]!r} is {square[row, column]}, "
                f"but the other way it is {square[column, row]}. Give a symmetric matrix."
            )
        start, above = row_offset(top, n_rows) + top + 1, np.triu(np.ones(upper.shape, bool), 1)
        condensed[start : start + above.sum()] = upper[above]
    return condensed
