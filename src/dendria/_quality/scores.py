"""The formulas that score a clustering, from sums over its clusters."""

import math

import numpy as np

from dendria._types import Floats, Ints


def silhouettes(sums: Floats, own: Ints, sizes: Ints) -> Floats:
    """Each row's silhouette, given the sums of its distances to each cluster; 0 if it is alone.

    Rousseeuw (1987), Journal of Computational and Applied Mathematics 20, 53-65.
    """
    rows, means = np.arange(len(own)), sums / sizes
    inside = sums[rows, own] / np.maximum(sizes[own] - 1, 1)
    means[rows, own] = np.inf
    outside = means.min(axis=1)
    larger = np.maximum(inside, outside)
    defined = (sizes[own] > 1) & (larger > 0)
    values = np.zeros(len(own))
    np.divide(outside - inside, larger, out=values, where=defined)
    return values


def calinski_harabasz(total_squares: float, within_squares: float, n_rows: int, k: int) -> float:
    """The variance between clusters over that within them, from sums of squares."""
    between = max(total_squares - within_squares, 0) / (k - 1)
    return ratio(between, within_squares / max(n_rows - k, 1))


def ratio(apart: float, within: float) -> float:
    """A score that is infinite for distinct clusters of equal rows, and 0 if none are apart."""
    return float(apart / within) if within > 0 else math.inf if apart > 0 else 0.0


def purity(first: Ints, second: Ints) -> float:
    """The share of rows that have their group's commonest other label, in the worse direction."""
    counts = np.zeros((first.max() + 1, second.max() + 1))
    np.add.at(counts, (first, second), 1)
    return float(min(counts.max(axis=0).sum(), counts.max(axis=1).sum()) / len(first))
