"""Small groups of rows as a Space: two are at the greatest or the mean of their distances."""

from typing import Any

import numpy as np

from dendria._jit import inline, subroutine
from dendria._jit.lanes import LANES, highest, lane_sum, maximum, multiply_add
from dendria._jit.memory import array_at, load, spread, stack_array
from dendria._measures.blocks import (
    UNKNOWN_LENGTH,
    Comparer,
    block_maker,
    compare,
    compile_block,
    make_panels,
    panels_for,
)
from dendria._space.space import Space
from dendria._space.tiles import TILE_ROWS
from dendria._types import Floats, Ints

LARGEST_MICRO_CLUSTER = 128
_TILE_CELLS = TILE_ROWS * LARGEST_MICRO_CLUSTER

# Places in the header, an array of addresses and sizes that serves as the constants.
_FUNCTION, _CONSTANTS, _SPANS, _ROWS, _PANELS, _PULLS, _WIDTH, _TAKES_GREATEST = range(8)
_CALL_COST = 300


@subroutine
def between_micro_clusters(
    comparer: Comparer,
    takes_greatest: bool,
    rows: Floats,
    pulls: Floats,
    panels: Floats,
    panel_pulls: Floats,
) -> float:
    """The greatest or the mean distance. Each side's pulls add up to 1, with 0 in spare lanes."""
    tile = stack_array(_TILE_CELLS, np.float64).reshape(TILE_ROWS, LARGEST_MICRO_CLUSTER)
    result = spread(0.0)
    for top in range(0, len(rows), TILE_ROWS):
        queries = rows[top : top + TILE_ROWS]
        compare(comparer, queries, panels, tile)
        for at in range(0, len(panels) * LANES, LANES):
            if takes_greatest:
                for query in range(len(queries)):
                    result = maximum(result, load(tile, (query, at)))
            else:
                means = spread(0.0)
                for query in range(len(queries)):
                    means = multiply_add(load(tile, (query, at)), pulls[top + query], means)
                result = multiply_add(means, load(panel_pulls, at), result)
    return float(highest(result) if takes_greatest else lane_sum(result))


@inline
def _compare_micro_clusters(header_at: int, queries: Floats, others: Floats, out: Floats) -> None:
    header, endless = array_at(header_at, UNKNOWN_LENGTH, np.int64), 2**40
    comparer, width = Comparer(header[_FUNCTION], header[_CONSTANTS]), header[_WIDTH]
    spans = array_at(header[_SPANS], (endless, 2), np.int64)
    rows = array_at(header[_ROWS], (endless, width), np.float64)
    panels = array_at(header[_PANELS], (endless, width, LANES), np.float64)
    pulls = array_at(header[_PULLS], UNKNOWN_LENGTH, np.float64)
    for query in range(len(queries)):
        for place in range(len(others) * LANES):
            first, second = int(queries[query, 0]), int(others[place // LANES, 0, place % LANES])
            # Always the same way round, so that the sums are. The smaller wastes no lanes.
            if (spans[first, 1], first) > (spans[second, 1], second):
                first, second = second, first
            (start, size), (left, n_columns) = spans[first], spans[second]
            out[query, place] = between_micro_clusters(
                comparer,
                header[_TAKES_GREATEST] != 0,
                rows[start : start + size],
                pulls[start:],
                panels[left // LANES : panels_for(left + n_columns)],
                pulls[left:],
            )


@block_maker
def _micro_cluster_block() -> Any:
    return compile_block(_compare_micro_clusters)


def micro_cluster_space(
    space: Space, members: Ints, starts: Ints, pulls: Floats, takes_greatest: bool
) -> Space:
    """The Space of the micro-clusters that begin at these places among the members."""
    sizes = np.diff(starts)
    padded = panels_for(sizes) * LANES  # type: ignore[arg-type]
    firsts = np.cumsum(padded) - padded
    owner = np.repeat(np.arange(len(sizes)), padded)
    place = np.arange(len(owner)) - firsts[owner]
    listed = members[starts[owner] + np.minimum(place, sizes[owner] - 1)]
    arrays = (
        np.column_stack([firsts, sizes]),
        space.rows[listed],
        make_panels(space.rows, listed),
        np.where(place < sizes[owner], pulls[listed], 0.0),
    )
    comparison = space.comparison.within(
        _micro_cluster_block(),
        arrays,
        [space.rows.shape[1], takes_greatest],
        cost=_CALL_COST + space.comparison.cost * float(sizes.mean()) ** 2,
        geometry=None,
    )
    return Space(np.arange(len(sizes), dtype=float)[:, None], comparison, range(len(sizes)))
