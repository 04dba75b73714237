"""Linkage values in matrix rows that exist only while they are needed, for any measure.

A row of data has no matrix row until a search starts from it; a union takes over one part's matrix
row and frees the other's. A chain works in one neighbourhood at a time, so few matrix rows exist at
once, and never more than n/2 need to: the size of the condensed matrix.

Nothing is ever written down a column. Of two clusters, the one whose matrix row is newer holds
their value, and an older row copies what it has missed when it is next read. Each distance is
computed once, in batches of rows that are likely to be needed next, on all threads.
"""

import math
from typing import NamedTuple

import numpy as np

from dendria._errors import ResourceError
from dendria._hierarchy.linkages import WARD, Rule
from dendria._hierarchy.merges import NONE
from dendria._jit import compiled_methods, inline, kernel, subroutine
from dendria._jit.lanes import LANES, first_lane, lowest, minimum, true_lanes, where
from dendria._jit.memory import load, spread, stack_array, store
from dendria._measures.blocks import Comparer, aligned_empty, fill_panels, panels_for
from dendria._resources import memory_for, run_tasks, spans, thread_count
from dendria._space.space import Space
from dendria._space.tiles import TASK_COST, TILE_CELLS, TILE_COLUMNS, TILE_ROWS, fill_tile
from dendria._types import Array, Floats, Ints

# Places in `RowCache.counts`.
_WIDTH, _ALIVE, _POOL, _POOL_SPENT, _FREE, _REQUESTED, _CLOCK, _WORK, _START, _FULL = range(10)
# Columns of `RowCache.slots`.
_CLUSTER, _WRITTEN_AT, _COMPLETE_AT, _OLDER, _NEWER = range(5)
_END = -1  # the last line of `slots` closes the ring of rows, from the newest to the oldest

_UNION, _GONE = -2, -3
_ALWAYS_AFFORDABLE = 2**23  # bytes
_WORK_PER_CALL = 2**27
import os

_BATCH = int(os.environ.get("B", 64))


@compiled_methods
class RowCache(NamedTuple):
    """A `Forest` of matrix rows."""

    rule: Rule
    matrix: Floats
    slots: Ints
    """For each matrix row: its cluster, when it was written and last completed, and its ring."""
    free_slots: Ints
    slot_of: Ints
    is_union: Array
    column_of: Ints
    """`NONE` for a cluster that was absorbed."""
    cluster_at: Ints
    weight_at: Floats
    """0 in the columns of absorbed clusters, until those are squeezed out."""
    requests: Ints
    counts: Ints

    def needs_keeper(self) -> bool:
        """See `Forest`."""
        return bool(self.counts[_REQUESTED] > 0 or self.counts[_WORK] > _WORK_PER_CALL)

    def has_ready(self, cluster: int, partner: int) -> bool:
        """See `Forest`."""
        if self.slot_of[cluster] != NONE:
            return True
        _request(self, cluster, partner)
        return False

    def expect(self, cluster: int) -> None:
        """See `Forest`."""
        _add_request(self, cluster)

    def next_start(self) -> int:
        """The newest cluster, so that work stays in one neighbourhood."""
        return int(self.slots[self.slots[_END, _OLDER], _CLUSTER])

    def nearest_to(self, cluster: int, preferred: int) -> tuple[int, float]:
        """See `Forest`."""
        row, width = self.matrix[_complete_row(self, cluster)], self.counts[_WIDTH]
        self.counts[_WORK] += width
        column, least = _least_alive(row[:width], self.weight_at)
        if preferred != NONE and row[self.column_of[preferred]] <= least:
            return preferred, least
        return self.cluster_at[column], least

    def unite(self, kept: int, absorbed: int) -> None:
        """See `Forest`."""
        slot, other_slot = _complete_row(self, kept), _complete_row(self, absorbed)
        row, other_row = self.matrix[slot], self.matrix[other_slot]
        column, other_column = self.column_of[kept], self.column_of[absorbed]
        parts = (row[other_column], self.weight_at[column], self.weight_at[other_column])
        for at in range(0, self.counts[_WIDTH], LANES):
            a, b, weights = load(row, at), load(other_row, at), load(self.weight_at, at)
            store(row, at, self.rule.to_union(a, b, parts[0], parts[1], parts[2], weights))
        row[column] = math.inf
        self.weight_at[column], self.weight_at[other_column] = parts[1] + parts[2], 0.0
        self.is_union[kept], self.column_of[absorbed] = True, NONE
        _release(self, other_slot)
        _unlink(self.slots, slot)
        _link_as_newest(self, slot)
        self.counts[_ALIVE] -= 1
        if 4 * self.counts[_ALIVE] < 3 * self.counts[_WIDTH] - 8 * LANES:
            _squeeze_columns(self)


