"""Setting up a `RowCache`, and computing its new rows in batches on all threads.

A batch is the row that is needed now, and the rows likely to be needed next. Batches change only
when a distance is computed, never its value, so the tree does not depend on them.
"""

import math

import numpy as np

from dendria._hierarchy.linkages import WARD, Rule
from dendria._hierarchy.merges import NONE
from dendria._hierarchy.row_cache import SEARCH_STEP, SPARE, RowCache, finish_row
from dendria._jit import kernel
from dendria._jit.lanes import LANES, first_lane, true_lanes
from dendria._jit.memory import load, stack_array
from dendria._jit.variables import variables
from dendria._measures.blocks import aligned_empty, fill_panels, panels_for
from dendria._resources import memory_for, run_tasks, spans, thread_count
from dendria._space.space import Space
from dendria._space.tiles import TASK_COST, TILE_CELLS, TILE_COLUMNS, TILE_ROWS, fill_tile
from dendria._types import Floats, Ints

_BATCH = 64
_SMALL_MATRIX = 2**23  # bytes; up to here, every row may have a slot
_STORING_COST = 16


@kernel
def _request_neighbours(cache: RowCache, guide: int) -> None:
    """Fill up the batch with the single rows nearest to the guide."""
    wanted = min(_BATCH - cache.now.n_requested, cache.now.n_free)
    if wanted == 0:
        return
    row = cache.matrix[cache.slot_of[guide]]
    nearest, values = stack_array(_BATCH, np.int64), stack_array(_BATCH, np.float64)
    for place in range(wanted):
        nearest[place], values[place] = guide, math.inf
    for at in range(0, cache.now.width, LANES):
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
        cache.expect(nearest[place])


@kernel
def _fill_rows(cache: RowCache, batch: Ints, queries: Floats, singles: Ints) -> None:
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
        finish_row(cache, cluster)


def batches_pay(space: Space) -> bool:
    """Whether the panels outgrow the processor's cache, or the measure is costly enough."""
    cost = space.comparison.cost
    return len(space) * cost > (2**19 if cost <= 100 else 2**16)


def _empty_cache(space: Space, rule: Rule, weights: Floats) -> RowCache:
    n_rows = len(space)
    # An odd number of cache lines to a row spreads a column over the whole processor cache.
    stride = (n_rows // SEARCH_STEP + 1) * SEARCH_STEP + LANES
    n_slots = min(n_rows, max(n_rows // 2 + 2, _SMALL_MATRIX // (8 * stride)))
    n_slots = max(2, memory_for(8 * stride * n_slots) // (8 * stride))
    weight_at = np.zeros(stride)
    weight_at[1 : n_rows + 1] = weights
    return RowCache(
        rule=rule,
        comparer=space.comparison.comparer,
        rows=space.rows,
        panels=space.new_panels(),
        matrix=aligned_empty(n_slots, stride),  # the system supplies only the pages that are used
        slot_of=np.full(n_rows, NONE),
        column_of=np.arange(1, n_rows + 1),
        is_union=np.zeros(n_rows, bool),
        cluster_at=np.arange(-1, n_rows),
        weight_at=weight_at,
        moved_from=np.empty(stride, np.uint32),
        holders=np.full(n_slots, NONE),
        caught_up=np.empty(n_slots, np.int64),
        free_slots=np.arange(n_slots - 1, -1, -1),
        unions=np.empty((3, n_slots), np.int64),
        requests=np.empty(_BATCH, np.int64),
        now=variables(
            in_batches=bool(batches_pay(space)),
            weighs_rows=rule.kind == WARD and bool((weights != 1).any()),
            width=n_rows + 1,
            n_alive=n_rows,
            n_free=n_slots,
            n_unions=0,
            n_requested=0,
            guide=NONE,
            newest=0,
            last_freed=0,
            clock=0,
            work=0,
            lowest_tie=math.inf,
        ),
    )


class RowCacheKeeper:
    """The `ForestKeeper` of a `RowCache`."""

    def __init__(self, space: Space, rule: Rule, weights: Floats) -> None:
        self.space, self.cache = space, _empty_cache(space, rule, weights)
        # The rows that the panels hold, and how many clusters there were when they were packed.
        self.singles, self.packed_at = np.arange(len(space)), len(space)

    @property
    def lowest_tie(self) -> float:
        """The lowest value at which a search has had to settle a tie."""
        return float(self.cache.now["lowest_tie"])

    def first_neighbours(self) -> tuple[Ints, Floats]:
        """See `ForestKeeper`."""
        return self.space.nearest_later()

    def serve(self) -> RowCache:
        """See `ForestKeeper`."""
        cache, now = self.cache, self.cache.now
        if now["n_requested"]:
            if now["guide"] != NONE and cache.slot_of[now["guide"]] != NONE:
                _request_neighbours(cache, now["guide"])
            self._fill(cache.requests[: now["n_requested"]], int(now["n_alive"]))
        now["n_requested"] = now["work"] = 0
        return cache

    def _fill(self, batch: Ints, n_alive: int) -> None:
        cache, queries = self.cache, self.space.rows[batch]
        # Packing costs about as much as a few queries, and spares each query the merged rows.
        if (self.packed_at - n_alive) ** 2 > 16 * n_alive + _BATCH**2:
            self.singles = np.flatnonzero(~cache.is_union & (cache.column_of != SPARE))
            fill_panels(self.space.rows, self.singles, cache.panels)
            self.packed_at = n_alive
        work = len(batch) * n_alive * (self.space.comparison.cost + _STORING_COST)
        n_tasks = min(thread_count(), 1 + int(4 * work / TASK_COST))
        run_tasks(
            lambda span: _fill_rows(
                cache, batch[slice(*span)], queries[slice(*span)], self.singles
            ),
            spans(0, len(batch), 4 * math.ceil(len(batch) / n_tasks / 4)),
        )
