"""Tables made from a table: parts of it, or the same cells under other names."""

import copy
from collections.abc import Collection, Hashable

import numpy as np

from dendria._messages import message
from dendria._runtime.memory import require_available
from dendria._table.limits import FEWER_CELLS
from dendria._table.table import Table, cell_options_of, table_of_columns
from dendria._types import Ints

_COPYING = message("copy_of_cells", "A copy of the cells")


def named_by_line(table: Table) -> Table:
    """The same table for people to read of: rows without names go by their line in the file."""
    if table.lines is None:
        return table
    named = copy.copy(table)
    named.ids = table.lines
    named.lines = None
    return named


def detached(table: Table) -> Table:
    """A copy of the measured columns and the notes, without the rest of the source."""
    require_available(table.values.nbytes, _COPYING, FEWER_CELLS)
    kept = table_of_columns(
        np.array(table.values),
        table.columns,
        table.ids,
        has_names=table.has_names,
        cell_options=cell_options_of(table),
    )
    kept.notes = table.notes
    kept.file = table.file
    kept.lines = table.lines
    return kept


def without_columns(table: Table, names: Collection[Hashable]) -> Table:
    """The table without those of the named columns that it has."""
    if not names:
        return table
    kept = [place for place, name in enumerate(table.names) if name not in names]
    columns = tuple(table.columns[place] for place in kept)
    narrower = table_of_columns(
        table.values[:, kept],
        columns,
        table.ids,
        has_names=table.has_names,
        cell_options=cell_options_of(table),
    )
    narrower.lines = table.lines
    return narrower


def with_rows(table: Table, rows: Ints) -> Table:
    """The listed rows of the table."""
    ids = tuple(table.ids[row] for row in rows.tolist())
    return table_of_columns(table.values[rows], table.columns, ids, has_names=table.has_names)
