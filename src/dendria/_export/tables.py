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

_WIDEST_ARRAY = 100
_MOST_ADDED = 4  # columns
_ROWS_AT_ONCE = 1000

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def check_room(table: "Table", out: Path | None) -> None:
    """Refuse a table that is too large for its destination, before it is clustered."""
    if out is not None and _is_workbook(out):
        from dendria._export.workbook import require_room

        require_room(len(table), len(_fields_of(table)) + _MOST_ADDED)


@job(message("writing_table", "Writing"))
def write_labelled(
    table: "Table", labels: Sequence[int], out: Path, details: Mapping[str, Sequence[Any]]
) -> None:
    """Write the input's rows with all their columns, a column of clusters, and any details."""
    fields = _fields_of(table)
    names = [str(field.name) for field in fields]
    spare = itertools.chain(["cluster"], (f"cluster_{copy}" for copy in itertools.count(2)))
    sets = ([stem, *(f"{stem}_{detail}" for detail in details)] for stem in spare)
    headings = [*names, *next(new for new in sets if set(new).isdisjoint(names))]
    added = [labels, *details.values()]
    if _is_workbook(out):
        from dendria._export.workbook import write_workbook
        from dendria._export.workbook_cells import Cell, copy_number_formats, typed_cells

        columns = [typed_cells(field, table) for field in fields]
        if not table.holds_distances and table.sheet.worksheet is not None:
            copy_number_formats(table.sheet.worksheet, fields, columns)
        write_workbook(headings, [*columns, *([*map(Cell, cells)] for cells in added)], out)
        return
    rows = zip(*map(_inert_texts, fields), *added, strict=True)
    # Whoever saved the input with semicolons has a spreadsheet that expects them.
    separator = ";" if not table.holds_distances and table.sheet.separator == ";" else ","
    write_csv(itertools.chain([[*map(as_inert, headings)]], rows), out, separator)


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


def _is_workbook(out: Path) -> bool:
    return out.suffix.lower() == ".xlsx"


def _fields_of(table: "Table") -> Sequence["Field"]:
    """The columns to write. Of a distance matrix or an array of embeddings, only the names."""
    from dendria._table.sheet import Field

    if table.holds_distances or is_wide_array(table):
        return [Field("id", [str(name) for name in table.ids], range(len(table)))]
    return table.sheet.fields


def is_wide_array(table: "Table") -> bool:
    """Whether the file was an array of many unnamed columns, as embeddings are."""
    is_array = not table.holds_distances and not table.has_names and not table.sheet.untyped
    return is_array and len(table.sheet.fields) > _WIDEST_ARRAY


def _inert_texts(field: "Field") -> Iterator[str]:
    from dendria._table.cells import cell_text

    for start in range(0, len(field.cells), _ROWS_AT_ONCE):
        cells = field.cells[start : start + _ROWS_AT_ONCE]
        if isinstance(cells, Sequence):
            yield from map(as_inert, cells)
        else:  # numbers, which are never formulas
            yield from map(cell_text, cells.tolist())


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
