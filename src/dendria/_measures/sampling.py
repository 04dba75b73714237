"""Samples that are the same everywhere, whatever order the rows came in."""

import numpy as np

from dendria._measures.ordering import canonical_order
from dendria._types import Floats, Ints

_GOLDEN_RATIO = 0x9E3779B97F4A7C15  # its fraction, in 64 bits


def scattered(count: int) -> Ints:
    """The numbers below `count` in an order that is as good as random, and the same everywhere."""
    return np.argsort(np.arange(count, dtype=np.uint64) * np.uint64(_GOLDEN_RATIO))


def fair_sample(rows: Floats, count: int) -> Ints:
    """Up to so many row numbers. They pick the same rows, whatever order those came in."""
    return canonical_order(np.ascontiguousarray(rows, float))[0][scattered(len(rows))[:count]]
