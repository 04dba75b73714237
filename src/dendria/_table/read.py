"""Reading a table from a file."""

import dataclasses
import io
import os
import sys
from collections.abc import Collection, Hashable, Sequence
from pathlib import Path
from typing import BinaryIO

import numpy as np

from dendria._errors import InputError
from dendria._progress import job
from dendria._table.arrays import as_matrix, require_cells
from dendria._table.bulk import LONG_FILE_BYTES, bulk_sheet
from dendria._table.cells import cell_text, spelling
from dendria._table.column import Column, Types
from dendria._table.frames import sheet_of_frame, sheet_of_matrix
from dendria._table.grid import (
    Grid,
    decode,
    detect_encoding,
    split_separator,
    text_rows,
    workbook_grid,
)
from dendria._table.header import HeaderRow, find_header
from dendria._table.interpret import Contents, IdColumn, interpret
from dendria._table.layout import body_of, columns_of, fields_of, headings_for
from dendria._table.numerals import likely_decimal
from dendria._table.quantities import SAMPLE_ROWS
from dendria._table.sheet import Conventions, Field, Sheet
from dendria._table.square import looks_like_distances
from dendria._table.table import Table
from dendria._table.totals import without_totals
from dendria._table.triangles import Square, find_distances

# A file is known by its first bytes, so that standard input and misnamed files work too.
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PARQUET = b"PAR1\x15"
_NUMPY = b"\x93NUMPY"


