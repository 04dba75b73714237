"""Complete, average and weighted linkage on points with few dimensions, in two stages.

Two clusters are no nearer than their centres, so a k-d tree of the centres names the few whose rows
have to be compared. That finds the merges of small clusters in little more than linear time. Once
these micro-clusters have some dozen rows, a matrix between them is a thousandth of that between the
rows, and the row cache takes over.

The bound is that of Yu, Wang, Gu, Dhulipala and Shun (2021), "ParChain", arXiv:2106.04727.
"""

import math
from typing import NamedTuple

import numpy as np

from dendria._hierarchy.agglomeration.centre_tree import (
    VISIT_COST,
    CentreTree,
    CentreTreeManager,
    lower_bounds,
    search,
)
from dendria._hierarchy.agglomeration.micro_clusters import (
    LARGEST_MICRO_CLUSTER,
    between_micro_clusters,
    micro_cluster_space,
)
from dendria._hierarchy.agglomeration.nn_chain import merge_along_chain
from dendria._hierarchy.agglomeration.store import STUCK
from dendria._hierarchy.matrix_cache.row_manager import RowCacheManager
from dendria._hierarchy.membership import Membership, rows_of
from dendria._hierarchy.merges import NONE, Merges, joined, raise_to_parts, renamed
from dendria._jit import compiled_methods, inline, subroutine
from dendria._jit.lanes import LANES, first_lane, lowest, minimum, true_lanes, where
from dendria._jit.memory import join, positions_from, store
from dendria._jit.variables import Variables, variables
from dendria._measures.blocks import Comparer, aligned_empty, fill_panels, panels_for
from dendria._runtime.resources import memory_for
from dendria._space.neighbours.kdtree import LEAF_SIZE
from dendria._space.space import Space
from dendria._space.stored import stored_space
from dendria._tree.linkages import CENTRE, COMPLETE, MEAN, Rule
from dendria._tree.ties import highest_tie
from dendria._types import Flags, Floats, Ints

_LARGEST_START = 16
_FULL_MICRO_CLUSTER = LARGEST_MICRO_CLUSTER // 2
_MARGIN = 1 + 2.0**-20
_NAMELESS = 2**62
_LARGEST_MATRIX = 2**28  # bytes


@compiled_methods
class _MicroClusters(NamedTuple):
    """A `ClusterStore` that sets aside each full cluster, and each that is nearest to one."""

    rule: Rule
    centres: CentreTree
    comparer: Comparer
    rows: Floats
    factor: float
    """For complete linkage, the value of two rows over their squared gap."""
    membership: Membership
    shares: Floats
    """Each row's say in its cluster."""
    set_aside: Flags

    # Scratch for the rows of the cluster that searches, and for those of a candidate.
    listed: Ints
    panels: Floats
    panel_shares: Floats
    queries: Floats
    query_shares: Floats
    state: Variables

    def needs_manager(self) -> bool:
        """See `ClusterStore`."""
        return self.centres.needs_manager()

    def has_ready(self, cluster: int, partner: int) -> bool:
        """Every cluster always is."""
        return True

    def expect(self, cluster: int) -> None:
        """Nothing needs preparing."""

    def next_start(self) -> int:
        """The next small cluster in the tree's order, sweeping with a rising limit."""
        centres, sweep = self.centres, self.centres.state
        while self.state.small <= _LARGEST_START:
            sweep.swept += 1
            if sweep.swept == len(centres.clusters):
                sweep.swept, self.state.small = -1, 2 * self.state.small
            elif centres.traits[sweep.swept] < math.inf:
                cluster = centres.clusters[sweep.swept]
                if (
                    self.membership.sizes[cluster] <= self.state.small
                    and not self.set_aside[cluster]
                ):
                    return int(cluster)
        return NONE

    def nearest_below(self, cluster: int, limit: float) -> tuple[int, float]:
        """See `ClusterStore`. Of values that agree but for rounding, the lowest name wins."""
        state, size = self.state, _list_members(self, cluster, self.panel_shares)
        fill_panels(self.rows, self.listed[:size], self.panels)
        store(self.panel_shares, size, 0.0)
        state.n_columns, state.nearest, state.value = size, _NAMELESS, limit
        state.least = highest_tie(limit, self.rule.tie_share())
        visits = search(self.centres, self, self.centres.place_of[cluster], _reach(self))[2]
        self.centres.state.work += visits * (self.rows.shape[1] + VISIT_COST)
        if state.nearest == _NAMELESS:
            return NONE, limit
        self.set_aside[cluster] = self.set_aside[state.nearest]
        return STUCK if self.set_aside[cluster] else state.nearest, state.value

    def scan_leaf(
        self, place: int, leaf: int, slack: float, nearest: int, limit: float
    ) -> tuple[int, float]:
        """Measure to a leaf's clusters that the centres do not rule out, the likeliest first."""
        first = leaf * LEAF_SIZE
        places = join(positions_from(first), positions_from(first + LANES))
        low, high = lower_bounds(self.centres, place, leaf, slack)
        bounds = where(places == place, math.inf, minimum(join(low, high), math.inf))
        while lowest(bounds) < limit:
            other = first + first_lane(true_lanes(bounds == lowest(bounds)))
            _measure_to(self, self.centres.clusters[other])
            bounds, limit = where(places == other, math.inf, bounds), _reach(self)
        return nearest, limit

    def unite(self, kept: int, absorbed: int) -> None:
        """See `ClusterStore`."""
        members, centres = self.membership, self.centres
        for part, other in ((kept, absorbed), (absorbed, kept)):
            weight = centres.weights[centres.place_of[part]]
            share = self.rule.share(weight, centres.weights[centres.place_of[other]])
            row = members.heads[part]
            while row != NONE:
                self.shares[row] *= share
                row = members.following[row]
        centres.unite(kept, absorbed)
        members.append_to(kept, absorbed, kept)
        self.set_aside[kept] = members.sizes[kept] > _FULL_MICRO_CLUSTER


