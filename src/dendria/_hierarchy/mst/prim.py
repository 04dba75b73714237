"""The minimum spanning tree by Prim's algorithm, for jobs too small to share between threads.

The tree grows by the row nearest to it. Each row that joins is measured against those outside.
"""

import math

import numpy as np

from dendria._hierarchy.merges import NONE, Merges, in_order
from dendria._jit import inline, kernel
from dendria._jit.lanes import LANES, lowest, minimum, true_lanes, where
from dendria._jit.memory import load, spread, store
from dendria._measures.blocks import Comparer, compare, panels_for, put_row
from dendria._space.space import Space
from dendria._space.ties import NAMELESS, names_in, pair_keys
from dendria._types import Floats, Ints

STEP = 4 * LANES
"""The scratch of `grow_tree` is three lines of more whole steps than there are rows."""


@inline
def _first_key(
    outside: Ints, nearest_inside: Ints, lengths: Floats, count: int, least: float
) -> int:
    """Of the edges that have the least length, the first by the tie rule."""
    best = spread(NAMELESS)
    for step in range(0, count, STEP):
        nearest = spread(math.inf)
        for at in range(step, step + STEP, LANES):
            nearest = minimum(load(lengths, at), nearest)
        if true_lanes(nearest == least):
            for at in range(step, step + STEP, LANES):
                keys = pair_keys(load(outside, at), load(nearest_inside, at))
                best = minimum(where(load(lengths, at) == least, keys, NAMELESS), best)
    return int(lowest(best))


@kernel
def grow_tree(
    comparer: Comparer, rows: Floats, panels: Floats, names: Ints, numbers: Floats, edges: Merges
) -> None:
    """The rows outside the tree take the first places. Any other place has a length of NaN."""
    outside, nearest_inside, place_of, lengths = names[0], names[1], names[2], numbers[1]
    newest = len(rows) - 1
    for place in range(len(outside)):
        outside[place], nearest_inside[place] = place, newest
        place_of[place] = place if place < newest else NONE
        lengths[place] = math.inf if place < newest else math.nan
    for n_outside in range(len(rows) - 1, 0, -1):
        compare(comparer, rows[newest : newest + 1], panels[: panels_for(n_outside)], numbers[:1])
        least = spread(math.inf)
        for at in range(0, n_outside, LANES):
            new, old, inside = load(numbers, (0, at)), load(lengths, at), load(nearest_inside, at)
            is_better = (new < old) | ((new == old) & (inside > newest))
            store(nearest_inside, at, where(is_better, newest, inside))
            store(lengths, at, minimum(new, old))
            least = minimum(minimum(new, old), least)
        key = _first_key(outside, nearest_inside, lengths, n_outside, lowest(least))
        higher, lower = names_in(key)
        last = n_outside - 1
        edges.record(last, higher, lower, lowest(least))
        place = max(place_of[higher], place_of[lower])
        newest = outside[place]
        outside[place], nearest_inside[place] = outside[last], nearest_inside[last]
        lengths[place], place_of[outside[place]] = lengths[last], place
        lengths[last], place_of[newest] = math.nan, NONE
        put_row(panels, place, rows[outside[place]])


def spanning_tree_by_prim(space: Space) -> Merges:
    """The edges of the minimum spanning tree, in the order of the tie rule."""
    edges, shape = Merges.empty(len(space)), (3, (len(space) // STEP + 1) * STEP)
    names, numbers = np.empty(shape, np.int64), np.empty(shape)
    grow_tree(space.comparison.comparer, space.rows, space.new_panels(), names, numbers, edges)
    return in_order(edges)