@inline
def _least_alive(row: Floats, weights: Floats) -> tuple[int, float]:
    """The first column with the least value, among those with a weight."""
    least, where_first = math.inf, 0
    for start in range(0, len(row), 4 * LANES):
        values = spread(math.inf)
        for at in range(start, start + 4 * LANES, LANES):
            values = minimum(where(load(weights, at) > 0.0, load(row, at), math.inf), values)
        if true_lanes(values < least):
            least, where_first = lowest(values), start
    for at in range(where_first, where_first + 4 * LANES, LANES):
        found = true_lanes((load(row, at) == least) & (load(weights, at) > 0.0))
        if found:
            return at + first_lane(found), least
    return 0, least


@inline
def _unlink(slots: Ints, slot: int) -> None:
    older, newer = slots[slot, _OLDER], slots[slot, _NEWER]
    slots[older, _NEWER], slots[newer, _OLDER] = newer, older


@inline
def _link_as_newest(cache: RowCache, slot: int) -> None:
    slots, newest = cache.slots, cache.slots[_END, _OLDER]
    slots[slot, _OLDER], slots[slot, _NEWER] = newest, _END
    slots[newest, _NEWER] = slots[_END, _OLDER] = slot
    cache.counts[_CLOCK] += 1
    slots[slot, _WRITTEN_AT] = slots[slot, _COMPLETE_AT] = cache.counts[_CLOCK]


@inline
def _release(cache: RowCache, slot: int) -> None:
    _unlink(cache.slots, slot)
    cache.slot_of[cache.slots[slot, _CLUSTER]] = NONE
    cache.free_slots[cache.counts[_FREE]] = slot
    cache.counts[_FREE] += 1


@inline
def _copy_from(cache: RowCache, source: int, cluster: int) -> None:
    """Copy into a cluster's matrix row its value in another matrix row."""
    column = cache.column_of[cache.slots[source, _CLUSTER]]
    cache.matrix[cache.slot_of[cluster], column] = cache.matrix[source, cache.column_of[cluster]]


@subroutine
def _complete_row(cache: RowCache, cluster: int) -> int:
    """Bring a cluster's matrix row up to date, and return its slot."""
    slot, source = cache.slot_of[cluster], cache.slots[_END, _OLDER]
    while cache.slots[source, _WRITTEN_AT] > cache.slots[slot, _COMPLETE_AT]:
        _copy_from(cache, source, cluster)
        source = cache.slots[source, _OLDER]
    cache.slots[slot, _COMPLETE_AT] = cache.counts[_CLOCK]
    return int(slot)


@subroutine
def _squeeze_columns(cache: RowCache) -> None:
    width, sources = cache.counts[_WIDTH], cache.cluster_at
    alive = 0
    for column in range(width):
        if cache.weight_at[column] > 0:
            sources[alive], cache.weight_at[alive] = sources[column], cache.weight_at[column]
            alive += 1
    for column in range(alive, width):
        cache.weight_at[column] = 0.0
    slot = cache.slots[_END, _OLDER]
    while slot != _END:
        row = cache.matrix[slot]
        for column in range(np.uint64(alive)):
            row[column] = row[np.uint64(cache.column_of[np.uint64(sources[column])])]
        slot = cache.slots[slot, _OLDER]
    for column in range(alive):
        cache.column_of[sources[column]] = column
    cache.counts[_WIDTH] = alive


@inline
def _add_request(cache: RowCache, cluster: int) -> None:
    """Give a cluster a slot, to be filled by the keeper, if it needs one and there is room."""
    counts = cache.counts
    has_room = counts[_FREE] > 0 and counts[_REQUESTED] < len(cache.requests)
    if has_room and cache.slot_of[cluster] == NONE and cache.column_of[cluster] != NONE:
        counts[_FREE] -= 1
        slot = cache.slot_of[cluster] = cache.free_slots[counts[_FREE]]
        cache.slots[slot, _CLUSTER] = cache.requests[counts[_REQUESTED]] = cluster
        counts[_REQUESTED] += 1
        _link_as_newest(cache, slot)


@subroutine
def _request(cache: RowCache, cluster: int, partner: int) -> None:
    """Ask for a cluster's matrix row, and for those of the partner's nearest neighbours."""
    slot = cache.slots[_END, _NEWER]
    while cache.counts[_FREE] == 0:
        if slot == _END:
            raise MemoryError
        holder = cache.slots[slot, _CLUSTER]
        if not cache.is_union[holder] and holder != partner:
            _release(cache, slot)  # all other matrix rows hold its values, so nothing is lost
            cache.counts[_FULL] = 1
        slot = cache.slots[slot, _NEWER]
    _add_request(cache, cluster)
    wanted = min(len(cache.requests) - 1, cache.counts[_FREE])
    if partner == NONE or cache.slot_of[partner] == NONE or wanted == 0:
        return
    row = cache.matrix[cache.slot_of[partner]]
    nearest, values = stack_array(512, np.int64), stack_array(512, np.float64)
    for place in range(wanted):
        nearest[place], values[place] = cluster, math.inf
    for at in range(0, cache.counts[_WIDTH], LANES):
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


