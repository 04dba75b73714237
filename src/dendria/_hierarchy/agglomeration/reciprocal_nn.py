"""Rounds of merges that short lists of candidates prove right, for many wide rows.

A union is never nearer than its parts, so the radius of a list stays true as other clusters merge.
A round follows chains as far as the lists prove nearest neighbours, and merges the clusters that
are each other's. Then the lists that ran out are renewed, all in one search. Memory is linear.
"""

import math
from typing import NamedTuple

import numpy as np

from dendria._hierarchy.agglomeration.store import STUCK, Nearest
from dendria._hierarchy.merges import NONE, find_root
from dendria._jit import compiled_methods, inline, kernel, subroutine
from dendria._jit.lanes import (
    LANES,
    Lanes,
    count_ones,
    first_lane,
    highest,
    lowest,
    true_lanes,
    where,
)
from dendria._jit.memory import join, load, signed, stack_array
from dendria._jit.state import State
from dendria._runtime.resources import run_tasks, spans
from dendria._space.neighbours.candidates import LIST_LENGTH, CandidateLists
from dendria._space.neighbours.centroids import Centroids
from dendria._space.neighbours.search import (
    UNKNOWN,
    UNMEASURED,
    NeighbourSearch,
    Proofs,
    nearest_listed,
)
from dendria._space.ties import TIE_RTOL
from dendria._tree.linkages import Rule
from dendria._types import Array, Flags, Floats, Ints

_DUE_SHARE = 0.2
_STARTS_PER_MERGE = 32
_WORK_PER_CALL = 2**24
_STEP_COST = 100  # in columns
_FLOORS_PER_TASK = 2**14
_BOTH_LISTS = 2 * LIST_LENGTH

# What a round has found out about a cluster.
_FREE = 0
_WAITING = 1  # its chain ends in a list that has run out
_EXHAUSTED = 2  # its own list has run out
_BLOCKING = 3  # and a chain has reached it


@compiled_methods
class _Unions(NamedTuple):
    """The `Subject` of the search."""

    centroids: Centroids
    parents: Ints
    """Leads from the name of any former cluster to that of its present one."""
    changed_at: Ints
    """The number of merges made when a cluster took its present form."""

    def rtol(self) -> float:
        return TIE_RTOL

    def present_form(self, cluster: int, candidate: int) -> int:
        # Threads may shorten a path at the same time, but each writes only names along it.
        return find_root(self.parents, candidate)

    def version(self, cluster: int) -> int:
        return int(self.changed_at[cluster])

    def value_between(self, first: int, second: int) -> float:
        return self.centroids.value_between(first, second)


class _Round(State):
    n_starts: int
    horizon: float
    """A new union goes on at once if its nearest neighbour may be within this value."""
    lightest: float
    """The least weight of a row."""
    n_merged: int = 0
    first_merge: int = 0
    """The number of merges made before this round."""
    n_started: int = 0
    is_over: bool = False
    newest: int = NONE
    work: int = 0


@compiled_methods
class _ListStore(NamedTuple):
    """A `ChainStore` of lists of candidates."""

    rule: Rule
    unions: _Unions
    proofs: Proofs
    status: Array
    starts: Ints
    merged: Ints
    """Both names of each merge."""
    state: _Round

    def needs_manager(self) -> bool:
        return self.state.work > _WORK_PER_CALL

    def has_ready(self, cluster: int, partner: int) -> bool:
        return True

    def next_start(self) -> int:
        state = self.state
        newest = state.newest
        state.newest = NONE
        is_free = newest != NONE and self.status[newest] == _FREE
        if is_free and self.proofs.lists.floor(newest) <= state.horizon:
            return newest
        while state.n_started < state.n_starts:
            start = self.starts[state.n_started]
            state.n_started += 1
            if self.unions.parents[start] == start and self.status[start] == _FREE:
                return int(start)
        state.is_over = True
        return STUCK

    def nearest_within(self, cluster: int, limit: float) -> Nearest:
        self.state.work += _STEP_COST + self.unions.centroids.highs.shape[1]
        nearest, value, is_tied = nearest_listed(self.proofs, self.unions, cluster)
        if nearest == UNKNOWN:
            self.status[cluster] = _BLOCKING if limit < math.inf else _EXHAUSTED
        elif self.status[nearest] == _FREE:
            return nearest, value, is_tied
        else:
            self.status[cluster] = _WAITING
            if self.status[nearest] == _EXHAUSTED:
                self.status[nearest] = _BLOCKING
        return STUCK, value, False

    def unite(self, kept: int, absorbed: int, value: float) -> float:
        state, unions = self.state, self.unions
        unions.parents[absorbed] = kept
        _inherit_lists(self, kept, absorbed, value)
        self.merged[state.n_merged, 0], self.merged[state.n_merged, 1] = kept, absorbed
        state.n_merged += 1
        unions.changed_at[kept], state.newest = state.n_merged, kept
        return unions.centroids.join(kept, absorbed)


