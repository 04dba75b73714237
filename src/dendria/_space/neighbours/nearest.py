"""The label of the known point nearest to each new one, from a k-d tree."""

import math

import numpy as np

from dendria._jit import inline, kernel
from dendria._jit.lanes import LANES, Lanes, first_lane, lowest, sqrt, true_lanes, where
from dendria._jit.memory import stack_array
from dendria._runtime.resources import run_tasks, spans
from dendria._space.neighbours.kdtree import (
    LEAF_PANELS,
    STACK_DEPTH,
    KDTree,
    build_kd_tree,
    push_boxes,
)
from dendria._space.space import Space
from dendria._types import Floats, Ints

_MOST_COLUMNS = 8
_FEWEST_ROWS = 512  # for fewer, building the tree costs more than measuring every pair
_SEARCHES_PER_TASK = 256


@inline
def _distances(squares: Lanes, rooted: bool) -> Lanes:
    """Unequal squares can have one root, and ties must be those that the measure itself has."""
    return sqrt(squares) if rooted else squares


@kernel
def _search(
    tree: KDTree, labels: Ints, rooted: bool, first: int, found: Ints, reaches: Floats
) -> None:
    """Search from the points at the places from `first` on."""
    boxes, bounds = stack_array(STACK_DEPTH, np.int64), stack_array(STACK_DEPTH, np.float64)
    for query in range(len(found)):
        reach, depth = 1e308, 1  # short of infinity, where the empty boxes are
        boxes[0], bounds[0] = -1, 0.0
        while depth > 0:
            depth -= 1
            box = boxes[depth]
            if bounds[depth] > reach:
                continue
            if box < tree.first_leaf:
                gaps = _distances(tree.to_boxes(first + query, box + 1), rooted)
                depth = push_boxes(boxes, bounds, depth, box + 1, gaps, true_lanes(gaps <= reach))
                continue
            leaf = box - tree.first_leaf
            for panel, squares in enumerate(tree.to_leaf(first + query, leaf)):
                distances = _distances(squares, rooted)
                least = lowest(where(distances <= reach, distances, math.inf))
                tied = true_lanes(distances == least)
                while tied:
                    label = labels[(leaf * LEAF_PANELS + panel) * LANES + first_lane(tied)]
                    found[query] = label if least < reach else min(label, found[query])
                    reach, tied = least, tied & (tied - 1)
        reaches[query] = reach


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
        _search(tree, labels, geometry.rooted, first + span[0], found[part], distances[part])

    run_tasks(search, spans(0, len(new), _SEARCHES_PER_TASK))
    return found, distances * geometry.factor
