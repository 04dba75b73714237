"""Rows and their clusters as a Parquet file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from dendria._export.workbook_cells import quantities_of
from dendria._runtime.files import write_whole
from dendria._table import Table, sheet_of
from dendria._table.quantities import holds_dates
from dendria._table.sheet import Field


def write_parquet(
    table: Table,
    fields: Sequence[Field],
    headings: Sequence[str],
    added: Sequence[Sequence[Any]],
    out: Path,
) -> None:
    """Write the fields, and then the added columns."""
    columns = [*(_column_of(field, table) for field in fields), *map(pa.array, added)]
    with write_whole(out) as file:
        pyarrow.parquet.write_table(pa.table(columns, names=list(headings)), file)


def _column_of(field: Field, table: Table) -> Any:
    """A column that came from Arrow keeps its type."""
    source = None if table.holds_distances else sheet_of(table).arrow
    if source is not None and field.name in source.column_names:
        return source[field.name]
    if isinstance(cells := field.cells, np.ndarray):
        flat = pa.array(cells.ravel(), from_pandas=True)  # NaN is a missing cell
        return pa.FixedSizeListArray.from_arrays(flat, cells.shape[1]) if cells.ndim == 2 else flat
    values = quantities_of(field, table) if field.name in table.names else None
    if values is None:
        return pa.array([text or None for text in cells], pa.string())
    if holds_dates(field):
        moments = np.round(np.array(values) * 86_400_000).astype("M8[ms]")
        return pa.array(moments, from_pandas=True)
    return pa.array(values, from_pandas=True)
