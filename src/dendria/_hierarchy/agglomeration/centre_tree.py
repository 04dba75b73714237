"""Clusters as moving points in a k-d tree, for few columns. Memory is linear.

A union takes the place of its heavier part, and the boxes above both parts are refitted. Each box
also knows the smallest trait in it, which bounds the linkage to everything inside. The tree is
built anew as it empties.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from dendria._hierarchy.merges import NONE
from dendria._jit import compiled_methods, inline, kernel
from dendria._jit.lanes import LANES, Lanes, first_lane, lowest, minimum, true_lanes, where
from dendria._jit.memory import (
    keep_order,
    load,
    positions_from,
    repeat,
    signed,
    spread,
    stack_array,
)
from dendria._jit.powers import add_square
from dendria._jit.variables import Variables, variables
from dendria._measures.blocks import aligned_empty, fill_panels
from dendria._runtime.resources import run_tasks, spans
from dendria._space.neighbours.centres import Centre, exact_gap, linkage_value, move_towards
from dendria._space.neighbours.kdtree import (
    LEAF_PANELS,
    LEAF_SIZE,
    STACK_DEPTH,
    KDTree,
    build_kd_tree,
    parent_of,
    push_boxes,
)
from dendria._tree.linkages import WARD, Rule
from dendria._types import Floats, Ints

VISIT_COST = 16
"""The work of opening a box, beside that for its columns."""

_WORK_PER_CALL = 2**24
_SEARCHES_PER_TASK = 2**11

# Rounded centres are off by at most δ = 2^-51·|x|, and (d-δ)² ≥ (1-ε)d² - δ²/ε for any ε.
_DISCOUNT = 1 - 2.0**-20
_SLACK = 2.0**-80


@compiled_methods
class CentreTree(NamedTuple):
    """A `ClusterStore` of centres. Arrays run over the tree's places, unless named otherwise."""

    rule: Rule
    tree: KDTree
    remainders: Floats
    """What the tree's points have rounded away."""
    weights: Floats
    traits: Floats
    """Infinite where there is no cluster."""
    box_traits: Floats
    clusters: Ints
    place_of: Ints
    state: Variables

    def needs_manager(self) -> bool:
        """See `ClusterStore`."""
        return bool(self.state.n_alive < self.state.rebuild_at or self.state.work > _WORK_PER_CALL)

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
                state.swept, state.light = 0, 2 * state.light
            if self.traits[state.swept] < math.inf and self.weights[state.swept] <= state.light:
                return int(self.clusters[state.swept])

    def nearest_below(self, cluster: int, limit: float) -> tuple[int, float]:
        """See `ClusterStore`."""
        place, value, visits = search(self, self, self.place_of[cluster], limit)
        self.state.work += visits * (self.remainders.shape[1] + VISIT_COST)
        return (NONE if place == NONE else self.clusters[place]), value

    def scan_leaf(
        self, place: int, leaf: int, slack: float, nearest: int, limit: float
    ) -> tuple[int, float]:
        """Improve the nearest place and its value with the clusters of a leaf."""
        by_weight, trait = self.rule.kind == WARD, self.traits[place]
        bounds = lower_bounds(self, place, leaf, slack)
        for half in range(LEAF_PANELS):
            panel = leaf * LEAF_PANELS + half
            if true_lanes(bounds[half] < limit):
                squares, traits = (
                    _exact_squares(self, place, panel),
                    load(self.traits, panel * LANES),
                )
                values = linkage_value(by_weight, squares, trait, traits)
                is_other = positions_from(panel * LANES) != place
                values = where(is_other & (values < limit), values, limit)
                least = lowest(values)
                closest = panel * LANES + first_lane(true_lanes(values == least))
                nearest, limit = closest if least < limit else nearest, least
        return nearest, limit

    def unite(self, kept: int, absorbed: int) -> None:
        """See `ClusterStore`."""
        place, other = self.place_of[kept], self.place_of[absorbed]
        if self.weights[other] > self.weights[place]:
            place, other = other, place
        share = self.rule.share(self.weights[other], self.weights[place])
        gone = _centre(self, other)
        squared = move_towards(_centre(self, place), gone, share)
        gone[0][:] = math.nan
        self.traits[place] = self.rule.union_trait(
            self.traits[place], self.traits[other], share, squared
        )
        self.weights[place] += self.weights[other]
        self.traits[other], self.clusters[place], self.place_of[kept] = math.inf, kept, place
        self.state.n_alive -= 1
        self.state.work += 4 * VISIT_COST
        _refit_above(self, place)
        if other // LEAF_SIZE != place // LEAF_SIZE:
            _refit_above(self, other)


