"""What can be read off a linkage matrix, by listing the rows of every cluster."""

import numpy as np

from .formulas import condense


def check_shape(merges, n):
    """Assert that `merges` joins `n` rows into one tree, in SciPy's layout."""
    assert merges.shape == (n - 1, 4), f"{n} rows need {n - 1} merges, not {merges.shape}"
    sizes = dict.fromkeys(range(n), 1)
    for step, (left, right, _, size) in enumerate(merges.tolist()):
        assert left != right, f"merge {step} joins a cluster to itself"
        assert {left, right} <= sizes.keys(), f"merge {step} uses a cluster that is not there"
        sizes[n + step] = sizes.pop(left) + sizes.pop(right)
        assert size == sizes[n + step], f"merge {step} has {sizes[n + step]} rows, not {size}"


def members(merges):
    """The rows of each cluster: the single rows first, then one list for each merge."""
    clusters = [[row] for row in range(len(merges) + 1)]
    for left, right in _children(merges):
        clusters.append(clusters[left] + clusters[right])
    return clusters


def cophenetic(merges):
    """Condensed heights at which pairs of rows first share a cluster."""
    clusters = members(merges)
    heights = np.zeros((len(merges) + 1,) * 2)
    for (left, right), height in zip(_children(merges), merges[:, 2], strict=True):
        heights[np.ix_(clusters[left], clusters[right])] = height
    return condense(heights + heights.T)


def cut(merges, k):
    """Labels, numbered by first appearance, once all but the last `k` - 1 merges are made."""
    n = len(merges) + 1
    owners = np.arange(n)
    for step, pair in enumerate(_children(merges)[: n - k]):
        owners[np.isin(owners, pair)] = n + step
    numbers = {}
    return np.array([numbers.setdefault(owner, len(numbers)) for owner in owners])


def joining_heights(pairs, heights):
    """For each row, the lowest height of a merge or a spanning-tree edge that names it."""
    n = len(heights) + 1
    lowest = np.full(2 * n, np.inf)
    np.minimum.at(lowest, np.ravel(pairs).astype(int), np.repeat(heights, 2))
    return lowest[:n]


def coefficient(merges):
    """Kaufman and Rousseeuw's agglomerative or divisive coefficient."""
    return np.mean(1 - joining_heights(merges[:, :2], merges[:, 2]) / merges[-1, 2])


def assert_same_tree(actual, expected, *, atol=0.0):
    """Assert equal cophenetic distances, since merges of one height may come in any order."""
    check_shape(actual, len(expected) + 1)
    np.testing.assert_allclose(cophenetic(actual), cophenetic(expected), rtol=1e-9, atol=atol)


def _children(merges):
    return merges[:, :2].astype(int).tolist()
