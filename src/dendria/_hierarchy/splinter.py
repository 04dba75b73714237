"""DIANA's splinter rule, with no stored matrix.

The row that is farthest on average from the rest of its cluster starts a splinter group. Then the
row that is most nearer to the splinter than to the rest moves over, until none is nearer.

Each row keeps the sum of its distances to the rest and to the splinter, so a move costs one row of
distances. What remains after a split inherits its sums and is split again in place, while the
splinter becomes a task of its own. The moves measure every pair that a split separates, so the
diameters follow at no cost: each is the farthest such pair or the diameter of a part.

Kaufman and Rousseeuw (1990), Finding Groups in Data, chapter 6.
"""

import math
from typing import NamedTuple

import numpy as np

from dendria._hierarchy.merges import NONE, Merges, raise_to_parts, selected
from dendria._jit import compiled_methods, inline, kernel, subroutine
from dendria._jit.lanes import LANES, Lanes, first_lane, highest, maximum, true_lanes, where
from dendria._jit.memory import load, positions_from, spread, stack_array, store
from dendria._measures.blocks import (
    Comparer,
    aligned_empty,
    compare,
    fill_panels,
    panels_for,
    put_row,
)
from dendria._resources import run_tasks, spans
from dendria._space.space import Space
from dendria._space.tiles import TASK_COST, TILE_ROWS, add_row_sums
from dendria._types import Floats, Ints

# Places in `_Workbench.counts`.
_SIZE, _REMAINING, _SPLIT, _NEEDS_SUMS, _WAITING = range(5)
# Places in `_Workbench.scales`.
_FARTHEST, _FRESH_SUM = range(2)

_TIE = 2.0**-46  # sums that agree this closely, relative to what they started as, are equal
_TRUSTED_SHRINKAGE = 2.0**-8  # below this share of their fresh size, sums are made afresh
_CHUNK = 1024
_BOOKKEEPING_COST = 8
_WORK_PER_CALL = 2**29


@compiled_methods
class _Workbench(NamedTuple):
    """One cluster being split. Its remaining rows come first, then its splinter group."""

    comparer: Comparer
    rows: Floats
    splits: Merges
    """In the order of a walk that visits a cluster, its left part and then its right part."""
    members: Ints
    panels: Floats
    to_rest: Floats
    to_splinter: Floats
    queries: Floats
    waiting: Ints
    """A stack of finished splinter groups: start and stop in `members`, and number of the split."""
    counts: Ints
    scales: Floats

    def gains(self, at: int) -> Lanes:
        """How much nearer to the splinter some remaining rows are; before a split, their sums."""
        remaining = self.counts[_REMAINING]
        moved = max(1, self.counts[_SIZE] - remaining)
        rest, splinter = load(self.to_rest, at), load(self.to_splinter, at)
        gains = rest * (1.0 / (remaining - 1)) - splinter * (1.0 / moved)
        return where(positions_from(at) < remaining, gains, -math.inf)


@kernel
def _clear_sums(bench: _Workbench) -> None:
    fill_panels(bench.rows, bench.members[: bench.counts[_SIZE]], bench.panels)
    for at in range(0, bench.counts[_SIZE], LANES):
        store(bench.to_rest, at, 0.0)
        store(bench.to_splinter, at, 0.0)
    bench.scales[_FRESH_SUM], bench.counts[_NEEDS_SUMS] = 0.0, False


@kernel
def _add_sums(bench: _Workbench, start: int, stop: int, queries: Floats, sums: Floats) -> None:
    for top in range(start, stop, TILE_ROWS):
        n_queries = min(TILE_ROWS, stop - top)
        for query in range(n_queries):
            for column in range(queries.shape[1]):
                queries[query, column] = bench.rows[bench.members[top + query], column]
        size = bench.counts[_SIZE]
        add_row_sums(
            bench.comparer, queries[:n_queries], top, bench.panels[: panels_for(size)], size, sums
        )


@subroutine
def _next_to_move(bench: _Workbench) -> int:
    """The place of the row with the greatest gain, the lowest row among equals; or `NONE`."""
    remaining, size = bench.counts[_REMAINING], bench.counts[_SIZE]
    if remaining == 1:
        return NONE
    best = spread(-math.inf)
    for at in range(0, remaining, LANES):
        best = maximum(best, bench.gains(at))
    gain = highest(best)
    if remaining == size:
        largest_sum = gain * (size - 1)
        if bench.scales[_FRESH_SUM] == 0:
            bench.scales[_FRESH_SUM] = largest_sum
        elif largest_sum < _TRUSTED_SHRINKAGE * bench.scales[_FRESH_SUM]:
            bench.counts[_NEEDS_SUMS] = True
            return NONE
    tolerance = _TIE * bench.scales[_FRESH_SUM] / (remaining - 1)
    if remaining < size and gain <= tolerance:
        return NONE
    chosen = NONE
    for at in range(0, remaining, LANES):
        found = true_lanes(bench.gains(at) >= gain - tolerance)
        while found:
            place = at + first_lane(found)
            found &= found - 1
            if chosen == NONE or bench.members[place] < bench.members[chosen]:
                chosen = place
    return chosen


