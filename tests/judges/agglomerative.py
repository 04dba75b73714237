"""AGNES as Lance and Williams state it, and a checker that replays someone else's merges.

A linkage is a name, or any object with the `beta` and `by_size` of the flexible strategy.
"""

import numpy as np

from .trees import check_shape

ON_SQUARES = ("ward", "centroid", "median")
LINKAGES = ("single", "complete", "average", "weighted", *ON_SQUARES)


def naive_agnes(square, linkage, row_weights=None):
    """The linkage matrix from searching all pairs before every merge, in cubic time."""
    clusters = _Clusters(square, linkage, row_weights)
    n = len(square)
    names, sizes, merges = list(range(n)), [1] * n, []
    for step in range(n - 1):
        a, b = np.unravel_index(clusters.table.argmin(), (n, n))
        sizes[a] += sizes[b]
        merges.append([*sorted([names[a], names[b]]), clusters.heights(a)[b], sizes[a]])
        names[a] = n + step
        clusters.merge(a, b)
    return np.array(merges, dtype=float).reshape(-1, 4)


def check_merges(merges, square, linkage, row_weights=None, *, atol=0.0):
    """Assert that every merge joined a closest pair of its moment, at that pair's distance.

    Any way of breaking ties passes. The time is quadratic: instead of searching all pairs at
    every step, each pair is checked once, when one of the two is merged away, against the
    highest merge that was made while both were there.
    """
    n = len(square)
    check_shape(merges, n)
    clusters = _Clusters(square, linkage, row_weights)
    slots = list(range(n))
    highest_seen = np.zeros(n)
    for step, (left, right, height, _) in enumerate(merges.tolist()):
        a, b = slots[int(left)], slots[int(right)]
        distance = clusters.heights(a)[b]
        assert abs(height - distance) <= 1e-9 * abs(distance) + atol, (
            f"merge {step} has height {height}, but its clusters are {distance} apart"
        )
        np.maximum(highest_seen, distance, out=highest_seen)
        for slot in (a, b):
            preferred = np.minimum(highest_seen, highest_seen[slot])
            passed_over = clusters.heights(slot) < preferred * (1 - 1e-9) - atol
            assert not passed_over.any(), (
                f"by merge {step}, a pair at {clusters.heights(slot)[passed_over][0]} "
                f"was passed over for one at {preferred[passed_over][0]}"
            )
        clusters.merge(a, b)
        slots.append(a)
        highest_seen[a] = 0


class _Clusters:
    """The table of distances between clusters. Unused entries are infinite."""

    def __init__(self, square, linkage, row_weights):
        self.linkage = linkage
        self.weights = np.ones(len(square)) if row_weights is None else np.array(row_weights, float)
        self.table = np.array(square, dtype=float)
        if linkage in ON_SQUARES:
            self.table **= 2
        if linkage == "ward" and row_weights is not None:
            self.table *= 2 / np.add.outer(1 / self.weights, 1 / self.weights)
        np.fill_diagonal(self.table, np.inf)

    def heights(self, slot):
        return np.sqrt(self.table[slot]) if self.linkage in ON_SQUARES else self.table[slot]

    def merge(self, a, b):
        """Put the union in slot `a` and empty slot `b`."""
        union = self._distances_to_union(a, b)
        union[[a, b]] = np.inf
        self.table[a] = self.table[:, a] = union
        self.table[b] = self.table[:, b] = np.inf
        self.weights[a] += self.weights[b]

    def _distances_to_union(self, a, b):
        to_a, to_b, between = self.table[a], self.table[b], self.table[a, b]
        size_a, size_b, sizes = self.weights[a], self.weights[b], self.weights
        by_size = self.linkage in ("average", "centroid") or getattr(self.linkage, "by_size", False)
        share = size_a / (size_a + size_b) if by_size else 0.5
        mean = share * to_a + (1 - share) * to_b
        match self.linkage:
            case "single":
                return np.minimum(to_a, to_b)
            case "complete":
                return np.maximum(to_a, to_b)
            case "average" | "weighted":
                return mean
            case "centroid" | "median":
                return mean - share * (1 - share) * between
            case "ward":
                total = (size_a + sizes) * to_a + (size_b + sizes) * to_b - sizes * between
                return total / (size_a + size_b + sizes)
            case flexible:
                return (1 - flexible.beta) * mean + flexible.beta * between
