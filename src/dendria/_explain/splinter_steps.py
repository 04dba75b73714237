"""The library's splinter rule, run one step at a time so that its sums can be read."""

from typing import NamedTuple

import numpy as np

from dendria._hierarchy import splinter
from dendria._hierarchy.building import sorted_source
from dendria._hierarchy.merges import Merges
from dendria._space.space import Space


class Move(NamedTuple):
    """One look at the rows that remain in a cluster."""

    to_rest: dict[int, float]
    """Each remaining row's mean distance to the others that remain."""
    to_splinter: dict[int, float]
    """And to the splinter group. Empty until there is one."""
    mover: int | None
    """None if all stay, which ends the split."""


def splinter_moves(space: Space) -> dict[frozenset[int], list[Move]]:
    """The moves that split each cluster, which is known by its rows."""
    source, n_rows = sorted_source(space), len(space)
    bench = splinter._workbench(source.space, Merges.empty(n_rows), np.arange(n_rows), 0)
    state = bench.state
    moves: dict[frozenset[int], list[Move]] = {}
    finished = False
    while not finished:
        size, remaining = int(state.n_members), int(state.n_remaining)
        if state.needs_sums:
            splinter._clear_sums(bench)
            splinter._add_sums(bench, 0, size, bench.queries, bench.to_rest)
        rows = source.order[bench.members[:size]].tolist()
        to_rest = bench.to_rest[:remaining] / max(remaining - 1, 1)
        to_splinter = bench.to_splinter[: remaining * (remaining < size)] / max(size - remaining, 1)
        # With next to no work allowed, and every cluster counting as large, it takes one step.
        finished = splinter._split(bench, 1.0, 1)
        if size > 1 and not state.needs_sums:
            has_moved = state.n_members == size
            mover = int(source.order[bench.members[state.n_remaining]]) if has_moved else None
            means = (dict(zip(rows, m.tolist(), strict=False)) for m in (to_rest, to_splinter))
            moves.setdefault(frozenset(rows), []).append(Move(next(means), next(means), mover))
    return moves
