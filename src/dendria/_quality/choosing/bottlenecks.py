"""Judging clusters of any shape, by how few neighbours they part.

Rows that are among each other's nearest are linked. A cluster's leak is the share of its links
that lead out of it, which is known as its conductance. A cut is at a bottleneck if its clusters
leak far less than the best further division would. Unlike the silhouette, that favours no shape.

The sum of the leaks is the normalised cut of Shi and Malik (2000), IEEE PAMI 22, 888-905.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from dendria._quality.cuts import pieces_of
from dendria._quality.points import tree_of_space
from dendria._space.space import Space
from dendria._tree.linkages import Genie, Linkage
from dendria._tree.walks import large_cluster_counts
from dendria._types import Floats, Ints

MOST_ROWS = 10_000
"""The rows that are linked; of more, a sample."""

MOST_SHAPES = 30
FEWEST_ROWS = 100

NARROW = 1.75
"""From this narrowness on, a cut is at a bottleneck."""

GENIES = (Genie(0.1), Genie(0.3), Genie(0.5))

# With few neighbours, a long thin shape would fall apart at chance breaks.
_FEWEST_NEIGHBOURS, _NEIGHBOURS_PER_ROOT = 12, 0.4
_UNSEEN_LINKS = 0.2  # for each neighbour; no count of links is taken for an exact 0
_SMALLEST_SHAPE = 10


class Links(NamedTuple):
    """Each pair of mutual neighbours, in both orders."""

    first: Ints
    second: Ints
    n_neighbours: int

    @classmethod
    def of(cls, space: Space) -> Self:
        """Link the rows of a Space."""
        count = max(_FEWEST_NEIGHBOURS, int(_NEIGHBOURS_PER_ROOT * math.sqrt(len(space))))
        nearest, reach = np.empty((len(space), count + 1), np.int64), np.empty(len(space))
        distances = np.empty(nearest.shape)
        for start, block in space.stripes(space):
            part = slice(start, start + len(block))
            nearest[part] = np.argpartition(block, count)[:, : count + 1]
            distances[part] = np.take_along_axis(block, nearest[part], axis=1)
            reach[part] = distances[part, count]
        is_other = nearest != np.arange(len(space))[:, None]
        first, rank = np.nonzero(is_other & (distances <= reach[nearest]))
        return cls(first, nearest[first, rank], count)

    def mean_leaks(self, cuts: list[Ints]) -> Floats:
        """For each cut, the mean leak of its clusters."""
        pieces = pieces_of(cuts)
        n_pieces, some_rows = pieces.max() + 1, np.unique(pieces, return_index=True)[1]
        between = np.bincount(
            pieces[self.first] * n_pieces + pieces[self.second], None, n_pieces**2
        )
        leaks = np.empty(len(cuts))
        for place, labels in enumerate(cuts):
            members = (labels[some_rows, None] == np.arange(labels.max() + 1)).astype(float)
            links = members.T @ between.reshape(n_pieces, n_pieces) @ members
            total = links.sum(axis=1)
            outward = total - links.diagonal() + _UNSEEN_LINKS * self.n_neighbours
            leaks[place] = np.minimum(outward / np.maximum(total, 1), 1).mean()
        return leaks


class Bottlenecks(NamedTuple):
    """How the cuts of several trees of one sample leak."""

    links: Links
    ks: Ints
    leaks: dict[Linkage, Floats]
    """For each linkage, the mean leak at each k."""
    next_leaks: Floats
    """For each k, what each half would leak at the least if one more cluster were divided."""

    @classmethod
    def of(cls, space: Space, linked: Space) -> Self:
        """Build trees of `space`, and judge them by the rows' neighbours in `linked`."""
        links, most = Links.of(linked), min(MOST_SHAPES, len(space) // (2 * _SMALLEST_SHAPE))
        ks, leaks = np.arange(2, most + 2), {}
        rules: list[Linkage] = [*GENIES, "ward"] if space.comparison.euclidean else [*GENIES]
        for rule in rules:
            tree = tree_of_space(space, rule)
            # Ward would spend its first divisions on outliers, which Genie never does.
            least = _SMALLEST_SHAPE // 2 if rule == "ward" else 1
            n_large = large_cluster_counts(tree.linkage_matrix, least).max()
            cuts = [tree.cut(k, min_size=least if k <= n_large else 1).labels for k in ks.tolist()]
            leaks[rule] = links.mean_leaks(cuts)
        totals = ks * np.min(list(leaks.values()), axis=0)
        next_leaks = np.diff(totals) / 2
        return cls(links, ks[:-1], {rule: each[:-1] for rule, each in leaks.items()}, next_leaks)

    def narrowness(self, leaks: Floats) -> Floats:
        """For each k, how many times more the next division would leak than these clusters do."""
        return self.next_leaks / leaks
