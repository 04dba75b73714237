"""Files, frames and arrays, turned into a `Table` of typed columns.

Every source yields columns (`texts`). A text file or a workbook (`text`, `workbook`) is first a
`Grid`, from which `header`, `layout` and `totals` cut the table, or `triangles` a matrix. Frames
and files that know their columns skip that step (`frames`, `typed`). Either way the result is a
`Sheet`, and `interpret` gives each column a role (`roles`) and a kind (`kinds`) from all its cells.
"""

from dendria._table.arrays import on_host
from dendria._table.column import Column, Kind
from dendria._table.copies import detached, named_by_line, with_rows, without_columns
from dendria._table.new_rows import aligned_values, options_for_more_rows
from dendria._table.quantities import is_quantity
from dendria._table.read import read_table
from dendria._table.square import looks_like_distances, looks_like_similarities
from dendria._table.table import (
    Table,
    as_table,
    cell_options_of,
    id_name_of,
    lenient_table,
    pairs_of,
    sheet_of,
    table_of_columns,
)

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
    "lenient_table",
    "looks_like_distances",
    "looks_like_similarities",
    "named_by_line",
    "on_host",
    "options_for_more_rows",
    "pairs_of",
    "read_table",
    "sheet_of",
    "table_of_columns",
    "with_rows",
    "without_columns",
]
