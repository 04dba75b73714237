"""DIANA's splinter rule, with no stored matrix.

The row that is farthest on average from the rest of its cluster starts a splinter group. Then, one
at a time, the row that gains most by it moves over, until none is nearer to the splinter.

Each row keeps the sum of its distances to the rest and to the splinter, so a move costs one row of
distances. What remains after a split inherits its sums and is split again in place, while the
splinter is set aside as a cluster of its own. The moves measure every pair that a split separates,
so the diameters come free: each is the farthest such pair, or the diameter of a part.

The sums of large groups, and small groups all the way down, are parts that can run elsewhere.

Kaufman and Rousseeuw (1990), Finding Groups in Data, chapter 6.
"""

import functools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from dendria._hierarchy.merges import NONE, Merges, raise_to_parts, selected
from dendria._jit import inline, kernel, subroutine
from dendria._jit.lanes import LANES, Lanes, first_lane, highest, maximum, true_lanes, where
from dendria._jit.memory import load, positions_from, signed, spread, stack_array, store
from dendria._jit.state import State
from dendria._measures.blocks import (
    Comparer,
    aligned_empty,
    compare,
    fill_panels,
    panels_for,
    put_row,
)
from dendria._messages import message
from dendria._runtime.progress import SUMMING, stage
from dendria._runtime.resources import run_tasks, spans
from dendria._space.space import Space
from dendria._space.ties import TIE_RTOL
from dendria._space.tiles import TASK_COST, TILE_ROWS, add_row_sums, stripes_of
from dendria._types import Floats, Ints

# Inherited sums lose digits relative to what they were when fresh, so they are made afresh once
# they have shrunk this far. Until then, they are tied if they agree as well as the smallest would
# have to.
_TRUSTED_SHRINKAGE = 2.0**-5
_FRESH_RTOL = TIE_RTOL * _TRUSTED_SHRINKAGE

_SPLITTING = message("splitting", "Splitting")
_CHUNK = 1024
_BOOKKEEPING_COST = 8
_WORK_PER_CALL = 2**29
_PARTIAL_SUMS_AT_ONCE = 64
_MOST_SUBTOTALS = 512


class _Splitting(State):
    n_members: int
    n_remaining: int
    split: int
    """The number of the split under way."""
    n_waiting: int = 0
    farthest: float = 0.0
    """The greatest distance so far between the splinter group and the rest."""
    fresh_sum: float = 0.0
    """The largest sum when the sums were last made afresh."""
    needs_sums: bool = True


class _Workbench(NamedTuple):
    """One cluster being split. Its remaining rows come first, then its splinter group."""

    comparer: Comparer
    rows: Floats
    splits: Merges
    """In the order of a walk that visits a cluster, then its part with the lowest row."""
    members: Ints
    panels: Floats
    to_rest: Floats
    to_splinter: Floats
    queries: Floats
    waiting: Ints
    """A stack of groups set aside: start and stop in `members`, and the number of their split."""
    state: _Splitting


@kernel
def _clear_sums(bench: _Workbench) -> None:
    fill_panels(bench.rows, bench.members[: bench.state.n_members], bench.panels)
    for at in range(0, bench.state.n_members, LANES):
        store(bench.to_rest, at, 0.0)
        store(bench.to_splinter, at, 0.0)
    bench.state.fresh_sum, bench.state.needs_sums = 0.0, False


@kernel
def _add_sums(bench: _Workbench, start: int, stop: int, queries: Floats, sums: Floats) -> None:
    size = bench.state.n_members
    panels = bench.panels[: panels_for(size)]
    for top in range(start, stop, TILE_ROWS):
        n_queries = min(TILE_ROWS, stop - top)
        for query in range(n_queries):
            for column in range(queries.shape[1]):
                queries[query, column] = bench.rows[bench.members[top + query], column]
        add_row_sums(bench.comparer, queries[:n_queries], top, panels, size, sums)


