"""Whether some numbers have more than one hump.

With one hump, no stretch of the numbers is thinner than a stretch on each side of it. So stretches
of every length are held against the densest on either side, by the ratio of likelihoods. Unlike
Hartigan's dip, this also sees a small group that lies far out.

After Dümbgen and Walther (2008), Annals of Statistics 36, 1758-1785.
"""

import math

import numpy as np

from dendria._types import Floats, Ints

_SHALLOWEST = 0.6  # a valley's density over that of its lower hump
_GROWTH = 1.6
_SMALLEST_HUMP = 4


def has_valley(numbers: Floats, n_tries: int) -> bool:
    """Whether they have a valley that chance would not give in so many tries."""
    # Fitted to evenly spread numbers, which pass it most often: about once in 500 times.
    deep = min(0.55 * math.log(len(numbers)) - 0.55, 2.8) + 0.35 * math.log10(n_tries)
    return valley_depth(numbers) > max(deep, 0)


def valley_depth(numbers: Floats) -> float:
    """The deepest valley, in standard errors beyond what chance gives. Ties must be broken."""
    ascending = np.sort(numbers[numbers == numbers])
    n_gaps = len(ascending) - 1
    if n_gaps <= 2 * _SMALLEST_HUMP or ascending[0] == ascending[-1]:
        return 0.0
    ascending = (ascending - np.median(ascending)) / np.ptp(ascending)
    lengths = np.unique((_GROWTH ** np.arange(math.log(n_gaps / 2, _GROWTH))).astype(int))
    humps = lengths[lengths >= _SMALLEST_HUMP]
    # For each length of hump and each number: the narrowest such stretch before it, and after it.
    before, after = np.full((2, len(humps), len(ascending)), np.inf)
    for place, length in enumerate(humps.tolist()):
        widths = np.maximum(ascending[length:] - ascending[:-length], 1e-300)
        before[place, length:] = np.minimum.accumulate(widths)
        after[place, :-length] = np.minimum.accumulate(widths[::-1])[::-1]

    deepest = 0.0
    for length in lengths.tolist():
        starts = np.arange(0, len(ascending) - length, 1 + length // 4)
        widths = ascending[starts + length] - ascending[starts]
        # There are many more short stretches than long ones, so chance finds deeper valleys there.
        by_chance = np.sqrt(2 * np.log(math.e * n_gaps / humps))[:, None]
        left = _scores(humps[:, None], before[:, starts], length, widths) - by_chance
        hopeful = left.max(axis=0) > deepest
        right = _scores(humps[:, None], after[:, starts[hopeful] + length], length, widths[hopeful])
        depths = np.minimum(left[:, hopeful].max(axis=0), (right - by_chance).max(axis=0))
        deepest = depths.max(initial=deepest)
    return float(deepest)


def _scores(counts: Ints, widths: Floats, valley_count: int, valley_widths: Floats) -> Floats:
    """For each hump and valley, the root of twice the log-likelihood ratio."""
    with np.errstate(all="ignore"):  # where there is no hump, or no valley
        hump, valley = counts / widths, valley_count / valley_widths
        even = (counts + valley_count) / (widths + valley_widths)
        ratios = counts * np.log(hump / even) + valley_count * np.log(valley / even)
    return np.sqrt(2 * np.where(valley < _SHALLOWEST * hump, ratios, 0))
