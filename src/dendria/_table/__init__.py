"""Files, frames and arrays, turned into a `Table` of typed columns.

A file's bytes become rows of text (`text`, `workbook`), from which `header`, `layout` and `totals`
cut the table, or `triangles` a distance matrix. Frames, lists, Parquet and .npy skip those steps
(`frames`, `typed`). Either way the result is a `Sheet`, whose columns `interpret` gives a role
(`roles`) and a kind (`kinds`).
"""

from dendria._table.column import Column, Kind
from dendria._table.quantities import is_quantity
from dendria._table.read import read_table
from dendria._table.square import looks_like_distances
from dendria._table.table import (
    Table,
    aligned_values,
    as_table,
    cell_options_of,
    detached,
    id_name_of,
    options_for_more_rows,
    pairs_of,
    sheet_of,
    table_of_columns,
    with_rows,
    without_columns,
)
from dendria._table.tensors import on_host

__all__ = [
    "Column",
    "Kind",
    "Table",
    "aligned_values",
    "as_table",
    "cell_options_of",
    "detached",
    "id_name_of",
    "is_quantity",
    "looks_like_distances",
    "on_host",
    "options_for_more_rows",
    "pairs_of",
    "read_table",
    "sheet_of",
    "table_of_columns",
    "with_rows",
    "without_columns",
]
