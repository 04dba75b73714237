"""How an xlsx file shows its numbers, which Calamine does not tell."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress

import openpyxl

from dendria._export.workbook_cells import Cell
from dendria._table.grid import Worksheet
from dendria._table.sheet import Field


def copy_number_formats(
    source: Worksheet, fields: Sequence[Field], columns: Sequence[list[Cell]]
) -> None:
    """Show each number as its source does: as 10.2% or $1,200.00, say."""
    cells_at = {field.place: cells for field, cells in zip(fields, columns, strict=True)}
    places = {number: place for place, number in enumerate(fields[0].row_numbers)}
    for row, column, code in _formats_of(source):
        if row in places and column in cells_at:
            cells, place = cells_at[column], places[row]
            if isinstance(cells[place].value, float):
                cells[place] = Cell(cells[place].value, code)


def _formats_of(source: Worksheet) -> Iterator[tuple[int, int, str]]:
    """The row from 1, the column from 0 and the format of each number that has one."""
    # Of any other kind of workbook, or one that only Calamine can open, the values will do.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(source.content), read_only=True, data_only=True)
        with closing(book):
            sheet = book[source.name]
            sheet.reset_dimensions()  # some programs state them wrongly
            for row in sheet.iter_rows():
                for cell in row:
                    is_number = cell.data_type == "n" and cell.value is not None
                    if is_number and cell.number_format not in ("General", "@"):
                        yield cell.row, cell.column - 1, cell.number_format
