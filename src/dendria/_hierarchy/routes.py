"""The one place that picks an algorithm, from the linkage, the measure and the data's shape.

All routes follow one tie rule, so the choice changes only the time that a tree takes.
"""

import enum

from dendria._hierarchy.agglomeration.centroid_tree import CentroidTreeManager
from dendria._hierarchy.agglomeration.head_start import merge_with_head_start
from dendria._hierarchy.agglomeration.heap import merge_in_order
from dendria._hierarchy.agglomeration.nn_chain import merge_along_chain
from dendria._hierarchy.agglomeration.reciprocal_nn import merge_in_rounds
from dendria._hierarchy.agglomeration.two_stage import merge_in_two_stages
from dendria._hierarchy.agglomeration.within_groups import WithinGroupsManager
from dendria._hierarchy.matrix_cache.row_manager import RowCacheManager
from dendria._hierarchy.merges import Merges, by_height
from dendria._hierarchy.mst.boruvka import spanning_tree_by_boruvka
from dendria._hierarchy.mst.filtered import spanning_tree_by_filtering
from dendria._hierarchy.mst.prim import spanning_tree_by_prim
from dendria._hierarchy.mst.screened import spanning_tree_by_screening
from dendria._hierarchy.values import (
    as_heights,
    in_measure,
    valued_by_centroids,
    working_space,
    works_on_points,
)
from dendria._runtime.resources import current_device, memory_for
from dendria._space.neighbours.kdtree import leaves_per_search
from dendria._space.space import Space
from dendria._tree.linkages import CENTRE, COMPLETE, MEAN, SINGLE, WITHIN, Rule
from dendria._types import Floats

MOST_SMALL_ROWS = 512
"""Beyond this a device may be used, so the routes of points must agree to the last bit."""

_SMALL_JOB = 5000  # rows; another route would take seconds to compile, and save milliseconds
_MOST_SMALL_WORK = 2**27  # columns of pairs; beyond it, threads pay
_MOST_TREE_COLUMNS = 64
_MOST_CENTROID_COLUMNS = 1024  # their other route is the slowest, so even a wide tree may beat it


class Route(enum.Enum):
    """The algorithms for AGNES. Each has a module of this name, which explains it."""

    SMALL = enum.auto()
    """With weights, equal rows or `max_height`, `PRIM` or `ROW_CACHE` stands in for it."""
    PRIM = enum.auto()
    FILTERED = enum.auto()
    BORUVKA = enum.auto()
    SCREENED = enum.auto()
    ROW_CACHE = enum.auto()
    CENTROID_TREE = enum.auto()
    RECIPROCAL_NN = enum.auto()
    TWO_STAGE = enum.auto()
    HEAD_START = enum.auto()


def choose_route(space: Space, rule: Rule) -> Route:
    """The fastest route, by a model of each one's nanoseconds a row that is fitted to timings.

    A device that was asked for is used wherever it can be, unless a k-d tree is faster still.
    """
    n_rows, comparison = len(space), space.comparison
    if n_rows <= MOST_SMALL_ROWS and n_rows**2 * comparison.cost <= _MOST_SMALL_WORK:
        return Route.SMALL
    on_points, cost = works_on_points(space, rule), comparison.cost
    can_screen = on_points and rule.kind != CENTRE
    on_device = can_screen and n_rows > MOST_SMALL_ROWS and current_device() is not None
    if comparison.serves_analyze and n_rows <= _SMALL_JOB and not on_device:
        return Route.PRIM if rule.kind == SINGLE else Route.ROW_CACHE
    if rule.kind == SINGLE:
        times = {Route.PRIM: 0.04 * n_rows * cost, Route.FILTERED: 2500 + 0.013 * n_rows * cost}
        screen, screen_time = Route.SCREENED, 3000 + 10 * cost + n_rows * (0.25 + 0.003 * cost)
        tree, time_per_cell = Route.BORUVKA, 5
    else:
        if not on_points and _two_stages_pay(space, rule):
            return Route.TWO_STAGE
        are_points = comparison.geometry and not comparison.extreme
        if not on_points and are_points and rule.kind in (COMPLETE, MEAN) and n_rows > 3000:
            return Route.HEAD_START
        times = {Route.ROW_CACHE: n_rows * (1.2 + min(n_rows / 4000, 2) + 0.04 * cost)}
        screen, screen_time = Route.RECIPROCAL_NN, 7000 + n_rows * (0.3 + 0.02 * cost)
        # On a table's points, Ward takes about twice the time that the probe foresees.
        tree, time_per_cell = Route.CENTROID_TREE, 12 if comparison.serves_analyze else 6
    if on_device:
        times = {screen: 3000 + n_rows * (0.005 + 0.00001 * cost)}
    elif can_screen:
        times[screen] = screen_time
    best = min(times, key=times.__getitem__)
    most_columns = _MOST_CENTROID_COLUMNS if rule.kind == CENTRE else _MOST_TREE_COLUMNS
    if on_points and _tree_beats(space, times[best], time_per_cell, most_columns):
        return tree
    return best


