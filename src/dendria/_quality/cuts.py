"""Scoring several cuts of one tree in a single pass over the distances.

The cuts are nested, so each cluster of each is made of a few pieces that no cut divides. Sums over
those pieces are enough for every score.
"""

import functools
from collections.abc import Iterator

import numpy as np

from dendria._measures.ordering import fair_sample
from dendria._quality import scores
from dendria._space.groups import FARTHEST, NEAREST, SQUARES, SUM, Groups, grouped, pooled
from dendria._space.space import Space
from dendria._types import Floats, Ints


class CutScores:
    """The scores of one labelling. Rows in no cluster are left out of them."""

    def __init__(self, pieces: Groups, sums: Floats, between: Floats, labels: Ints) -> None:
        """Pool each row's sums of distances to the pieces, and the summaries between pieces."""
        own = labels[pieces.rows]
        cluster_of, kept = own[pieces.starts[:-1]], own >= 0
        self._membership = cluster_of[:, None] == np.arange(own.max() + 1)
        self._rows, self._own, self._unit = pieces.rows[kept], own[kept], pieces.unit
        self._sums = (sums @ self._membership.astype(float))[kept]
        self._between, self._same = between, cluster_of[:, None] == cluster_of
        self._apart = ~self._same & (cluster_of >= 0)
        self.sizes = np.bincount(self._own)

    @functools.cached_property
    def silhouettes(self) -> Floats:
        """The silhouette of each row that is in a cluster."""
        return scores.silhouettes(self._sums, self._own, self.sizes)

    @property
    def cluster_silhouettes(self) -> Floats:
        """Each cluster's mean silhouette."""
        return np.bincount(self._own, self.silhouettes) / self.sizes

    @property
    def average_distance(self) -> Floats:
        """Each cluster's mean over its pairs."""
        n_pairs = np.maximum(self.sizes**2 - self.sizes, 1)
        return np.asarray(np.bincount(self._own, self._inner_sums()) / n_pairs * self._unit)

    @property
    def diameter(self) -> Floats:
        """Each cluster's largest distance."""
        of_pieces = np.where(self._same, self._between[..., FARTHEST], 0).max(axis=1)
        return np.asarray(np.where(self._membership.T, of_pieces, 0).max(axis=1) * self._unit)

    @property
    def separation(self) -> Floats:
        """Each cluster's smallest distance to another."""
        of_pieces = np.where(self._apart, self._between[..., NEAREST], np.inf).min(axis=1)
        return np.asarray(np.where(self._membership.T, of_pieces, np.inf).min(axis=1) * self._unit)

    @property
    def medoids(self) -> Ints:
        """Each cluster's most central row; of equals, the first."""
        order = np.lexsort((self._rows, self._inner_sums(), self._own))
        return np.asarray(self._rows[order[np.cumsum(self.sizes) - self.sizes]])

    @property
    def calinski_harabasz(self) -> float:
        """The variance between the clusters over that within them."""
        return scores.calinski_harabasz(*self._sums_of_squares(), len(self._own), len(self.sizes))

    @property
    def within_squares(self) -> float:
        """The sum of squares within the clusters."""
        return self._sums_of_squares()[1] * self._unit * self._unit

    @property
    def dunn(self) -> float:
        """The narrowest gap over the widest cluster."""
        return scores.ratio(self.separation.min(), self.diameter.max())

    def _sums_of_squares(self) -> tuple[float, float]:
        """In all, and within the clusters."""
        squares = self._membership.T @ self._between[..., SQUARES] @ self._membership
        within = (squares.diagonal() / (2 * self.sizes)).sum()
        return float(squares.sum() / (2 * len(self._own))), float(within)

    def _inner_sums(self) -> Floats:
        return np.asarray(self._sums[np.arange(len(self._own)), self._own])


def each_cut_scored(space: Space, cuts: list[Ints]) -> Iterator[CutScores]:
    """The scores of each labelling in turn. Most of them need two clusters or more."""
    pieces = grouped(space, pieces_of(cuts))
    summary = pieces.for_each_query(lambda lines: lines)
    between, sums = pooled(summary, pieces.starts[:-1]), summary[..., SUM].copy()
    return (CutScores(pieces, sums, between, labels) for labels in cuts)


def sample_of(space: Space, cuts: list[Ints], size: int | None) -> tuple[Ints, list[Ints]]:
    """A fair sample of the rows, or all of them; and each cut's labels of those rows.

    The sample also holds a row of any cluster that it missed. In the other cuts that row is
    labelled -1, so that a cut's scores do not depend on the cuts that are scored with it.
    """
    if size is None or size >= len(space):
        return np.arange(len(space)), cuts
    shuffled = fair_sample(space.rows, len(space))
    extras = []
    for labels in cuts:
        missed = np.ones(labels.max() + 2, bool)  # the last entry serves the label -1
        missed[labels[shuffled[:size]]] = missed[-1] = False
        rows = shuffled[missed[labels[shuffled]]] if missed.any() else shuffled[:0]
        extras.append(rows[np.unique(labels[rows], return_index=True)[1]])
    rows = np.unique(np.concatenate([shuffled[:size], *extras]))
    is_sampled = np.isin(rows, shuffled[:size])
    return rows, [
        np.where(is_sampled | np.isin(rows, extra), labels[rows], -1)
        for labels, extra in zip(cuts, extras, strict=True)
    ]


def pieces_of(cuts: list[Ints]) -> Ints:
    """Number the groups of rows that no cut divides."""
    pieces = np.zeros_like(cuts[0])
    for labels in cuts:
        _, pieces = np.unique(pieces * (labels.max() + 2) + labels + 1, return_inverse=True)
    return pieces