@inline
def _centre(cluster_store: CentreTree, place: int) -> Centre:
    panel, lane = place >> 3, place & 7
    return cluster_store.tree.points[panel, :, lane], cluster_store.remainders[panel, :, lane]


@inline
def _refit_trait(cluster_store: CentreTree, box: int) -> bool:
    least, first_leaf = spread(math.inf), cluster_store.tree.first_leaf
    if box < first_leaf:
        least = load(cluster_store.box_traits, (box + 1) * LANES)
    else:
        for panel in range(LEAF_PANELS):
            least = minimum(
                least, load(cluster_store.traits, (box - first_leaf) * LEAF_SIZE + panel * LANES)
            )
    changed = cluster_store.box_traits[box] != lowest(least)
    cluster_store.box_traits[box] = lowest(least)
    return bool(changed)


@inline
def _refit_above(cluster_store: CentreTree, place: int) -> None:
    box = cluster_store.tree.first_leaf + place // LEAF_SIZE
    while box >= 0 and (cluster_store.tree.refit(box) | _refit_trait(cluster_store, box)):
        box = parent_of(box)


@inline
def _exact_squares(cluster_store: CentreTree, place: int, panel: int) -> Lanes:
    total = spread(0.0)
    for column in range(cluster_store.remainders.shape[1]):
        gap = exact_gap(
            cluster_store.tree.coordinate(place, column),
            repeat(cluster_store.remainders, (place >> 3, column, place & 7)),
            load(cluster_store.tree.points, (panel, column, 0)),
            load(cluster_store.remainders, (panel, column, 0)),
        )
        total = add_square(total, gap)
        keep_order()
    return total


@inline
def lower_bounds(
    cluster_store: CentreTree, place: int, leaf: int, slack: float
) -> tuple[Lanes, Lanes]:
    """Bounds on the values to a leaf's two panels of clusters, from their rounded centres."""
    by_weight, trait, first = (
        cluster_store.rule.kind == WARD,
        cluster_store.traits[place],
        leaf * LEAF_SIZE,
    )
    low, high = cluster_store.tree.to_leaf(place, leaf)
    return (
        linkage_value(by_weight, low * _DISCOUNT - slack, trait, load(cluster_store.traits, first)),
        linkage_value(
            by_weight, high * _DISCOUNT - slack, trait, load(cluster_store.traits, first + LANES)
        ),
    )


@inline
def search(
    cluster_store: CentreTree, scanner: Any, place: int, limit: float
) -> tuple[int, float, int]:
    """The place and value of the nearest cluster below the limit, and the number of boxes opened.

    It starts in the cluster's own leaf and climbs, opening the other boxes of each level. The
    scanner, which may be the store itself, has a ``scan_leaf`` that judges the clusters in reach.
    """
    tree, by_weight, trait = (
        cluster_store.tree,
        cluster_store.rule.kind == WARD,
        cluster_store.traits[place],
    )
    boxes, bounds = stack_array(STACK_DEPTH, np.int64), stack_array(STACK_DEPTH, np.float64)
    slack = 0.0
    for column in range(tree.points.shape[1]):
        slack += _SLACK * tree.points[place >> 3, column, place & 7] ** 2
    climbed = boxes[0] = tree.first_leaf + place // LEAF_SIZE
    nearest, depth, visits, bounds[0] = signed(NONE), 1, 0, -math.inf
    while depth > 0 or climbed >= 0:
        visits += 1
        if depth == 0:
            panel, wanted, climbed = climbed >> 3, ~(1 << (climbed & 7)), parent_of(climbed)
        else:
            depth -= 1
            box = boxes[depth]
            if not bounds[depth] < limit:
                continue
            if box >= tree.first_leaf:
                nearest, limit = scanner.scan_leaf(
                    place, box - tree.first_leaf, slack, nearest, limit
                )
                continue
            panel, wanted = box + 1, -1
        rough = tree.to_boxes(place, panel) * _DISCOUNT - slack
        values = linkage_value(
            by_weight, rough, trait, load(cluster_store.box_traits, panel * LANES)
        )
        depth = push_boxes(boxes, bounds, depth, panel, values, wanted & true_lanes(values < limit))
    return nearest, limit, visits


