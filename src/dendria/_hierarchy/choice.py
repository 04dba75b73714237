"""The one place that picks an algorithm, from the linkage, the measure and the data's shape.

The choice never depends on threads or memory, so neither can change how a tie is broken.
"""

import enum
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from dendria._errors import InputError
from dendria._hierarchy.agglomeration.centre_tree import CentreTreeManager
from dendria._hierarchy.agglomeration.heap import merge_in_order
from dendria._hierarchy.agglomeration.nn_chain import merge_along_chain
from dendria._hierarchy.agglomeration.reciprocal_nn import merge_in_rounds
from dendria._hierarchy.agglomeration.store import HeapManager
from dendria._hierarchy.agglomeration.two_stage import merge_in_two_stages
from dendria._hierarchy.matrix_cache.row_manager import RowCacheManager
from dendria._hierarchy.merges import Merges, by_height
from dendria._hierarchy.mst.boruvka import spanning_tree_by_boruvka
from dendria._hierarchy.mst.filtered import spanning_tree_by_filtering
from dendria._hierarchy.mst.prim import spanning_tree_by_prim
from dendria._space.neighbours.probe import leaves_per_search
from dendria._space.space import Space
from dendria._space.squares import SMALLEST_SQUARE, squared
from dendria._tree.linkages import (
    CEILING,
    CENTRE,
    COMPLETE,
    FLEXIBLE,
    MEAN,
    SINGLE,
    WARD,
    Rule,
)
from dendria._tree.ties import level_ties
from dendria._types import Floats

_Conversion: TypeAlias = Callable[[Floats], Floats]

_MOST_CACHED_CENTRES = 20_000  # beyond this, linear memory comes before speed
_SMALL_JOB = 5000  # rows; another route would take seconds to compile, and save milliseconds
_MOST_TREE_COLUMNS = 64
_MOST_CENTRE_COLUMNS = 1024  # their other route is the slowest, so even a wide tree may beat it


class Route(enum.Enum):
    """The algorithms for AGNES. Each has a module of this name, which explains it."""

    PRIM = enum.auto()
    FILTERED = enum.auto()
    BORUVKA = enum.auto()
    ROW_CACHE = enum.auto()
    CENTRE_TREE = enum.auto()
    RECIPROCAL_NN = enum.auto()
    TWO_STAGE = enum.auto()


def choose_route(space: Space, rule: Rule) -> Route:
    """The fastest route, by a model of each one's nanoseconds a row that is fitted to timings."""
    n_rows, comparison = len(space), space.comparison
    if comparison.serves_analyze and n_rows <= _SMALL_JOB:
        return Route.PRIM if rule.kind == SINGLE else Route.ROW_CACHE
    geometry, cost = comparison.geometry, comparison.cost
    if rule.kind == SINGLE:
        times = {Route.PRIM: 0.04 * n_rows * cost, Route.FILTERED: 2500 + 0.013 * n_rows * cost}
        tree, time_per_cell = Route.BORUVKA, 5
        has_points = geometry is not None and not comparison.extreme
    else:
        times = {Route.ROW_CACHE: n_rows * (1.2 + min(n_rows / 4000, 2) + 0.04 * cost)}
        # On a table's points, Ward takes about twice the time that the probe foresees.
        tree, time_per_cell = Route.CENTRE_TREE, 12 if comparison.serves_analyze else 6
        has_points = geometry is not None and (
            rule.needs_squares()
            or (rule.kind == MEAN and not geometry.rooted and not comparison.extreme)
        )
        if not has_points and _two_stages_pay(space, rule):
            return Route.TWO_STAGE
        if has_points and rule.kind != CENTRE:
            times[Route.RECIPROCAL_NN] = 7000 + n_rows * (0.3 + 0.02 * cost)
        elif has_points and n_rows > _MOST_CACHED_CENTRES:
            return tree
    best = min(times, key=times.__getitem__)
    most_columns = _MOST_CENTRE_COLUMNS if rule.kind == CENTRE else _MOST_TREE_COLUMNS
    if has_points and _tree_beats(space, times[best], time_per_cell, most_columns):
        return tree
    return best


def _two_stages_pay(space: Space, rule: Rule) -> bool:
    if (
        rule.kind not in (COMPLETE, MEAN)
        or not space.comparison.geometry
        or space.comparison.extreme
    ):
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
    working, to_heights = working_space(space, rule, route)
    return finished(_follow(route, working, rule, weights), rule, to_heights)


def working_space(space: Space, rule: Rule, route: Route) -> tuple[Space, _Conversion]:
    """The Space that a route works in, and how the values that it finds become heights."""
    comparison, geometry = space.comparison, space.comparison.geometry
    # Single and complete linkage only compare distances, so they can save the roots till the end.
    saves_roots = rule.kind in (SINGLE, COMPLETE) and geometry and not comparison.extreme
    if not (rule.needs_squares() or (saves_roots and comparison.euclidean)):
        on_points = route in (Route.BORUVKA, Route.CENTRE_TREE, Route.RECIPROCAL_NN)
        return space, lambda values: values * (geometry.factor if geometry and on_points else 1)
    space, unit = squared(space)

    def take_roots(squares: Floats) -> Floats:
        if comparison.extreme and squares.min(initial=np.inf) < SMALLEST_SQUARE:
            raise InputError(
                "Some rows are closer than 1e-270 of the largest cell, so their squared distances "
                "cannot be told from 0. Drop the outliers, or use linkage='average'."
            )
        return np.sqrt(squares) * unit

    return space, take_roots


def finished(merges: Merges, rule: Rule, to_heights: _Conversion) -> Merges:
    """Merges that are in their final order, with heights in place of a route's values."""
    heights = to_heights(merges.heights)
    if rule.kind == FLEXIBLE and heights[-1] >= CEILING:
        raise InputError("The heights grow past 1e305. Raise beta, or rescale the columns.")
    if rule.kind in (MEAN, WARD):
        level_ties(heights)
    return Merges(merges.kept, merges.absorbed, heights)


def _follow(route: Route, space: Space, rule: Rule, weights: Floats) -> Merges:
    """Heights are the Space's own distances, or squared gaps on the routes that use points."""
    manager: HeapManager
    match route:
        case Route.PRIM:
            return spanning_tree_by_prim(space)
        case Route.FILTERED:
            return spanning_tree_by_filtering(space)
        case Route.BORUVKA:
            return spanning_tree_by_boruvka(space.rows)
        case Route.RECIPROCAL_NN:
            return by_height(merge_in_rounds(space.rows, rule, weights))
        case Route.TWO_STAGE:
            return by_height(merge_in_two_stages(space, rule, weights))
        case Route.CENTRE_TREE:
            manager = CentreTreeManager(space.rows, rule, weights)
        case Route.ROW_CACHE:
            manager = RowCacheManager(space, rule, weights)
    if rule.kind in (CENTRE, FLEXIBLE):
        return merge_in_order(manager, len(space))
    return by_height(merge_along_chain(manager, len(space)))
