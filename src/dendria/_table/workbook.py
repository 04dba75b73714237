"""The cells of an xlsx, xls or ods workbook."""

import dataclasses
import io
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from dendria._errors import DendriaError, InputError
from dendria._messages import Message, message
from dendria._runtime.interrupts import interruptibly
from dendria._runtime.memory import require_available
from dendria._table.extent import STRAY_REMEDY, ZIP_START, Extent, extents_of, too_many_cells
from dendria._table.grid import Grid, Worksheet, grid_of
from dendria._table.notes import HIDDEN_CELLS_READ, LARGEST_SHEET_READ
from dendria._table.sheet import quoted
from dendria._table.texts import MixedCells

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

WORKBOOK_STARTS = (ZIP_START, b"\xd0\xcf\x11\xe0")

_BYTES_A_CELL = 24  # even if it is blank: a place in each of three lists


def workbook_grid(content: bytes, sheet: str | int | None, notes: list[Message]) -> Grid:
    """The cells of one sheet: the one asked for, or else the visible one that holds most."""
    from python_calamine import CalamineWorkbook

    try:
        found = extents_of(content) if content.startswith(ZIP_START) else []
        book = interruptibly(lambda: CalamineWorkbook.from_filelike(io.BytesIO(content)))
        extents = dict(zip(book.sheet_names, found, strict=False))
        grids = {}
        for name in _sheet_names(book, sheet):
            grids[name] = _sheet_grid(book, name, extents.get(name))
    except (DendriaError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # damage can surface as any error; Rust's are not Exceptions
        if "Cell limit exceeded" in str(error):
            raise too_many_cells() from None
        raise InputError(
            "damaged_workbook",
            "The file cannot be opened as a workbook ({detail}). Save it again as .xlsx or CSV.",
            detail=str(error),
        ) from None
    sizes = {
        name: np.count_nonzero(~grid.blank_rows()) * len(grid.columns) if len(grids) > 1 else 1
        for name, grid in grids.items()
    }
    if (chosen := max(sizes, key=sizes.__getitem__, default=None)) is None:
        return grid_of([], np.arange(0))
    if others := [name for name, size in sizes.items() if size and name != chosen]:
        notes.append(LARGEST_SHEET_READ(sheet=chosen, others=quoted(others)))
    if chosen in extents and extents[chosen].has_hidden:
        notes.append(HIDDEN_CELLS_READ())
    return dataclasses.replace(grids[chosen], worksheet=Worksheet(content, chosen))


def _sheet_names(book: "CalamineWorkbook", sheet: str | int | None) -> list[str]:
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    if sheet is None:
        return [
            about.name
            for about in book.sheets_metadata
            if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
        ]
    for place, name in enumerate(book.sheet_names):
        if sheet in (name, place):
            return [name]
    raise InputError(
        "no_such_sheet",
        "There is no sheet {sheet!r}. The sheets are {names}.",
        sheet=sheet,
        names=quoted(book.sheet_names),
    )


def _sheet_grid(book: "CalamineWorkbook", name: str, extent: Extent | None) -> Grid:
    """Of xls and xlsb, the extent is not known beforehand."""
    if extent is not None:
        extent.require_room()
    sheet = interruptibly(lambda: book.get_sheet_by_name(name, load_merged_cells=extent is None))
    height, width = (last + 1 for last in sheet.end or (0, 0))
    purpose = message(
        "sheet_of_size",
        "Sheet {sheet!r}, which spans {n_rows:,} rows and {n_columns:,} columns,",
        sheet=sheet.name,
        n_rows=height,
        n_columns=width,
    )
    require_available(_BYTES_A_CELL * height * width, purpose, STRAY_REMEDY)
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    _fill_down(values, sheet.merged_cell_ranges if extent is None else extent.merged)
    return grid_of(values, np.arange(1, len(values) + 1), MixedCells)


def _fill_down(
    cells: list[list[Any]], merged: Iterable[tuple[tuple[int, int], tuple[int, int]]]
) -> None:
    """A cell that is merged over several rows belongs to each of them."""
    for (top, left), (bottom, right) in merged:
        if left == right:
            for row in cells[top + 1 : bottom + 1]:
                row[left : left + 1] = cells[top][left : left + 1]
