"""Squared Euclidean distances, in a unit in which they neither overflow nor underflow."""

import dataclasses
import math
from typing import Any

import numpy as np

from dendria._jit import inline
from dendria._jit.lanes import LANES
from dendria._jit.memory import array_at, load, store
from dendria._measures.blocks import Comparer, block_function, block_maker, compare, compile_block
from dendria._measures.families.minkowski import squared_euclidean
from dendria._space.space import Space
from dendria._types import Floats

# Squares of numbers up to 2^420 leave room for sums over columns and for weights.
_TOP_EXPONENT = 420
_LARGEST_SHIFT = 1000

SMALLEST_SQUARE = 2.0**-980
"""Below this, a square of distinct rows may have lost digits to underflow."""


@inline
def _square_results(header_at: int, queries: Floats, panels: Floats, out: Floats) -> None:
    header = array_at(header_at, (3,), np.int64)
    compare(Comparer(header[0], header[1]), queries, panels, out)
    factor = array_at(header_at, (3,), np.float64)[2]
    for query in range(len(queries)):
        for at in range(0, len(panels) * LANES, LANES):
            scaled = load(out, (query, at)) * factor
            store(out, (query, at), scaled * scaled)


@block_maker
def _squaring_block() -> Any:
    return compile_block(_square_results)


def squared(space: Space) -> tuple[Space, float]:
    """The Space of the squares of Euclidean distances, and the length of its unit."""
    rows, comparison = space.rows, space.comparison
    shift = min(_TOP_EXPONENT - math.frexp(comparison.magnitude())[1], _LARGEST_SHIFT)
    if comparison.geometry is None:
        factor_bits = np.float64(2.0**shift).view(np.int64)
        comparison = comparison.within(_squaring_block(), [], [factor_bits])
    else:  # the rows are points, so the root need not be taken at all
        shift = shift if comparison.extreme else 0
        rows = np.ldexp(rows, shift) if shift else rows
        comparison = dataclasses.replace(comparison, block=block_function(squared_euclidean, False))
    return Space(rows, comparison), 2.0**-shift
