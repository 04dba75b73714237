"""Files, frames and arrays, turned into a `Table` of typed columns.

A file's bytes become rows of text (`grid`), from which `header`, `layout` and `totals` cut the
table, or `triangles` a distance matrix. Frames and lists skip those steps (`frames`). Either way
the result is a `Sheet`, whose columns `interpret` gives a role (`roles`) and a kind (`kinds`).
"""

from .column import Column
from .read import read_table
from .square import looks_like_distances
from .table import Table, as_table

__all__ = ["Column", "Table", "as_table", "looks_like_distances", "read_table"]
