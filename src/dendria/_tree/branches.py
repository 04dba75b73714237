"""How a tree's branches lie among some clusters, for whatever draws the two together."""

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