@inline
def _gains(bench: _Workbench, at: int, remaining: int, moved: int) -> Lanes:
    """Some rows' mean distance to the rest, less that to the splinter group if there is one."""
    rest, splinter = load(bench.to_rest, at), load(bench.to_splinter, at)
    gains = rest * (1.0 / (remaining - 1)) - splinter * (1.0 / max(moved, 1))
    return where(positions_from(at) < remaining, gains, -math.inf)


@inline
def _gain_as_in_r(bench: _Workbench, place: int, remaining: int, moved: int) -> float:
    """R lets the rounding of this settle a tie. Whole sums are exact, so they can match it."""
    rest, splinter = bench.to_rest[place], bench.to_splinter[place]
    whole = rest == np.floor(rest) and splinter == np.floor(splinter)
    return float(rest / (remaining - 1) - splinter / max(moved, 1)) if whole else 0.0


@inline
def _differ(row: Floats, other: Floats) -> bool:
    differs = False
    for column in range(len(row)):
        differs |= np.float64(row[column]).view(np.int64) != np.float64(other[column]).view(
            np.int64
        )
    return differs


@subroutine
def _next_to_move(bench: _Workbench) -> int:
    """The place of the row with the greatest gain, the lowest row among equals; or `NONE`."""
    state = bench.state
    remaining, moved = state.n_remaining, state.n_members - state.n_remaining
    if remaining == 1:
        return NONE
    best = spread(-math.inf)
    for at in range(0, remaining, LANES):
        best = maximum(best, _gains(bench, at, remaining, moved))
    gain = highest(best)
    if moved == 0:
        largest_sum = gain * (remaining - 1)
        state.fresh_sum = max(state.fresh_sum, largest_sum)
        state.needs_sums = largest_sum < _TRUSTED_SHRINKAGE * state.fresh_sum
    tolerance = _FRESH_RTOL * state.fresh_sum / (remaining - 1)
    if state.needs_sums:
        return NONE
    if moved > 0 and gain <= tolerance:
        bench.splits.tied[state.split] |= tolerance > 0 and gain >= -tolerance
        return NONE
    chosen, best_key = NONE, (-math.inf, 0)
    for at in range(0, remaining, LANES):
        found = true_lanes(_gains(bench, at, remaining, moved) >= gain - tolerance)
        while found:
            place = at + first_lane(found)
            found &= found - 1
            if chosen != NONE and state.n_members > 2 and not bench.splits.tied[state.split]:
                rivals = bench.rows[bench.members[place]], bench.rows[bench.members[chosen]]
                bench.splits.tied[state.split] = _differ(*rivals)  # equal rows move together anyway
            key = (_gain_as_in_r(bench, place, remaining, moved), -bench.members[place])
            if key > best_key:
                chosen, best_key = place, key
    return chosen


@subroutine
def _move(bench: _Workbench, place: int) -> None:
    """Move a row to the splinter group, and update the sums of the remaining rows."""
    members, to_rest, to_splinter = bench.members, bench.to_rest, bench.to_splinter
    bench.state.n_remaining -= 1
    last, mover = bench.state.n_remaining, members[place]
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
    bench.state.farthest = max(bench.state.farthest, highest(farthest))


@inline
def _lowest_row(members: Ints) -> int:
    lowest = members[0]
    for member in members:
        lowest = min(lowest, member)
    return int(lowest)


@subroutine
def _finish_split(bench: _Workbench) -> None:
    """Record the split, set the splinter group aside and go on with the rest."""
    state, size, remaining = bench.state, bench.state.n_members, bench.state.n_remaining
    rest = _lowest_row(bench.members[:remaining])
    splinter = _lowest_row(bench.members[remaining:size])
    bench.splits.record(state.split, min(rest, splinter), max(rest, splinter), state.farthest)
    if size - remaining > 1:
        group = bench.waiting[state.n_waiting]
        group[0], group[1] = remaining, size
        group[2] = state.split + (remaining if rest < splinter else 1)
        state.n_waiting += 1
    state.split += 1 if rest < splinter else size - remaining
    state.n_members, state.farthest = remaining, 0.0
    for at in range(0, remaining, LANES):
        store(bench.to_splinter, at, 0.0)


