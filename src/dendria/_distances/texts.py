"""Columns of text as they were typed.

A `Table` reads text as categories: it merges spellings, and takes "none" for a missing cell. To a
measure of texts every letter counts, so the levels are taken afresh from the source's cells.
"""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np

from dendria._table import Column, Table, cell_options_of, sheet_of, table_of_columns
from dendria._table.texts import Texts
from dendria._types import Data, Floats


def table_of_strings(data: Data) -> Table | None:
    """A flat list of strings as one column, whatever they look like. None for other data."""
    is_flat = isinstance(data, list | tuple) or (isinstance(data, np.ndarray) and data.ndim == 1)
    if not is_flat or not len(data) or not all(isinstance(cell, str) for cell in data):
        return None
    levels, numbers = _numbered(list(map(str, data)), (), keeps_empty=True)
    column = Column(0, "nominal", levels)
    return table_of_columns(numbers[:, None], (column,), range(len(data)), has_names=False)


def with_own_texts(table: Table) -> Table:
    """The table with a level for each text of its nominal columns, or of its only column."""
    names = {place: table.names[place] for place in _nominal_places(table)}
    if len(table.names) == 1 and isinstance(sheet_of(table).find(table.names[0]).cells, Texts):
        names = {0: table.names[0]}
    return _reread(table, table, names)


def with_new_texts(aligned: Table, source: Table) -> Table:
    """Rows in another table's columns, with a further level for each text that those lack."""
    if aligned.has_names and source.has_names:
        names = aligned.names
    elif len(source.names) == len(aligned.names):
        names = source.names
    else:
        names = tuple(field.name for field in sheet_of(source).fields)
    return _reread(aligned, source, {place: names[place] for place in _nominal_places(aligned)})


def _nominal_places(table: Table) -> list[int]:
    return [place for place, kind in enumerate(table.kinds) if kind == "nominal"]


def _reread(table: Table, source: Table, names: Mapping[int, Hashable]) -> Table:
    """The table, with the texts of the source's named columns in these places."""
    values, columns = np.array(table.values, float), list(table.columns)
    # Only in a list of strings is an empty one a text, and not a missing cell.
    keeps_empty = source.kinds == ("nominal",) and "" in source.columns[0].levels
    for place, name in names.items():
        known = () if table is source else columns[place].levels
        texts = sheet_of(source).find(name).texts()
        levels, values[:, place] = _numbered(texts, known, keeps_empty=keeps_empty)
        columns[place] = Column(columns[place].name, "nominal", levels)
    options = cell_options_of(table)
    reread = table_of_columns(
        values, tuple(columns), table.ids, has_names=table.has_names, cell_options=options
    )
    reread.notes, reread.file, reread.lines = table.notes, table.file, table.lines
    return reread


def _numbered(
    texts: Sequence[str], known: Sequence[str], *, keeps_empty: bool
) -> tuple[tuple[str, ...], Floats]:
    """The known levels and then the other texts; and each text's place among those."""
    levels = (*known, *sorted(set(texts).difference(known, () if keeps_empty else [""])))
    number_of = {level: number for number, level in enumerate(levels)}
    return levels, np.array([number_of.get(text, np.nan) for text in texts], float)
