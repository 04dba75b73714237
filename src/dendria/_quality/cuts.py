"""Scoring several cuts of one tree in a single pass over the distances.

The cuts are nested, so each cluster of each is made of a few pieces that no cut divides. Sums over
those pieces are enough for every score.
"""

import numpy as np

from dendria._quality import scores
from dendria._space.groups import FARTHEST, NEAREST, SQUARES, SUM, grouped, pooled
from dendria._space.space import Space
from dendria._types import Floats, Ints


def _pieces(cuts: list[Ints]) -> Ints:
    pieces = np.zeros_like(cuts[0])
    for labels in cuts:
        _, pieces = np.unique(pieces * (labels.max() + 2) + labels + 1, return_inverse=True)
    return pieces


def score_cuts(space: Space, cuts: list[Ints]) -> tuple[Floats, Floats, Floats]:
    """The mean silhouette, Calinski-Harabasz and Dunn scores of each labelling.

    A row in no cluster counts with a silhouette of 0, so that leaving rows out earns nothing.
    """
    groups = grouped(space, _pieces(cuts))
    summary = groups.for_each_query(lambda lines: lines)
    between, sums = pooled(summary, groups.starts[:-1]), summary[..., SUM].copy()
    results = np.empty((3, len(cuts)))
    for number, labels in enumerate(cuts):
        own = labels[groups.rows]
        cluster_of = own[groups.starts[:-1]]
        membership = (cluster_of[:, None] == np.arange(own.max() + 1)).astype(float)
        sizes, kept = np.bincount(own[own >= 0]), own >= 0
        silhouettes = scores.silhouettes((sums @ membership)[kept], own[kept], sizes)
        squares = membership.T @ between[..., SQUARES] @ membership
        n_rows, within = int(sizes.sum()), float((squares.diagonal() / (2 * sizes)).sum())
        counted = np.outer(cluster_of >= 0, cluster_of >= 0)
        same = cluster_of[:, None] == cluster_of
        results[:, number] = (
            silhouettes.sum() / len(own),
            scores.calinski_harabasz(squares.sum() / (2 * n_rows), within, n_rows, len(sizes)),
            scores.ratio(
                between[counted & ~same, NEAREST].min(), between[counted & same, FARTHEST].max()
            ),
        )
    return results[0], results[1], results[2]
