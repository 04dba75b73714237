"""The label of the known point nearest to each new one, from a k-d tree."""

import math
from typing import NamedTuple

import numpy as np

from dendria._jit import compiled_methods, inline, kernel
from dendria._jit.lanes import LANES, Lanes, first_lane, lowest, sqrt, true_lanes, where
from dendria._jit.memory import signed
from dendria._runtime.resources import run_tasks, spans
from dendria._space.neighbours.kdtree import (
    LEAF_PANELS,
    ROOT,
    KDTree,
    build_kd_tree,
    walk,
)
from dendria._space.space import Space
from dendria._space.ties import FARTHEST
from dendria._types import Floats, Ints

_MOST_COLUMNS = 8
_FEWEST_ROWS = 512  # for fewer, building the tree costs more than measuring every pair
_SEARCHES_PER_TASK = 256


@inline
def _distances(squares: Lanes, rooted: bool) -> Lanes:
    """Unequal squares can have one root, and ties must be those that the measure itself has."""
    return sqrt(squares) if rooted else squares


@compiled_methods
class _LabelSearch(NamedTuple):
    """The `Visitor` for the place of a new point. Its best is the distance and the label."""

    tree: KDTree
    labels: Ints
    rooted: bool

    def boxes_in_reach(
        self, place: int, panel: int, skipped: int, reach: float
    ) -> tuple[Lanes, int]:
        bounds = _distances(self.tree.to_boxes(place, panel), self.rooted)
        return bounds, true_lanes(bounds <= reach)

    def visit_leaf(self, place: int, leaf: int, best: tuple[float, int]) -> tuple[float, int]:
        reach, label = best
        for panel, squares in enumerate(self.tree.to_leaf(place, leaf)):
            distances = _distances(squares, self.rooted)
            least = lowest(where(distances <= reach, distances, math.inf))
            tied = true_lanes(distances == least)
            while tied:
                other = self.labels[(leaf * LEAF_PANELS + panel) * LANES + first_lane(tied)]
                label = other if least < reach else min(label, other)
                reach = least
                tied &= tied - 1
        return reach, label


@kernel
def _search(known: _LabelSearch, first: int, found: Ints, distances: Floats) -> None:
    """Search from the points at the places from `first` on."""
    nothing = FARTHEST, signed(0)
    for query in range(len(found)):
        distances[query], found[query] = walk(
            known.tree, known, first + query, signed(ROOT), nothing
        )[0]


def tree_pays(new: Space, known: Space) -> bool:
    """Whether `nearest_labels` applies, and is quicker than measuring every pair."""
    are_points = known.comparison.geometry is not None and not known.comparison.extreme
    is_large = min(len(new), len(known)) >= _FEWEST_ROWS
    return are_points and is_large and known.rows.shape[1] <= _MOST_COLUMNS


def nearest_labels(new: Space, known: Space, labels: Ints) -> tuple[Ints, Floats]:
    """For each new row, the nearest known row's label (of tied ones the lowest) and distance."""
    geometry = known.comparison.geometry
    assert geometry is not None
    tree, order = build_kd_tree(known.rows)
    # The tree searches from its own points, so the new ones go after its last leaf.
    first, labels, found = len(tree.points) * LANES, labels[order], np.empty(len(new), np.int64)
    tree = tree._replace(points=np.concatenate([tree.points, new.new_panels()]))
    distances = np.empty(len(new))

    def search(span: tuple[int, int]) -> None:
        part = slice(*span)
        _search(
            _LabelSearch(tree, labels, geometry.rooted),
            first + span[0],
            found[part],
            distances[part],
        )

    run_tasks(search, spans(0, len(new), _SEARCHES_PER_TASK))
    return found, distances * geometry.factor
