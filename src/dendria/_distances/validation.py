"""Checks of distances that the user supplies. Rounding errors pass; anything more is refused."""

from typing import Any, NoReturn

import numpy as np

from dendria._errors import InputError
from dendria._messages import Wording, message
from dendria._runtime.memory import require_available
from dendria._runtime.progress import stage
from dendria._runtime.resources import spans
from dendria._space.space import LARGEST_DISTANCE, all_pairs
from dendria._space.tiles import row_offset
from dendria._types import Array, Ids

_STRIPE_CELLS = 2**18
_BLOCK_CELLS = 2**20
_SAMPLE = 10_000


_CHECKING = message("checking_distances", "Checking distances")
_SAVE_NATIVE = message(
    "save_native_floats",
    "Save them with numpy.save as native floats from 0 up, and pass the file's name.",
    shell="Save them in a .npy file as native floats from 0 up.",
)
_SAVE_CONDENSED = message(
    "save_condensed",
    "Save them in condensed form with numpy.save, and give from_condensed the file's name.",
    shell="Save them in condensed form in a .npy file, and give that with --distances.",
)
_MISSING = Wording(
    "missing_distance",
    "The distance between rows {row!r} and {other_row!r} is missing. "
    "Give a finite number from 0 to 1e300 for every pair.",
)
_NEGATIVE = Wording(
    "negative_distance",
    "The distance between rows {row!r} and {other_row!r} is negative: {value}. "
    "Give a finite number from 0 to 1e300 for every pair.",
)
_HUGE = Wording(
    "huge_distance",
    "The distance between rows {row!r} and {other_row!r} is {value}. "
    "Give a finite number from 0 to 1e300 for every pair.",
)
_DIAGONAL_OF_ONES = Wording(
    "diagonal_of_ones",
    "Row {row!r} is at {value:g} from itself, not at 0. These look like similarities: "
    "pass 1 - matrix.",
    shell="Row {row!r} is at {value:g} from itself, not at 0. These look like similarities: "
    "subtract each from 1.",
)
_DIAGONAL_NOT_ZERO = Wording(
    "diagonal_not_zero", "Row {row!r} is at {value:g} from itself, not at 0. Set it to 0."
)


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


def _refuse_entry(condensed: Array, place: int, ids: Ids) -> NoReturn:
    numbers, value = np.arange(len(ids)), condensed[place]
    offsets = row_offset(numbers, len(ids))
    row = int(np.searchsorted(offsets + numbers + 1, place, side="right")) - 1
    if np.isnan(value):
        fault = _MISSING
    elif value < 0:
        fault = _NEGATIVE
    else:
        fault = _HUGE
    raise InputError(fault(row=ids[row], other_row=ids[place - offsets[row]], value=value))


def own_copy(values: Array) -> Array:
    """Floats that nobody else will write to. A file that is mapped read-only is not copied."""
    if (
        values.dtype == float_type(values)
        and values.flags.contiguous
        and _is_read_only_file(values)
    ):
        return np.asarray(values)
    return _copied(values)


def _copied(values: Array) -> Array:
    dtype = np.dtype(float_type(values))
    purpose = message("copy_of_distances", "A copy of {n_pairs:,} distances", n_pairs=len(values))
    require_available(len(values) * dtype.itemsize, purpose, _SAVE_NATIVE)
    copy = np.empty(len(values), dtype)
    for start, stop in spans(0, len(values), _BLOCK_CELLS):
        copy[start:stop] = values[start:stop]
    return copy


def _is_read_only_file(values: Any) -> bool:
    while isinstance(values, np.ndarray) and not isinstance(values, np.memmap):
        values = values.base
    return isinstance(values, np.memmap) and values.mode == "r" and values.flags.aligned


def checked_condensed(condensed: Array, ids: Ids) -> Array:
    """Condensed distances with negative rounding errors set to 0, in place if that is possible."""
    slack = None
    with stage(_CHECKING, len(condensed)) as report:
        for start, stop in spans(0, len(condensed), _BLOCK_CELLS):
            block = condensed[start:stop]
            if not 0 <= float(block.min()) <= float(block.max()) <= LARGEST_DISTANCE:
                slack = slack or _tolerances(condensed)[1]
                valid = (block >= -slack) & (block <= np.float64(LARGEST_DISTANCE))
                if not valid.all():
                    _refuse_entry(condensed, start + int(np.argmin(valid)), ids)
                if not condensed.flags.writeable:
                    condensed = _copied(condensed)
                np.maximum(block, 0, out=condensed[start:stop])
            report(stop)
    return condensed


def upper_triangle(square: Array, ids: Ids) -> Array:
    """The entries above the diagonal of a symmetric matrix with zeros on that diagonal."""
    n_rows = len(square)
    relative, absolute = _tolerances(square)
    diagonal = square.diagonal().astype(float)
    if not (zero := np.abs(diagonal) <= absolute).all():
        row = int(np.argmin(zero))
        fault = _DIAGONAL_OF_ONES if np.allclose(diagonal, 1) else _DIAGONAL_NOT_ZERO
        raise InputError(fault(row=ids[row], value=diagonal[row]))
    n_pairs = n_rows * (n_rows - 1) // 2
    dtype = np.dtype(float_type(square))
    require_available(n_pairs * dtype.itemsize, all_pairs(n_rows), _SAVE_CONDENSED)
    condensed: Array = np.empty(n_pairs, dtype)
    for top, bottom in spans(0, n_rows, 1 + _STRIPE_CELLS // n_rows):
        upper, lower = square[top:bottom, top:].astype(float), square[top:, top:bottom].T
        with np.errstate(invalid="ignore"):
            differs = ~(np.abs(upper - lower) <= absolute + relative * np.abs(upper))
        if (differs := differs & np.isfinite(upper)).any():  # the others are refused later
            row, column = top + np.argwhere(differs)[0]
            raise InputError(
                "asymmetric_distance",
                "The distance from row {row!r} to {other_row!r} is {there}, but the other way it "
                "is {back}. Give a symmetric matrix.",
                row=ids[row],
                other_row=ids[column],
                there=square[row, column],
                back=square[column, row],
            )
        start, above = row_offset(top, n_rows) + top + 1, np.triu(np.ones(upper.shape, bool), 1)
        condensed[start : start + above.sum()] = upper[above]
    return condensed
