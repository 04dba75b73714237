"""Links: the pairs of rows that `connectivity` allows to merge, and their lengths."""

from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._jit import kernel
from dendria._jit.lanes import LANES
from dendria._measures.blocks import Comparer, aligned_empty, compare, fill_panels, panels_for
from dendria._measures.cells import is_table_like, require_same_order
from dendria._messages import message
from dendria._runtime.resources import require_memory, run_tasks, spans
from dendria._space.space import Space
from dendria._space.ties import names_in, pair_keys
from dendria._space.tiles import TASK_COST
from dendria._types import Floats, Ids, Ints

_PANELS = 4  # as many as a formula takes at once
_BYTES_PER_LINK = 120  # at the peak of merging


def links_of(connectivity: Any, ids: Ids) -> Ints:
    """The links of a dense or sparse adjacency matrix: any entry but 0, in either direction."""
    require_same_order(connectivity, ids, "connectivity")
    is_dense = is_table_like(connectivity)
    try:
        matrix: Any = np.asarray(connectivity) if is_dense else connectivity
    except ValueError:
        raise InputError(
            "ragged_connectivity", "The rows of connectivity differ in length. Make it square."
        ) from None
    if matrix.shape != (len(ids), len(ids)) or matrix.dtype.kind not in "biuf":
        raise InputError(
            "bad_connectivity",
            "connectivity must be a {side}×{side} matrix of numbers, with a row and a "
            "column for each row of the data. Its shape is {shape}, of {dtype}.",
            side=len(ids),
            shape=str(matrix.shape),
            dtype=str(matrix.dtype),
        )
    count = int(np.count_nonzero(matrix)) if is_dense else matrix.nnz
    require_memory(
        _BYTES_PER_LINK * count,
        message("n_links", "{count:,} links", count=count),
        message("link_fewer_rows", "Link fewer rows."),
    )
    if is_dense:
        rows, columns = matrix.nonzero()
        entries = matrix[rows, columns]
    else:
        stored = matrix.tocoo()
        rows, columns, entries = stored.row, stored.col, stored.data
    if (missing := np.isnan(entries)).any():
        row, column = rows[missing.argmax()], columns[missing.argmax()]
        raise InputError(
            "missing_link",
            "connectivity is missing between rows {row!r} and {other_row!r}. "
            "Give 1 for a link and 0 for none.",
            row=ids[row],
            other_row=ids[column],
        )
    return ordered_links(np.column_stack([rows, columns])[(entries != 0) & (rows != columns)])


def ordered_links(pairs: Ints) -> Ints:
    """Each pair of row numbers once, with the higher first, in the order of the tie rule."""
    keys = np.sort(pair_keys(*pairs.astype(np.int64).T))
    return np.column_stack(names_in(keys[np.diff(keys, prepend=-1) != 0]))


@kernel
def _measure(
    comparer: Comparer, rows: Floats, links: Ints, panels: Floats, found: Floats, lengths: Floats
) -> None:
    start = 0
    while start < len(links):
        row, stop = links[start, 0], start + 1
        while stop < min(len(links), start + _PANELS * LANES) and links[stop, 0] == row:
            stop += 1
        fill_panels(rows, links[start:stop, 1], panels)
        compare(comparer, rows[row : row + 1], panels[: panels_for(stop - start)], found)
        for link in range(start, stop):
            lengths[link] = found[0, link - start]
        start = stop


def lengths_of(links: Ints, space: Space) -> Floats:
    """The distance between the rows of each link. No other pair is measured."""
    lengths, comparison = np.empty(len(links)), space.comparison

    def measure(span: tuple[int, int]) -> None:
        part, panels = slice(*span), aligned_empty(_PANELS, space.rows.shape[1], LANES)
        found = aligned_empty(1, _PANELS * LANES)
        _measure(comparison.comparer, space.rows, links[part], panels, found, lengths[part])

    run_tasks(measure, spans(0, len(links), 1 + int(TASK_COST / (LANES * comparison.cost))))
    space.raise_failure()
    return lengths
