"""Scoring several cuts of one tree in a single pass over the distances.

The cuts are nested, so each cluster of each is made of a few pieces that no cut divides. Sums over
those pieces are enough for every score.
"""

import functools
from collections.abc import Iterator

import numpy as np

from dendria._measures.sampling import fair_sample
from dendria._quality.scores import Parts, Scores, silhouettes_of
from dendria._space.groups import FARTHEST, NEAREST, SUM, Groups, grouped, pooled
from dendria._space.space import Space
from dendria._types import Floats, Ints


class CutScores(Scores):
    """The scores of one cut. Rows in no cluster are left out of them."""

    def __init__(self, pieces: Groups, sums: Floats, between: Floats, labels: Ints) -> None:
        """Take each row's sums of distances to the pieces, and the summaries between pieces."""
        labels = labels[pieces.rows]
        self._is_clustered = labels >= 0
        super().__init__(pieces.rows[self._is_clustered], labels[self._is_clustered], pieces)
        self._piece_labels = labels[pieces.starts[:-1]]
        self._sums_to_pieces, self._between = sums, between

    @functools.cached_property
    def parts(self) -> Parts:
        """The pieces."""
        labels, between = self._piece_labels, self._between
        is_same = labels[:, None] == labels
        is_clustered = labels >= 0
        to_others = np.where(is_clustered & ~is_same, between[..., NEAREST], np.inf)
        order = np.argsort(labels, kind="stable")[np.count_nonzero(~is_clustered) :]
        return Parts(
            labels=labels[order],
            sums=np.einsum("ij,ij->i", between[..., SUM], is_same)[order],
            squares=np.einsum("ij,ij->i", between[..., self.squares_at], is_same)[order],
            farthest=np.where(is_same, between[..., FARTHEST], 0).max(axis=1)[order],
            nearest_other=to_others.min(axis=1)[order],
            all_squares=(between[..., self.squares_at] @ is_clustered)[order],
        )

    @property
    def inner_sums(self) -> Floats:
        """See `Scores`."""
        return np.asarray(self._sums[np.arange(len(self.labels)), self.labels])

    @functools.cached_property
    def silhouettes(self) -> Floats:
        """See `Scores`."""
        return silhouettes_of(self._sums, self.labels, self.sizes)

    @functools.cached_property
    def _sums(self) -> Floats:
        """Each row's sum of distances to each cluster."""
        membership = self._piece_labels[:, None] == np.arange(len(self.sizes))
        return np.asarray((self._sums_to_pieces @ membership.astype(float))[self._is_clustered])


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
