"""Clusters as moving points in a k-d tree, for few columns. Memory is linear.

A union takes the place of its heavier part, and the boxes above both parts are refitted. Each box
also knows the smallest size term in it, which bounds the linkage to everything inside. The tree is
built anew as it empties.

The centroids lie in panels here, so that a search measures eight at once. With the lines of
`Centroids`, trees of few columns take a third longer.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from dendria._hierarchy.agglomeration.store import Nearest
from dendria._hierarchy.merges import NONE
from dendria._jit import compiled_methods, inline, kernel
from dendria._jit.lanes import LANES, Lanes, first_lane, lowest, minimum, true_lanes, where
from dendria._jit.memory import keep_order, load, positions_from, repeat, signed, spread
from dendria._jit.powers import add_square
from dendria._jit.state import State
from dendria._measures.blocks import aligned_empty, fill_panels
from dendria._runtime.resources import run_tasks, spans
from dendria._space.neighbours.centroids import (
    CentroidRule,
    Part,
    exact_difference,
    first_size_terms,
    linkage_value,
    write_union,
)
from dendria._space.neighbours.kdtree import (
    LEAF_PANELS,
    LEAF_SIZE,
    ROOT,
    KDTree,
    build_kd_tree,
    parent_of,
    walk,
)
from dendria._space.ties import FARTHEST, TIE_RTOL, highest_tie
from dendria._space.tiles import Neighbours
from dendria._types import Floats, Ints

VISIT_COST = 16
"""The work of opening a box, beside that for its columns."""

_WORK_PER_CALL = 2**24
_SEARCHES_PER_TASK = 2**11

# Rounded centroids are off by at most δ = 2^-51·|x|, and (d-δ)² ≥ (1-ε)d² - δ²/ε for any ε.
_DISCOUNT = 1 - 2.0**-20
_SLACK = 2.0**-80


_Best: TypeAlias = tuple[float, float, int, bool]
"""The reach, the value, the nearest cluster, and whether that is tied."""


class Query(NamedTuple):
    """The cluster that searches."""

    place: int
    size_term: float
    slack: float
    """What the rounding of its centroid can add to a squared distance."""


class _Progress(State):
    n_alive: int
    rebuild_at: int
    """With fewer clusters than this, the tree is built anew."""
    light: float
    """The greatest weight that this sweep starts a chain from."""
    swept: int = -1
    """The place that the sweep has reached."""
    work: int = 0


@compiled_methods
class CentroidTree(NamedTuple):
    """A `ChainStore`, a `HeapStore` and a `Visitor`. Arrays run over the tree's places.

    Every box holds the points below it, and its size term is the least of theirs. A place without a
    cluster has a point of NaN and an infinite size term.
    """

    rule: CentroidRule
    tree: KDTree
    lows: Floats
    """What the tree's points have rounded away."""
    weights: Floats
    size_terms: Floats
    box_size_terms: Floats
    clusters: Ints
    place_of: Ints
    state: _Progress

    def needs_manager(self) -> bool:
        """See `ClusterStore`."""
        return self.state.n_alive < self.state.rebuild_at or self.state.work > _WORK_PER_CALL

    def has_ready(self, cluster: int, partner: int) -> bool:
        """Every cluster always is."""
        return True

    def expect(self, cluster: int) -> None:
        """Nothing needs preparing."""

    def next_start(self) -> int:
        """The next light cluster in the tree's order.

        Sweeping with a rising limit keeps neighbours alike in weight, and so the bounds tight.
        """
        state = self.state
        while True:
            state.swept += 1
            if state.swept == len(self.clusters):
                state.swept = 0
                state.light *= 2
            if self.size_terms[state.swept] < math.inf and self.weights[state.swept] <= state.light:
                return int(self.clusters[state.swept])

    def nearest_within(self, cluster: int, limit: float) -> Nearest:
        """See `ClusterStore`."""
        nearest, n_visits = _search(self, self.place_of[cluster], limit)
        self.state.work += n_visits * (self.lows.shape[1] + VISIT_COST)
        return nearest

    def unite(self, kept: int, absorbed: int, value: float) -> float:
        """See `ClusterStore`."""
        place, other = self.place_of[kept], self.place_of[absorbed]
        if self.weights[other] > self.weights[place]:
            place, other = other, place
        heavy, light = _part(self, place), _part(self, other)
        self.size_terms[place], height = write_union(self.rule, heavy, light, heavy[0])
        self.weights[place] += self.weights[other]
        self.clusters[place], self.place_of[kept] = kept, place
        self.tree.points[other >> 3, :, other & 7] = math.nan
        self.size_terms[other] = math.inf
        self.state.n_alive -= 1
        self.state.work += 4 * VISIT_COST
        _refit_above(self, place)
        if other // LEAF_SIZE != place // LEAF_SIZE:
            _refit_above(self, other)
        return height

    def bounds_from(self, query: Query, squares: Lanes, size_terms: Lanes) -> Lanes:
        """Lower bounds on the values, given rough squared distances."""
        safe = squares * _DISCOUNT - query.slack
        return linkage_value(self.rule.by_weight, safe, query.size_term, size_terms)

    def leaf_bounds(self, query: Query, leaf: int) -> tuple[Lanes, Lanes]:
        """Bounds on the values to a leaf's two panels of clusters."""
        first, second = self.tree.to_leaf(query.place, leaf)
        return (
            self.bounds_from(query, first, load(self.size_terms, leaf * LEAF_SIZE)),
            self.bounds_from(query, second, load(self.size_terms, leaf * LEAF_SIZE + LANES)),
        )

    def boxes_in_reach(
        self, query: Query, panel: int, skipped: int, reach: float
    ) -> tuple[Lanes, int]:
        """See `Visitor`."""
        squares = self.tree.to_boxes(query.place, panel)
        bounds = self.bounds_from(query, squares, load(self.box_size_terms, panel * LANES))
        return bounds, true_lanes((bounds <= reach) & (positions_from(panel * LANES) != skipped))

    def visit_leaf(self, query: Query, leaf: int, best: _Best) -> _Best:
        """See `Visitor`."""
        reach, value, nearest, is_tied = best
        bounds = self.leaf_bounds(query, leaf)
        for half in range(LEAF_PANELS):
            first = leaf * LEAF_SIZE + half * LANES
            is_other = positions_from(first) != query.place
            if not true_lanes((bounds[half] <= reach) & is_other):
                continue
            values = _exact_values(self, query, first >> 3)
            values = where(is_other & (values <= reach), values, math.inf)
            least = lowest(values)
            if least == math.inf:
                continue
            if nearest == NONE or highest_tie(least, TIE_RTOL) < value:
                value, reach = least, highest_tie(least, TIE_RTOL)
                nearest, is_tied = NONE, False
            found = true_lanes(values <= reach)
            while found:
                cluster = self.clusters[first + first_lane(found)]
                found &= found - 1
                is_tied = nearest != NONE
                nearest = min(nearest, cluster) if is_tied else cluster
        return reach, value, nearest, is_tied


