"""Checking a linkage matrix that was made elsewhere. Compiled code trusts all of it."""

from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._measures.cells import as_numbers
from dendria._messages import Message, message
from dendria._table import Table
from dendria._tree.walks import HEIGHT, SIZE
from dendria._types import Floats, Ids


def linkage_fault(linkage: Floats, n_rows: int) -> Message | None:
    """What is wrong with four columns as the merges of so many rows, if anything is."""
    parts, heights, nodes = linkage[:, :2], linkage[:, HEIGHT], n_rows + np.arange(len(linkage))
    if not (good := ((parts >= 0) & (parts < nodes[:, None]) & (parts == parts.round()))).all():
        row = int(np.argmin(good.all(axis=1)))
        return message(
            "linkage_unknown_node",
            "Line {row} of the linkage matrix must join two whole numbers from 0 to {most}: rows, "
            "or the clusters of earlier lines. Give the matrix in SciPy's form.",
            row=row,
            most=n_rows + row - 1,
        )
    joined = parts.astype(np.int64)
    if (uses := np.bincount(joined.ravel(), minlength=1)).max() > 1:
        return message(
            "linkage_node_twice",
            "Line {row} of the linkage matrix joins node {node} a second time. Join each once.",
            row=int(np.flatnonzero(joined == uses.argmax())[1] // 2),
            node=int(uses.argmax()),
        )
    if not (good := (heights >= 0) & (heights < np.inf)).all():
        return message(
            "linkage_bad_height",
            "Line {row} of the linkage matrix has the height {height}. "
            "Give a finite number from 0 up.",
            row=int(good.argmin()),
            height=float(heights[good.argmin()]),
        )
    sizes = np.concatenate([np.ones(n_rows), linkage[:, SIZE]])[joined].sum(axis=1)
    if not (good := sizes == linkage[:, SIZE]).all():
        return message(
            "linkage_bad_size",
            "Line {row} of the linkage matrix joins {size:g} rows. Give that in its last column.",
            row=int(good.argmin()),
            size=float(sizes[good.argmin()]),
        )
    return None


def checked_matrix(matrix: Any) -> Floats:
    """A copy of the linkage matrix of a whole tree."""
    linkage = np.ascontiguousarray(as_numbers(matrix, "matrix"))
    if linkage.ndim != 2 or linkage.shape[1] != 4:
        raise InputError(
            "linkage_shape",
            "A linkage matrix has a line for each merge and four columns: the two nodes, the "
            "height and the number of rows. This has the shape {shape}.",
            shape=linkage.shape,
        )
    if (fault := linkage_fault(linkage, len(linkage) + 1)) is not None:
        raise InputError(fault)
    return linkage


def checked_ids(ids: Ids | None, n_rows: int) -> Ids:
    """Row names as a tree holds them."""
    return range(n_rows) if ids is None else Table(np.empty(n_rows), ids=ids).ids
