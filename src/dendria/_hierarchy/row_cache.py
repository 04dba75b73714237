"""Linkage values in matrix rows that exist only while they are needed, for any measure.

A row of data has no matrix row until a search starts from it. A union takes over one part's matrix
row and frees the other's. A chain works in one neighbourhood at a time, so few matrix rows exist at
once, and never more than n/2 have to: the size of the condensed matrix.

Nothing is ever written down a column. A union's values stand in its own matrix row, and any other
row copies those that it has missed when it is next read. New matrix rows are computed on all
threads, in batches of rows that are likely to be needed next.
"""

import math
from typing import NamedTuple

import numpy as np

from dendria._errors import ResourceError
from dendria._hierarchy.linkages import WARD, Rule
from dendria._hierarchy.merges import NONE
from dendria._jit import compiled_methods, inline, kernel, subroutine
from dendria._jit.lanes import LANES, first_lane, lowest, minimum, true_lanes, where
from dendria._jit.memory import array_at, load, spread, stack_array, store
from dendria._measures.blocks import (
    UNKNOWN_LENGTH,
    Comparer,
    aligned_empty,
    compare,
    fill_panels,
    panels_for,
)
from dendria._resources import memory_for, run_tasks, spans, thread_count
from dendria._space.centres import linkage_value
from dendria._space.space import Space
from dendria._space.tiles import TASK_COST, TILE_CELLS, TILE_COLUMNS, TILE_ROWS, fill_tile, place_of
from dendria._types import Array, Flags, Floats, Ints

# Places in `RowCache.counts`.
_WIDTH, _ALIVE, _FREE, _REQUESTED, _UNIONS, _NEWEST, _VICTIM, _WORK, _CLOCK = range(9)
# Lines of `RowCache.unions`.
_START, _COLUMN, _MADE_AT = range(3)

_STEP = 4 * LANES
_ALWAYS_AFFORDABLE = 2**23  # bytes
_WORK_PER_CALL = 2**27
_FULL = (
    "The distances between clusters do not fit in the memory available. Allow more memory, or use "
    "single or Ward linkage, or diana, which need far less."
)
_BATCH = 64
_SQUEEZE_BELOW = 0.7  # the share of columns that are still in use


