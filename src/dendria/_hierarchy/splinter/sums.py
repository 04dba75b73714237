"""The sums of distances within a large cluster, from all threads or workers."""

import functools
import math
from collections.abc import Callable

import numpy as np

from dendria._hierarchy.merges import Merges
from dendria._hierarchy.splinter.workbench import (
    Workbench,
    add_sums,
    clear_sums,
    new_workbench,
)
from dendria._jit.lanes import LANES
from dendria._measures.blocks import (
    panels_for,
)
from dendria._runtime.progress import SUMMING
from dendria._runtime.resources import run_tasks, spans
from dendria._space.space import Space
from dendria._space.tiles import stripes_of
from dendria._types import Floats, Ints

_BOOKKEEPING_COST = 8
_PARTIAL_SUMS_AT_ONCE = 64
_MOST_SUBTOTALS = 512
_FEWEST_BY_FORMULA = 512
_CELLS_PER_TASK = 2**16


def _summer(members: Ints, space: Space) -> Callable[[list[tuple[int, int]]], Floats]:
    bench = new_workbench(space, Merges.empty(1), members, 0)
    clear_sums(bench)
    return functools.partial(_subtotal, bench)


def _subtotal(bench: Workbench, stripes: list[tuple[int, int]]) -> Floats:
    """What some stripes add to the sums, from their first row on."""

    def partial_sums(span: tuple[int, int]) -> Floats:
        sums = np.zeros(length)
        add_sums(bench, *span, np.empty_like(bench.queries), sums)
        return sums

    length = panels_for(int(bench.state.n_members)) * LANES
    total = np.zeros(length)
    for start, stop in spans(0, len(stripes), _PARTIAL_SUMS_AT_ONCE):
        for sums in run_tasks(partial_sums, stripes[start:stop]):
            total += sums
    return total[stripes[0][0] :]


def _sum_over_pairs(space: Space, bench: Workbench) -> None:
    """Sums are added in a fixed order, whatever the number of threads or workers."""

    def add(stripes: list[tuple[int, int]], subtotal: Floats) -> None:
        bench.to_rest[stripes[0][0] :][: len(subtotal)] += subtotal

    size = int(bench.state.n_members)
    cost = size * pair_cost(space) / 2
    stripes = stripes_of(size, cost)
    length = max(_PARTIAL_SUMS_AT_ONCE, math.ceil(len(stripes) / _MOST_SUBTOTALS))
    parts = [stripes[slice(*span)] for span in spans(0, len(stripes), length)]
    setup = functools.partial(_summer, bench.members[:size])
    space.executor_for(size * cost).run(space, setup, parts, add, SUMMING)


def _sums_of_squares(rows: Floats, members: Ints) -> Floats:
    """Σ|x-y|² = n·|x|² - 2·x·Σy + Σ|y|². From a member as origin, whole numbers stay exact."""
    parts = np.array_split(members, 1 + len(members) * rows.shape[1] // _CELLS_PER_TASK)
    origin = rows[members[0]]
    total = np.sum(run_tasks(lambda part: (rows[part] - origin).sum(axis=0), parts), axis=0)

    def terms_of(part: Ints) -> Floats:
        points = rows[part] - origin
        return np.array(
            [np.einsum("ij,ij->i", points, points), np.einsum("ij,j->i", points, total)]
        )

    squares, products = np.concatenate(run_tasks(terms_of, parts), axis=1)
    return np.asarray(len(members) * squares - 2 * products + squares.sum())


def pair_cost(space: Space) -> float:
    """The work for one pair of rows, with its share of the bookkeeping."""
    return space.comparison.cost + _BOOKKEEPING_COST


def renew_sums(space: Space, bench: Workbench) -> None:
    """Give each member of a large cluster the sum of its distances to the others."""
    clear_sums(bench)
    size, geometry = int(bench.state.n_members), space.comparison.geometry
    if geometry and not (geometry.rooted or space.comparison.extreme or size < _FEWEST_BY_FORMULA):
        bench.to_rest[:size] = geometry.factor * _sums_of_squares(space.rows, bench.members[:size])
    else:
        _sum_over_pairs(space, bench)
