"""Rounds of merges that short lists of candidates prove right, for many wide rows.

A union is never nearer than its parts, so the radius of a list stays true as other clusters merge.
A round merges the clusters that the lists prove to be each other's nearest: on all threads while
there are many, and otherwise along chains. Then the lists that ran out are renewed, all in one
search. Memory is linear.
"""

import math
from typing import NamedTuple

import numpy as np

from dendria._hierarchy.agglomeration.nn_chain import Chain
from dendria._hierarchy.agglomeration.store import STUCK, Nearest
from dendria._hierarchy.merges import NONE, Merges, find_root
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
from dendria._jit.memory import join, load, positions_from, signed, stack_array, store
from dendria._jit.state import State
from dendria._runtime.progress import MERGING, stage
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
from dendria._types import Array, Floats, Ints

_DUE_SHARE = 0.2
_STARTS_PER_MERGE = 32
_MANY_STARTS = 4096
_PAYING_SHARE = 0.05  # of the starts, that merge
_MERGES_PER_TASK = 256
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

    rule: Rule
    centroids: Centroids
    lightest: float
    """The least weight of a row."""
    parents: Ints
    """Leads from the name of any former cluster to that of its present one."""
    versions: Ints

    def rtol(self) -> float:
        return TIE_RTOL

    def present_form(self, cluster: int, candidate: int) -> int:
        # Threads may shorten a path at the same time, but each writes only names along it.
        return find_root(self.parents, candidate)

    def version(self, cluster: int) -> int:
        return int(self.versions[cluster])

    def value_between(self, first: int, second: int) -> float:
        return self.centroids.value_between(first, second)


class _Round(State):
    n_starts: int = 0
    n_started: int = 0
    horizon: float = math.inf
    """A new union goes on at once if its nearest neighbour may be within this value."""
    newest: int = NONE
    is_over: bool = False
    work: int = 0


@compiled_methods
class _ListStore(NamedTuple):
    """A `ChainStore` of lists of candidates."""

    unions: _Unions
    proofs: Proofs
    status: Array
    starts: Ints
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
        self.state.work += _STEP_COST + self.unions.centroids.lines.shape[1]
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
        self.unions.parents[absorbed] = kept
        self.state.newest = kept
        return _unite(self.unions, self.proofs, kept, absorbed, value)


@subroutine
def _unite(unions: _Unions, proofs: Proofs, kept: int, absorbed: int, value: float) -> float:
    """Make a union that `parents` has already, and return its height. It changes no other."""
    _inherit_lists(unions, proofs, kept, absorbed, value)
    unions.versions[kept] += 1
    return unions.centroids.join(kept, absorbed)


@kernel
def _unite_each(unions: _Unions, proofs: Proofs, merges: Merges, span: tuple[int, int]) -> None:
    for number in range(span[0], span[1]):
        pair = merges.kept[number], merges.absorbed[number]
        merges.heights[number] = _unite(unions, proofs, *pair, merges.heights[number])


@inline
def _inherit_lists(
    unions: _Unions, proofs: Proofs, kept: int, absorbed: int, between: float
) -> None:
    """Give a union the best of its parts' candidates, which often spares it a search.

    A part's bound for any cluster is its entry, or else its radius. The union's value rises with
    both parts' values and with the other cluster's weight, so it is bounded in turn.
    """
    lists, weights = proofs.lists, unions.centroids.weights
    names, bounds = stack_array(_BOTH_LISTS, np.int64), stack_array(_BOTH_LISTS, np.float64)
    for side, part in enumerate((kept, absorbed)):
        for entry in range(LIST_LENGTH):
            at, bound = side * LIST_LENGTH + entry, lists.bounds[part, entry]
            names[at], bounds[at] = kept, max(bound, between)
            if bound < lists.radii[part]:
                names[at] = find_root(unions.parents, signed(lists.candidates[part, entry]))

    radii = max(lists.radii[kept], between), max(lists.radii[absorbed], between)
    from_kept = stack_array(_BOTH_LISTS, np.float64)
    from_absorbed = stack_array(_BOTH_LISTS, np.float64)
    is_first = 0  # a bit for the first entry of each candidate
    for at in range(_BOTH_LISTS):
        if names[at] != kept:
            in_kept, in_absorbed = _list_at(names, 0) == names[at], _list_at(names, 1) == names[at]
            from_kept[at] = lowest(where(in_kept, _list_at(bounds, 0), radii[0]))
            from_absorbed[at] = lowest(where(in_absorbed, _list_at(bounds, 1), radii[1]))
            is_first |= 1 << first_lane(true_lanes(join(in_kept, in_absorbed)))

    terms = between, weights[kept], weights[absorbed], unions.lightest
    radius = unions.rule.to_union(radii[0], radii[1], *terms)
    for at in range(0, _BOTH_LISTS, LANES):
        inherited = unions.rule.to_union(load(from_kept, at), load(from_absorbed, at), *terms)
        store(bounds, at, where(((is_first >> positions_from(at)) & 1) == 1, inherited, math.inf))

    both = join(_list_at(bounds, 0), _list_at(bounds, 1))
    while count_ones(true_lanes(both < radius)) > LIST_LENGTH:
        radius = highest(where(both < radius, both, -math.inf))
    listed = true_lanes(both < radius)
    for entry in range(LIST_LENGTH):
        lists.bounds[kept, entry], proofs.measured[kept, entry] = math.inf, UNMEASURED
        if listed:
            at = first_lane(listed)
            listed &= listed - 1
            lists.candidates[kept, entry], lists.bounds[kept, entry] = names[at], bounds[at]
    lists.radii[kept], proofs.last_names[kept] = radius, -1