@subroutine
def _take_up_next(bench: _Workbench) -> None:
    """Start on the group that was set aside last. All members before it are finished with."""
    state = bench.state
    state.n_waiting -= 1
    group = bench.waiting[state.n_waiting]
    for place in range(group[0], group[1]):
        bench.members[place - group[0]] = bench.members[place]
    state.n_members = state.n_remaining = group[1] - group[0]
    state.split, state.needs_sums = group[2], True


@kernel
def _split(bench: _Workbench, n_pairs: float, large: int) -> bool:
    """Measure about so many pairs, stopping early where threads can help. Return whether done."""
    state = bench.state
    while n_pairs > 0:
        size = state.n_members
        if size == 1:
            if state.n_waiting == 0:
                return True
            _take_up_next(bench)
        elif state.needs_sums:
            if size >= large:
                break
            _clear_sums(bench)
            _add_sums(bench, signed(0), size, bench.queries, bench.to_rest)
            n_pairs -= size * size / 2
        else:
            place = _next_to_move(bench)
            if place != NONE:
                _move(bench, place)
                n_pairs -= state.n_remaining + TILE_ROWS
            elif not state.needs_sums:
                _finish_split(bench)
                if size - state.n_members >= large:
                    break
    return False


def _workbench(space: Space, splits: Merges, members: Ints, split: int) -> _Workbench:
    size, width = len(members), space.rows.shape[1]
    to_rest, to_splinter = aligned_empty(2, panels_for(size) * LANES)
    return _Workbench(
        comparer=space.comparison.comparer,
        rows=space.rows,
        splits=splits,
        members=members,
        panels=aligned_empty(panels_for(size), width, LANES),
        to_rest=to_rest,
        to_splinter=to_splinter,
        queries=np.empty((TILE_ROWS, width)),
        waiting=np.empty((size // 2, 3), np.int64),
        state=_Splitting.new(n_members=size, n_remaining=size, split=split),
    )


def _summer(members: Ints, space: Space) -> Callable[[list[tuple[int, int]]], Floats]:
    bench = _workbench(space, Merges.empty(1), members, 0)
    _clear_sums(bench)
    return functools.partial(_subtotal, bench)


def _subtotal(bench: _Workbench, stripes: list[tuple[int, int]]) -> Floats:
    """What some stripes add to the sums, from their first row on."""

    def partial_sums(span: tuple[int, int]) -> Floats:
        sums = np.zeros(length)
        _add_sums(bench, *span, np.empty_like(bench.queries), sums)
        return sums

    length = panels_for(int(bench.state.n_members)) * LANES
    total = np.zeros(length)
    for start, stop in spans(0, len(stripes), _PARTIAL_SUMS_AT_ONCE):
        for sums in run_tasks(partial_sums, stripes[start:stop]):
            total += sums
    return total[stripes[0][0] :]


def _sum_in_parallel(space: Space, bench: _Workbench, cost: float) -> None:
    """Sums are added in a fixed order, whatever the number of threads or workers."""

    def add(stripes: list[tuple[int, int]], subtotal: Floats) -> None:
        bench.to_rest[stripes[0][0] :][: len(subtotal)] += subtotal

    _clear_sums(bench)
    size = int(bench.state.n_members)
    stripes = stripes_of(size, size * cost / 2)
    length = max(_PARTIAL_SUMS_AT_ONCE, math.ceil(len(stripes) / _MOST_SUBTOTALS))
    parts = [stripes[slice(*span)] for span in spans(0, len(stripes), length)]
    executor = space.executor_for(size * size * cost / 2)
    if executor.shares_memory:  # then the panels need not be made again
        executor.run(bench, lambda same: functools.partial(_subtotal, same), parts, add, SUMMING)
    else:
        executor.run(space, functools.partial(_summer, bench.members[:size]), parts, add, SUMMING)


class _Group(NamedTuple):
    """Rows that have yet to be split, and the number of their first split."""

    members: Ints
    split: int


def _take_large_group(bench: _Workbench, large: int) -> list[_Group]:
    """Take away the group that was just set aside, if that is large."""
    if bench.state.n_waiting == 0:
        return []
    start, stop, split = bench.waiting[bench.state.n_waiting - 1].tolist()
    if stop - start < large:
        return []
    bench.state.n_waiting -= 1
    return [_Group(bench.members[start:stop].copy(), split)]


def _splits_of(
    space: Space, members: Ints, left_out: range = range(0)
) -> tuple[Merges, list[_Group]]:
    """The splits of some rows, except within the splinter groups whose sizes are `left_out`."""
    splits, cost = Merges.empty(len(members)), space.comparison.cost + _BOOKKEEPING_COST
    large = max(TILE_ROWS, int(math.sqrt(TASK_COST / cost)))
    benches, unsplit = [_workbench(space, splits, members, 0)], []
    if len(members) >= large:
        _sum_in_parallel(space, benches[0], cost)
    with stage(_SPLITTING, len(members) ** 2) as report:
        while benches:
            done = run_tasks(lambda bench: _split(bench, _WORK_PER_CALL / cost, large), benches)
            space.raise_failure()
            benches = [bench for bench, finished in zip(benches, done, strict=True) if not finished]
            for group in [group for bench in benches for group in _take_large_group(bench, large)]:
                if len(group.members) in left_out:
                    unsplit.append(group)
                else:
                    benches.append(_workbench(space, splits, *group))
            for bench in benches:
                if bench.state.needs_sums and bench.state.n_members >= large:
                    _sum_in_parallel(space, bench, cost)
            report(len(members) ** 2 - sum(int(bench.state.n_remaining) ** 2 for bench in benches))
    return splits, unsplit


def _subtree_splitter(space: Space) -> Callable[[_Group], Merges]:
    return lambda group: _splits_of(space, group.members.copy())[0]


def split_by_splinters(space: Space) -> Merges:
    """All splits as merges, each after those of its parts."""

    def place(group: _Group, subtree: Merges) -> None:
        for whole, part in zip(splits, subtree, strict=True):
            whole[group.split : group.split + len(part)] = part

    executor = space.executor_for(len(space) ** 2 * (space.comparison.cost + _BOOKKEEPING_COST))
    # The work of splitting a group grows with the square of its size.
    least, most = (int(len(space) * math.sqrt(limit)) for limit in executor.part_limits())
    splits, groups = _splits_of(space, np.arange(len(space)), range(least, most))
    if groups:
        groups.sort(key=lambda group: -len(group.members))
        executor.run(space, _subtree_splitter, groups, place, _SPLITTING)
    bottom_up = selected(splits, np.arange(len(space) - 1)[::-1])
    raise_to_parts(bottom_up)
    return bottom_up


class Look(NamedTuple):
    """One look at the rows that remain in a cluster, for showing the rule step by step."""

    members: Ints
    """The remaining rows, and then the splinter group."""
    to_rest: Floats
    """Each remaining row's mean distance to the others that remain."""
    to_splinter: Floats
    """And to the splinter group. Empty until there is one."""
    mover: int | None
    """None if all stay, which ends the split."""


def looks_of(space: Space) -> Iterator[Look]:
    """Split a few rows one step at a time."""
    bench = _workbench(space, Merges.empty(len(space)), np.arange(len(space)), 0)
    state, is_finished = bench.state, False
    while not is_finished:
        size, remaining = state.n_members, state.n_remaining
        if state.needs_sums:
            _clear_sums(bench)
            _add_sums(bench, 0, size, bench.queries, bench.to_rest)
        members = bench.members[:size].copy()
        to_rest = bench.to_rest[:remaining] / max(remaining - 1, 1)
        to_splinter = np.empty(0)
        if remaining < size:
            to_splinter = bench.to_splinter[:remaining] / (size - remaining)
        # With next to no work allowed, and every cluster counting as large, it takes one step.
        is_finished = _split(bench, 1.0, 1)
        if size > 1 and not state.needs_sums:
            mover = int(bench.members[state.n_remaining]) if state.n_members == size else None
            yield Look(members, to_rest, to_splinter, mover)
