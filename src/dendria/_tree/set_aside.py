"""Rows that take no part in a tree's merges.

They stay among the leaves, so that labels and names still line up with the data. In the linkage
matrix they join last, one by one, at the height of the top.
"""

from collections.abc import Sequence

import numpy as np

from dendria._distances.spaces import placed_rows
from dendria._errors import InputError, require_count
from dendria._messages import message
from dendria._tree.walks import HEIGHT
from dendria._types import Floats

_ROW_NUMBER = message("row_set_aside", "A row number in set_aside")


def checked_rows(set_aside: Sequence[int], n_rows: int) -> tuple[int, ...]:
    """The row numbers in order, each once."""
    rows = np.ravel(set_aside).tolist()
    for row in rows:
        require_count(_ROW_NUMBER, row, 0, n_rows - 1)
    if len(set(rows)) == n_rows:
        raise InputError("all_set_aside", "Every row is set aside. Leave at least one.")
    return tuple(sorted(set(rows)))


def with_set_aside(linkage: Floats, set_aside: tuple[int, ...], n_rows: int) -> Floats:
    """The linkage matrix of all rows, given that of the placed ones. A partial one stays so."""
    if not set_aside:
        return linkage
    placed = placed_rows(set_aside, n_rows)
    nodes = np.concatenate([placed, n_rows + np.arange(len(linkage))])
    merges = np.column_stack([nodes[linkage[:, :2].astype(np.int64)], linkage[:, 2:]])
    if len(linkage) < len(placed) - 1:
        return merges
    steps = np.arange(len(set_aside))
    so_far = np.append(nodes[-1], n_rows + len(linkage) + steps[:-1])
    heights = np.full(len(steps), linkage[:, HEIGHT].max(initial=0))
    return np.vstack(
        [merges, np.column_stack([set_aside, so_far, heights, len(placed) + steps + 1])]
    )


def without_set_aside(linkage: Floats, set_aside: tuple[int, ...], n_rows: int) -> Floats:
    """Undo `with_set_aside`."""
    merges = linkage[: n_rows - len(set_aside) - 1].copy()
    merges[:, :2] -= np.searchsorted(set_aside, merges[:, :2])
    return merges
