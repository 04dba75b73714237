"""Files, frames and arrays, turned into a `Table` of typed columns."""

from .column import Column
from .square import looks_like_distances
from .table import Table, as_table

__all__ = ["Column", "Table", "as_table", "looks_like_distances"]