@compiled_methods
class RowCache(NamedTuple):
    """A `Forest` of matrix rows, each in a slot. Column 0 is spare, and takes unwanted writes."""

    rule: Rule
    weighted: bool
    """Whether the rows' weights enter their values to each other."""
    small: bool
    """Whether batches would cost more than they save. If so, the panels follow the columns."""
    comparer: Comparer
    rows: Floats
    panels: Floats
    matrix: Floats
    slot_of: Ints
    free_slots: Ints
    holders: Ints
    """The cluster in each slot."""
    column_of: Ints
    """0 for a cluster that was absorbed."""
    cluster_at: Ints
    weight_at: Floats
    """0 in the columns of absorbed clusters, until those are squeezed out."""
    unions: Array
    """The unions from oldest to newest: where the matrix row starts, the column, and when made."""
    is_union: Flags
    caught_up: Ints
    """For each slot, when its row last copied what it had missed."""
    requests: Ints
    sources: Array
    """Scratch space for squeezing."""
    counts: Ints

    def needs_keeper(self) -> bool:
        """See `Forest`."""
        return bool(self.counts[_WORK] > _WORK_PER_CALL)

    def has_ready(self, cluster: int, partner: int) -> bool:
        """See `Forest`."""
        if self.slot_of[cluster] == NONE:
            _make_room(self, partner)
            if not self.small:
                _request(self, cluster, partner)
                return False
            row = self.matrix[_take_slot(self, cluster)]
            out = array_at(np.intp(row[1:].ctypes.data), (1, len(row) - 1), np.float64)
            compare(
                self.comparer,
                self.rows[cluster : cluster + 1],
                self.panels[: panels_for(self.counts[_WIDTH] - 1)],
                out,
            )
            _finish_row(self, cluster)
        return True

    def expect(self, cluster: int) -> None:
        """See `Forest`."""
        _add_request(self, cluster)

    def next_start(self) -> int:
        """The newest union, so that work stays in one neighbourhood."""
        return int(self.counts[_NEWEST])

    def nearest_below(self, cluster: int, limit: float) -> tuple[int, float]:
        """See `Forest`."""
        _catch_up(self, cluster)
        self.counts[_WORK] += self.counts[_WIDTH]
        row, weights, nearest = self.matrix[self.slot_of[cluster]], self.weight_at, NONE
        for start in range(0, self.counts[_WIDTH], _STEP):
            least = spread(limit)
            for at in range(start, start + _STEP, LANES):
                least = minimum(load(row, at), least)
            if true_lanes(least < limit):
                least = spread(limit)
                for at in range(start, start + _STEP, LANES):
                    # Blanking out absorbed clusters spares later searches this branch.
                    values = where(load(weights, at) > 0.0, load(row, at), math.inf)
                    store(row, at, values)
                    least = minimum(values, least)
                nearest, limit = start if lowest(least) < limit else nearest, lowest(least)
        if nearest == NONE:
            return NONE, limit
        return self.cluster_at[nearest + place_of(row[nearest:], limit)], limit

    def unite(self, kept: int, absorbed: int) -> None:
        """See `Forest`."""
        counts, weights, slot = self.counts, self.weight_at, self.slot_of[kept]
        for part in (kept, absorbed):
            _catch_up(self, part)
        row, other_row = self.matrix[slot], self.matrix[self.slot_of[absorbed]]
        column, other_column = self.column_of[kept], self.column_of[absorbed]
        between, weight, other_weight = row[other_column], weights[column], weights[other_column]
        for at in range(0, counts[_WIDTH], LANES):
            a, b = load(row, at), load(other_row, at)
            store(
                row, at, self.rule.to_union(a, b, between, weight, other_weight, load(weights, at))
            )
        row[column], weights[column], weights[other_column] = math.inf, weight + other_weight, 0.0
        for part in (kept, absorbed):
            if self.is_union[part]:
                _strike_union(self, self.column_of[part])
        counts[_CLOCK] = self.caught_up[slot] = counts[_CLOCK] + 1
        entry, unions = counts[_UNIONS], self.unions
        unions[_START, entry], unions[_COLUMN, entry] = slot * self.matrix.shape[1], column
        unions[_MADE_AT, entry], self.is_union[kept], self.column_of[absorbed] = (
            counts[_CLOCK],
            True,
            0,
        )
        counts[_UNIONS], counts[_ALIVE], counts[_NEWEST] = entry + 1, counts[_ALIVE] - 1, kept
        _release(self, absorbed)
        if counts[_ALIVE] < _SQUEEZE_BELOW * counts[_WIDTH] - _STEP:
            _squeeze(self)


@inline
def _catch_up(cache: RowCache, cluster: int) -> None:
    """Copy into a cluster's matrix row its values to the unions made since it was last read."""
    slot, column = cache.slot_of[cluster], np.uint64(cache.column_of[cluster])
    cells, row = (
        array_at(np.intp(cache.matrix.ctypes.data), UNKNOWN_LENGTH, np.float64),
        cache.matrix[slot],
    )
    starts, columns, made_at = cache.unions[_START], cache.unions[_COLUMN], cache.unions[_MADE_AT]
    first = cache.counts[_UNIONS] if cache.caught_up[slot] else 0
    while first > 0 and made_at[np.uint64(first - 1)] > cache.caught_up[slot]:
        first -= 1
    for entry in range(np.uint64(first), np.uint64(cache.counts[_UNIONS])):
        row[np.uint64(columns[entry])] = cells[np.uint64(starts[entry]) + column]
    cache.caught_up[slot] = cache.counts[_CLOCK]


@inline
def _strike_union(cache: RowCache, column: int) -> None:
    entry = last = cache.counts[_UNIONS] = cache.counts[_UNIONS] - 1
    while cache.unions[_COLUMN, np.uint64(entry)] != column:
        entry -= 1
    for kind in range(3):
        line = cache.unions[kind]
        for later in range(np.uint64(entry), np.uint64(last)):
            line[later] = line[later + np.uint64(1)]