@kernel
def _fit_traits(cluster_store: CentreTree) -> None:
    first_leaf, n_panels = cluster_store.tree.first_leaf, len(cluster_store.tree.lows)
    for box in range(first_leaf + len(cluster_store.traits) // LEAF_SIZE - 1, -1, -1):
        if box >= first_leaf or box + 1 < n_panels:
            _refit_trait(cluster_store, box)


@kernel
def _search_span(
    cluster_store: CentreTree, span: tuple[int, int], nearest: Ints, values: Floats
) -> None:
    for place in range(span[0], span[1]):
        cluster = cluster_store.clusters[place]
        found, values[cluster], _ = search(cluster_store, cluster_store, place, math.inf)
        nearest[cluster] = cluster_store.clusters[found]


class CentreTreeManager:
    """The `HeapManager` that builds and rebuilds a `CentreTree`."""

    def __init__(self, rows: Floats, rule: Rule, weights: Floats) -> None:
        self.rule, self.place_of = rule, np.empty(len(rows), np.int64)
        traits = rule.first_traits(weights)
        self._plant(np.arange(len(rows)), rows, None, weights, traits)

    def first_neighbours(self) -> tuple[Ints, Floats]:
        """See `HeapManager`."""
        nearest, values = np.empty_like(self.place_of), np.empty(len(self.place_of))
        run_tasks(
            lambda span: _search_span(self.cluster_store, span, nearest, values),
            spans(
                0,
                len(values),
                1 + 8 * _SEARCHES_PER_TASK // self.cluster_store.remainders.shape[1] ** 2,
            ),
        )
        return nearest, values

    def serve(self) -> CentreTree:
        """See `HeapManager`."""
        old = self.cluster_store
        old.state.work = 0
        if old.state.n_alive < old.state.rebuild_at:
            alive = np.flatnonzero(old.traits < np.inf)
            cells = (alive // LANES, slice(None), alive % LANES)
            centres = (old.tree.points[cells], old.remainders[cells])
            self._plant(old.clusters[alive], *centres, old.weights[alive], old.traits[alive])
        return self.cluster_store

    def _plant(
        self,
        clusters: Ints,
        points: Floats,
        remainders: Floats | None,
        weights: Floats,
        traits: Floats,
    ) -> None:
        tree, order = build_kd_tree(np.ascontiguousarray(points))
        n_alive, n_places = len(order), len(tree.points) * LANES
        self.cluster_store = cluster_store = CentreTree(
            self.rule,
            tree,
            aligned_empty(*tree.points.shape),
            weights[order],
            np.full(n_places, np.inf),
            np.full(len(tree.lows) * LANES, np.inf),
            clusters[order],
            self.place_of,
            variables(
                n_alive=n_alive,
                rebuild_at=n_alive // 3 if n_alive > LANES * LEAF_SIZE else 0,
                swept=-1,
                light=float(weights.min()),
                work=0,
            ),
        )
        cluster_store.remainders[:] = 0
        if remainders is not None:
            fill_panels(np.ascontiguousarray(remainders), order, cluster_store.remainders)
        cluster_store.traits[:n_alive] = traits[order]
        self.place_of[cluster_store.clusters] = np.arange(n_alive)
        _fit_traits(cluster_store)
