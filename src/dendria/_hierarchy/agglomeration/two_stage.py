"""Complete, average and weighted linkage on points with few dimensions, in two stages.

Two clusters are no nearer than their centres, so a k-d tree of the centres names the few whose rows
have to be compared. That finds the merges of small clusters in little more than linear time. Once
the clusters are bunches of some dozen rows, a matrix between them is a thousandth of that between
the rows, and the row cache takes over.

The bound is that of Yu, Wang, Gu, Dhulipala and Shun (2021), "ParChain", arXiv:2106.04727.
"""

import math
from typing import NamedTuple

import numpy as np

from dendria._hierarchy.agglomeration.centre_tree import (
    VISIT_COST,
    CentreTree,
    CentreTreeKeeper,
    lower_bounds,
    search,
)
from dendria._hierarchy.agglomeration.micro_clusters import (
    LARGEST_BUNCH,
    between_bunches,
    bunch_space,
)
from dendria._hierarchy.agglomeration.nn_chain import merge_along_chain
from dendria._hierarchy.agglomeration.store import STUCK
from dendria._hierarchy.linkages import CENTRE, COMPLETE, MEAN, Rule
from dendria._hierarchy.matrix_cache.row_driver import RowCacheKeeper
from dendria._hierarchy.membership import Membership, rows_of
from dendria._hierarchy.merges import NONE, Merges, joined, raise_to_parts, renamed
from dendria._hierarchy.ties import highest_tie
from dendria._jit import compiled_methods, inline, subroutine
from dendria._jit.lanes import LANES, first_lane, lowest, minimum, true_lanes, where
from dendria._jit.memory import join, positions_from, store
from dendria._jit.variables import Variables, variables
from dendria._measures.blocks import Comparer, aligned_empty, fill_panels, panels_for
from dendria._runtime.resources import memory_for
from dendria._space.neighbours.kdtree import LEAF_SIZE
from dendria._space.space import Space
from dendria._space.stored import stored_space
from dendria._types import Flags, Floats, Ints

_LARGEST_START = 16
_FULL_BUNCH = LARGEST_BUNCH // 2
_MARGIN = 1 + 2.0**-20
_NAMELESS = 2**62
_LARGEST_MATRIX = 2**28  # bytes


@compiled_methods
class _Bunches(NamedTuple):
    """A `Forest` of small clusters. One that is full, or nearest to one that is, is set aside."""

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
    now: Variables

    def needs_keeper(self) -> bool:
        """See `Forest`."""
        return self.centres.needs_keeper()

    def has_ready(self, cluster: int, partner: int) -> bool:
        """Every cluster always is."""
        return True

    def expect(self, cluster: int) -> None:
        """Nothing needs preparing."""

    def next_start(self) -> int:
        """The next small cluster in the tree's order, sweeping with a rising limit."""
        centres, sweep = self.centres, self.centres.now
        while self.now.small <= _LARGEST_START:
            sweep.swept += 1
            if sweep.swept == len(centres.clusters):
                sweep.swept, self.now.small = -1, 2 * self.now.small
            elif centres.traits[sweep.swept] < math.inf:
                cluster = centres.clusters[sweep.swept]
                if self.membership.sizes[cluster] <= self.now.small and not self.set_aside[cluster]:
                    return int(cluster)
        return NONE

    def nearest_below(self, cluster: int, limit: float) -> tuple[int, float]:
        """See `Forest`. Of values that agree but for rounding, the lowest name wins."""
        now, size = self.now, _list_members(self, cluster, self.panel_shares)
        fill_panels(self.rows, self.listed[:size], self.panels)
        store(self.panel_shares, size, 0.0)
        now.n_columns, now.nearest, now.value = size, _NAMELESS, limit
        now.least = highest_tie(limit, self.rule.tie_share())
        visits = search(self.centres, self, self.centres.place_of[cluster], _reach(self))[2]
        self.centres.now.work += visits * (self.rows.shape[1] + VISIT_COST)
        if now.nearest == _NAMELESS:
            return NONE, limit
        self.set_aside[cluster] = self.set_aside[now.nearest]
        return STUCK if self.set_aside[cluster] else now.nearest, now.value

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
        """See `Forest`."""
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
        self.set_aside[kept] = members.sizes[kept] > _FULL_BUNCH