@inline
def _part(store: CentroidTree, place: int) -> Part:
    panel, lane = place >> 3, place & 7
    centroid = store.tree.points[panel, :, lane], store.lows[panel, :, lane]
    return centroid, store.weights[place], store.size_terms[place]


@inline
def _refit_size_term(store: CentroidTree, box: int) -> bool:
    first_leaf = store.tree.first_leaf
    if box < first_leaf:
        least = load(store.box_size_terms, (box + 1) * LANES)
    else:
        first = (box - first_leaf) * LEAF_SIZE
        least = minimum(load(store.size_terms, first), load(store.size_terms, first + LANES))
    changed = store.box_size_terms[box] != lowest(least)
    store.box_size_terms[box] = lowest(least)
    return bool(changed)


@inline
def _refit_above(store: CentroidTree, place: int) -> None:
    box = store.tree.first_leaf + place // LEAF_SIZE
    while box != ROOT and (store.tree.refit(box) | _refit_size_term(store, box)):
        box = parent_of(box)


@inline
def query_at(store: CentroidTree, place: int) -> Query:
    """The search from the cluster in a place."""
    slack = 0.0
    for column in range(store.lows.shape[1]):
        slack += _SLACK * store.tree.points[place >> 3, column, place & 7] ** 2
    return Query(place, store.size_terms[place], slack)


