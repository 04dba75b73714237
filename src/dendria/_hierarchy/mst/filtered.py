"""The minimum spanning tree under any measure, in one pass over the pairs and linear memory.

A pair can be in the tree only if it is shorter than the longest edge on the path between its rows
in a spanning tree that is already known. So take the rows in random batches of growing size,
measure each batch against all rows not yet taken, keep only the pairs that pass this test, and
improve the tree with them. Only a few times n pairs pass in each batch.

The sampling argument is that of Karger, Klein and Tarjan (1995), Journal of the ACM 42, 321-328.
"""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dendria._hierarchy.merges import (
    Merges,
    by_height,
    find_root,
    joined,
    leading,
    linkage_matrix,
    selected,
)
from dendria._jit import compiled_methods, kernel
from dendria._jit.lanes import LANES, first_lane, true_lanes
from dendria._jit.memory import load, stack_array
from dendria._measures.blocks import Comparer, make_panels
from dendria._measures.ordering import scattered
from dendria._space.space import Space
from dendria._space.tiles import (
    TILE_CELLS,
    TILE_COLUMNS,
    TILE_ROWS,
    fill_tile,
    panel_start,
    stripes_of,
)
from dendria._tree.walks import leaf_places
from dendria._types import Flags, Floats, Ints

_GROWTH = 4


@compiled_methods
class _Bottlenecks(NamedTuple):
    """The longest edge between any two rows of a spanning tree.

    With the rows in the order of the tree's dendrogram, it is the greatest height between them.
    """

    places: Ints
    highest: Floats
    """Line k holds, for each place, the greatest of the 2^k heights from there on."""
    levels: Ints
    """For each span, the greatest k with 2^k within it."""

    def between(self, row: int, other: int) -> float:
        start, stop = (
            min(self.places[row], self.places[other]),
            max(self.places[row], self.places[other]),
        )
        if start == stop:
            return 0.0
        level = self.levels[stop - start]
        return float(max(self.highest[level, start], self.highest[level, stop - (1 << level)]))


def _bottlenecks(tree: Merges, n_rows: int) -> _Bottlenecks:
    levels = np.frexp(np.arange(n_rows))[1].astype(np.int64) - 1
    highest = np.full((levels[-1] + 1, n_rows - 1), np.inf)
    if len(tree.heights) == 0:
        return _Bottlenecks(np.arange(n_rows), highest, levels)
    places, separators = leaf_places(linkage_matrix(tree, np.arange(n_rows)))
    highest[0] = tree.heights[separators]
    for level in range(1, len(highest)):
        half, below = 1 << (level - 1), highest[level - 1]
        np.maximum(below[:-half], below[half:], out=highest[level, :-half])
    return _Bottlenecks(places, highest, levels)


@kernel
def _filter_edges(
    comparer: Comparer,
    batch: Ints,
    queries: Floats,
    others: Ints,
    panels: Floats,
    first: int,
    bottlenecks: _Bottlenecks,
    passed: Merges,
) -> int:
    """Count the pairs that beat the tree, and record those that fit.

    `others` is in the tree's order. If the batch is part of it, `first` is where, and only later
    rows are measured; otherwise `first` is negative.
    """
    tile = stack_array(TILE_CELLS, np.float64).reshape(TILE_ROWS, TILE_COLUMNS)
    count = 0
    for top in range(0, len(batch), TILE_ROWS):
        for left in range(panel_start(max(first + top, 0)), len(others), TILE_COLUMNS):
            fill_tile(comparer, queries[top:], panels, left, tile)
            stop = min(left + TILE_COLUMNS, len(others))
            for query in range(top, min(top + TILE_ROWS, len(batch))):
                row = batch[query]
                limit = max(
                    bottlenecks.between(row, others[left]),
                    bottlenecks.between(row, others[stop - 1]),
                )
                for at in range(left, stop, LANES):
                    found = true_lanes(load(tile, (query - top, at - left)) < limit)
                    while found:
                        other = at + first_lane(found)
                        found &= found - 1
                        distance = tile[query - top, other - left]
                        if first + query < other < stop and distance < bottlenecks.between(
                            row, others[other]
                        ):
                            if count < len(passed.heights):
                                passed.record(count, row, others[other], distance)
                            count += 1
    return count


class _Stripe(NamedTuple):
    """Some rows of a batch, to be measured against the batch or else the rows after it."""

    within: bool
    start: int
    stop: int


def _edge_filter(
    tree: Merges, batch: Ints, rest: Ints, space: Space
) -> Callable[[_Stripe], Merges]:
    comparer, bottlenecks = space.comparison.comparer, _bottlenecks(tree, len(space))
    batch, rest = (rows[np.argsort(bottlenecks.places[rows])] for rows in (batch, rest))
    of_batch, of_rest = ((rows, make_panels(space.rows, rows)) for rows in (batch, rest))

    def filter_stripe(stripe: _Stripe) -> Merges:
        rows = batch[stripe.start : stripe.stop]
        others, first = (of_batch, stripe.start) if stripe.within else (of_rest, -len(space))
        arguments = (comparer, rows, space.rows[rows], *others, first, bottlenecks)
        room = 4 * _GROWTH * len(space) * len(rows) // len(batch) + len(space)
        while (count := _filter_edges(*arguments, passed := Merges.empty(room + 1))) > room:
            room = count
        return joined(leading(passed, count))  # a copy, or all the room would stay allocated

    return filter_stripe


def _pairs_beating(tree: Merges, batch: Ints, rest: Ints, space: Space) -> list[Merges]:
    cost = space.comparison.cost
    stripes = [
        _Stripe(others is batch, *span)
        for others in (batch, rest)
        for span in stripes_of(len(batch), len(others) * cost)
    ]
    total, setup = (
        len(batch) * (len(batch) / 2 + len(rest)) * cost,
        functools.partial(_edge_filter, tree, batch, rest),
    )
    passed: list[Merges] = []
    space.run(setup, stripes, total, passed.append)
    return passed


@kernel
def _flag_forest(edges: Merges, parents: Ints, in_forest: Flags) -> None:
    """Kruskal's algorithm on edges that are sorted."""
    for edge in range(len(in_forest)):
        first, second = (
            find_root(parents, edges.kept[edge]),
            find_root(parents, edges.absorbed[edge]),
        )
        parents[max(first, second)] = min(first, second)
        in_forest[edge] = first != second


def spanning_forest(edges: Merges, n_rows: int) -> Merges:
    """The edges of a minimum spanning forest, from shortest to longest."""
    edges = by_height(edges)
    in_forest = np.empty(len(edges.heights), bool)
    _flag_forest(edges, np.arange(n_rows), in_forest)
    return selected(edges, np.flatnonzero(in_forest))


def spanning_tree_by_filtering(space: Space) -> Merges:
    """The edges of a minimum spanning tree, from shortest to longest."""
    n_rows = len(space)
    shuffled = scattered(n_rows)
    tree, start = Merges.empty(1), 0
    while start < n_rows - 1:
        stop = min(n_rows, _GROWTH * max(start, 1))
        passed = _pairs_beating(tree, shuffled[start:stop], shuffled[stop:], space)
        tree, start = spanning_forest(joined(tree, *passed), n_rows), stop
    return tree