@inline
def _reach(bunches: _Bunches) -> float:
    """The bound from the centres beyond which no cluster can even tie with the best so far."""
    least = bunches.now.least
    return float(_MARGIN * (least / bunches.factor if bunches.rule.kind == COMPLETE else least**2))


@inline
def _list_members(bunches: _Bunches, cluster: int, shares: Floats) -> int:
    row, size = bunches.membership.heads[cluster], bunches.membership.sizes[cluster]
    for place in range(size):
        bunches.listed[place], shares[place] = row, bunches.shares[row]
        row = bunches.membership.following[row]
    return int(size)


@subroutine
def _measure_to(bunches: _Bunches, cluster: int) -> None:
    """Compare a candidate with the cluster that searches, and keep it if it is the best so far."""
    now, size = bunches.now, _list_members(bunches, cluster, bunches.query_shares)
    for place in range(size):
        for column in range(bunches.rows.shape[1]):
            bunches.queries[place, column] = bunches.rows[bunches.listed[place], column]
    value = between_bunches(
        bunches.comparer,
        bunches.rule.kind == COMPLETE,
        bunches.queries[:size],
        bunches.query_shares,
        bunches.panels[: panels_for(now.n_columns)],
        bunches.panel_shares,
    )
    bunches.centres.now.work += size * panels_for(now.n_columns)
    rounding = bunches.rule.tie_share()
    is_tie = value <= highest_tie(now.least, rounding) and cluster < now.nearest
    if is_tie or highest_tie(value, rounding) < now.least:
        now.nearest, now.value = cluster, value
    now.least = min(now.least, value)


class _BunchKeeper:
    """The `ForestKeeper` of `_Bunches`."""

    def __init__(self, space: Space, rule: Rule, weights: Floats) -> None:
        # A greatest square is at least the mean square, and a mean gap at least that of the means.
        bound = Rule(MEAN if rule.kind == COMPLETE else CENTRE, rule.by_size)
        self.keeper = CentreTreeKeeper(space.rows, bound, weights)
        geometry, (n_rows, width) = space.comparison.geometry, space.rows.shape
        assert geometry is not None
        self.forest = _Bunches(
            rule=rule,
            centres=self.keeper.forest,
            comparer=space.comparison.comparer,
            rows=space.rows,
            factor=geometry.factor,
            membership=Membership.of_single_rows(n_rows),
            shares=np.ones(n_rows),
            set_aside=np.zeros(n_rows, bool),
            listed=np.empty(LARGEST_BUNCH, np.int64),
            panels=aligned_empty(panels_for(LARGEST_BUNCH), width, LANES),
            panel_shares=np.empty(LARGEST_BUNCH + LANES),
            queries=np.empty((LARGEST_BUNCH, width)),
            query_shares=np.empty(LARGEST_BUNCH),
            now=variables(small=1, n_columns=0, nearest=0, value=0.0, least=0.0),
        )

    def serve(self) -> _Bunches:
        """See `ForestKeeper`."""
        self.forest = self.forest._replace(centres=self.keeper.serve())
        return self.forest


def merge_in_bunches(space: Space, rule: Rule, weights: Floats) -> Merges:
    """All merges, each after those of its parts. Complete linkage takes a Space of squares."""
    keeper = _BunchKeeper(space, rule, weights)
    first = merge_along_chain(keeper, len(space))
    membership, shares = keeper.forest.membership, keeper.forest.shares
    names = np.flatnonzero(membership.sizes)
    if len(names) == 1:
        return first
    members, starts = rows_of(membership, names)
    bunches = bunch_space(space, members, starts, shares, rule.kind == COMPLETE)
    needed = 4 * 4 * len(names) ** 2
    if needed <= 4 * _LARGEST_MATRIX and memory_for(needed) == needed:  # then no pair is done twice
        bunches = stored_space(bunches.condensed(), bunches.ids)
    cache = RowCacheKeeper(bunches, rule, np.add.reduceat(weights[members], starts[:-1]))
    merges = joined(first, renamed(merge_along_chain(cache, len(names)), names))
    raise_to_parts(merges)
    return merges
