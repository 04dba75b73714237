"""The splinter rule one step at a time, for `explain`."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dendria._hierarchy.merges import Merges
from dendria._hierarchy.splinter.workbench import add_sums, clear_sums, new_workbench, split_for
from dendria._space.space import Space
from dendria._types import Floats, Ints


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
    bench = new_workbench(space, Merges.empty(len(space)), np.arange(len(space)), 0)
    state, is_finished = bench.state, False
    state.fewest_ahead = len(space) + 1
    while not is_finished:
        size, remaining = state.n_members, state.n_remaining
        if state.needs_sums:
            clear_sums(bench)
            add_sums(bench, 0, size, bench.queries, bench.to_rest)
        members = bench.members[:size].copy()
        to_rest = bench.to_rest[:remaining] / max(remaining - 1, 1)
        to_splinter = np.empty(0)
        if remaining < size:
            to_splinter = bench.to_splinter[:remaining] / (size - remaining)
        # With next to no work allowed, and every cluster counting as large, it takes one step.
        is_finished = split_for(bench, 1.0, 1)
        if size > 1 and not state.needs_sums:
            mover = int(bench.members[state.n_remaining]) if state.n_members == size else None
            yield Look(members, to_rest, to_splinter, mover)
