"""All splits of DIANA. Each large cluster has a bench, and small ones may go to workers whole."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dendria._hierarchy.merges import NONE, Merges, raise_to_parts, selected
from dendria._hierarchy.splinter.lookahead import measure_ahead
from dendria._hierarchy.splinter.sums import pair_cost, renew_sums
from dendria._hierarchy.splinter.workbench import Workbench, new_workbench, split_for
from dendria._messages import message
from dendria._runtime.progress import stage
from dendria._runtime.resources import run_tasks
from dendria._space.space import Space
from dendria._space.tiles import TASK_COST, TILE_ROWS
from dendria._types import Ints

_SPLITTING = message("splitting", "Splitting")
_WORK_PER_CALL = 2**29


class _Group(NamedTuple):
    """Rows that have yet to be split, and the number of their first split."""

    members: Ints
    split: int


def _take_large_group(bench: Workbench, large: int) -> list[_Group]:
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
    splits, cost = Merges.empty(len(members)), pair_cost(space)
    large = max(TILE_ROWS, int(math.sqrt(TASK_COST / cost)))
    benches, unsplit = [new_workbench(space, splits, members, 0)], []
    if len(members) >= large:
        renew_sums(space, benches[0])
    with stage(_SPLITTING, len(members) ** 2) as report:
        while benches:
            done = run_tasks(lambda bench: split_for(bench, _WORK_PER_CALL / cost, large), benches)
            space.raise_failure()
            benches = [bench for bench, finished in zip(benches, done, strict=True) if not finished]
            for group in [group for bench in benches for group in _take_large_group(bench, large)]:
                if len(group.members) in left_out:
                    unsplit.append(group)
                else:
                    benches.append(new_workbench(space, splits, *group))
            for bench in benches:
                if bench.state.needs_sums and bench.state.n_members >= large:
                    renew_sums(space, bench)
            measure_ahead([bench for bench in benches if bench.state.wanted != NONE])
            report(len(members) ** 2 - sum(int(bench.state.n_remaining) ** 2 for bench in benches))
    return splits, unsplit


def _subtree_splitter(space: Space) -> Callable[[_Group], Merges]:
    return lambda group: _splits_of(space, group.members.copy())[0]


def split_by_splinters(space: Space) -> Merges:
    """All splits as merges, each after those of its parts."""

    def place(group: _Group, subtree: Merges) -> None:
        for whole, part in zip(splits, subtree, strict=True):
            whole[group.split : group.split + len(part)] = part

    executor = space.executor_for(len(space) ** 2 * pair_cost(space))
    # The work of splitting a group grows with the square of its size.
    least, most = (int(len(space) * math.sqrt(limit)) for limit in executor.part_limits())
    splits, groups = _splits_of(space, np.arange(len(space)), range(least, most))
    if groups:
        groups.sort(key=lambda group: -len(group.members))
        executor.run(space, _subtree_splitter, groups, place, _SPLITTING)
    bottom_up = selected(splits, np.arange(len(space) - 1)[::-1])
    raise_to_parts(bottom_up)
    return bottom_up