@job("Reading")
def read_table(
    path: str | os.PathLike[str] | BinaryIO,
    *,
    id_column: IdColumn = None,
    types: Types | None = None,
    columns: Sequence[Hashable] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: HeaderRow = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    missing_marks: Collection[str | float] | None = None,
    keep_totals: bool = False,
    distances: bool | None = None,
    verbatim: bool = False,
) -> Table:
    r"""Read a table as people save it: CSV, TSV, xlsx, xls, ods, Parquet or .npy.

    Titles, blank rows, totals, missing marks, decimal commas, ids and the kind of each column
    are recognised. `Table.notes` lists what was decided, and each option below overrides one
    decision. A cell that could be read in two ways is an error, never a guess.

    Parameters
    ----------
    path
        A file name, an open binary file, or "-" for standard input.
    id_column
        The column that names the rows, or False to measure columns that look like ids.
    types
        Kinds by column name, as for `Table`. A declared column is always measured.
    columns
        The columns to measure, in this order.
    sheet
        The name of a workbook's sheet, or its place from 0. By default the largest.
    encoding
        Needed only if it is not UTF-8, UTF-16, GB18030 (GBK) or Windows-1252.
    separator
        The character between cells.
    header_row
        The row of column names, counted from 1, or False if there is none.
    decimal
        The decimal mark, "." or ",".
    day_first
        Whether 01/02/2024 is in February (True) or in January (False).
    missing_marks
        What means "missing" besides an empty cell, in place of NA, N/A, ? and the like.
    keep_totals
        Keep rows that look like totals.
    distances
        Whether the file is a distance matrix (True) or ordinary rows (False).
    verbatim
        Keep the text of every number in `Table.sheet`, which is slower for long files.

    Raises
    ------
    InputError
        If the file is ambiguous or faulty. The message names the cell and the remedy.

    Examples
    --------
    >>> import io
    >>> import dendria as dn
    >>> saved = "Survey\n\nid;height;member\n007;1,85;yes\n008;N/A;No\n"
    >>> table = dn.read_table(io.BytesIO(saved.encode()))
    >>> table.ids, table.kinds
    (('007', '008'), ('numeric', 'symmetric_binary'))
    >>> table.values.tolist()
    [[1.85, 1.0], [nan, 0.0]]
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"The decimal mark must be '.' or ',', not {decimal!r}.")
    stated = Conventions(decimal=decimal, day_first=day_first, missing_marks=_marks(missing_marks))
    if distances is None and (columns or any(kind != "numeric" for kind in (types or {}).values())):
        distances = False
    content = _content_of(path)
    notes: list[str] = []

    source: Sheet | Square | None = None
    if content.startswith((_PARQUET, _NUMPY)):
        source = _typed_sheet(content, stated)
    elif content.startswith(_WORKBOOK):
        grid = workbook_grid(content, sheet, notes)
        source = _read_grid(grid, header_row, stated, distances, notes)
    elif len(content) > LONG_FILE_BYTES and not (verbatim or distances):
        source = bulk_sheet(content, encoding, separator, header_row, stated, notes)
    if source is None:
        text = decode(content, encoding or detect_encoding(content, notes))
        separator, text = split_separator(text, separator)
        grid = Grid(list(text_rows(text, separator)), separator)
        source = _read_grid(grid, header_row, stated, distances, notes)
    if isinstance(source, Square):
        return _table_of_distances(source, notes)

    if source.untyped and not keep_totals:
        source = without_totals(source, notes)
    names = [columns] if isinstance(columns, str) else columns
    contents = interpret(source, notes, types=types, id_column=id_column, columns=names)
    if not source.untyped and distances is not False:
        rows, width = contents.values.shape
        if looks_like_distances(contents.values) or (distances and rows == width):
            return _table_of_distances(Square(contents.values, contents.ids), notes)
    if distances:
        raise InputError(
            "The file does not hold a square or triangular matrix of numbers. "
            "Give each row its distance to every other, or read it as ordinary rows."
        )
    table = Table._of(contents, source, notes, holds_distances=False)
    marks = None if stated.missing_marks is None else sorted(stated.missing_marks)
    given = {"decimal": decimal, "day_first": day_first, "missing_marks": marks}
    given["keep_totals"] = keep_totals or None
    table.cell_options = {name: value for name, value in given.items() if value is not None}
    return table


def _marks(marks: Collection[str | float] | None) -> set[str] | None:
    if marks is None:
        return None
    return {spelling(cell_text(mark)) for mark in ([marks] if isinstance(marks, str) else marks)}


def _content_of(path: str | os.PathLike[str] | BinaryIO) -> bytes:
    if path == "-":
        return sys.stdin.buffer.read()
    if isinstance(path, str | os.PathLike):
        return Path(path).expanduser().read_bytes()
    content = path.read() if hasattr(path, "read") else None
    if not isinstance(content, bytes):
        raise InputError(
            "read_table takes a file name or a file opened with 'rb'. "
            "For data in memory, use dendria.Table."
        )
    return content


def _typed_sheet(content: bytes, stated: Conventions) -> Sheet:
    """Parquet and .npy say themselves what each column is."""
    try:
        if content.startswith(_NUMPY):
            data = np.load(io.BytesIO(content), allow_pickle=False)
        else:
            import pyarrow.parquet

            data = pyarrow.parquet.ParquetFile(io.BytesIO(content)).read()
    except (ValueError, OSError, EOFError) as error:
        raise InputError(f"The file cannot be read ({error}). Save it again.") from None
    sheet = sheet_of_frame(data)
    if sheet is None:
        matrix = as_matrix(data)
        require_cells(*matrix.shape)
        sheet = sheet_of_matrix(matrix)
    conventions = dataclasses.replace(stated, likely_decimal=sheet.conventions.likely_decimal)
    return dataclasses.replace(sheet, conventions=conventions)


def _read_grid(
    grid: Grid, header_row: HeaderRow, stated: Conventions, distances: bool | None, notes: list[str]
) -> Sheet | Square:
    if not grid.rows:
        raise InputError("The file is empty.")
    sample = (cell for row in grid.rows[:SAMPLE_ROWS] for cell in row.cells)
    likely = grid.decimal or likely_decimal(sample, grid.separator)
    conventions = dataclasses.replace(stated, likely_decimal=likely)
    if distances is not False:
        rows = [row for row in grid.rows if row.number >= (header_row or 0)]
        if rows and (square := find_distances(rows, conventions, forced=bool(distances))):
            return square

    header = find_header(grid.rows, header_row, notes)
    body = body_of(grid.rows, header, notes)
    headings = headings_for(body, header)
    fields = fields_of(columns_of(body, headings), headings, [row.number for row in body])
    return Sheet(fields, headings is not None, conventions, untyped=True, separator=grid.separator)


def _table_of_distances(square: Square, notes: list[str]) -> Table:
    notes.append(f"The file holds the distances between {len(square.ids)} rows.")
    columns = tuple(Column(name, "numeric") for name in square.ids)
    rows = range(len(columns))
    fields = [
        Field(name, cells, rows) for name, cells in zip(square.ids, square.values.T, strict=True)
    ]
    sheet = Sheet(fields, has_names=not isinstance(square.ids, range))
    return Table._of(
        Contents(square.values, square.ids, columns), sheet, notes, holds_distances=True
    )