@subroutine
def _squeeze(cache: RowCache) -> None:
    """Drop the columns of absorbed clusters. The others keep their order, which settles ties."""
    sources, width = cache.sources, 1
    for column in range(1, cache.counts[_WIDTH]):
        weight, cache.weight_at[column] = cache.weight_at[column], 0.0
        sources[width], cache.weight_at[width] = column, weight
        width += weight > 0
    for entry in range(cache.counts[_UNIONS]):
        cache.unions[_COLUMN, entry] = cache.cluster_at[cache.unions[_COLUMN, entry]]
    for column in range(1, width):
        cluster = cache.cluster_at[column] = cache.cluster_at[sources[column]]
        cache.column_of[cluster] = column
    for entry in range(cache.counts[_UNIONS]):
        cache.unions[_COLUMN, entry] = cache.column_of[cache.unions[_COLUMN, entry]]
    for slot in range(len(cache.holders)):
        row = cache.matrix[slot]
        for column in range(np.uint64(1), np.uint64(0 if cache.holders[slot] == NONE else width)):
            row[column] = row[sources[column]]
    cache.counts[_WIDTH] = width
    if cache.small:
        fill_panels(cache.rows, cache.cluster_at[1:width], cache.panels)


@inline
def _release(cache: RowCache, cluster: int) -> None:
    slot = cache.free_slots[cache.counts[_FREE]] = cache.slot_of[cluster]
    cache.slot_of[cluster] = cache.holders[slot] = NONE
    cache.counts[_FREE] += 1


@inline
def _take_slot(cache: RowCache, cluster: int) -> int:
    cache.counts[_FREE] -= 1
    slot = cache.slot_of[cluster] = cache.free_slots[cache.counts[_FREE]]
    cache.holders[slot], cache.caught_up[slot] = cluster, 0
    return int(slot)


@inline
def _add_request(cache: RowCache, cluster: int) -> None:
    """Give a cluster a slot, for the keeper to fill, if it needs one and there is room."""
    counts = cache.counts
    has_room = counts[_FREE] > 0 and counts[_REQUESTED] < len(cache.requests)
    if has_room and cache.slot_of[cluster] == NONE and cache.column_of[cluster] != 0:
        _take_slot(cache, cluster)
        cache.requests[counts[_REQUESTED]] = cluster
        counts[_REQUESTED] += 1


@inline
def _make_room(cache: RowCache, partner: int) -> None:
    """See to it that a slot is free, though not the partner's."""
    counts = cache.counts
    for _ in range(len(cache.holders)):
        if counts[_FREE] > 0:
            break
        counts[_VICTIM] = (counts[_VICTIM] + 1) % len(cache.holders)
        holder = cache.holders[counts[_VICTIM]]
        if not cache.is_union[holder] and holder != partner:
            _release(cache, holder)  # unlike a union's, this row can be computed again
    if counts[_FREE] == 0:
        raise ResourceError(_FULL)


@subroutine
def _request(cache: RowCache, cluster: int, partner: int) -> None:
    """Ask for a cluster's matrix row, and for those of the partner's nearest neighbours."""
    counts = cache.counts
    _add_request(cache, cluster)
    wanted = min(len(cache.requests) - 1, counts[_FREE])
    if partner == NONE or cache.slot_of[partner] == NONE or wanted == 0:
        return
    row = cache.matrix[cache.slot_of[partner]]
    nearest, values = stack_array(_BATCH, np.int64), stack_array(_BATCH, np.float64)
    for place in range(wanted):
        nearest[place], values[place] = cluster, math.inf
    for at in range(0, counts[_WIDTH], LANES):
        found = true_lanes((load(row, at) < values[wanted - 1]) & (load(cache.weight_at, at) > 0.0))
        while found:
            column, place = at + first_lane(found), wanted - 1
            found &= found - 1
            if cache.slot_of[cache.cluster_at[column]] == NONE and row[column] < values[place]:
                while place > 0 and values[place - 1] > row[column]:
                    nearest[place], values[place] = nearest[place - 1], values[place - 1]
                    place -= 1
                nearest[place], values[place] = cache.cluster_at[column], row[column]
    for place in range(wanted):
        _add_request(cache, nearest[place])


@inline
def _finish_row(cache: RowCache, cluster: int) -> None:
    row, column = cache.matrix[cache.slot_of[cluster]], cache.column_of[cluster]
    for at in range(0, cache.counts[_WIDTH] if cache.weighted else 0, LANES):
        weights = load(cache.weight_at, at)
        store(row, at, linkage_value(True, load(row, at), cache.weight_at[column], weights))
    row[column] = math.inf
    _catch_up(cache, cluster)