@subroutine
def _inherit_lists(clusters: _ListStore, kept: int, absorbed: int, between: float) -> None:
    """Give a union the best of its parts' candidates, which often spares it a search.

    A part's bound for any cluster is its entry, or else its radius. The union's value rises with
    both parts' values and with the other cluster's weight, so it is bounded in turn.
    """
    lists, weights = clusters.proofs.lists, clusters.unions.centroids.weights
    names, bounds = stack_array(_BOTH_LISTS, np.int64), stack_array(_BOTH_LISTS, np.float64)
    for side, part in enumerate((kept, absorbed)):
        for entry in range(LIST_LENGTH):
            at, bound = side * LIST_LENGTH + entry, lists.bounds[part, entry]
            names[at], bounds[at] = kept, max(bound, between)
            if bound < lists.radii[part]:
                names[at] = find_root(
                    clusters.unions.parents, signed(lists.candidates[part, entry])
                )

    def of_union(a: float, b: float) -> float:
        terms = between, weights[kept], weights[absorbed], clusters.state.lightest
        return float(clusters.rule.to_union(a, b, *terms))

    radii = max(lists.radii[kept], between), max(lists.radii[absorbed], between)
    radius = of_union(radii[0], radii[1])
    inherited = stack_array(_BOTH_LISTS, np.float64)
    for at in range(_BOTH_LISTS):
        in_kept, in_absorbed = _list_at(names, 0) == names[at], _list_at(names, 1) == names[at]
        inherited[at] = math.inf
        is_first = first_lane(true_lanes(join(in_kept, in_absorbed))) == at
        if is_first and names[at] != kept:
            inherited[at] = of_union(
                min(lowest(where(in_kept, _list_at(bounds, 0), math.inf)), radii[0]),
                min(lowest(where(in_absorbed, _list_at(bounds, 1), math.inf)), radii[1]),
            )

    both = join(_list_at(inherited, 0), _list_at(inherited, 1))
    while count_ones(true_lanes(both < radius)) > LIST_LENGTH:
        radius = highest(where(both < radius, both, -math.inf))
    listed = true_lanes(both < radius)
    for entry in range(LIST_LENGTH):
        lists.bounds[kept, entry], clusters.proofs.measured[kept, entry] = math.inf, UNMEASURED
        if listed:
            at = first_lane(listed)
            listed &= listed - 1
            lists.candidates[kept, entry], lists.bounds[kept, entry] = names[at], inherited[at]
    lists.radii[kept], clusters.proofs.last_names[kept] = radius, -1


@inline
def _list_at(both: Array, side: int) -> Lanes:
    return join(load(both, side * LIST_LENGTH), load(both, side * LIST_LENGTH + LANES))


@kernel
def _find_floors(lists: CandidateLists, clusters: Ints, floors: Floats) -> None:
    for number, cluster in enumerate(clusters):
        floors[number] = lists.floor(cluster)


class RoundManager:
    """The `ChainManager` that plans each round, and searches for it. It overwrites the rows."""

    def __init__(self, rows: Floats, rule: Rule, weights: Floats) -> None:
        n_rows = len(rows)
        centroids = Centroids.of_rows(rule.of_centroids(), rows, weights)
        self.search, self.alive = NeighbourSearch(centroids), np.arange(n_rows)
        self.store = _ListStore(
            rule=rule,
            unions=_Unions(centroids, np.arange(n_rows), np.zeros(n_rows, np.int64)),
            proofs=self.search.proofs,
            status=np.zeros(n_rows, np.int8),
            starts=np.arange(n_rows),
            merged=np.empty((n_rows - 1, 2), np.int64),
            state=_Round.new(n_starts=n_rows, horizon=math.inf, lightest=weights.min()),
        )
        self._complete_lists(self.alive)

    def serve(self) -> _ListStore:
        """See `ChainManager`."""
        state = self.store.state
        state.work = 0
        if state.is_over:
            self._next_round()
        return self.store

    def _next_round(self) -> None:
        state, unions, status = self.store.state, self.store.unions, self.store.status
        kept, absorbed = self.store.merged[state.first_merge : state.n_merged].T
        self.search.rounded.move(np.unique(kept[unions.parents[kept] == kept]), unions.centroids)
        self.search.rounded.remove(absorbed)
        self.alive = self.alive[unions.parents[self.alive] == self.alive]

        starts, state.horizon = self._due(status[self.alive] == _BLOCKING, len(kept))
        exhausted = starts[self.search.nearest(unions, starts)[0] == UNKNOWN]
        self.search.screen(exhausted)
        self._complete_lists(exhausted)

        status[:] = _FREE
        self.store.starts[: len(starts)] = starts
        state.n_starts, state.n_started = len(starts), 0
        state.first_merge, state.is_over = state.n_merged, False

    def _due(self, is_blocking: Flags, n_merged: int) -> tuple[Ints, float]:
        """The clusters to start from, and a value that their nearest neighbours may be within.

        A cluster that is far from all others would run out of candidates again and again before its
        turn. So it waits, unless another needs it. Where merges come slowly, few are due.
        """
        alive, floors = self.alive, np.empty(len(self.alive))
        run_tasks(
            lambda span: _find_floors(
                self.store.proofs.lists, alive[slice(*span)], floors[slice(*span)]
            ),
            spans(0, len(alive), _FLOORS_PER_TASK),
        )
        rank = int(min(_DUE_SHARE * len(alive), _STARTS_PER_MERGE * (n_merged + 1)))
        horizon = float(np.partition(floors, rank)[rank])
        is_due = is_blocking | (floors < horizon)
        is_due[np.flatnonzero(floors == horizon)[: rank + 1]] = True
        return alive[is_due], horizon

    def _complete_lists(self, screened: Ints) -> None:
        """Search in float64 from the clusters whose candidates a screen cannot tell apart."""
        nearest, _ = self.search.nearest(self.store.unions, screened)
        self.search.list_exactly(self.store.unions, screened[nearest == UNKNOWN])
