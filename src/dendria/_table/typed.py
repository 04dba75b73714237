"""Parquet and .npy files, which say themselves what each column is."""

import dataclasses
import io
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from dendria._errors import DendriaError, InputError
from dendria._messages import message
from dendria._runtime.interrupts import interruptibly
from dendria._runtime.memory import require_available
from dendria._table.arrays import as_matrix
from dendria._table.frames import sheet_of_frame, sheet_of_matrix
from dendria._table.limits import FEWER_CELLS, require_cells, unreadable
from dendria._table.pair_file import NUMPY_START
from dendria._table.sheet import Conventions, Sheet

PARQUET_START = b"PAR1\x15"

_NUMBER_BYTES = 16  # as Arrow holds it, and as NumPy does
_OBJECT_BYTES = 64


def typed_sheet(content: bytes, stated: Conventions) -> Sheet:
    """The columns of a Parquet or .npy file."""
    read: Callable[[bytes], Sheet] = _npy if content.startswith(NUMPY_START) else _parquet
    try:
        sheet = read(content)
    except (DendriaError, MemoryError):
        raise
    except Exception as error:  # damage can surface as almost any error
        raise unreadable(error) from None
    conventions = dataclasses.replace(stated, likely_decimal=sheet.conventions.likely_decimal)
    return dataclasses.replace(sheet, conventions=conventions)


def _npy(content: bytes) -> Sheet:
    stream = io.BytesIO(content)
    first = np.lib.format.read_magic(stream) == (1, 0)
    header = np.lib.format.read_array_header_1_0 if first else np.lib.format.read_array_header_2_0
    shape, _, dtype = header(stream)
    if math.prod(shape) * dtype.itemsize > len(content):
        raise InputError(
            "file_cut_short", "The file cannot be read (it is cut short). Save it again."
        )
    require_available(len(content), message("reading_array", "Reading the array"), FEWER_CELLS)
    matrix = as_matrix(np.load(io.BytesIO(content), allow_pickle=False))
    require_cells(*matrix.shape)
    return sheet_of_matrix(matrix)


def _parquet(content: bytes) -> Sheet:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(content))
    n_rows, n_columns = file.metadata.num_rows, file.metadata.num_columns
    require_cells(n_rows, n_columns)
    purpose = message(
        "unpacking_rows",
        "Unpacking {n_rows:,} rows of {n_columns:,} columns",
        n_rows=n_rows,
        n_columns=n_columns,
    )
    require_available(_unpacked_bytes(file), purpose, FEWER_CELLS)
    table = interruptibly(file.read)
    sheet = sheet_of_frame(table)
    assert sheet is not None
    # pandas saves its index as ordinary columns, and lists them in the schema.
    index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    fields = [dataclasses.replace(field, is_index=field.name in index) for field in sheet.fields]
    return dataclasses.replace(sheet, fields=fields)


def _unpacked_bytes(file: Any) -> int:
    """Repeated values pack to almost nothing, so the cells are counted as well as their bytes."""
    about = file.metadata
    types = [file.schema.column(place).physical_type for place in range(about.num_columns)]
    per_row = sum(_OBJECT_BYTES if kind == "BYTE_ARRAY" else _NUMBER_BYTES for kind in types)
    stored = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
    return int(max(about.num_rows * per_row, stored))
