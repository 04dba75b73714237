"""Columns of any kind as coordinates, on which numbers and categories have a like say.

Missing coordinates are filled in from the rows that are most alike in the others, as in Troyanskaya
and others (2001), Bioinformatics 17, 520-525.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from dendria._jit import inline, kernel
from dendria._measures.scaling import without_wild_cells
from dendria._runtime.resources import run_tasks, spans
from dendria._types import Floats

_MISMATCH = 1 / 3
"""How far apart two categories are, where a column of many numbers spans 1.

That is about the mean difference between two numbers of a column.
"""

_MOST_LEVELS = 24
_KNEE_QUANTILE = 0.1
_FARTHEST = 1e100  # squares of it stay finite

MOST_DONORS = 1000

_NEAREST = 5
_PRODUCTS_PER_TASK = 2**25


class Amount(NamedTuple):
    """A numeric, ordinal or yes/no column, as one coordinate."""

    knee: float | None
    """If the logarithm is taken, the size below which it turns into a straight line."""
    origin: float
    unit: float

    @property
    def width(self) -> int:
        """The number of coordinates."""
        return 1

    def __call__(self, cells: Floats) -> Floats:
        """A line of coordinates for each cell."""
        with np.errstate(over="ignore"):
            scaled = (signed_log(cells, self.knee) - self.origin) / self.unit
        return np.asarray(scaled.clip(-_FARTHEST, _FARTHEST)[:, None])


class Category(NamedTuple):
    """A nominal column, as the corners of a simplex."""

    levels: Floats
    """The commonest. All others lie at one place that is as far from each of those."""
    known: Floats
    """All that were seen. Any other says as little as a missing cell."""

    @property
    def width(self) -> int:
        """The number of coordinates."""
        return len(self.levels) if len(self.levels) > 2 else 1

    def __call__(self, cells: Floats) -> Floats:
        """A line of coordinates for each cell."""
        corners = np.where(
            np.isin(cells, self.known)[:, None], cells[:, None] == self.levels, np.nan
        )
        if self.width == 1:
            return np.asarray((corners[:, 1:] - corners[:, :1]) * (_MISMATCH / 2))
        return np.asarray(corners * (_MISMATCH / np.sqrt(2)))


Coding: TypeAlias = Amount | Category


def knee_of(cells: Floats) -> float:
    """A size that a tenth of the cells other than 0 are under. None of them may be missing.

    It is at least that of most negative cells, or a hump around 0 would be pulled in two.
    """
    knee = np.quantile(np.abs(cells[cells != 0]), _KNEE_QUANTILE, method="lower")
    if (cells < 0).mean() > _KNEE_QUANTILE:
        knee = max(knee, -np.quantile(cells[cells < 0], _KNEE_QUANTILE, method="lower"))
    return float(knee)


def signed_log(cells: Floats, knee: float | None) -> Floats:
    """log(1 + |x| / knee) with the sign of x, which unlike a plain logarithm takes any number."""
    if knee is None:
        return cells
    with np.errstate(over="ignore"):
        return np.asarray(np.sign(cells) * np.log1p(np.minimum(np.abs(cells) / knee, _FARTHEST)))


def tame_cells(ascending: Floats) -> Floats:
    """The cells that are not wild. Where most have one value, such as 0, the others set the bar."""
    is_usual = ascending == ascending[len(ascending) // 2]
    if 2 * is_usual.sum() <= len(ascending) or is_usual.all():
        return without_wild_cells(ascending)
    return np.sort(np.append(ascending[is_usual], without_wild_cells(ascending[~is_usual])))


def fit_coding(cells: Floats, kind: str, takes_log: bool) -> Coding | None:
    """The coordinates for a column with these cells; None if it is constant."""
    ascending = np.sort(cells[cells == cells])
    if len(ascending) == 0 or ascending[0] == ascending[-1]:
        return None
    if kind == "nominal":
        levels, counts = np.unique(ascending, return_counts=True)
        return Category(np.sort(levels[np.argsort(-counts, kind="stable")[:_MOST_LEVELS]]), levels)
    knee = knee_of(ascending) if takes_log else None
    tame = tame_cells(signed_log(ascending, knee))
    n_steps = np.count_nonzero(np.diff(tame))
    if n_steps == 0:
        return None
    # The fewer values a column has, the more it is like a category: two are one mismatch apart.
    return Amount(knee, tame[0], (tame[-1] - tame[0]) * (1 + (1 / _MISMATCH - 1) / n_steps))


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
                    difference = own - means[axis, donor]
                    distances[donor] += difference * difference + doubts[axis, donor]
        for axis in range(len(cells)):
            if math.isnan(points[row, axis]):
                points[row, axis] = _mean_of_nearest(cells[axis], distances, nearest)


def fill_in(points: Floats, donors: Floats) -> None:
    """Replace each NaN by the mean of the five nearest donors that have that coordinate."""
    incomplete = np.flatnonzero(np.isnan(points).any(axis=1))
    cells = np.ascontiguousarray(donors.T)
    # A donor's own missing cell counts with the squared difference that is to be expected of it.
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
