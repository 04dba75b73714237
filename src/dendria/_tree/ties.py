"""Values that are equal but for rounding.

The last digits of a mean depend on the order in which it was summed, and that order on the route
that an algorithm took. Treating such values as tied keeps the route out of the result.
"""

import math

import numpy as np

from dendria._jit import inline, kernel
from dendria._types import Floats

TIE_RTOL = 2.0**-41
"""Linkage values that agree to this share are tied."""

_FINEST_DECIMAL, _ROUND_DIGITS = 1e20, 1e7


@inline
def highest_tie(value: float, rounding: float) -> float:
    """The greatest number that agrees with the value to a share of it."""
    return value + rounding * abs(value) if value < math.inf else value


@kernel
def level_ties(heights: Floats) -> None:
    """Lower each of some sorted heights that ties with the one before, or with a round number."""
    scale, before = _FINEST_DECIMAL, -1.0
    for number in range(len(heights)):
        height = heights[number]
        while height * scale > _ROUND_DIGITS and scale > 1.0:
            scale /= 10.0
        rounded = np.rint(height * scale) / scale
        if rounded < height <= highest_tie(rounded, TIE_RTOL):
            height = rounded
        heights[number] = before = before if height <= highest_tie(before, TIE_RTOL) else height
