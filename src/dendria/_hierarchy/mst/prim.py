"""The minimum spanning tree by Prim's algorithm, for jobs too small to share between threads.

The tree grows by the row nearest to it. Each row that joins is measured against those outside.
"""

import math

import numpy as np

from dendria._hierarchy.merges import Merges, in_order
from dendria._jit import inline, kernel
from dendria._jit.lanes import LANES, first_lane, lowest, minimum, true_lanes, where
from dendria._jit.memory import load, spread, store
from dendria._measures.blocks import Comparer, compare, panels_for, put_row
from dendria._space.space import Space
from dendria._space.ties import NAMELESS, pair_keys
from dendria._types import Floats, Ints


@inline
def _first_edge(outside: Ints, nearest_inside: Ints, lengths: Floats, least: float) -> int:
    """Of the places whose edges have the least length, the first by the tie rule."""
    place, best = 0, NAMELESS
    for at in range(0, len(lengths), LANES):
        is_least = load(lengths, at) == least
        if true_lanes(is_least):
            keys = where(is_least, pair_keys(load(outside, at), load(nearest_inside, at)), NAMELESS)
            if lowest(keys) < best:
                best = lowest(keys)
                place = at + first_lane(true_lanes(keys == best))
    return place


@kernel
def _grow(
    comparer: Comparer, rows: Floats, panels: Floats, names: Ints, numbers: Floats, edges: Merges
) -> None:
    """The rows outside the tree take the first places. Any other place has a length of NaN."""
    outside, nearest_inside, lengths = names[0], names[1], numbers[1]
    newest = len(rows) - 1
    for place in range(len(outside)):
        outside[place], nearest_inside[place] = place, newest
        lengths[place] = math.inf if place < newest else math.nan
    for n_outside in range(len(rows) - 1, 0, -1):
        compare(comparer, rows[newest : newest + 1], panels[: panels_for(n_outside)], numbers[:1])
        least = spread(math.inf)
        for at in range(0, n_outside, LANES):
            new, old, inside = load(numbers, (0, at)), load(lengths, at), load(nearest_inside, at)
            if true_lanes(new <= old):
                is_better = (new < old) | ((new == old) & (inside > newest))
                store(nearest_inside, at, where(is_better, newest, inside))
                old = minimum(new, old)
                store(lengths, at, old)
            least = minimum(old, least)
        place = _first_edge(outside, nearest_inside, lengths[:n_outside], lowest(least))
        newest, last = outside[place], n_outside - 1
        edges.record(last, nearest_inside[place], newest, lengths[place])
        outside[place], nearest_inside[place] = outside[last], nearest_inside[last]
        lengths[place] = lengths[last]
        lengths[last] = math.nan
        put_row(panels, place, rows[outside[place]])


def spanning_tree_by_prim(space: Space) -> Merges:
    """The edges of the minimum spanning tree, in the order of the tie rule."""
    edges, shape = Merges.empty(len(space)), (2, panels_for(len(space)) * LANES)
    names, numbers = np.empty(shape, np.int64), np.empty(shape)
    _grow(space.comparison.comparer, space.rows, space.new_panels(), names, numbers, edges)
    return in_order(edges)
