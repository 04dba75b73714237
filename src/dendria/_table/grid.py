"""The cells of a text file or a workbook, as rows of text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from dendria._errors import InputError
from dendria._table.cells import cell_text
from dendria._table.sheet import listed

if TYPE_CHECKING:
    from python_calamine import CalamineSheet, CalamineWorkbook

_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_SEPARATORS = [",", ";", "\t"]
_SAMPLE_CHARACTERS = 64_000
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?(?=[\r\n])')  # Excel's convention


class Row(NamedTuple):
    """A row that is not blank."""

    number: int
    """As a spreadsheet shows it, counting from 1 and counting blank rows."""
    cells: list[str]


class Grid(NamedTuple):
    """Everything that is written in a file: titles, headings, data and footnotes."""

    rows: list[Row]
    separator: str | None = None
    decimal: str | None = None
    """The decimal mark, where the cells are known to use one."""


def detect_encoding(content: bytes, notes: list[str]) -> str:
    """The encoding of a text file."""
    import charset_normalizer

    matches = charset_normalizer.from_bytes(content, cp_isolation=_ENCODINGS)
    # Text is never valid UTF-8 by chance, however much it may also resemble Chinese.
    if any("utf_8" in match.could_be_from_charset for match in matches):
        return "utf8"
    if (match := matches.best()) is None:
        raise InputError(
            "The file is not text in UTF-8, UTF-16, GB18030 or Windows-1252, nor a workbook. "
            "Name its encoding (encoding= or --encoding)."
        )
    if not match.encoding.startswith("utf"):
        notes.append(f"The text is read as {match.encoding}.")
    return match.encoding


def decode(content: bytes, encoding: str) -> str:
    """The text of a file, without its byte-order mark."""
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeDecodeError) as error:
        raise InputError(f"The file cannot be read as {encoding!r}: {error}.") from None


def split_separator(text: str, separator: str | None) -> tuple[str, str]:
    """The separator of the cells, and the text without any line that announces it."""
    if separator is not None and len(separator) != 1:
        raise InputError(f"The separator must be one character, not {separator!r}.")
    if announced := _SEPARATOR_LINE.match(text):
        return separator or announced[1], text[announced.end() :]
    return separator or _detect_separator(text[:_SAMPLE_CHARACTERS]), text


def _detect_separator(sample: str) -> str:
    present = [separator for separator in _SEPARATORS if separator in sample]
    if not present:  # a single column, unless bars or (as NumPy writes) spaces part its numbers
        spaced = re.search(r"(?m)\S +[-+]?[\d.]+([eE][-+]?\d+)? *\r?$", sample)
        return "|" if "|" in sample else " " if spaced else ","
    if len(present) == 1:  # nothing to choose, and CleverCSV takes 0.2 s to import
        return present[0]
    import clevercsv

    dialect = clevercsv.Detector().detect(sample.replace("\0", ""), delimiters=present)
    if dialect is None or not dialect.delimiter:
        raise InputError(
            f"The cells could be separated by any of {listed(present)}. "
            "Say which (separator= or --separator)."
        )
    return str(dialect.delimiter)


def text_rows(text: str, separator: str) -> Iterator[Row]:
    """The rows of delimited text."""
    lines = io.StringIO(text, newline="")
    padded = separator == " " or f'{separator} "' in text  # otherwise cells stay as written
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if not _is_blank(cells):
                yield Row(number, cells)
    except csv.Error as error:
        raise InputError(
            f"Row {number + 1} cannot be split into cells ({error}). "
            "Check that each quotation mark in it is closed."
        ) from None


def workbook_grid(content: bytes, sheet: str | int | None, notes: list[str]) -> Grid:
    """The cells of one sheet: the one asked for, or else the visible one that holds most."""
    import python_calamine

    try:
        book = python_calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        grids = {name: _sheet_grid(_load(book, name)) for name in _sheet_names(book, sheet)}
    except python_calamine.CalamineError as error:
        raise InputError(
            f"The file cannot be opened as a workbook ({error}). Save it again as .xlsx or CSV."
        ) from None
    sizes = {name: sum(len(row.cells) for row in grid.rows) for name, grid in grids.items()}
    chosen = max(sizes, key=sizes.__getitem__, default=None)
    if others := [name for name, size in sizes.items() if size and name != chosen]:
        notes.append(f"Sheet {chosen!r} is read, as the largest. There is also {listed(others)}.")
    return Grid([]) if chosen is None else grids[chosen]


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
    raise InputError(f"There is no sheet {sheet!r}. The sheets are {listed(book.sheet_names)}.")


def _load(book: "CalamineWorkbook", name: str) -> "CalamineSheet":
    from python_calamine import MergedCellsNotSupported

    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _sheet_grid(sheet: "CalamineSheet") -> Grid:
    from python_calamine import CellError, MergedCellsNotLoaded, MergedCellsNotSupported

    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    cells = [
        [value.value if isinstance(value, CellError) else cell_text(value) for value in row]
        for row in values
    ]
    with suppress(MergedCellsNotLoaded, MergedCellsNotSupported):
        _fill_down(cells, sheet.merged_cell_ranges or [])
    fractions = any(isinstance(value, float) and value % 1 for row in values for value in row)
    rows = [Row(number, row) for number, row in enumerate(cells, start=1) if not _is_blank(row)]
    return Grid(rows, decimal="." if fractions else None)


def _fill_down(
    cells: list[list[str]], merged: Iterable[tuple[tuple[int, int], tuple[int, int]]]
) -> None:
    """A cell that is merged over several rows belongs to each of them."""
    for (top, left), (bottom, right) in merged:
        if left == right:
            for row in cells[top + 1 : bottom + 1]:
                row[left : left + 1] = cells[top][left : left + 1]


def _is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip()
