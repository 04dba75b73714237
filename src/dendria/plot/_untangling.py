"""Flipping the branches of two trees, so that few of the lines between their leaves cross.

With one tree fixed, the best flips of the other are found exactly, since two lines cross or not by
the flip of the one merge that joins their rows. The trees take turns until neither gains. That may
stop short of the best for both, so small trees start again from some random flips.
"""

from typing import NamedTuple

import numpy as np

from dendria._tree import walks
from dendria._types import Flags, Floats, Ints

_MOST_STARTS, _ROWS_FOR_STARTS = 16, 2000
_MOST_TURNS = 10


class Untangled(NamedTuple):
    """Two linkage matrices over the same row numbers, and how many pairs of lines cross."""

    left: Floats
    right: Floats
    crossings: int


def untangled(left: Floats, right: Floats) -> Untangled:
    """The same trees, with the fewest crossings that were found."""
    best = as_given(left, right)
    random = np.random.default_rng(0)
    for start in range(np.clip(_ROWS_FOR_STARTS // (len(left) + 1), 1, _MOST_STARTS)):
        if best.crossings == 0:
            break
        shaken = _flipped(best.left, random.random(len(left)) < 0.5) if start else left
        best = min(best, _settled(shaken, best.right), key=lambda found: found.crossings)
    return best


def as_given(left: Floats, right: Floats) -> Untangled:
    """The trees with no flips."""
    return Untangled(left, right, int(_crossings(right, left)[0].sum()))


def _settled(left: Floats, right: Floats) -> Untangled:
    for _ in range(_MOST_TURNS):
        right, before = _facing(right, left)
        left, after = _facing(left, right)
        if after == before:
            break
    return Untangled(left, right, after)


def _facing(linkage: Floats, other: Floats) -> tuple[Floats, int]:
    """The tree with its best flips against the other, and the crossings that are left."""
    kept, flipped = _crossings(linkage, other)
    return _flipped(linkage, flipped < kept), int(np.minimum(kept, flipped).sum())


def _flipped(linkage: Floats, flips: Flags) -> Floats:
    return np.where(flips[:, None], linkage[:, [1, 0, 2, 3]], linkage)


def _crossings(linkage: Floats, other: Floats) -> tuple[Floats, Floats]:
    """For each merge, the crossings between its two parts: as they are, and if swapped."""
    n_rows = len(linkage) + 1
    starts, sizes = walks.node_starts(linkage), walks.node_sizes(linkage)
    targets = np.empty(n_rows, np.int64)
    targets[starts[:n_rows]] = walks.leaf_places(other)[0]
    first, second = linkage[:, :2].astype(np.int64).T
    # Only the rows of the smaller part are looked up, so each row is at most log n times.
    is_first_small = sizes[first] <= sizes[second]
    small, large = np.where(is_first_small, [first, second], [second, first])
    merges = np.repeat(np.arange(len(linkage)), sizes[small])
    places = (starts[small] - np.cumsum(sizes[small]) + sizes[small])[merges]
    limits = targets[places + np.arange(len(merges))]
    counts = _count_below(targets, starts[large][merges], (starts + sizes)[large][merges], limits)
    below = np.bincount(merges, counts, len(linkage))
    above = sizes[first] * sizes[second] - below
    return np.where(is_first_small, below, above), np.where(is_first_small, above, below)


def _count_below(values: Ints, starts: Ints, stops: Ints, limits: Ints) -> Ints:
    """How many of each slice of the values are below its limit, as in a wavelet matrix."""
    counts, ends = np.zeros(len(limits), np.int64), np.array([starts, stops])
    for bit in reversed(range(len(values).bit_length())):
        is_zero, has_one = values & (1 << bit) == 0, limits & (1 << bit) != 0
        zeros_before = np.concatenate([[0], is_zero.cumsum()])
        zeros = zeros_before[ends]
        counts += (zeros[1] - zeros[0]) * has_one
        ends = np.where(has_one, ends - zeros + zeros_before[-1], zeros)
        values = np.concatenate([values[is_zero], values[~is_zero]])
    return counts
