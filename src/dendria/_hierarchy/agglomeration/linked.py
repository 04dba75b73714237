"""AGNES in which only linked clusters merge. Two clusters are linked if any of their rows are.

Ward, centroid and median compare whole clusters, by their centres. The other linkages see only
the links. A union's link to a third cluster follows the recurrence of Lance and Williams, in which
a part that has no such link takes the value of the part that has. These are scikit-learn's rules.

Single linkage is then Kruskal's algorithm. The others go through `queue`: a union can be linked to
a closer cluster than its parts were, which breaks a chain. Each merge takes one pass over the
union's links, and no link is ever added, so the memory is in proportion to their number.
"""

import math
from typing import NamedTuple

import numpy as np

from dendria._errors import InputError
from dendria._hierarchy.agglomeration.heap import merge_in_order
from dendria._hierarchy.agglomeration.links import lengths_of
from dendria._hierarchy.agglomeration.store import ClusterStore
from dendria._hierarchy.choice import Route, finished, working_space
from dendria._hierarchy.merges import NONE, Merges, leading
from dendria._hierarchy.mst.filtered import spanning_forest
from dendria._jit import compiled_methods, kernel
from dendria._jit.lanes import lowest
from dendria._jit.memory import spread
from dendria._space.neighbours.centres import exact_gap, linkage_value, move_towards
from dendria._space.space import Space
from dendria._tree.linkages import CENTRE, SINGLE, WARD, Rule
from dendria._types import Floats, Ints

_NEXT, _TARGET = range(2)
_WORK_PER_CALL = 2**23
_VISIT_COST = 8  # following a list, in columns of a centre


@compiled_methods
class _LinkedStore(NamedTuple):
    """The clusters, each with a list of its arcs. Link i is the arcs 2i and 2i + 1, one each way.

    A link that is spent has `NONE` for both targets, and is dropped when a list is next walked.
    """

    rule: Rule
    heads: Ints
    """For each cluster, its first arc."""
    arcs: Ints
    """For each arc, the next in its list and the cluster that it leads to."""
    values: Floats
    """For each link, the value of its two clusters."""
    weights: Floats
    highs: Floats
    lows: Floats
    """The centres, as in the module `centres`. They have no columns if the rule needs none."""
    arc_to: Ints
    """During a merge, the absorbed part's arc to each cluster. Otherwise `NONE`."""
    work_done: Ints

    def needs_manager(self) -> bool:
        return bool(self.work_done[0] > _WORK_PER_CALL)

    def has_ready(self, cluster: int, partner: int) -> bool:
        return True

    def expect(self, cluster: int) -> None:
        pass

    def next_start(self) -> int:
        return NONE  # only chains ask

    def nearest_below(self, cluster: int, limit: float) -> tuple[int, float]:
        """A cluster with no link left is its own neighbour, so the queue retires it at the end."""
        nearest, previous, arc = cluster, NONE, self.heads[cluster]
        while arc != NONE:
            following, target = self.arcs[arc, _NEXT], self.arcs[arc, _TARGET]
            if target == NONE:
                self.bridge(cluster, previous, following)
            else:
                previous = arc
                if self.values[arc >> 1] < limit:
                    nearest, limit = target, self.values[arc >> 1]
            self.work_done[0] += _VISIT_COST
            arc = following
        return nearest, limit

    def bridge(self, cluster: int, previous: int, following: int) -> None:
        """Make an arc follow another in a cluster's list, or come first."""
        if previous == NONE:
            self.heads[cluster] = following
        else:
            self.arcs[previous, _NEXT] = following

    def spend(self, arc: int) -> None:
        self.arcs[arc, _TARGET] = self.arcs[arc ^ 1, _TARGET] = NONE

    def unite(self, kept: int, absorbed: int) -> None:
        if kept == absorbed:
            return
        between, arc = 0.0, self.heads[absorbed]
        while arc != NONE:
            target = self.arcs[arc, _TARGET]
            if target == kept:
                between = self.values[arc >> 1]
                self.spend(arc)
            elif target != NONE:
                self.arc_to[target], self.arcs[arc ^ 1, _TARGET] = arc, kept
            arc = self.arcs[arc, _NEXT]
        parts = self.weights[kept], self.weights[absorbed]
        self.join_centres(kept, absorbed)
        last = self.revalue(kept, self.heads[kept], between, parts)
        self.revalue(kept, self.heads[absorbed], between, parts)
        self.bridge(kept, last, self.heads[absorbed])

    def join_centres(self, kept: int, absorbed: int) -> None:
        share = self.rule.share(self.weights[absorbed], self.weights[kept])
        highs, lows = self.highs, self.lows
        move_towards((highs[kept], lows[kept]), (highs[absorbed], lows[absorbed]), share)
        self.weights[kept] += self.weights[absorbed]

    def revalue(self, union: int, arc: int, between: float, parts: tuple[float, float]) -> int:
        """Give one part's links the union's values, and return the last arc of its list.

        Where both parts are linked to a cluster, the absorbed part's link is spent.
        """
        last = NONE
        while arc != NONE:
            target = self.arcs[arc, _TARGET]
            if target != NONE:
                own = other = spread(self.values[arc >> 1])  # the rule works on lanes
                twin, self.arc_to[target] = self.arc_to[target], NONE
                if twin != NONE and twin != arc:
                    other = spread(self.values[twin >> 1])
                    self.spend(twin)
                self.values[arc >> 1] = (
                    self.value_of_centres(union, target)
                    if self.highs.shape[1]
                    else lowest(self.rule.to_union(own, other, between, parts[0], parts[1], 0.0))
                )
            self.work_done[0] += _VISIT_COST + self.highs.shape[1]
            last, arc = arc, self.arcs[arc, _NEXT]
        return last

    def centre_gap(self, cluster: int, other: int, column: int) -> float:
        high, low = self.highs[cluster, column], self.lows[cluster, column]
        return float(exact_gap(high, low, self.highs[other, column], self.lows[other, column]))

    def value_of_centres(self, cluster: int, other: int) -> float:
        squared = 0.0
        for column in range(self.highs.shape[1]):
            squared += self.centre_gap(cluster, other, column) ** 2
        if self.rule.kind == CENTRE:
            return squared
        return float(linkage_value(True, squared, self.weights[cluster], self.weights[other]))


