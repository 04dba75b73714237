"""Rounds of merges that short lists of candidates prove right, for many wide rows.

Each cluster has candidates, and a radius within which no other cluster lay when they were found.
A union is never nearer than its parts, so the radius stays true, and a candidate within it is
certainly the nearest neighbour. A round makes the merges of mutual neighbours that the lists prove,
and then renews the lists that ran out, all in one matrix product. Memory is linear.
"""

import math
from typing import NamedTuple

import numpy as np

from dendria._hierarchy.merges import NONE, Merges, raise_to_parts
from dendria._jit import inline, kernel, subroutine
from dendria._jit.lanes import LANES, lane_sum
from dendria._jit.memory import load, signed, spread
from dendria._jit.powers import add_square
from dendria._runtime.blas import blas_threads
from dendria._runtime.progress import stage
from dendria._runtime.resources import run_tasks, spans
from dendria._space.neighbours.centres import exact_gap, linkage_value, move_towards
from dendria._space.neighbours.screen import Screen
from dendria._space.neighbours.shortlists import Shortlists
from dendria._tree.linkages import WARD, Rule
from dendria._types import Array, Flags, Floats, Ints

_DUE_SHARE = 0.2
_UNKNOWN = -2
_NEVER = -1
_STARTS_PER_CALL = 2**13

# What a round has found out about a cluster.
_UNSEEN, _ON_CHAIN, _WAITING, _EXHAUSTED, _BLOCKING = range(5)


class _Clusters(NamedTuple):
    rule: Rule
    highs: Floats
    lows: Floats
    weights: Floats
    traits: Floats
    parents: Ints
    changed_at: Ints
    """The number of merges made when a cluster took its present form."""
    lists: Shortlists
    measured_at: Array
    """Where a bound is a candidate's exact value: when it took the form that was measured."""


@inline
def _value(clusters: _Clusters, first: int, second: int) -> float:
    highs, lows, width = clusters.highs, clusters.lows, clusters.highs.shape[1]
    # Single rows round nothing away, so they share one row of zeros that stays in the cache.
    first_low = first if clusters.changed_at[first] else len(highs)
    second_low = second if clusters.changed_at[second] else len(highs)
    totals, total = spread(0.0), 0.0
    for at in range(0, width - LANES + 1, LANES):
        x = load(highs, (first, at)), load(lows, (first_low, at))
        y = load(highs, (second, at)), load(lows, (second_low, at))
        totals = add_square(totals, exact_gap(x[0], x[1], y[0], y[1]))
    for at in range(width - width % LANES, width):
        total += (
            exact_gap(
                highs[first, at], lows[first_low, at], highs[second, at], lows[second_low, at]
            )
            ** 2
        )
    by_weight, squared = clusters.rule.kind == WARD, lane_sum(totals) + total
    return float(linkage_value(by_weight, squared, clusters.traits[first], clusters.traits[second]))


@inline
def _present_form(clusters: _Clusters, cluster: int) -> int:
    # Several threads do this at once, so it shortens no path. The heavier part names a union.
    while clusters.parents[cluster] != cluster:
        cluster = clusters.parents[cluster]
    return cluster


@subroutine
def _nearest_below(clusters: _Clusters, cluster: int, limit: float) -> tuple[int, float]:
    """The nearest cluster below the limit; `NONE` if there is none, `_UNKNOWN` if there may be."""
    lists = clusters.lists
    bounds, radius = lists.bounds[cluster], lists.radii[cluster]
    while True:
        bound = lists.best_bound(cluster)
        if min(bound, radius) >= limit:
            return NONE, limit
        if bound > radius:
            return _UNKNOWN, radius
        entry = lists.best_entry(cluster)
        candidate = _present_form(clusters, signed(lists.candidates[cluster, entry]))
        if clusters.measured_at[cluster, entry] == clusters.changed_at[candidate]:
            return candidate, bound
        if clusters.changed_at[candidate]:
            for other in range(len(bounds)):
                listed = bounds[other] < math.inf
                if (
                    listed
                    and _present_form(clusters, signed(lists.candidates[cluster, other]))
                    == candidate
                ):
                    bounds[other] = math.inf  # one entry serves for all parts of a union
        lists.candidates[cluster, entry] = candidate
        clusters.measured_at[cluster, entry] = clusters.changed_at[candidate]
        bounds[entry] = _value(clusters, cluster, candidate)


@subroutine
def _unite(clusters: _Clusters, kept: int, absorbed: int, value: float, n_merged: int) -> None:
    highs, lows, weights, traits = clusters.highs, clusters.lows, clusters.weights, clusters.traits
    share = clusters.rule.share(weights[absorbed], weights[kept])
    squared = move_towards((highs[kept], lows[kept]), (highs[absorbed], lows[absorbed]), share)
    traits[kept] = clusters.rule.union_trait(traits[kept], traits[absorbed], share, squared)
    weights[kept] += weights[absorbed]
    clusters.parents[absorbed], clusters.changed_at[kept] = kept, n_merged
    clusters.lists.radii[kept] = value  # nothing was nearer to either part
    for at in range(clusters.lists.bounds.shape[1]):
        clusters.lists.bounds[kept, at] = math.inf


