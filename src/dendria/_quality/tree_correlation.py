"""The correlation, over all pairs of rows, of the heights at which two trees join them.

A merge joins as many pairs as the product of its parts' sizes, so means, variances and ranks
follow from the merges alone. Only the products need both trees. They take one pass over the
pairs, in memory that is linear in the rows.

Sokal and Rohlf (1962), Taxon 11, 33-40; Baker (1974), Journal of the American Statistical
Association 69, 440-445.
"""

import math
import warnings

import numpy as np

from dendria._errors import DendriaWarning
from dendria._jit import kernel
from dendria._jit.memory import unsigned
from dendria._runtime.resources import run_tasks
from dendria._space.tiles import stripes_of
from dendria._tree import walks
from dendria._types import Floats, Ints

_PAIR_COST = 32


def _standard_scores(linkage: Floats) -> Floats:
    """Each merge's height and its rank among the pairs, both with mean 0 and variance 1 there."""
    n_pairs = walks.node_sizes(linkage)[linkage[:, :2].astype(np.int64)].prod(axis=1)
    heights, levels = np.unique(linkage[:, walks.HEIGHT], return_inverse=True)
    shares = np.bincount(levels, n_pairs) / n_pairs.sum()
    scores = np.column_stack([heights / heights[-1], np.cumsum(shares) - shares / 2])
    scores -= shares @ scores
    return np.asarray((scores / np.sqrt(shares @ scores**2))[levels])


@kernel
def _sum_products(
    separators: tuple[Ints, Ints],
    scores: tuple[Floats, Floats],
    other_places: Ints,
    span: tuple[int, int],
    joins: Ints,
) -> tuple[float, float]:
    """Over the pairs of a span of places in the first tree with the later ones."""
    of_heights = of_ranks = 0.0
    for place in range(span[0], span[1]):
        walks.fill_joins(separators[1], other_places[place], joins)
        latest = 0
        heights = ranks = 0.0
        for later in range(place + 1, len(joins)):
            latest = max(latest, separators[0][unsigned(later - 1)])
            mine, other = unsigned(latest), unsigned(joins[unsigned(other_places[unsigned(later)])])
            heights += scores[0][mine, 0] * scores[1][other, 0]
            ranks += scores[0][mine, 1] * scores[1][other, 1]
        of_heights, of_ranks = of_heights + heights, of_ranks + ranks
    return of_heights, of_ranks


def correlations(first: Floats, second: Floats, matches: Ints) -> tuple[float, float]:
    """Pearson's and Spearman's, where row i of the first is row ``matches[i]`` of the second."""
    if any(len(tree) < 2 or np.ptp(tree[:, walks.HEIGHT]) == 0 for tree in (first, second)):
        warning = DendriaWarning(
            "flat_tree_compared",
            "All merges of a tree are equally high, so the heights have no correlation.",
        )
        warnings.warn(warning, stacklevel=4)
        return math.nan, math.nan
    (places, separators), (other_places, others) = map(walks.leaf_places, (first, second))
    scores, n_rows = (_standard_scores(first), _standard_scores(second)), len(places)
    tables = (separators, others), scores, other_places[matches[np.argsort(places)]]
    sums = run_tasks(
        lambda span: _sum_products(*tables, span, places.copy()),
        stripes_of(n_rows, n_rows * _PAIR_COST),
    )
    pearson, spearman = np.clip(np.sum(sums, axis=0) / math.comb(n_rows, 2), -1, 1).tolist()
    return pearson, spearman
