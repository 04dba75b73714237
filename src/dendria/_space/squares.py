"""Squared Euclidean distances, in a unit in which they neither overflow nor underflow."""

import dataclasses
import math

import numpy as np

from dendria._measures.blocks import block_function
from dendria._measures.families.gaps import squared_euclidean
from dendria._space.space import Space
from dendria._space.stored import STORED, stored_space

# Squares of numbers up to 2^420 leave room for sums over columns and for weights.
_TOP_EXPONENT = 420
_LARGEST_SHIFT = 1000


def _shift_for(largest: float) -> int:
    return min(_TOP_EXPONENT - math.frexp(largest)[1], _LARGEST_SHIFT)


def squared(space: Space) -> tuple[Space, float]:
    """The Space of squares of a Euclidean or stored Space, and the length of its unit."""
    comparison = space.comparison
    if comparison.name == STORED:
        shift = _shift_for(float(comparison.retained.max(initial=0)))
        return stored_space(comparison.retained, range(len(space)), 2.0**shift), 2.0**-shift
    shift = _shift_for(float(np.abs(space.rows).max())) if comparison.extreme else 0
    rows = np.ldexp(space.rows, shift) if shift else space.rows
    block = block_function(squared_euclidean, False)
    return Space(rows, dataclasses.replace(comparison, block=block)), 2.0**-shift