@inline
def _reach(micro: _MicroClusters) -> float:
    """The bound from the centres beyond which no cluster can even tie with the best so far."""
    least = micro.state.least
    return float(_MARGIN * (least / micro.factor if micro.rule.kind == COMPLETE else least**2))


@inline
def _list_members(micro: _MicroClusters, cluster: int, shares: Floats) -> int:
    row, size = micro.membership.heads[cluster], micro.membership.sizes[cluster]
    for place in range(size):
        micro.listed[place], shares[place] = row, micro.shares[row]
        row = micro.membership.following[row]
    return int(size)


@subroutine
def _measure_to(micro: _MicroClusters, cluster: int) -> None:
    """Compare a candidate with the cluster that searches, and keep it if it is the best so far."""
    state, size = micro.state, _list_members(micro, cluster, micro.query_shares)
    for place in range(size):
        for column in range(micro.rows.shape[1]):
            micro.queries[place, column] = micro.rows[micro.listed[place], column]
    value = between_micro_clusters(
        micro.comparer,
        micro.rule.kind == COMPLETE,
        micro.queries[:size],
        micro.query_shares,
        micro.panels[: panels_for(state.n_columns)],
        micro.panel_shares,
    )
    micro.centres.state.work += size * panels_for(state.n_columns)
    rounding = micro.rule.tie_share()
    is_tie = value <= highest_tie(state.least, rounding) and cluster < state.nearest
    if is_tie or highest_tie(value, rounding) < state.least:
        state.nearest, state.value = cluster, value
    state.least = min(state.least, value)


class _MicroClusterManager:
    """The `StoreManager` of `_MicroClusters`."""

    def __init__(self, space: Space, rule: Rule, weights: Floats) -> None:
        # A greatest square is at least the mean square, and a mean gap at least that of the means.
        bound = Rule(MEAN if rule.kind == COMPLETE else CENTRE, rule.by_size)
        self.manager = CentreTreeManager(space.rows, bound, weights)
        geometry, (n_rows, width) = space.comparison.geometry, space.rows.shape
        assert geometry is not None
        self.cluster_store = _MicroClusters(
            rule=rule,
            centres=self.manager.cluster_store,
            comparer=space.comparison.comparer,
            rows=space.rows,
            factor=geometry.factor,
            membership=Membership.of_single_rows(n_rows),
            shares=np.ones(n_rows),
            set_aside=np.zeros(n_rows, bool),
            listed=np.empty(LARGEST_MICRO_CLUSTER, np.int64),
            panels=aligned_empty(panels_for(LARGEST_MICRO_CLUSTER), width, LANES),
            panel_shares=np.empty(LARGEST_MICRO_CLUSTER + LANES),
            queries=np.empty((LARGEST_MICRO_CLUSTER, width)),
            query_shares=np.empty(LARGEST_MICRO_CLUSTER),
            state=variables(small=1, n_columns=0, nearest=0, value=0.0, least=0.0),
        )

    def serve(self) -> _MicroClusters:
        """See `StoreManager`."""
        self.cluster_store = self.cluster_store._replace(centres=self.manager.serve())
        return self.cluster_store


def merge_in_two_stages(space: Space, rule: Rule, weights: Floats) -> Merges:
    """All merges, each after those of its parts. Complete linkage takes a Space of squares."""
    manager = _MicroClusterManager(space, rule, weights)
    first = merge_along_chain(manager, len(space))
    membership, shares = manager.cluster_store.membership, manager.cluster_store.shares
    names = np.flatnonzero(membership.sizes)
    if len(names) == 1:
        return first
    members, starts = rows_of(membership, names)
    micro = micro_cluster_space(space, members, starts, shares, rule.kind == COMPLETE)
    needed = 4 * 4 * len(names) ** 2
    if needed <= 4 * _LARGEST_MATRIX and memory_for(needed) == needed:  # then no pair is done twice
        micro = stored_space(micro.condensed(), micro.ids)
    cache = RowCacheManager(micro, rule, np.add.reduceat(weights[members], starts[:-1]))
    merges = joined(first, renamed(merge_along_chain(cache, len(names)), names))
    raise_to_parts(merges)
    return merges
