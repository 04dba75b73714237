"""The one rule for ties, which every route follows.

Pairs of clusters are ordered by their value, then by the higher of their two names, and then by the
lower. A row's name is its number among the sorted rows, and a union takes the higher name of its
parts. Seen from one cluster, the lowest name thus wins a tie. The order is strict, and a union
never comes before both of its parts, so chains, rounds and heaps all find the same tree.

The last digits of a sum depend on its order, and that on the route. So values that agree but for
rounding count as tied.
"""

import math
import sys
from typing import Any

import numpy as np

from dendria._jit import inline, kernel
from dendria._jit.lanes import maximum, minimum
from dendria._types import Floats

TIE_RTOL = 2.0**-41
"""Values that agree to this relative tolerance are tied."""

FARTHEST = sys.float_info.max
"""The reach of a search that has no limit. Empty places, which are at infinity, lie beyond it."""

NAME_BITS = 32
NAME_MASK = 2**NAME_BITS - 1
NAMELESS = 2**62
"""Comes after every name and every `pair_key`."""

_FINEST_DECIMAL, _ROUND_DIGITS = 1e20, 1e7


@inline
def highest_tie(value: float, rtol: float) -> float:
    """The greatest number that agrees with the value to a relative tolerance."""
    return value + rtol * abs(value) if value < math.inf else value


@inline
def pair_key(name: int, other: int) -> int:
    """What orders tied pairs."""
    return (max(name, other) << NAME_BITS) | min(name, other)


@inline
def pair_keys(names: Any, others: Any) -> Any:
    """Do as `pair_key`, on lanes or on arrays."""
    return (maximum(names, others) << NAME_BITS) | minimum(names, others)


@inline
def names_in(key: Any) -> tuple[Any, Any]:
    """The higher and the lower name of a `pair_key`, or of an array of them."""
    return key >> NAME_BITS, key & NAME_MASK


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
        if height <= highest_tie(before, TIE_RTOL):
            height = before
        heights[number] = before = height
