"""Clusters as points: the linkages that follow from a centre and one more number, the trait.

Ward's value is 2·v·w/(v+w) times the squared distance of the centres, for weights v and w. A mean
of squared distances is that of the centres plus both clusters' mean squared spreads. Centroid and
median use the centres alone. In each, a smaller trait gives a smaller value.

A centre is held as two floats, the second for what the first rounded away. Otherwise clusters far
from the origin, such as of timestamps, would lose the digits that tell them apart.
"""

from typing import TypeAlias

from dendria._jit import inline
from dendria._jit.lanes import Lanes
from dendria._types import Floats

Centre: TypeAlias = tuple[Floats, Floats]


@inline
def linkage_value(by_weight: bool, squared: Lanes, trait: Lanes, other_trait: Lanes) -> Lanes:
    """The value for two clusters, whose traits are weights or else spreads."""
    if by_weight:
        return squared * (2.0 * (trait * other_trait) / (trait + other_trait))
    return squared + (trait + other_trait)


@inline
def exact_gap(high: Lanes, low: Lanes, other_high: Lanes, other_low: Lanes) -> Lanes:
    """The difference of two coordinates that are each the sum of two floats."""
    return (high - other_high) + (low - other_low)


@inline
def _shifted(high: float, low: float, step: float) -> tuple[float, float]:
    """Add a step to a coordinate, keeping the rounding error (Knuth's two-sum)."""
    step += low
    total = high + step
    absorbed = total - high
    return total, (high - (total - absorbed)) + (step - absorbed)


@inline
def move_towards(centre: Centre, other: Centre, share: float) -> float:
    """Move a centre a share of the way to another. Return their squared distance before that."""
    (highs, lows), squared = centre, 0.0
    for column in range(len(highs)):
        gap = exact_gap(other[0][column], other[1][column], highs[column], lows[column])
        highs[column], lows[column] = _shifted(highs[column], lows[column], share * gap)
        squared += gap * gap
    return squared
