"""Clusters as moving points in a k-d tree, for few columns. Memory is linear.

A union takes the place of its heavier part, and the boxes above both parts are refitted. Each box
also knows the smallest trait in it, which bounds the linkage to everything inside. The tree is
built anew as it empties.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from dendria._hierarchy.linkages import WARD, Rule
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
    BoxTree,
    build_box_tree,
    parent_of,
    push_boxes,
)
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
    """A `Forest` of centres. Arrays run over the tree's places unless their name says otherwise."""

    rule: Rule
    tree: BoxTree
    remainders: Floats
    """What the tree's points have rounded away."""
    weights: Floats
    traits: Floats
    """Infinite where there is no cluster."""
    box_traits: Floats
    clusters: Ints
    place_of: Ints
    now: Variables

    def needs_keeper(self) -> bool:
        """See `Forest`."""
        return bool(self.now.n_alive < self.now.rebuild_at or self.now.work > _WORK_PER_CALL)

    def has_ready(self, cluster: int, partner: int) -> bool:
        """Every cluster always is."""
        return True

    def expect(self, cluster: int) -> None:
        """Nothing needs preparing."""

    def next_start(self) -> int:
        """The next light cluster in the tree's order.

        Sweeping with a rising limit keeps neighbours alike in weight, and so the bounds tight.
        """
        now = self.now
        while True:
            now.swept += 1
            if now.swept == len(self.clusters):
                now.swept, now.light = 0, 2 * now.light
            if self.traits[now.swept] < math.inf and self.weights[now.swept] <= now.light:
                return int(self.clusters[now.swept])

    def nearest_below(self, cluster: int, limit: float) -> tuple[int, float]:
        """See `Forest`."""
        place, value, visits = search(self, self, self.place_of[cluster], limit)
        self.now.work += visits * (self.remainders.shape[1] + VISIT_COST)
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
        """See `Forest`."""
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
        self.now.n_alive -= 1
        self.now.work += 4 * VISIT_COST
        _refit_above(self, place)
        if other // LEAF_SIZE != place // LEAF_SIZE:
            _refit_above(self, other)


@inline
def _centre(forest: CentreTree, place: int) -> Centre:
    panel, lane = place >> 3, place & 7
    return forest.tree.points[panel, :, lane], forest.remainders[panel, :, lane]


@inline
def _refit_trait(forest: CentreTree, box: int) -> bool:
    least, first_leaf = spread(math.inf), forest.tree.first_leaf
    if box < first_leaf:
        least = load(forest.box_traits, (box + 1) * LANES)
    else:
        for panel in range(LEAF_PANELS):
            least = minimum(
                least, load(forest.traits, (box - first_leaf) * LEAF_SIZE + panel * LANES)
            )
    changed = forest.box_traits[box] != lowest(least)
    forest.box_traits[box] = lowest(least)
    return bool(changed)


@inline
def _refit_above(forest: CentreTree, place: int) -> None:
    box = forest.tree.first_leaf + place // LEAF_SIZE
    while box >= 0 and (forest.tree.refit(box) | _refit_trait(forest, box)):
        box = parent_of(box)


@inline
def _exact_squares(forest: CentreTree, place: int, panel: int) -> Lanes:
    total = spread(0.0)
    for column in range(forest.remainders.shape[1]):
        gap = exact_gap(
            forest.tree.coordinate(place, column),
            repeat(forest.remainders, (place >> 3, column, place & 7)),
            load(forest.tree.points, (panel, column, 0)),
            load(forest.remainders, (panel, column, 0)),
        )
        total = add_square(total, gap)
        keep_order()
    return total


@inline
def lower_bounds(forest: CentreTree, place: int, leaf: int, slack: float) -> tuple[Lanes, Lanes]:
    """Bounds on the values to a leaf's two panels of clusters, from their rounded centres."""
    by_weight, trait, first = forest.rule.kind == WARD, forest.traits[place], leaf * LEAF_SIZE
    low, high = forest.tree.to_leaf(place, leaf)
    return (
        linkage_value(by_weight, low * _DISCOUNT - slack, trait, load(forest.traits, first)),
        linkage_value(
            by_weight, high * _DISCOUNT - slack, trait, load(forest.traits, first + LANES)
        ),
    )


@inline
def search(forest: CentreTree, scanner: Any, place: int, limit: float) -> tuple[int, float, int]:
    """The place and value of the nearest cluster below the limit, and the number of boxes opened.

    It starts in the cluster's own leaf and climbs, opening the other boxes of each level. The
    scanner, which may be the forest itself, has a ``scan_leaf`` that judges the clusters in reach.
    """
    tree, by_weight, trait = forest.tree, forest.rule.kind == WARD, forest.traits[place]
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
        values = linkage_value(by_weight, rough, trait, load(forest.box_traits, panel * LANES))
        depth = push_boxes(boxes, bounds, depth, panel, values, wanted & true_lanes(values < limit))
    return nearest, limit, visits


@kernel
def _fit_traits(forest: CentreTree) -> None:
    first_leaf, n_panels = forest.tree.first_leaf, len(forest.tree.lows)
    for box in range(first_leaf + len(forest.traits) // LEAF_SIZE - 1, -1, -1):
        if box >= first_leaf or box + 1 < n_panels:
            _refit_trait(forest, box)


@kernel
def _search_span(forest: CentreTree, span: tuple[int, int], nearest: Ints, values: Floats) -> None:
    for place in range(span[0], span[1]):
        cluster = forest.clusters[place]
        found, values[cluster], _ = search(forest, forest, place, math.inf)
        nearest[cluster] = forest.clusters[found]


class CentreTreeKeeper:
    """The `QueueKeeper` that builds and rebuilds a `CentreTree`."""

    def __init__(self, rows: Floats, rule: Rule, weights: Floats) -> None:
        self.rule, self.place_of = rule, np.empty(len(rows), np.int64)
        traits = rule.first_traits(weights)
        self._plant(np.arange(len(rows)), rows, None, weights, traits)

    def first_neighbours(self) -> tuple[Ints, Floats]:
        """See `QueueKeeper`."""
        nearest, values = np.empty_like(self.place_of), np.empty(len(self.place_of))
        run_tasks(
            lambda span: _search_span(self.forest, span, nearest, values),
            spans(
                0, len(values), 1 + 8 * _SEARCHES_PER_TASK // self.forest.remainders.shape[1] ** 2
            ),
        )
        return nearest, values

    def serve(self) -> CentreTree:
        """See `QueueKeeper`."""
        old = self.forest
        old.now.work = 0
        if old.now.n_alive < old.now.rebuild_at:
            alive = np.flatnonzero(old.traits < np.inf)
            cells = (alive // LANES, slice(None), alive % LANES)
            centres = (old.tree.points[cells], old.remainders[cells])
            self._plant(old.clusters[alive], *centres, old.weights[alive], old.traits[alive])
        return self.forest

    def _plant(
        self,
        clusters: Ints,
        points: Floats,
        remainders: Floats | None,
        weights: Floats,
        traits: Floats,
    ) -> None:
        tree, order = build_box_tree(np.ascontiguousarray(points))
        n_alive, n_places = len(order), len(tree.points) * LANES
        self.forest = forest = CentreTree(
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
        forest.remainders[:] = 0
        if remainders is not None:
            fill_panels(np.ascontiguousarray(remainders), order, forest.remainders)
        forest.traits[:n_alive] = traits[order]
        self.place_of[forest.clusters] = np.arange(n_alive)
        _fit_traits(forest)
