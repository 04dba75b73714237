"""Passes over many pairs that use each tile of distances while it is still in the cache."""

import math
from typing import Any

import numpy as np

from dendria._jit import inline, kernel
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
from dendria._measures.blocks import Comparer, compare
from dendria._runtime.resources import spans
from dendria._types import Array, Floats, Ints

TILE_ROWS, TILE_COLUMNS = 32, 256
TILE_CELLS = TILE_ROWS * TILE_COLUMNS

TASK_COST = 2**23
"""The least work worth handing to another thread, in columns of a Euclidean distance."""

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
def panel_start(row: int) -> int:
    """The first row of the panel that holds this one."""
    return row // LANES * LANES


@inline
def fill_tile(comparer: Comparer, queries: Floats, panels: Floats, left: int, tile: Floats) -> None:
    """Compare up to a tile's worth of queries with the rows from `left`, a `panel_start`."""
    first = left // LANES
    compare(comparer, queries[:TILE_ROWS], panels[first : first + TILE_COLUMNS // LANES], tile)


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

    If `mirrored`, `out` is a square whose row ``firsts[i]`` is query i, and both halves are set.
    """
    tile = stack_array(TILE_CELLS, np.float64).reshape(TILE_ROWS, TILE_COLUMNS)
    for left in range(panel_start(firsts[0]), n_columns, TILE_COLUMNS):
        stop = min(left + TILE_COLUMNS, n_columns)
        for top in range(0, len(queries), TILE_ROWS):
            if firsts[top] >= stop:
                break
            fill_tile(comparer, queries[top:], panels, left, tile)
            for row in range(top, min(top + TILE_ROWS, len(queries))):
                start = max(left, firsts[row])
                copy_items(tile[row - top, start - left : stop - left], out[offsets[row] + start :])
            if mirrored:
                _mirror(tile[: len(queries) - top], firsts[top], left, n_columns, out)


@inline
def add_row_sums(
    comparer: Comparer, queries: Floats, first: int, panels: Floats, count: int, sums: Floats
) -> None:
    """Add to both rows' sums each distance from a query, rows `first` on, to a later row."""
    tile = stack_array(TILE_CELLS, np.float64).reshape(TILE_ROWS, TILE_COLUMNS)
    for left in range(panel_start(first), count, TILE_COLUMNS):
        fill_tile(comparer, queries, panels, left, tile)
        for query in range(len(queries)):
            total = spread(0.0)
            for column in range(left, min(left + TILE_COLUMNS, count), LANES):
                others = positions_from(column)
                later = (others > first + query) & (others < count)
                distances = where(later, load(tile, (query, column - left)), 0.0)
                store(sums, column, load(sums, column) + distances)
                total += distances
            sums[first + query] += lane_sum(total)


@inline
def place_of(values: Floats, target: float) -> int:
    """The first place of a value that is known to be there. Reads whole lanes."""
    for start in range(0, len(values), LANES):
        found = true_lanes(load(values, start) == target)
        if found:
            return start + first_lane(found)  # type: ignore[no-any-return]
    return -1


@kernel
def find_nearest_later(
    comparer: Comparer,
    rows: Floats,
    panels: Floats,
    span: tuple[int, int],
    neighbours: Ints,
    distances: Floats,
) -> None:
    """For each row of the span, improve `neighbours` and `distances` with the rows after it."""
    tile = stack_array(TILE_CELLS, np.float64).reshape(TILE_ROWS, TILE_COLUMNS)
    for top in range(span[0], span[1], TILE_ROWS):
        for left in range(panel_start(top), len(rows), TILE_COLUMNS):
            fill_tile(comparer, rows[top : span[1]], panels, left, tile)
            for row in range(top, min(top + TILE_ROWS, span[1])):
                found, least = tile[row - top], spread(math.inf)
                for column in range(min(row + 1 - left, TILE_COLUMNS)):
                    found[column] = math.inf
                # Spare lanes repeat the last row, which comes before them or is this row.
                for column in range(0, min(TILE_COLUMNS, len(rows) - left), LANES):
                    least = minimum(least, load(found, column))
                if lowest(least) < distances[row] and row < len(rows) - 1:
                    distances[row] = lowest(least)
                    neighbours[row] = left + place_of(found, distances[row])
