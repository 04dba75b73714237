"""Where the branches of a dendrogram lie, and among which clusters, for whatever draws it.

A folded tree keeps its last merges only. The branches below those become its *tips*, which in a
whole tree are the rows.
"""

import dataclasses
from typing import Self

import numpy as np

from dendria._tree import walks
from dendria._types import Floats, Ints

MIXED = -2
"""The label of a branch that holds rows of several clusters."""


def node_labels(linkage: Floats, labels: Ints | None) -> Ints:
    """The label that all rows under each node share, or else MIXED."""
    if labels is None:
        return np.full(2 * len(linkage) + 1, MIXED)
    starts = walks.node_starts(linkage)
    in_order = np.empty_like(labels)
    in_order[starts[: len(labels)]] = labels
    runs = np.cumsum(np.diff(in_order, prepend=in_order[0]) != 0)
    return np.where(
        runs[starts] == runs[starts + walks.node_sizes(linkage) - 1], in_order[starts], MIXED
    )


def cut_height(linkage: Floats, labels: Ints) -> float | None:
    """The middle of the heights that give clusters with these node labels, if any height does."""
    heights, (rows, merged) = linkage[:, walks.HEIGHT], np.split(labels, [len(linkage) + 1])
    n_branches = np.count_nonzero(rows >= 0) - np.count_nonzero(merged >= 0)
    if n_branches > rows.max() + 1:  # some cluster lies in several branches
        return None
    low, high = heights[merged >= 0].max(initial=0), heights[merged == MIXED].min(initial=np.inf)
    return float(low / 2 + high / 2) if low < high < np.inf else None


def pruned(linkage: Floats, rows: Ints) -> Floats:
    """The tree of some rows, numbered as they are listed, with the heights of the whole tree."""
    if len(rows) == len(linkage) + 1:
        return linkage
    places, separators = walks.leaf_places(linkage)
    order = np.argsort(places[rows])
    kept = places[rows][order]
    # Two neighbours are joined by the latest of the merges between them.
    joins = np.maximum.reduceat(separators[: kept[-1]], kept[:-1])
    # A branch is a run of places. Each of its two ends knows the branch and the other end.
    nodes, ends, lines = order.tolist(), list(range(len(rows))), np.empty((len(joins), 4))
    for merge, gap in enumerate(np.argsort(joins).tolist()):
        first, last = ends[gap], ends[gap + 1]
        lines[merge] = (
            nodes[gap],
            nodes[gap + 1],
            linkage[joins[gap], walks.HEIGHT],
            last - first + 1,
        )
        nodes[first] = nodes[last] = len(rows) + merge
        ends[first], ends[last] = last, first
    return lines


@dataclasses.dataclass(frozen=True)
class Layout:
    """The nodes that are drawn: the tips from left to right, then the merges in their order."""

    nodes: Ints
    """The number of each in the whole tree."""
    places: Floats
    """Across the tree, from -0.5. In a whole tree, each row lies at its place in the order."""
    heights: Floats
    sizes: Ints
    labels: Ints
    children: Ints
    """For each merge, the two entries that it joins."""
    widths: Floats
    """The room of each tip."""

    @classmethod
    def of(cls, linkage: Floats, labels: Ints, n_tips: int, *, to_scale: bool) -> Self:
        """Lay out a tree with these node labels. Tips are 1 wide, or `to_scale` 1 for each row."""
        n_nodes = len(labels)
        sizes = walks.node_sizes(linkage)
        first_merge = n_nodes - (n_tips - 1)
        joined = linkage[len(linkage) - (n_tips - 1) :, :2].astype(np.int64)
        tips = joined[joined < first_merge] if n_tips > 1 else np.array([n_nodes - 1])
        tips = tips[np.argsort(walks.node_starts(linkage)[tips])]
        nodes = np.concatenate([tips, np.arange(first_merge, n_nodes)])
        entries = np.empty(n_nodes, np.int64)
        entries[nodes] = np.arange(len(nodes))
        children = entries[joined]

        widths = sizes[tips].astype(float) if to_scale else np.ones(n_tips)
        places = (np.cumsum(widths) - widths / 2 - 0.5).tolist()
        for left, right in children.tolist():
            places.append((places[left] + places[right]) / 2)
        heights = np.concatenate([np.zeros(len(linkage) + 1), linkage[:, walks.HEIGHT]])[nodes]
        return cls(nodes, np.array(places), heights, sizes[nodes], labels[nodes], children, widths)

    @property
    def n_tips(self) -> int:
        """How many rows or folded branches the tree ends in."""
        return len(self.widths)

    def strokes(self) -> tuple[Floats, Ints]:
        """The two ends of each stem and each crossbar, as (place, height), and its label."""
        points = np.column_stack([self.places, self.heights])
        feet = points[self.children]
        shoulders = feet.copy()
        shoulders[..., 1] = self.heights[self.n_tips :, None]
        stems = np.stack([feet, shoulders], axis=2).reshape(-1, 2, 2)
        labels = np.concatenate([self.labels[self.children].ravel(), self.labels[self.n_tips :]])
        return np.concatenate([stems, shoulders]), labels

    def wedges(self) -> tuple[Floats, Ints]:
        """The three corners of each folded branch, and its label."""
        folded = np.flatnonzero(self.sizes[: self.n_tips] > 1)
        places = self.places[folded, None] + self.widths[folded, None] * [-0.45, 0, 0.45]
        heights = self.heights[folded, None] * [0, 1, 0]
        return np.stack([places, heights], axis=2), self.labels[folded]
