"""Where points are measured from before they are rounded. The error grows with that distance.

One origin amid the rows serves, unless they lie in tight groups far apart. Then each group gets an
origin of its own, which keeps the distances within it and folds the groups together.

Let u lead from the origin of y to that of x. Then the true difference is x - y + u, which is at
least as long as the folded one if neither point reaches a quarter of the way to the other's origin.
That holds for centroids if it does for rows. So a lower bound on a folded distance is a true one.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from dendria._runtime.blas import blas_threads
from dendria._runtime.resources import run_tasks, spans
from dendria._types import Floats, Ints

_SAMPLE = 255
_MOST_GROUPS = 32
_LEAST_DROP = 4  # in the squared distance to the nearest seed, once each group has one
_CELLS_PER_TASK = 2**18
_MOST_RADII = 1e6
_QUARTER = 0.24  # and the rest is for rounding


class Origins(NamedTuple):
    """An origin for each cluster."""

    points: Floats
    number_of: Ints
    """For each cluster, the line of its origin."""
    extent: float
    """No coordinate is farther than this from its origin's."""


def common_origin(rows: Floats, clusters: Ints) -> Origins:
    """One origin for the listed rows."""
    origin = np.median(rows[clusters[:: 1 + len(clusters) // _SAMPLE]], axis=0)

    def extent_of(span: tuple[int, int]) -> float:
        some = rows[slice(*span)] if len(clusters) == len(rows) else rows[clusters[slice(*span)]]
        return float(max(some.max() - origin.min(), origin.max() - some.min()))

    extent = max(run_tasks(extent_of, _pieces(len(clusters), len(origin))))
    return Origins(origin[None], np.zeros(len(rows), np.int64), extent)


def folding_origins(rows: Floats) -> Origins | None:
    """An origin for each of several far groups; None if the rows do not lie in such groups."""
    if (found := _centres_of_groups(rows[:: 1 + len(rows) // _SAMPLE])) is None:
        return None
    centres, radius = found
    # Groups are set about a radius apart, or each would crowd the others' lists.
    directions = np.random.default_rng(0).normal(size=centres.shape) / np.sqrt(rows.shape[1])
    origins, steps = centres - radius * directions, centres - centres[0]

    def fold(span: tuple[int, int]) -> tuple[Ints, float]:
        some, extent = rows[slice(*span)], 0.0
        groups = np.argmin((steps**2).sum(axis=1) - 2 * (some - centres[0]) @ steps.T, axis=1)
        for group in np.unique(groups):
            points, ways = some[groups == group] - origins[group], origins - origins[group]
            if (points @ ways.T > _QUARTER * (ways**2).sum(axis=1)).any():
                return groups, math.inf
            extent = max(extent, np.abs(points).max())
        return groups, extent

    with blas_threads(1):
        groups, extents = zip(*run_tasks(fold, _pieces(*rows.shape)), strict=True)
    # Far beyond the radius, rounding could outweigh its share of the quarter.
    is_safe = max(extents) < _MOST_RADII * radius
    return Origins(origins, np.concatenate(groups), max(extents)) if is_safe else None


def _centres_of_groups(sample: Floats) -> tuple[Floats, float] | None:
    """The centres and a radius, from seeds that are each the farthest row from those before.

    The groups have all had a seed where that distance drops most.
    """
    squares = [_squares_to(sample[0], sample)]
    nearest, farthest = squares[0], []
    for _ in range(min(_MOST_GROUPS, len(sample) // 2)):
        farthest.append(nearest.max())
        squares.append(_squares_to(sample[nearest.argmax()], sample))
        nearest = np.minimum(nearest, squares[-1])
    drops = [before / after if after else 0 for before, after in itertools.pairwise(farthest)]
    if max(drops, default=0) < _LEAST_DROP:
        return None
    n_groups = int(np.argmax(drops)) + 2
    groups = np.argmin(squares[:n_groups], axis=0)
    centres = np.array([sample[groups == group].mean(axis=0) for group in range(n_groups)])
    return centres, float(np.sqrt(_squares_to(centres[groups], sample).max()))


def _squares_to(points: Floats, rows: Floats) -> Floats:
    differences = rows - points
    return np.asarray(np.einsum("ij,ij->i", differences, differences))


def _pieces(n_rows: int, width: int) -> list[tuple[int, int]]:
    return spans(0, n_rows, 1 + _CELLS_PER_TASK // width)
