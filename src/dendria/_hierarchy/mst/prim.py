"""The minimum spanning tree by Prim's algorithm, for jobs too small to share between threads.

The tree grows by the row nearest to it. Each row that joins is measured against those outside.
"""

import math

import numpy as np

from dendria._hierarchy.merges import Merges, by_height
from dendria._jit import kernel
from dendria._jit.lanes import LANES, lowest, minimum, where
from dendria._jit.memory import load, positions_from, spread, store
from dendria._measures.blocks import Comparer, compare, panels_for, put_row
from dendria._space.space import Space
from dendria._space.tiles import place_of
from dendria._types import Floats, Ints


@kernel
def _grow(
    comparer: Comparer, rows: Floats, panels: Floats, names: Ints, numbers: Floats, edges: Merges
) -> None:
    outside, nearest_inside, gaps = names[0], names[1], numbers[1]
    for place in range(len(outside)):
        outside[place], gaps[place] = place, math.inf
    newest = len(rows) - 1
    for n_outside in range(len(rows) - 1, 0, -1):
        compare(comparer, rows[newest : newest + 1], panels[: panels_for(n_outside)], numbers[:1])
        least = spread(math.inf)
        for at in range(0, n_outside, LANES):
            distances, before = load(numbers, (0, at)), load(gaps, at)
            store(nearest_inside, at, where(distances < before, newest, load(nearest_inside, at)))
            shortest = where(positions_from(at) < n_outside, minimum(distances, before), math.inf)
            store(gaps, at, shortest)
            least = minimum(least, shortest)
        place, last = place_of(gaps, lowest(least)), n_outside - 1
        newest = outside[place]
        edges.record(last, nearest_inside[place], newest, gaps[place])
        outside[place], nearest_inside[place] = outside[last], nearest_inside[last]
        gaps[place] = gaps[last]
        put_row(panels, place, rows[outside[place]])


def spanning_tree_by_prim(space: Space) -> Merges:
    """The edges of a minimum spanning tree, from shortest to longest."""
    edges, shape = Merges.empty(len(space)), (2, panels_for(len(space)) * LANES)
    names, numbers = np.empty(shape, np.int64), np.empty(shape)
    _grow(space.comparison.comparer, space.rows, space.new_panels(), names, numbers, edges)
    return by_height(edges)
