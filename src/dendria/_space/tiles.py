"""Passes over many pairs that use each tile of distances while it is still in the cache."""

import math
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from dendria._jit import compiled_methods, inline, kernel
from dendria._jit.lanes import LANES, first_lane, lane_sum, lowest, minimum, true_lanes, where
from dendria._jit.memory import (
    copy_items,
    load,
    positions_from,
    prefetch,
    spread,
    stack_array,
    store,
)
from dendria._measures.blocks import Comparer, compare, panels_for
from dendria._runtime.resources import spans
from dendria._space.ties import TIE_RTOL, highest_tie
from dendria._types import Array, Flags, Floats, Ints

TILE_ROWS, TILE_COLUMNS = 32, 256

TASK_COST = 2**23
"""The least work worth handing to another thread, in columns of a Euclidean distance."""

_TILE_CELLS = TILE_ROWS * TILE_COLUMNS
_LONG_TASK = 2**32
_LOOK_AHEAD = 8


def stripes_of(
    n_queries: int, cost_per_query: float, least_cost: int = TASK_COST
) -> list[tuple[int, int]]:
    """Cut the queries into tasks, as a rule of whole tiles. No cut depends on the thread count."""
    length = TILE_ROWS * math.ceil(least_cost / (TILE_ROWS * cost_per_query + 1))
    while length > 1 and length * cost_per_query > _LONG_TASK:
        length //= 2  # thinner tiles are slower, but Ctrl-C must act
    return spans(0, n_queries, length)


@inline
def _panel_start(row: int) -> int:
    """The first row of the panel that holds this one."""
    return row // LANES * LANES


class Reducer(Protocol):
    """What a pass does with its distances, as compiled code sees it."""

    def take_tile(self, tile: Floats, top: int, left: int, stop: int) -> None:
        """Take the distances of the queries from `top` to the rows from `left` up to `stop`.

        Lines are longer than that. Up to the end of a panel, they repeat the last row's distance.
        """


ALL_ROWS = -(2**40)
"""In place of the first query's row: the queries are not among the rows."""


@inline
def reduce_tiles(
    comparer: Comparer, queries: Floats, first: int, panels: Floats, n_rows: int, reducer: Reducer
) -> None:
    """Measure from the queries to the rows in the panels, tile by tile and from left to right.

    If the queries are the rows from `first` on, most earlier rows are skipped. All queries pass
    over some panels while those are in the cache.
    """
    tile = stack_array(_TILE_CELLS, np.float64).reshape(TILE_ROWS, TILE_COLUMNS)
    for left in range(_panel_start(max(first, 0)), n_rows, TILE_COLUMNS):
        stop = min(left + TILE_COLUMNS, n_rows)
        for top in range(0, min(len(queries), stop - first), TILE_ROWS):
            some = queries[top : top + TILE_ROWS]
            compare(comparer, some, panels[left // LANES : panels_for(stop)], tile)
            reducer.take_tile(tile[: len(some)], top, left, stop)


@inline
def row_offset(row: Any, n_rows: int) -> Any:
    """Adding a later row's number to this gives the pair's place in the condensed form.

    It takes one row's number or an array of them.
    """
    return row * n_rows - (row + 1) * (row + 2) // 2


@inline
def _mirror(tile: Floats, top: int, left: int, side: int, square: Array) -> None:
    """Write a tile's cells from above the diagonal of a flat square to their places below it."""
    stop = min(left + TILE_COLUMNS, side)
    for column in range(max(left, top), stop):
        for row in range(top, top + len(tile), LANES):
            prefetch(square, min(column + _LOOK_AHEAD, stop - 1) * side + row)
        copy_items(tile[: column - top, column - left], square[column * side + top :])


@compiled_methods
class _Writer(NamedTuple):
    firsts: Ints
    offsets: Ints
    out: Array
    side: int
    """Of the square whose other half is to be written too; 0 if there is none."""

    def take_tile(self, tile: Floats, top: int, left: int, stop: int) -> None:
        for line in range(len(tile)):
            start = max(left, self.firsts[top + line])
            target = self.out[self.offsets[top + line] + start :]
            copy_items(tile[line, start - left : stop - left], target)
        if self.side:
            _mirror(tile, self.firsts[top], left, self.side, self.out)


@kernel
def write_distances(
    comparer: Comparer,
    queries: Floats,
    panels: Floats,
    n_columns: int,
    firsts: Ints,
    offsets: Ints,
    out: Array,
    mirrored: bool,
) -> None:
    """Set ``out[offsets[i] + j]`` to the distance from query i to each row j from ``firsts[i]``.

    The firsts are all 0, or else rise by 1. If `mirrored`, `out` is a square whose row
    ``firsts[i]`` is query i, and both halves are set.
    """
    first = firsts[0] if firsts[-1] else ALL_ROWS
    writer = _Writer(firsts, offsets, out, n_columns if mirrored else 0)
    reduce_tiles(comparer, queries, first, panels, n_columns, writer)


@compiled_methods
class _RowSums(NamedTuple):
    first: int
    sums: Floats

    def take_tile(self, tile: Floats, top: int, left: int, stop: int) -> None:
        for line in range(len(tile)):
            row, total = self.first + top + line, spread(0.0)
            for column in range(left, stop, LANES):
                others = positions_from(column)
                is_later = (others > row) & (others < stop)
                distances = where(is_later, load(tile, (line, column - left)), 0.0)
                store(self.sums, column, load(self.sums, column) + distances)
                total += distances
            self.sums[row] += lane_sum(total)


@inline
def add_row_sums(
    comparer: Comparer, queries: Floats, first: int, panels: Floats, count: int, sums: Floats
) -> None:
    """Add to both rows' sums each distance from a query, rows `first` on, to a later row."""
    reduce_tiles(comparer, queries, first, panels, count, _RowSums(first, sums))


class Neighbours(NamedTuple):
    """For each row, its nearest neighbour by the tie rule."""

    nearest: Ints
    values: Floats
    tied: Flags
    """Whether another row is as near."""

    @classmethod
    def unfound(cls, n_rows: int) -> Self:
        """Each row as its own neighbour, infinitely far away."""
        return cls(np.arange(n_rows), np.full(n_rows, np.inf), np.zeros(n_rows, bool))


@compiled_methods
class _NearestLater(NamedTuple):
    first: int
    found: Neighbours

    def take_tile(self, tile: Floats, top: int, left: int, stop: int) -> None:
        nearest, values, tied = self.found
        for line in range(len(tile)):
            row, distances = self.first + top + line, tile[line]
            least = spread(math.inf)
            for at in range(0, stop - left, LANES):
                others = positions_from(left + at)
                later = where((others > row) & (others < stop), load(distances, at), math.inf)
                store(distances, at, later)
                least = minimum(least, later)
            if lowest(least) > highest_tie(values[row], TIE_RTOL) or lowest(least) == math.inf:
                continue
            reach = highest_tie(lowest(least), TIE_RTOL)
            is_nearer = reach < values[row]
            for at in range(0, stop - left, LANES):
                within = true_lanes(load(distances, at) <= reach)
                if within and is_nearer:
                    column = at + first_lane(within)
                    nearest[row], values[row], tied[row] = left + column, distances[column], False
                    is_nearer = False
                    within &= within - 1
                tied[row] |= within != 0


@kernel
def find_nearest_later(
    comparer: Comparer, rows: Floats, panels: Floats, span: tuple[int, int], found: Neighbours
) -> None:
    """For each row of the span, find the nearest of the rows after it."""
    start, stop = span
    reduce_tiles(comparer, rows[start:stop], start, panels, len(rows), _NearestLater(start, found))
