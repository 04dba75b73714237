"""AGNES in exact fractions, with ties settled by the documented rule or by chance."""

import itertools
from fractions import Fraction

import numpy as np


def _to_union(linkage, a, b, between, m, n, q):
    return {
        "single": lambda: min(a, b),
        "complete": lambda: max(a, b),
        "average": lambda: (m * a + n * b) / (m + n),
        "weighted": lambda: (a + b) / 2,
        "centroid": lambda: (m * a + n * b) / (m + n) - m * n * between / (m + n) ** 2,
        "median": lambda: (a + b) / 2 - between / 4,
        "ward": lambda: ((m + q) * a + (n + q) * b - q * between) / (m + n + q),
    }[linkage]()


def exact_merges(rows, linkage, rng=None):
    """The rows of each union in turn, for whole numbers at their squared distances.

    The rows must be sorted and distinct. Given `rng`, any closest pair may be taken.
    """
    members = {row: frozenset([row]) for row in range(len(rows))}
    values = {
        (high, low): Fraction(int(((rows[high] - rows[low]) ** 2).sum()))
        for low, high in itertools.combinations(members, 2)
    }
    # Under single linkage, a tie goes by the names of the two closest rows themselves.
    names = {pair: pair for pair in values}
    unions = []
    while values:
        least = min(values.values())
        closest = [pair for pair, value in values.items() if value == least]
        pair = closest[rng.integers(len(closest))] if rng else min(closest, key=names.get)
        between, (high, low) = values.pop(pair), pair
        for third in members.keys() - pair:
            kept, gone = ((max(part, third), min(part, third)) for part in pair)
            if linkage == "single":
                names[kept] = names[min(kept, gone, key=lambda key: (values[key], names[key]))]
            sizes = (len(members[name]) for name in (high, low, third))
            values[kept] = _to_union(linkage, values[kept], values.pop(gone), between, *sizes)
        members[high] |= members.pop(low)
        unions.append(members[high])
    return unions


def unions_of(linkage_matrix):
    """The rows of each union of a tree in turn."""
    nodes = [frozenset([row]) for row in range(len(linkage_matrix) + 1)]
    for first, second in linkage_matrix[:, :2].astype(np.int64):
        nodes.append(nodes[first] | nodes[second])
    return nodes[len(linkage_matrix) + 1 :]
