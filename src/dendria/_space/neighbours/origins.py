"""Where points are measured from before they are rounded. The error grows with that distance.

One origin amid the rows serves, unless they lie in tight groups far apart. Then each group gets an
origin of its own. That keeps the distances within a group, and folds the groups so close together
that no distance between two of them grows. So a lower bound on a folded distance is a true one.
"""

import itertools
from typing import NamedTuple

import numpy as np

from dendria._runtime.resources import run_tasks, spans
from dendria._types import Floats, Ints

_SAMPLE = 255
_MOST_GROUPS = 32
_LEAST_DROP = 9  # in the squared distance to the nearest seed, once each group has one
_CELLS_PER_TASK = 2**18
_MARGIN = 1.01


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
    centres = _centres_of_groups(rows[:: 1 + len(rows) // _SAMPLE])
    if centres is None:
        return None
    groups, distances = _nearest_centres(rows, centres)
    radii = np.zeros(len(centres))
    np.maximum.at(radii, groups, distances)
    # Groups are set a little apart, or each would crowd the others' lists.
    directions = np.random.default_rng(0).normal(size=centres.shape) / np.sqrt(rows.shape[1])
    origins = centres - directions * (radii.max() / 2)
    folded, reaches = centres - origins, radii[:, None] + radii
    is_safe = _MARGIN * (_apart(folded) + reaches) <= _apart(centres) - reaches
    if not (is_safe | np.eye(len(centres), dtype=bool)).all():
        return None
    return Origins(origins, groups, float(radii.max() + np.abs(folded).max()))


def _centres_of_groups(sample: Floats) -> Floats | None:
    """Take the farthest row as a seed, again and again, and stop where the distance drops most."""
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
    return np.array([sample[groups == group].mean(axis=0) for group in range(n_groups)])


def _nearest_centres(rows: Floats, centres: Floats) -> tuple[Ints, Floats]:
    """The groups need only be good guesses, but the distances to their centres are exact."""
    steps = centres - centres[0]

    def of_some(span: tuple[int, int]) -> tuple[Ints, Floats]:
        some = rows[slice(*span)]
        groups = np.argmin((steps**2).sum(axis=1) - 2 * (some - centres[0]) @ steps.T, axis=1)
        return groups, np.sqrt(_squares_to(centres[groups], some))

    groups, distances = zip(*run_tasks(of_some, _pieces(*rows.shape)), strict=True)
    return np.concatenate(groups), np.concatenate(distances)


def _squares_to(points: Floats, rows: Floats) -> Floats:
    differences = rows - points
    return np.asarray(np.einsum("ij,ij->i", differences, differences))


def _apart(points: Floats) -> Floats:
    return np.sqrt([_squares_to(point, points) for point in points])


def _pieces(n_rows: int, width: int) -> list[tuple[int, int]]:
    return spans(0, n_rows, 1 + _CELLS_PER_TASK // width)