@inline
def _exact_values(store: CentroidTree, query: Query, panel: int) -> Lanes:
    place, squares = query.place, spread(0.0)
    for column in range(store.lows.shape[1]):
        differences = exact_difference(
            store.tree.coordinate(place, column),
            repeat(store.lows, (place >> 3, column, place & 7)),
            load(store.tree.points, (panel, column, 0)),
            load(store.lows, (panel, column, 0)),
        )
        squares = add_square(squares, differences)
        keep_order()
    size_terms = load(store.size_terms, panel * LANES)
    return linkage_value(store.rule.by_weight, squares, query.size_term, size_terms)


@inline
def _search(store: CentroidTree, place: int, limit: float) -> tuple[Nearest, int]:
    """The nearest cluster, and the number of boxes taken up."""
    nothing = min(highest_tie(limit, TIE_RTOL), FARTHEST), limit, signed(NONE), False
    own_leaf = store.tree.first_leaf + place // LEAF_SIZE
    best, n_visits = walk(store.tree, store, query_at(store, place), own_leaf, nothing)
    _, value, nearest, is_tied = best
    return (nearest, value, is_tied), n_visits


@kernel
def _fit_size_terms(store: CentroidTree) -> None:
    first_leaf, n_panels = store.tree.first_leaf, len(store.tree.lows)
    for box in range(first_leaf + len(store.size_terms) // LEAF_SIZE - 1, -1, -1):
        if box >= first_leaf or box + 1 < n_panels:
            _refit_size_term(store, box)


@kernel
def _search_span(store: CentroidTree, span: tuple[int, int], found: Neighbours) -> None:
    for place in range(span[0], span[1]):
        row = store.clusters[place]
        found.nearest[row], found.values[row], found.tied[row] = _search(store, place, math.inf)[0]


class CentroidTreeManager:
    """The `ChainManager` and `HeapManager` that builds and rebuilds a `CentroidTree`."""

    def __init__(self, rows: Floats, rule: CentroidRule, weights: Floats) -> None:
        self.rule, self.place_of = rule, np.empty(len(rows), np.int64)
        self._plant(np.arange(len(rows)), rows, None, weights, first_size_terms(rule, weights))

    def first_neighbours(self) -> Neighbours:
        """See `HeapManager`."""
        n_rows, width = len(self.place_of), self.store.lows.shape[1]
        found = Neighbours.unfound(n_rows)
        run_tasks(
            lambda span: _search_span(self.store, span, found),
            spans(0, n_rows, 1 + 8 * _SEARCHES_PER_TASK // width**2),
        )
        return found

    def serve(self) -> CentroidTree:
        """See `ChainManager`."""
        old = self.store
        old.state.work = 0
        if old.state.n_alive < old.state.rebuild_at:
            alive = np.flatnonzero(old.size_terms < np.inf)
            cells = (alive // LANES, slice(None), alive % LANES)
            centroids = (old.tree.points[cells], old.lows[cells])
            self._plant(old.clusters[alive], *centroids, old.weights[alive], old.size_terms[alive])
        return self.store

    def _plant(
        self,
        clusters: Ints,
        highs: Floats,
        lows: Floats | None,
        weights: Floats,
        size_terms: Floats,
    ) -> None:
        tree, order = build_kd_tree(np.ascontiguousarray(highs))
        n_alive, n_places = len(order), len(tree.points) * LANES
        self.store = store = CentroidTree(
            rule=self.rule,
            tree=tree,
            lows=aligned_empty(*tree.points.shape),
            weights=weights[order],
            size_terms=np.full(n_places, np.inf),
            box_size_terms=np.full(len(tree.lows) * LANES, np.inf),
            clusters=clusters[order],
            place_of=self.place_of,
            state=_Progress.new(
                n_alive=n_alive,
                rebuild_at=n_alive // 3 if n_alive > LANES * LEAF_SIZE else 0,
                light=weights.min(),
            ),
        )
        store.lows[:] = 0
        if lows is not None:
            fill_panels(np.ascontiguousarray(lows), order, store.lows)
        store.size_terms[:n_alive] = size_terms[order]
        self.place_of[store.clusters] = np.arange(n_alive)
        _fit_size_terms(store)
