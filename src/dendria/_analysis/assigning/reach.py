"""How far from a cluster a new row may lie, and still belong to it.

The cluster's own rows set the scale. The limit is twice as far beyond a typical row as the farthest
one is, with a margin for clusters that are too small to show how far they spread.
"""

import numpy as np

from dendria._analysis.assigning.nearest import nearest_clusters
from dendria._distances.datasets import Dataset
from dendria._measures.sampling import fair_sample
from dendria._measures.scaling import without_wild_cells
from dendria._quality.tree_data import measured_like
from dendria._tree.linkages import joins_nearest_rows
from dendria._tree.tree import Tree
from dendria._tree.walks import HEIGHT
from dendria._types import Floats, Ints

_MOST_MEASURED = 4000
_LEAST_MARGIN = 1.25
_UNSEEN_ROWS = 6  # a cluster of this many rows has its limit doubled
_FEWEST_ALONE = 20  # a smaller cluster reaches at least as far as all do together


def reach_of(tree: Tree, known: Dataset, labels: Ints) -> Floats:
    """The limit of each cluster, given a tree with no rows set aside and its measured rows."""
    k = labels.max() + 1
    if joins_nearest_rows(tree.recipe.rule):
        owners, distances = labels, _first_heights(tree)
    else:
        rows = fair_sample(measured_like(tree, known).rows, _MOST_MEASURED)
        rows = rows[labels[rows] >= 0] if (labels[rows] >= 0).any() else np.flatnonzero(labels >= 0)
        owners, distances = nearest_clusters(known.take(rows), known, labels, tree.recipe)
    owners, distances = owners[owners >= 0], distances[owners >= 0]
    counts, sizes = np.bincount(owners, minlength=k), np.bincount(labels + 1)[1:]
    each = np.split(distances[np.argsort(owners, kind="stable")], np.cumsum(counts)[:-1])
    limits = np.array([_limit(own) for own in each])
    limits = np.where(counts < _FEWEST_ALONE, np.maximum(limits, _limit(distances)), limits)
    # A few rows may well be equal. Then only the height above the clusters gives a scale.
    above = tree.linkage_matrix[len(tree) - k :, HEIGHT][:1].sum()
    return np.asarray(np.maximum(limits * (1 + _UNSEEN_ROWS / sizes), above / (1 + sizes) ** 1.5))


def _limit(distances: Floats) -> float:
    if len(distances) == 0:
        return 0.0
    tame = without_wild_cells(np.sort(distances))  # one stray member must not let in all others
    typical, farthest = float(np.median(tame)), float(tame[-1])
    return max(typical + 2 * (farthest - typical), _LEAST_MARGIN * farthest)


def _first_heights(tree: Tree) -> Floats:
    """The height at which each row first joins another, which is that row's nearest."""
    heights = np.zeros(2 * len(tree))
    heights[tree.linkage_matrix[:, :2].astype(np.int64)] = tree.linkage_matrix[:, HEIGHT, None]
    return heights[: len(tree)]
