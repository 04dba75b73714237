"""Writing results: plain CSV for a pipe, and CSV or a workbook ready for Excel in a file."""

import csv
import io
import itertools
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from dendria._messages import message
from dendria._runtime.files import write_whole
from dendria._runtime.progress import job

if TYPE_CHECKING:
    from dendria._table import Table
    from dendria._table.sheet import Field

NOT_TEXT = frozenset({".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".npy", ".json", ".html"})
"""The endings of files that programs would not open as delimited text."""

_WIDEST_ARRAY = 100
_MOST_ADDED = 5  # columns
_ROWS_AT_ONCE = 1000

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def is_same_file(first: Path, second: Path) -> bool:
    """Whether two names lead to one file, through links too. It need not exist yet."""
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()


def check_room(table: "Table", out: Path | None) -> None:
    """Refuse a table that is too large for its destination, before it is clustered."""
    if out is not None and _is_workbook(out):
        from dendria._export.workbook import require_room

        n_columns = len(_added_names(table)) + len(_own_fields(table))
        require_room(len(table), n_columns + _MOST_ADDED)


@job(message("writing_table", "Writing"))
def write_labelled(
    table: "Table", labels: Sequence[int], out: Path, details: Mapping[str, Sequence[Any]]
) -> None:
    """Write the input's rows with all their columns, a column of clusters, and any details."""
    fields = [*_added_names(table), *_own_fields(table, out.suffix.lower() == ".parquet")]
    names = [str(field.name) for field in fields]
    spare = _spare_headings("cluster")
    sets = ([stem, *(f"{stem}_{detail}" for detail in details)] for stem in spare)
    headings = [*names, *next(new for new in sets if set(new).isdisjoint(names))]
    added = [labels, *details.values()]
    if out.suffix.lower() == ".parquet":
        from dendria._export.parquet import write_parquet

        write_parquet(table, fields, headings, added, out)
        return
    if _is_workbook(out):
        _write_as_workbook(table, headings, added, out)
        return
    inert = (
        [as_inert(cell) if isinstance(cell, str) else cell for cell in cells] for cells in added
    )
    rows = zip(*map(_inert_texts, fields), *inert, strict=True)
    # Whoever saved the input with semicolons has a spreadsheet that expects them.
    separator = ";" if _has_semicolons(table) else ","
    write_csv(itertools.chain([[*map(as_inert, headings)]], rows), out, separator)


def _write_as_workbook(
    table: "Table", headings: Sequence[str], added: Sequence[Sequence[Any]], out: Path
) -> None:
    from dendria._export.workbook import write_workbook
    from dendria._export.workbook_cells import Cell, copy_number_formats, literal_cells, typed_cells
    from dendria._table import sheet_of

    fields = _own_fields(table)
    columns = [typed_cells(field, table) for field in fields]
    if fields and (worksheet := sheet_of(table).worksheet) is not None:
        copy_number_formats(worksheet, fields, columns)
    names = [literal_cells(field) for field in _added_names(table)]
    columns = [*names, *columns, *([*map(Cell, cells)] for cells in added)]
    write_workbook(headings, columns, out)


def write_csv(rows: Iterable[Sequence[object]], out: Path | None, separator: str = ",") -> None:
    """Write rows as they come, to standard output or, whole or not at all, to a file."""
    if out is None:
        with _as_text(sys.stdout.buffer, "utf-8") as text:
            csv.writer(text, lineterminator="\n").writerows(rows)
        return
    if out.suffix.lower() == ".tsv":
        separator = "\t"
    # Without a byte-order mark Excel assumes the local code page, and garbles Chinese.
    with write_whole(out) as file, _as_text(file, "utf-8-sig") as text:
        csv.writer(text, delimiter=separator).writerows(rows)


def _has_semicolons(table: "Table") -> bool:
    from dendria._table import sheet_of

    return not table.holds_distances and sheet_of(table).separator == ";"


def _is_workbook(out: Path) -> bool:
    return out.suffix.lower() == ".xlsx"


def _own_fields(table: "Table", embeddings: bool = False) -> Sequence["Field"]:
    """The source's columns to write: none of a distance matrix or an array of embeddings."""
    from dendria._table import sheet_of

    if table.holds_distances or (not table.has_names and is_wide_array(table)):
        return ()
    return [field for field in sheet_of(table).fields if embeddings or not field.is_embedding]


def _added_names(table: "Table") -> list["Field"]:
    """A column of row names, if it is the only one or they are in no other, as of a frame."""
    from dendria._table import id_name_of
    from dendria._table.sheet import Field
    from dendria._table.texts import Texts

    taken = {str(field.name) for field in _own_fields(table)}
    if taken and (id_name_of(table) is not None or table.ids == range(len(table))):
        return []
    heading = next(heading for heading in _spare_headings("id") if heading not in taken)
    return [Field(heading, Texts([str(name) for name in table.ids]), range(len(table)))]


def _spare_headings(stem: str) -> Iterator[str]:
    yield stem
    for copy in itertools.count(2):
        yield f"{stem}_{copy}"


def is_wide_array(table: "Table") -> bool:
    """Whether the measured numbers are an embedding, or an array of many unnamed columns."""
    from dendria._table import sheet_of

    if table.holds_distances:
        return False
    sheet = sheet_of(table)
    if any(field.parts[0].name in table.names for field in sheet.fields if field.is_embedding):
        return True
    return not table.has_names and not sheet.untyped and len(sheet.fields) > _WIDEST_ARRAY


def _inert_texts(field: "Field") -> Iterator[str]:
    from dendria._table.texts import Texts, texts_of

    for start in range(0, len(field.cells), _ROWS_AT_ONCE):
        cells = field.cells[start : start + _ROWS_AT_ONCE]
        # Numbers are never formulas.
        yield from map(as_inert, cells) if isinstance(cells, Texts) else texts_of(cells)


@contextmanager
def _as_text(stream: BinaryIO, encoding: str) -> Iterator[io.TextIOWrapper]:
    text = io.TextIOWrapper(stream, encoding=encoding, newline="")
    try:
        yield text
    finally:
        text.detach()  # flushes, and leaves the stream to its owner


def as_inert(cell: str) -> str:
    """A cell that a spreadsheet will not run as a formula: it gets an apostrophe if need be."""
    if len(cell) < 2 or not cell.startswith(_FORMULA_STARTS):
        return cell
    from dendria._table import is_quantity  # only now, so that the command starts at once

    return cell if is_quantity(cell) or not cell.strip("-") else f"'{cell}"
