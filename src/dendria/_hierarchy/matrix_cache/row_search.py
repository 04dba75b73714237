"""The search of one matrix row for its least value, the first among ties."""

import math

import numpy as np

from dendria._hierarchy.merges import NONE
from dendria._jit import inline
from dendria._jit.lanes import LANES, count_ones, first_lane, lowest, minimum, true_lanes, where
from dendria._jit.memory import load, spread, store
from dendria._space.ties import FARTHEST, TIE_RTOL, highest_tie
from dendria._types import Floats

SEARCH_STEP = 4 * LANES
"""A matrix row is read in steps of this many columns."""


@inline
def stride_for(n_columns: int) -> int:
    """The length of a matrix row. An odd number of cache lines spreads a column over the cache."""
    return (n_columns // SEARCH_STEP + 1) * SEARCH_STEP + LANES


@inline
def _least_alive(row: Floats, weights: Floats, step: int) -> float:
    """The least value of a step. Absorbed clusters are blanked out, which spares later searches."""
    least = spread(math.inf)
    for at in range(step, step + SEARCH_STEP, LANES):
        values = where(load(weights, at) > 0.0, load(row, at), math.inf)
        store(row, at, values)
        least = minimum(values, least)
    return float(lowest(least))


@inline
def nearest_column(
    row: Floats, weights: Floats, width: int, rtol: float, limit: float
) -> tuple[int, bool]:
    """The column, or `NONE` if none is within the limit; and whether another is tied with it.

    Columns with a weight of 0 do not count.
    """
    best_step, best, is_tied = NONE, math.inf, False
    bar = min(highest_tie(limit, 2 * TIE_RTOL), FARTHEST)
    for step in range(0, width, SEARCH_STEP):
        least = spread(math.inf)
        for at in range(step, step + SEARCH_STEP, LANES):
            least = minimum(load(row, at), least)
        if not true_lanes(least <= bar):
            continue
        value = _least_alive(row, weights, step)
        if value <= bar:
            is_tied = highest_tie(value, TIE_RTOL) >= best
            if highest_tie(value, rtol) < best:
                best_step, best = step, value
            # Once a tie is known, later ties change nothing.
            bar = np.nextafter(best, -math.inf) if is_tied else highest_tie(best, TIE_RTOL)
    if best_step == NONE:
        return NONE, False
    near = tied = 0
    for at in range(0, SEARCH_STEP, LANES):
        values = load(row, best_step + at)
        near |= true_lanes(values <= highest_tie(best, TIE_RTOL)) << at
        tied |= true_lanes(values <= highest_tie(best, rtol)) << at
    return best_step + first_lane(tied), is_tied or count_ones(near) > 1