@subroutine
def _move(bench: _Workbench, place: int) -> None:
    """Move a row to the splinter group, and update the sums of the remaining rows."""
    members, to_rest, to_splinter = bench.members, bench.to_rest, bench.to_splinter
    last = bench.counts[_REMAINING] = bench.counts[_REMAINING] - 1
    mover = members[place]
    members[place], members[last] = members[last], mover
    to_rest[place], to_splinter[place] = to_rest[last], to_splinter[last]
    put_row(bench.panels, place, bench.rows[members[place]])
    found, farthest = stack_array(_CHUNK, np.float64).reshape(1, _CHUNK), spread(0.0)
    for start in range(0, last, _CHUNK):
        stop = min(start + _CHUNK, last)
        panels = bench.panels[start // LANES : panels_for(stop)]
        compare(bench.comparer, bench.rows[mover : mover + 1], panels, found)
        for at in range(start, stop, LANES):
            distances = where(positions_from(at) < last, load(found, (0, at - start)), 0.0)
            store(to_rest, at, load(to_rest, at) - distances)
            store(to_splinter, at, load(to_splinter, at) + distances)
            farthest = maximum(farthest, distances)
    bench.scales[_FARTHEST] = max(bench.scales[_FARTHEST], highest(farthest))


@inline
def _lowest_row(members: Ints) -> int:
    lowest = members[0]
    for member in members:
        lowest = min(lowest, member)
    return int(lowest)


@subroutine
def _finish_split(bench: _Workbench) -> None:
    """Record the split, put the splinter group on the stack and go on with the rest."""
    counts, size, remaining = bench.counts, bench.counts[_SIZE], bench.counts[_REMAINING]
    rest = _lowest_row(bench.members[:remaining])
    splinter = _lowest_row(bench.members[remaining:size])
    split = counts[_SPLIT]
    bench.splits.record(split, min(rest, splinter), max(rest, splinter), bench.scales[_FARTHEST])
    if size - remaining > 1:
        line = bench.waiting[counts[_WAITING]]
        line[0], line[1], line[2] = remaining, size, split + (remaining if rest < splinter else 1)
        counts[_WAITING] += 1
    counts[_SIZE], counts[_SPLIT] = remaining, split + (1 if rest < splinter else size - remaining)
    bench.scales[_FARTHEST] = 0.0
    for at in range(0, remaining, LANES):
        store(bench.to_splinter, at, 0.0)


@subroutine
def _take_up(bench: _Workbench, start: int, stop: int, split: int) -> None:
    """Start on a waiting group. All members before it are finished with, so it moves there."""
    for place in range(start, stop):
        bench.members[place - start] = bench.members[place]
    bench.counts[_SIZE] = bench.counts[_REMAINING] = stop - start
    bench.counts[_SPLIT], bench.counts[_NEEDS_SUMS] = split, True


@kernel
def _split(bench: _Workbench, work: float, large: int) -> bool:
    """Split for a while, stopping early where other threads can help. Return whether all is done."""
    counts = bench.counts
    while work > 0:
        size = counts[_SIZE]
        if size == 1:
            if counts[_WAITING] == 0:
                return True
            counts[_WAITING] -= 1
            line = bench.waiting[counts[_WAITING]]
            _take_up(bench, line[0], line[1], line[2])
        elif counts[_NEEDS_SUMS]:
            if size >= large:
                break
            _clear_sums(bench)
            _add_sums(bench, np.int64(0), size, bench.queries, bench.to_rest)
            work -= size * size / 2
        else:
            place = _next_to_move(bench)
            if place != NONE:
                _move(bench, place)
                work -= counts[_REMAINING] + _CHUNK / 8
            elif not counts[_NEEDS_SUMS]:
                _finish_split(bench)
                if size - counts[_SIZE] >= large:
                    break
    return False


def _workbench(space: Space, splits: Merges, members: Ints, split: int) -> _Workbench:
    size, width = len(members), space.rows.shape[1]
    return _Workbench(
        space.comparison.comparer,
        space.rows,
        splits,
        members,
        aligned_empty(panels_for(size), width, LANES),
        *aligned_empty(2, panels_for(size) * LANES),
        np.empty((TILE_ROWS, width)),
        np.empty((size // 2, 3), np.int64),
        np.array([size, size, split, True, 0]),
        np.zeros(2),
    )


def _sum_on_all_threads(bench: _Workbench, cost: float) -> None:
    def partial_sums(span: tuple[int, int]) -> Floats:
        sums = np.zeros_like(bench.to_rest)
        _add_sums(bench, *span, np.empty_like(bench.queries), sums)
        return sums

    _clear_sums(bench)
    size = int(bench.counts[_SIZE])
    tasks = spans(0, size, TILE_ROWS * math.ceil(TASK_COST / (TILE_ROWS * size * cost / 2)))
    for start, stop in spans(0, len(tasks), 64):
        for sums in run_tasks(partial_sums, tasks[start:stop]):
            bench.to_rest[:] += sums  # in a fixed order, whatever the number of threads


def split_by_splinters(space: Space) -> Merges:
    """All splits as merges, each after those of its parts."""
    splits = Merges.empty(len(space))
    cost = space.comparison.cost + _BOOKKEEPING_COST
    large = max(2, int(math.sqrt(TASK_COST / cost)))
    benches = [_workbench(space, splits, np.arange(len(space)), 0)]
    while benches:
        done = run_tasks(lambda bench: _split(bench, _WORK_PER_CALL / cost, large), benches)
        benches = [bench for bench, finished in zip(benches, done, strict=True) if not finished]
        for bench in tuple(benches):
            counts = bench.counts
            if counts[_WAITING]:
                start, stop, split = bench.waiting[counts[_WAITING] - 1].tolist()
                if stop - start >= large:
                    counts[_WAITING] -= 1
                    benches.append(
                        _workbench(space, splits, bench.members[start:stop].copy(), split)
                    )
        for bench in benches:
            if bench.counts[_NEEDS_SUMS] and bench.counts[_SIZE] >= large:
                _sum_on_all_threads(bench, cost)
    bottom_up = selected(splits, np.arange(len(space) - 1)[::-1])
    raise_to_parts(bottom_up)
    return bottom_up