@kernel
def _merge_proven(
    clusters: _Clusters,
    starts: Ints,
    status: Array,
    chain: Ints,
    links: Floats,
    merges: Merges,
    n_merged: int,
) -> int:
    """Follow a chain from each start until it ends or meets a list that has run out."""
    for start in starts:
        length = int(clusters.parents[start] == start and status[start] == _UNSEEN)
        chain[0], links[0] = start, math.inf
        while length > 0 and n_merged < len(merges.heights):
            tip = chain[length - 1]
            status[tip] = _ON_CHAIN
            nearest, value = _nearest_below(clusters, tip, links[length - 1])
            # A link farther back can be nearer than the previous one by rounding only.
            if nearest == NONE or (nearest >= 0 and status[nearest] == _ON_CHAIN):
                previous = chain[length - 2]
                kept, absorbed = (
                    (tip, previous)
                    if clusters.weights[tip] > clusters.weights[previous]
                    else (previous, tip)
                )
                merges.record(n_merged, kept, absorbed, links[length - 1])
                n_merged += 1
                _unite(clusters, kept, absorbed, links[length - 1], n_merged)
                status[kept], status[absorbed], length = _EXHAUSTED, _WAITING, length - 2
            elif nearest >= 0 and status[nearest] == _UNSEEN:
                chain[length], links[length] = nearest, value
                length += 1
            else:
                for link in range(length):
                    status[chain[link]] = _WAITING
                if nearest == _UNKNOWN:
                    status[tip] = _BLOCKING if length > 1 else _EXHAUSTED
                elif status[nearest] == _EXHAUSTED:
                    status[nearest] = _BLOCKING
                length = 0
    return n_merged


@kernel
def _flag_unproven(clusters: _Clusters, some: Ints, unproven: Flags) -> None:
    for number in range(len(some)):
        unproven[number] = _nearest_below(clusters, some[number], math.inf)[0] == _UNKNOWN


@kernel
def _find_floors(lists: Shortlists, some: Ints, floors: Floats, exhausted: Flags) -> None:
    """Bound each cluster's value to its nearest neighbour from below, without measuring."""
    for number in range(len(some)):
        bound, radius = lists.best_bound(some[number]), lists.radii[some[number]]
        floors[number], exhausted[number] = min(bound, radius), bound > radius


@kernel
def _search_exactly(clusters: _Clusters, queries: Ints, alive: Ints) -> None:
    for other in alive:
        for query in queries:
            clusters.lists.offer(query, other, _value(clusters, query, other))


def _renew_where_too_coarse(clusters: _Clusters, searched: Ints, alive: Ints) -> None:
    """Search again, in float64, from the clusters whose candidates float32 could not tell apart."""
    clusters.measured_at[searched] = _NEVER
    unproven = np.empty(len(searched), bool)
    run_tasks(
        lambda span: _flag_unproven(clusters, searched[slice(*span)], unproven[slice(*span)]),
        spans(0, len(searched), 512),
    )
    unsure = searched[unproven]
    clusters.lists.reset(unsure)
    clusters.measured_at[unsure] = _NEVER
    run_tasks(
        lambda span: _search_exactly(clusters, unsure[slice(*span)], alive),
        spans(0, len(unsure), 8),
    )


def _plan_round(lists: Shortlists, alive: Ints, blocking: Flags) -> tuple[Ints, Ints]:
    """The clusters to search from, and those to start chains from.

    A cluster that is far from all others would run out of candidates again and again before its
    turn. So it waits, unless another needs it.
    """
    floors, exhausted = np.empty(len(alive)), np.empty(len(alive), bool)
    _find_floors(lists, alive, floors, exhausted)
    rank = int(_DUE_SHARE * len(alive))
    due = blocking | (floors <= np.partition(floors, rank)[rank])
    return alive[due & exhausted], alive[due]


def _single_rows(rows: Floats, rule: Rule, weights: Floats) -> _Clusters:
    n_rows, lists = len(rows), Shortlists.empty(len(rows))
    return _Clusters(
        rule,
        rows,
        np.zeros((n_rows + 1, rows.shape[1])),
        weights.copy(),
        rule.first_traits(weights),
        np.arange(n_rows),
        np.zeros(n_rows, np.int64),
        lists,
        np.empty_like(lists.candidates),
    )


def merge_in_rounds(rows: Floats, rule: Rule, weights: Floats) -> Merges:
    """All merges, each after those of its parts. The rows are overwritten by centres."""
    n_rows, clusters = len(rows), _single_rows(rows, rule, weights)
    screen = Screen(rows, clusters.traits, rule.kind == WARD)
    merges, n_merged = Merges.empty(n_rows), 0
    chain, links = np.empty(n_rows, np.int64), np.empty(n_rows)
    searched = starts = alive = np.arange(n_rows)
    with blas_threads(1):  # the products already run side by side
        screen.search_all(clusters.lists)
        with stage("Merging", n_rows - 1) as report:
            while True:
                _renew_where_too_coarse(clusters, searched, alive)
                status, first_new = np.zeros(n_rows, np.int8), n_merged
                for span in spans(0, len(starts), _STARTS_PER_CALL):
                    some = starts[slice(*span)]
                    n_merged = _merge_proven(clusters, some, status, chain, links, merges, n_merged)
                if n_merged == n_rows - 1:
                    break
                alive = alive[clusters.parents[alive] == alive]
                screen.move(merges.kept[first_new:n_merged], rows, clusters.lows, clusters.traits)
                screen.remove(merges.absorbed[first_new:n_merged])
                searched, starts = _plan_round(clusters.lists, alive, status[alive] == _BLOCKING)
                screen.search(searched, clusters.lists)
                report(n_merged)
    raise_to_parts(merges)
    return merges
