"""The minimum spanning tree under any measure, in one pass over the pairs and linear memory.

A pair can be in the tree only if it is shorter than the longest edge on the path between its rows
in a spanning tree that is already known. So take the rows in random batches of growing size,
measure each batch against all rows not yet taken, keep only the pairs that pass this test, and
improve the tree with them. Only a few times n pairs pass in each batch.

The sampling argument is that of Karger, Klein and Tarjan (1995), Journal of the ACM 42, 321-328.
"""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dendria._hierarchy.merges import Merges, joined, leading, linkage_matrix, spanning_forest
from dendria._jit import compiled_methods, kernel
from dendria._jit.lanes import LANES, first_lane, minimum, true_lanes
from dendria._jit.memory import load, spread
from dendria._measures.blocks import Comparer, make_panels
from dendria._measures.sampling import scattered
from dendria._space.space import Space
from dendria._space.ties import NAMELESS, pair_key, pair_keys
from dendria._space.tiles import ALL_ROWS, reduce_tiles, stripes_of
from dendria._tree.walks import leaf_places
from dendria._types import Array, Floats, Ints

_GROWTH = 4
_STEP = 4 * LANES


@compiled_methods
class _Bottlenecks(NamedTuple):
    """The last edge, by the tie rule, on the path between any two rows of a spanning tree.

    With the rows in the order of the tree's dendrogram, it is the latest merge between them.
    """

    places: Ints
    latest: Array
    """Line k holds, for each place, the latest of the 2^k merges from there on."""
    levels: Ints
    """For each span, the greatest k with 2^k within it."""
    lengths: Floats
    keys: Ints

    def between(self, row: int, other: int) -> int:
        """The number of that edge. For a row and itself, any will do."""
        start = min(self.places[row], self.places[other])
        stop = max(self.places[row], self.places[other])
        if start == stop:
            return 0
        level = self.levels[stop - start]
        return int(max(self.latest[level, start], self.latest[level, stop - (1 << level)]))


def _bottlenecks(tree: Merges, n_rows: int) -> _Bottlenecks:
    levels = np.frexp(np.arange(n_rows))[1].astype(np.int64) - 1
    latest = np.zeros((levels[-1] + 1, n_rows - 1), np.int32)
    if len(tree.heights) == 0:  # then one endless edge stands between all rows
        return _Bottlenecks(
            np.arange(n_rows), latest, levels, np.full(1, np.inf), np.full(1, NAMELESS)
        )
    places, latest[0] = leaf_places(linkage_matrix(tree, np.arange(n_rows)))
    for level in range(1, len(latest)):
        half, below = 1 << (level - 1), latest[level - 1]
        np.maximum(below[:-half], below[half:], out=latest[level, :-half])
    return _Bottlenecks(places, latest, levels, tree.heights, pair_keys(tree.kept, tree.absorbed))


@compiled_methods
class _EdgeFilter(NamedTuple):
    """The `Reducer` that counts the pairs which beat the tree, and records those that fit."""

    batch: Ints
    first: int
    others: Ints
    """In the tree's order, and with a step of spare entries."""
    bottlenecks: _Bottlenecks
    passed: Merges
    n_passed: Ints

    def take_tile(self, tile: Floats, top: int, left: int, stop: int) -> None:
        tree, others = self.bottlenecks, self.others
        for line in range(len(tile)):
            row = self.batch[top + line]
            latest = max(tree.between(row, others[left]), tree.between(row, others[stop - 1]))
            limit = tree.lengths[latest]
            if pair_key(row, 0) >= tree.keys[latest]:  # then no tie of this row comes earlier
                limit = np.nextafter(limit, -math.inf)
            for step in range(left, stop, _STEP):
                least = spread(math.inf)
                for at in range(step, step + _STEP, LANES):  # what lies past `stop` does no harm
                    least = minimum(load(tile, (line, at - left)), least)
                if not true_lanes(least <= limit):
                    continue
                found = 0
                for at in range(0, _STEP, LANES):
                    distances = load(tile, (line, step + at - left))
                    is_earlier = pair_keys(load(others, step + at), row) < tree.keys[latest]
                    is_first = (distances < tree.lengths[latest]) | is_earlier
                    found |= true_lanes((distances <= limit) & is_first) << at
                while found:
                    place = step + first_lane(found)
                    found &= found - 1
                    if self.first + top + line < place < stop:
                        self.try_edge(row, others[place], tile[line, place - left])

    def try_edge(self, row: int, other: int, distance: float) -> None:
        tree = self.bottlenecks
        edge = tree.between(row, other)
        if (distance, pair_key(row, other)) < (tree.lengths[edge], tree.keys[edge]):
            if self.n_passed[0] < len(self.passed.heights):
                self.passed.record(self.n_passed[0], row, other, distance)
            self.n_passed[0] += 1


@kernel
def _filter_edges(
    comparer: Comparer, queries: Floats, panels: Floats, n_others: int, edge_filter: _EdgeFilter
) -> int:
    reduce_tiles(comparer, queries, edge_filter.first, panels, n_others, edge_filter)
    return int(edge_filter.n_passed[0])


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
    of_batch, of_rest = (
        (np.append(rows, np.zeros(_STEP, np.int64)), make_panels(space.rows, rows), len(rows))
        for rows in (batch, rest)
    )

    def filter_stripe(stripe: _Stripe) -> Merges:
        rows = batch[stripe.start : stripe.stop]
        others, panels, n_others = of_batch if stripe.within else of_rest
        first = stripe.start if stripe.within else ALL_ROWS
        room = 4 * _GROWTH * len(space) * len(rows) // len(batch) + len(space)
        while True:
            passed, counter = Merges.empty(room + 1), np.zeros(1, np.int64)
            edge_filter = _EdgeFilter(rows, first, others, bottlenecks, passed, counter)
            count = _filter_edges(comparer, space.rows[rows], panels, n_others, edge_filter)
            if count <= room:
                # A copy, or all the room would stay allocated.
                return joined(leading(passed, count))
            room = count

    return filter_stripe


def _pairs_beating(tree: Merges, batch: Ints, rest: Ints, space: Space) -> list[Merges]:
    cost = space.comparison.cost
    stripes = [
        _Stripe(others is batch, *span)
        for others in (batch, rest)
        for span in stripes_of(len(batch), len(others) * cost)
    ]
    total = len(batch) * (len(batch) / 2 + len(rest)) * cost
    setup = functools.partial(_edge_filter, tree, batch, rest)
    passed: list[Merges] = []
    space.run(setup, stripes, total, passed.append)
    return passed


def spanning_tree_by_filtering(space: Space) -> Merges:
    """The edges of the minimum spanning tree, in the order of the tie rule."""
    n_rows = len(space)
    shuffled = scattered(n_rows)
    tree, start = Merges.empty(1), 0
    while start < n_rows - 1:
        stop = min(n_rows, _GROWTH * max(start, 1))
        passed = _pairs_beating(tree, shuffled[start:stop], shuffled[stop:], space)
        tree = spanning_forest(joined(tree, *passed), n_rows)
        start = stop
    return tree
