"""Preparing each row by itself. Dense and sparse rows alike are runs of one flat array.

Missing cells are left out of every statistic and stay missing.
"""

import math

import numpy as np

from dendria._errors import InputError
from dendria._jit import inline, kernel
from dendria._messages import Wording
from dendria._runtime.resources import run_tasks, spans
from dendria._types import Array, Floats, Ids

_CELLS_PER_TASK = 2**19
_ALL_ZEROS = Wording(
    "row_without_direction",
    "Row {row!r} is all zeros, so it has no direction. Drop it, or use another measure.",
)
_NO_SHARES = Wording(
    "row_without_shares",
    "Row {row!r} is all zeros, so it has no shares. Drop it, or use another measure.",
)
_CONSTANT = Wording(
    "row_without_correlation",
    "Row {row!r} is constant, so it has no correlation. Drop it, or use another measure.",
)


@inline
def _shrink_to_unit_peak(row: Floats) -> bool:
    """Divide by the largest magnitude, so that no sum overflows. Report whether there is one."""
    peak = 0.0
    for cell in row:
        peak = abs(cell) if abs(cell) > peak else peak
    if peak > 0:
        for index in range(len(row)):
            row[index] /= peak
    return peak > 0


@inline
def _centre(row: Floats) -> None:
    # Measured from one of its own cells, a constant row is exactly 0 and an offset costs no digits.
    origin, total, count = math.nan, 0.0, 0
    for cell in row:
        if cell == cell:
            origin = origin if count else cell
            total += (0.5 * cell - 0.5 * origin) / len(row)  # divided so as not to overflow
            count += 1
    mean = total * (len(row) / max(count, 1))
    for index in range(len(row)):
        row[index] = (0.5 * row[index] - 0.5 * origin) - mean


@kernel
def _normalise(cells: Floats, starts: Array, centred: bool, by_squares: bool) -> int:
    """Scale each row to length 1 or to sum 1. Return the first row of zeros, or -1."""
    for number in range(len(starts) - 1):
        row = cells[starts[number] : starts[number + 1]]
        if centred:
            _centre(row)
        if not _shrink_to_unit_peak(row):
            return number
        total = 0.0
        for cell in row:
            total += 0.0 if cell != cell else cell * cell if by_squares else cell
        inverse = 1 / (math.sqrt(total) if by_squares else total)
        for index in range(len(row)):
            row[index] *= inverse
    return -1


def _normalise_or_refuse(
    cells: Floats, starts: Array, ids: Ids, fault: Wording, *, centred: bool, by_squares: bool
) -> None:
    def normalise(span: tuple[int, int]) -> int:
        return _normalise(cells, starts[span[0] : span[1] + 1], centred, by_squares)

    tasks = spans(0, len(ids), 1 + _CELLS_PER_TASK * len(ids) // max(len(cells), 1))
    for (first, _), row in zip(tasks, run_tasks(normalise, tasks), strict=True):
        if row >= 0:
            raise InputError(fault(row=ids[first + row]))


def to_unit_length(cells: Floats, starts: Array, ids: Ids) -> None:
    """Scale rows to length 1."""
    _normalise_or_refuse(cells, starts, ids, _ALL_ZEROS, centred=False, by_squares=True)


def to_unit_sum(cells: Floats, starts: Array, ids: Ids) -> None:
    """Scale rows to add up to 1."""
    _normalise_or_refuse(cells, starts, ids, _NO_SHARES, centred=False, by_squares=False)


def to_root_shares(cells: Floats, starts: Array, ids: Ids) -> None:
    """Replace amounts by the roots of their shares of the row."""
    to_unit_sum(cells, starts, ids)
    np.sqrt(cells, out=cells)


def to_centred_logs(cells: Floats, starts: Array, ids: Ids) -> None:
    """Replace the positive cells of dense rows by their logarithms, with mean 0 in each row."""
    rows = np.log(cells, out=cells).reshape(len(ids), -1)
    rows -= rows.mean(axis=1, keepdims=True)


def to_centred_unit_length(cells: Floats, starts: Array, ids: Ids) -> None:
    """Give rows mean 0 and length 1."""
    _normalise_or_refuse(cells, starts, ids, _CONSTANT, centred=True, by_squares=True)


def to_weighted_unit_length(
    cells: Floats, starts: Array, ids: Ids, *, weights: Floats, centred: bool
) -> None:
    """Make the plain cosine of complete dense rows their weighted cosine or correlation."""
    rows = cells.reshape(len(ids), -1)
    weights = weights / weights.sum()
    if centred:
        rows -= rows[:, [weights.argmax()]]  # as in `_centre`
        rows -= (rows * weights).sum(axis=1, keepdims=True)
    rows *= np.sqrt(weights)
    fault = _CONSTANT if centred else _ALL_ZEROS
    _normalise_or_refuse(cells, starts, ids, fault, centred=False, by_squares=True)


@kernel
def _rank(rows: Floats, orders: Array) -> None:
    for number in range(len(rows)):
        row, order = rows[number], orders[number]
        start = 0
        while start < len(row) and not math.isnan(row[order[start]]):
            stop = start + 1
            while stop < len(row) and row[order[stop]] == row[order[start]]:
                stop += 1
            for place in range(start, stop):
                row[order[place]] = (start + stop) / 2
            start = stop


def to_centred_ranks(cells: Floats, starts: Array, ids: Ids) -> None:
    """Replace dense rows by their ranks, with mean 0 and length 1."""
    rows = cells.reshape(len(ids), -1)

    def rank(span: tuple[int, int]) -> None:
        block = rows[slice(*span)]
        _rank(block, np.argsort(block, axis=1))

    run_tasks(rank, spans(0, len(rows), 1 + _CELLS_PER_TASK // rows.shape[1]))
    to_centred_unit_length(cells, starts, ids)