def fits_one_kernel(space: Space, rule: Rule) -> bool:
    """Whether `small_tree` is the way for distinct rows of weight 1."""
    if not 1 < len(space) <= MOST_SMALL_ROWS or rule.kind == WITHIN or space.comparison.extreme:
        return False
    needed = 8 * len(space) ** 2
    return choose_route(space, rule) == Route.SMALL and memory_for(needed) == needed


def _two_stages_pay(space: Space, rule: Rule) -> bool:
    comparison = space.comparison
    if rule.kind not in (COMPLETE, MEAN) or not comparison.geometry or comparison.extreme:
        return False
    saved = len(space) * (0.2 + min(len(space) / 9000, 3)) - 2500
    return _tree_beats(space, saved, time_per_cell=55, most_columns=_MOST_TREE_COLUMNS)


def _tree_beats(space: Space, time: float, time_per_cell: float, most_columns: int) -> bool:
    width = space.rows.shape[1]
    if width > most_columns:
        return False
    affordable_leaves = (time - 300) / (time_per_cell * (width + 4))
    if affordable_leaves > 2 * 1.8**width:  # rows that fill every column need no more
        return True
    if time < 2000 or space.comparison.extreme:
        return False
    return bool(leaves_per_search(space.rows) < affordable_leaves)


def find_merges(space: Space, rule: Rule, weights: Floats, route: Route | None = None) -> Merges:
    """All merges in their final order. The rows of the Space may be overwritten."""
    if len(space) == 1:
        return Merges.empty(1)
    route = route or choose_route(space, rule)
    working, to_heights = working_space(space, rule)
    if rule.kind == SINGLE:
        merges = _spanning_tree(route, working)
    elif rule.is_reducible():
        merges = by_height(_chained(route, working, rule, weights))
    elif route == Route.CENTROID_TREE:
        manager = CentroidTreeManager(working.rows, rule.of_centroids(), weights)
        merges = merge_in_order(manager, len(space))
    elif rule.kind == WITHIN:
        merges = merge_in_order(WithinGroupsManager(working, rule), len(space))
    else:
        merges = merge_in_order(RowCacheManager(working, rule, weights), len(space))
    return as_heights(merges, rule, to_heights)


def _spanning_tree(route: Route, space: Space) -> Merges:
    if route in (Route.PRIM, Route.SMALL):
        return spanning_tree_by_prim(space)
    if route == Route.BORUVKA:
        return in_measure(spanning_tree_by_boruvka(space.rows), space)
    if route == Route.SCREENED and (edges := spanning_tree_by_screening(space.rows)) is not None:
        return in_measure(edges, space)
    return spanning_tree_by_filtering(space)


def _chained(route: Route, space: Space, rule: Rule, weights: Floats) -> Merges:
    n_rows = len(space)
    if route == Route.TWO_STAGE:
        return merge_in_two_stages(space, rule, weights)
    if route == Route.HEAD_START:
        return merge_with_head_start(space, rule, weights)
    if route == Route.CENTROID_TREE:
        tree = CentroidTreeManager(space.rows, rule.of_centroids(), weights)
        return in_measure(merge_along_chain(tree, n_rows), space)
    if route == Route.RECIPROCAL_NN:
        return in_measure(merge_in_rounds(space.rows, rule, weights), space)
    merges = merge_along_chain(RowCacheManager(space, rule, weights), n_rows)
    if n_rows > MOST_SMALL_ROWS and works_on_points(space, rule):
        return valued_by_centroids(merges, space, rule, weights)
    return merges