@kernel
def _fill_rows(
    cache: RowCache,
    comparer: Comparer,
    batch: Ints,
    queries: Floats,
    pool: Ints,
    panels: Floats,
    weighted: bool,
) -> None:
    """Write the matrix rows of a batch: by measuring the pool, and by copying for the rest."""
    tile = stack_array(TILE_CELLS, np.float64).reshape(TILE_ROWS, TILE_COLUMNS)
    columns = stack_array(TILE_COLUMNS, np.uint64)
    spare_column = cache.matrix.shape[1] - 1
    for left in range(0, len(pool), TILE_COLUMNS):
        width = min(TILE_COLUMNS, len(pool) - left)
        for at in range(width):
            column = cache.column_of[pool[left + at]]
            columns[at] = spare_column if column == NONE else column
        for top in range(0, len(batch), TILE_ROWS):
            fill_tile(comparer, queries[top:], panels, left, tile)
            for query in range(top, min(top + TILE_ROWS, len(batch))):
                row, found = cache.matrix[cache.slot_of[batch[query]]], tile[query - top]
                for at in range(width):
                    row[columns[at]] = found[at]
    for cluster in batch:
        row, column = cache.matrix[cache.slot_of[cluster]], cache.column_of[cluster]
        own = cache.weight_at[column]
        for at in range(0, cache.counts[_WIDTH] if weighted else 0, LANES):
            weights = load(cache.weight_at, at)
            store(row, at, load(row, at) * (2.0 * own * weights / (own + weights)))
        row[column] = math.inf
    source = cache.slots[cache.slot_of[cache.requests[0]], _OLDER]
    while source != _END:
        for cluster in batch:
            _copy_from(cache, source, cluster)
        source = cache.slots[source, _OLDER]


class RowCacheKeeper:
    """The `ForestKeeper` that computes the matrix rows which a `RowCache` asks for."""

    def __init__(self, space: Space, rule: Rule, weights: Floats) -> None:
        self.space, self.comparer = space, space.comparison.comparer
        self.weighted = rule.kind == WARD and bool((weights != 1).any())
        n_rows = len(space)
        stride = (n_rows // (4 * LANES) + 1) * 4 * LANES + LANES
        n_slots = min(n_rows, max(n_rows // 2 + 2, _ALWAYS_AFFORDABLE // (8 * stride)))
        n_slots = max(2, memory_for(8 * stride * n_slots) // (8 * stride))
        slots = np.full((n_slots + 1, 5), _END)
        weight_at = np.zeros(stride)
        weight_at[:n_rows] = weights
        counts = np.zeros(10, np.int64)
        counts[[_WIDTH, _ALIVE, _FREE]] = n_rows, n_rows, n_slots
        slots[_END, _CLUSTER] = 0
        self.cache = RowCache(
            rule,
            aligned_empty(n_slots, stride),
            slots,
            np.arange(n_slots - 1, -1, -1),
            np.full(n_rows, NONE),
            np.zeros(n_rows, bool),
            np.arange(n_rows),
            np.arange(n_rows),
            weight_at,
            np.empty(_BATCH, np.int64),
            counts,
        )
        # The rows that new matrix rows are measured against. Some have matrix rows by now.
        self.pool, self.panels, self.spent = np.arange(n_rows), space.panels, 0

    def first_neighbours(self) -> tuple[Ints, Floats]:
        """See `ForestKeeper`."""
        return self.space.nearest_later()

    def serve(self) -> RowCache:
        """See `ForestKeeper`."""
        cache, counts = self.cache, self.cache.counts
        if n_requested := int(counts[_REQUESTED]):
            batch = cache.requests[:n_requested]
            if counts[_FULL] or self.spent**2 > 4 * len(self.pool) * 4:
                self._renew_pool(batch)
            self.spent += n_requested
            queries, pool = self.space.rows[batch], self.pool
            work = n_requested * len(pool) * self.space.comparison.cost
            n_tasks = min(thread_count(), 1 + int(4 * work / TASK_COST))
            run_tasks(
                lambda span: _fill_rows(
                    cache,
                    self.comparer,
                    batch[slice(*span)],
                    queries[slice(*span)],
                    pool,
                    self.panels,
                    self.weighted,
                ),
                spans(0, n_requested, 4 * math.ceil(n_requested / n_tasks / 4)),
            )
        counts[_REQUESTED] = counts[_WORK] = counts[_FULL] = 0
        return cache

    def _renew_pool(self, batch: Ints) -> None:
        unmeasured = (self.cache.slot_of == NONE) & (self.cache.column_of != NONE)
        unmeasured[batch] = True
        self.pool, self.spent = np.flatnonzero(unmeasured), 0
        fill_panels(self.space.rows, self.pool, self.panels)