@kernel
def _enter_links(cluster_store: _LinkedStore, links: Ints, neighbours: Ints, least: Floats) -> None:
    for link in range(len(links) - 1, -1, -1):
        for side in range(2):
            arc, row, target = 2 * link + side, links[link, side], links[link, 1 - side]
            cluster_store.arcs[arc, _NEXT], cluster_store.arcs[arc, _TARGET] = (
                cluster_store.heads[row],
                target,
            )
            cluster_store.heads[row] = arc
            if cluster_store.values[link] <= least[row]:
                neighbours[row], least[row] = target, cluster_store.values[link]


class _Manager:
    """The Python side of the store."""

    def __init__(self, space: Space, rule: Rule, weights: Floats, links: Ints) -> None:
        values = lengths_of(links, space)
        if rule.kind == WARD:
            values = linkage_value(True, values, *weights[links.T])
        centres = space.rows if rule.needs_squares() else np.empty((len(space), 0))
        heads, arc_to = np.full((2, len(space)), NONE)
        arcs, lows = np.empty((2 * len(links), 2), np.int64), np.zeros_like(centres)
        self.cluster_store = _LinkedStore(
            rule, heads, arcs, values, weights.copy(), centres, lows, arc_to, np.zeros(1, np.int64)
        )
        self.nearest = np.arange(len(space)), np.full(len(space), math.inf)
        _enter_links(self.cluster_store, links, *self.nearest)

    def serve(self) -> ClusterStore:
        self.cluster_store.work_done[0] = 0
        return self.cluster_store

    def first_neighbours(self) -> tuple[Ints, Floats]:
        return self.nearest


def merge_along_links(space: Space, rule: Rule, weights: Floats, links: Ints) -> Merges:
    """The merges in order, until no link is left. The rows of the Space may be overwritten."""
    if rule.needs_squares() and space.comparison.geometry is None:
        raise InputError(
            "With connectivity, Ward, centroid and median linkage need dense rows, to find the "
            "centres of clusters. Pass those, or use linkage='average'."
        )
    if rule.kind == SINGLE or len(links) == 0:
        edges = Merges(links[:, 0].copy(), links[:, 1].copy(), lengths_of(links, space))
        return spanning_forest(edges, len(space))
    if not rule.needs_squares():
        return finished(_merge(space, rule, weights, links), rule, np.asarray)
    squares, to_heights = working_space(space, rule, Route.CENTRE_TREE)
    merges = _merge(squares, rule, weights, links)
    apart = merges.heights > 0  # equal rows were not merged beforehand, as they are elsewhere
    merges.heights[apart] = to_heights(merges.heights[apart])
    return merges


def _merge(space: Space, rule: Rule, weights: Floats, links: Ints) -> Merges:
    merges = merge_in_order(_Manager(space, rule, weights, links), len(space))
    return leading(merges, int(np.count_nonzero(merges.kept != merges.absorbed)))
