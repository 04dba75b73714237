"""Filling in missing coordinates from the rows that are most alike in the others.

Troyanskaya and others (2001), Bioinformatics 17, 520-525.
"""

import math

import numpy as np

from dendria._jit import inline, kernel
from dendria._runtime.resources import run_tasks, spans
from dendria._types import Floats

MOST_DONORS = 1000

_NEAREST = 5
_PRODUCTS_PER_TASK = 2**25


@inline
def _mean_of_nearest(cells: Floats, distances: Floats, nearest: Floats) -> float:
    """The mean cell of the nearest donors that have one. Of equally near ones, the first."""
    last = len(nearest) - 1
    for rank in range(last + 1):
        nearest[rank, 0] = math.inf
    for donor in range(len(cells)):
        if distances[donor] < nearest[last, 0] and not math.isnan(cells[donor]):
            rank = last
            while rank > 0 and distances[donor] < nearest[rank - 1, 0]:
                nearest[rank, 0], nearest[rank, 1] = nearest[rank - 1, 0], nearest[rank - 1, 1]
                rank -= 1
            nearest[rank, 0], nearest[rank, 1] = distances[donor], cells[donor]
    total, count = 0.0, 0
    while count <= last and nearest[count, 0] < math.inf:
        total += nearest[count, 1]
        count += 1
    return total / max(count, 1)


@kernel
def _fill(
    points: Floats, cells: Floats, means: Floats, doubts: Floats, distances: Floats, nearest: Floats
) -> None:
    """The donors' arrays have a line for each coordinate."""
    for row in range(len(points)):
        for donor in range(len(distances)):
            distances[donor] = 0.0
        for axis in range(len(cells)):
            own = points[row, axis]
            if not math.isnan(own):
                for donor in range(len(distances)):
                    gap = own - means[axis, donor]
                    distances[donor] += gap * gap + doubts[axis, donor]
        for axis in range(len(cells)):
            if math.isnan(points[row, axis]):
                points[row, axis] = _mean_of_nearest(cells[axis], distances, nearest)


def fill_in(points: Floats, donors: Floats) -> None:
    """Replace each NaN by the mean of the five nearest donors that have that coordinate."""
    incomplete = np.flatnonzero(np.isnan(points).any(axis=1))
    cells = np.ascontiguousarray(donors.T)
    # A donor's own missing cell counts with the squared gap that is to be expected of it.
    known = np.ma.masked_invalid(cells)
    means = np.where(known.mask, known.mean(axis=1, keepdims=True).filled(0), cells)
    doubts = np.where(known.mask, known.var(axis=1, keepdims=True).filled(0), 0)
    n_nearest = np.clip(len(donors) // _NEAREST, 1, _NEAREST)  # of a few rows, five are not near

    def fill(span: tuple[int, int]) -> None:
        rows = incomplete[slice(*span)]
        part = points[rows]
        _fill(part, cells, means, doubts, np.empty(len(donors)), np.empty((n_nearest, 2)))
        points[rows] = part

    run_tasks(fill, spans(0, len(incomplete), 1 + _PRODUCTS_PER_TASK // cells.size))