@inline
def _list_at(both: Array, side: int) -> Lanes:
    return join(load(both, side * LIST_LENGTH), load(both, side * LIST_LENGTH + LANES))


@kernel
def _find_floors(lists: CandidateLists, clusters: Ints, floors: Floats) -> None:
    for number, cluster in enumerate(clusters):
        floors[number] = lists.floor(cluster)


class _Rounds:
    """The Python side: it plans each round, and searches for it."""

    def __init__(self, rows: Floats, rule: Rule, weights: Floats) -> None:
        n_rows = len(rows)
        centroids = Centroids.of_rows(rule.of_centroids(), rows, weights)
        self.search, self.chain = NeighbourSearch(centroids, may_fold=True), Chain(n_rows)
        self.unions = _Unions(
            rule, centroids, weights.min(), np.arange(n_rows), np.zeros(n_rows, np.int64)
        )
        self.status = np.zeros(n_rows, np.int8)
        self.alive = np.arange(n_rows)
        self.numbers = np.full(n_rows, NONE)
        """For the moment of pairing, each cluster's number among those that take part."""

    def merge_from(self, starts: Ints, horizon: float) -> None:
        """Make the merges that the lists of these clusters, and of their neighbours, prove."""
        self.status[:] = _FREE
        n_before = self.chain.n_merged
        if len(starts) >= _MANY_STARTS:
            self._merge_mutual(starts)
        if self.chain.n_merged - n_before < _PAYING_SHARE * len(starts):
            state = _Round.new(n_starts=len(starts), horizon=horizon)
            store = _ListStore(self.unions, self.search.proofs, self.status, starts, state)
            while not (state.is_over or self.chain.is_finished):
                state.work = 0
                self.chain.follow(store)

    def _merge_mutual(self, clusters: Ints) -> None:
        """Merge mutual neighbours on all threads, for as long as many are."""
        parents = self.unions.parents
        while True:
            nearest, values, tied = self.search.nearest(self.unions, clusters)
            is_proven = nearest != UNKNOWN
            self.numbers[clusters] = np.arange(len(clusters))
            partners = np.where(is_proven, self.numbers[nearest], NONE)
            self.numbers[clusters] = NONE
            pairs = np.flatnonzero(
                (partners != NONE) & (nearest[partners] == clusters) & (nearest < clusters)
            )
            is_tied = tied[pairs] | tied[partners[pairs]]
            self._unite_all(Merges(clusters[pairs], nearest[pairs], values[pairs], is_tied))
            if len(pairs) < _PAYING_SHARE * len(clusters) / 2 or self.chain.is_finished:
                return
            newcomers = np.unique(nearest[is_proven & (partners == NONE)])
            clusters = np.concatenate([clusters[is_proven], newcomers])
            clusters = clusters[parents[clusters] == clusters]

    def _unite_all(self, merges: Merges) -> None:
        self.unions.parents[merges.absorbed] = merges.kept
        run_tasks(
            lambda span: _unite_each(self.unions, self.search.proofs, merges, span),
            spans(0, len(merges.kept), _MERGES_PER_TASK),
        )
        self.chain.add(merges)

    def prepare(self, first_merge: int) -> tuple[Ints, float]:
        """Take in the merges from this one on. Return the next round's starts and horizon."""
        unions, new = self.unions, slice(first_merge, self.chain.n_merged)
        kept, absorbed = self.chain.merges.kept[new], self.chain.merges.absorbed[new]
        self.search.note_merges(kept, absorbed)
        self.alive = self.alive[unions.parents[self.alive] == self.alive]
        starts, horizon = self._due(len(kept))
        exhausted = self._unproven(starts)
        self.search.screen(exhausted)
        self.complete_lists(exhausted)
        return starts, horizon

    def _due(self, n_merged: int) -> tuple[Ints, float]:
        """The clusters to start from, and a value that their nearest neighbours may be within.

        A cluster that is far from all others would run out of candidates again and again before its
        turn. So it waits, unless another needs it. Where merges come slowly, few are due.
        """
        alive, lists = self.alive, self.search.proofs.lists
        floors = np.empty(len(alive))
        run_tasks(
            lambda span: _find_floors(lists, alive[slice(*span)], floors[slice(*span)]),
            spans(0, len(alive), _FLOORS_PER_TASK),
        )
        rank = int(min(_DUE_SHARE * len(alive), _STARTS_PER_MERGE * (n_merged + 1)))
        horizon = float(np.partition(floors, rank)[rank])
        is_due = (self.status[alive] == _BLOCKING) | (floors < horizon)
        is_due[np.flatnonzero(floors == horizon)[: rank + 1]] = True
        return alive[is_due], horizon

    def complete_lists(self, screened: Ints) -> None:
        """Search more finely from the clusters whose candidates a screen cannot tell apart."""
        unproven = self._unproven(screened)
        if self.search.refine(unproven):
            unproven = self._unproven(unproven)
        self.search.list_exactly(self.unions, unproven)

    def _unproven(self, clusters: Ints) -> Ints:
        unproven: Ints = clusters[self.search.nearest(self.unions, clusters).nearest == UNKNOWN]
        return unproven


def merge_in_rounds(rows: Floats, rule: Rule, weights: Floats) -> Merges:
    """All merges, each after those of its parts. The rows are overwritten by centroids."""
    rounds = _Rounds(rows, rule, weights)
    chain, starts, horizon = rounds.chain, rounds.alive, math.inf
    rounds.complete_lists(starts)
    with stage(MERGING, len(rows) - 1) as report:
        while True:
            first_merge = chain.n_merged
            rounds.merge_from(starts, horizon)
            if chain.is_finished:
                return chain.finish()
            report(chain.n_merged)
            starts, horizon = rounds.prepare(first_merge)