@kernel
def _fill_rows(cache: RowCache, batch: Ints, queries: Floats, singles: Ints) -> None:
    """Write the matrix rows of a batch: by measuring the single rows, and copying for the unions."""
    tile = stack_array(TILE_CELLS, np.float64).reshape(TILE_ROWS, TILE_COLUMNS)
    columns, panels = stack_array(TILE_COLUMNS, np.uint64), cache.panels[: panels_for(len(singles))]
    for left in range(0, len(singles), TILE_COLUMNS):
        width = min(TILE_COLUMNS, len(singles) - left)
        for at in range(width):
            columns[at] = cache.column_of[singles[left + at]]
        for top in range(0, len(batch), TILE_ROWS):
            fill_tile(cache.comparer, queries[top:], panels, left, tile)
            for query in range(top, min(top + TILE_ROWS, len(batch))):
                row, found = cache.matrix[cache.slot_of[batch[query]]], tile[query - top]
                for at in range(width):
                    row[columns[at]] = found[at]
    for cluster in batch:
        _finish_row(cache, cluster)


class RowCacheKeeper:
    """The `ForestKeeper` that computes the matrix rows which a `RowCache` asks for."""

    def __init__(self, space: Space, rule: Rule, weights: Floats) -> None:
        self.space, n_rows = space, len(space)
        # An odd number of cache lines spreads a column over the whole cache.
        stride = (n_rows // _STEP + 1) * _STEP + LANES
        n_slots = min(n_rows, max(n_rows // 2 + 2, _ALWAYS_AFFORDABLE // (8 * stride)))
        n_slots = max(2, memory_for(8 * stride * n_slots) // (8 * stride))
        # Batches share the work between threads and read the panels once for many rows. That pays
        # only when the panels are too large for the cache, and sooner for a costly measure.
        cost = space.comparison.cost
        small = n_rows * cost <= (2**19 if cost <= 100 else 2**16)
        weight_at = np.zeros(stride)
        weight_at[1 : n_rows + 1] = weights
        slot_of = np.full(n_rows, NONE)
        self.cache = RowCache(
            rule,
            rule.kind == WARD and bool((weights != 1).any()),
            small,
            space.comparison.comparer,
            space.rows,
            space.new_panels(),
            aligned_empty(n_slots, stride),
            slot_of,
            np.arange(n_slots - 1, -1, -1),
            np.full(n_slots, NONE),
            np.arange(1, n_rows + 1),
            np.arange(-1, n_rows),
            weight_at,
            np.empty((3, n_slots), np.int64),
            np.zeros(n_rows, bool),
            np.empty(n_slots, np.int64),
            np.empty(_BATCH, np.int64),
            np.empty(stride, np.uint32),
            np.array(
                [
                    n_rows + 1,
                    n_rows,
                    n_slots,
                    0,
                    0,
                    0,
                    0,
                    0,
                    0,
                ]
            ),
        )
        # The rows that the panels hold. Some may have been merged since.
        self.singles, self.packed_at = np.arange(n_rows), n_rows

    def first_neighbours(self) -> tuple[Ints, Floats]:
        """See `ForestKeeper`."""
        return self.space.nearest_later()

    def serve(self) -> RowCache:
        """See `ForestKeeper`."""
        counts = self.cache.counts
        if counts[_REQUESTED]:
            self._fill(self.cache.requests[: counts[_REQUESTED]])
        counts[_REQUESTED] = counts[_WORK] = 0
        return self.cache

    def _fill(self, batch: Ints) -> None:
        cache, n_alive = self.cache, int(self.cache.counts[_ALIVE])
        # Packing costs about as much as a few queries, and spares each query the merged rows.
        if (self.packed_at - n_alive) ** 2 > 16 * n_alive + 4096:
            self.singles = np.flatnonzero(~cache.is_union & (cache.column_of != 0))
            fill_panels(self.space.rows, self.singles, cache.panels)
            self.packed_at = n_alive
        queries = self.space.rows[batch]

        def fill(span: tuple[int, int]) -> None:
            _fill_rows(cache, batch[slice(*span)], queries[slice(*span)], self.singles)

        work = len(batch) * n_alive * (self.space.comparison.cost + 16)
        n_tasks = min(thread_count(), 1 + int(4 * work / TASK_COST))
        run_tasks(fill, spans(0, len(batch), 4 * math.ceil(len(batch) / n_tasks / 4)))
