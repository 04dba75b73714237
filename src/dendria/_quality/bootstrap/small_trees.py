"""Many small trees in one call, each from a whole matrix with every cluster's nearest on record.

Only their branches are wanted, so this skips all that makes a `Tree`: names, order and heights.
"""

import math
from typing import NamedTuple

import numpy as np

from dendria._jit import inline, kernel
from dendria._jit.lanes import LANES, first_lane, lowest, minimum, true_lanes
from dendria._jit.memory import load, spread, store
from dendria._measures.blocks import aligned_empty, panels_for
from dendria._tree.linkages import SINGLE, Rule
from dendria._types import Array, Floats, Ints


class _Clusters(NamedTuple):
    """Lines are of whole lanes."""

    values: Floats
    closed: Floats
    """Infinite where there is no cluster, and else 0."""
    weights: Floats
    least: Floats
    nearest: Ints
    tokens: Array


@inline
def _first_least(values: Floats, closed: Floats) -> int:
    """The first open place with the least value."""
    least = spread(math.inf)
    for at in range(0, len(values), LANES):
        least = minimum(load(values, at) + load(closed, at), least)
    for at in range(0, len(values), LANES):
        found = true_lanes(load(values, at) + load(closed, at) == lowest(least))
        if found:
            return int(at + first_lane(found))
    return 0


@inline
def _find_nearest(clusters: _Clusters, cluster: int) -> None:
    nearest = _first_least(clusters.values[cluster], clusters.closed)
    clusters.nearest[cluster], clusters.least[cluster] = nearest, clusters.values[cluster, nearest]


@inline
def _unite(clusters: _Clusters, rule: Rule, kept: int, absorbed: int) -> None:
    values, closed, weights, least, nearest, tokens = clusters
    between = values[kept, absorbed]
    for at in range(0, len(closed), LANES):
        a, b = load(values, (kept, at)), load(values, (absorbed, at))
        if rule.kind == SINGLE:
            union = minimum(a, b)
        else:
            union = rule.to_union(
                a, b, between, weights[kept], weights[absorbed], load(weights, at)
            )
        store(values, (kept, at), union)
    values[kept, kept] = closed[absorbed] = math.inf
    weights[kept] += weights[absorbed]
    tokens[kept] += tokens[absorbed]
    _find_nearest(clusters, kept)
    for other in range(len(tokens)):
        if closed[other] == 0 and other != kept:
            value = values[other, kept] = values[kept, other]
            was_a_part = nearest[other] == kept or nearest[other] == absorbed
            if value < least[other] or (was_a_part and value == least[other]):
                nearest[other], least[other] = kept, value
            elif was_a_part:
                _find_nearest(clusters, other)


@kernel
def _merge_each(
    distances: Floats, rule: Rule, weights: Floats, tokens: Array, clusters: _Clusters, out: Array
) -> None:
    n_rows = len(tokens)
    for tree in range(len(distances)):
        pair = 0
        for row in range(n_rows):
            clusters.values[row, row], clusters.closed[row] = math.inf, 0.0
            clusters.weights[row], clusters.tokens[row] = weights[row], tokens[row]
            for other in range(row + 1, n_rows):
                clusters.values[row, other] = clusters.values[other, row] = distances[tree, pair]
                pair += 1
            for other in range(n_rows, len(clusters.closed)):
                clusters.values[row, other] = 0.0
        for row in range(n_rows):
            _find_nearest(clusters, row)
        for merge in range(n_rows - 1):
            kept = _first_least(clusters.least, clusters.closed)
            _unite(clusters, rule, kept, clusters.nearest[kept])
            out[tree, merge] = clusters.tokens[kept]


def branches_of_each(distances: Floats, rule: Rule, weights: Floats, tokens: Array) -> Array:
    """For each line of finite condensed distances, the sum of the tokens under each merge."""
    n_rows, width = len(tokens), panels_for(len(tokens)) * LANES
    clusters = _Clusters(
        values=aligned_empty(n_rows, width),
        closed=np.full(width, np.inf),
        weights=np.ones(width),
        least=np.zeros(width),
        nearest=np.empty(n_rows, np.int64),
        tokens=tokens.copy(),
    )
    branches = np.empty((len(distances), n_rows - 1), tokens.dtype)
    _merge_each(distances, rule, weights, tokens, clusters, branches)
    return branches
