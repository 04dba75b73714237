"""Writing results: plain CSV for a pipe, and CSV or a workbook ready for Excel in a file."""

import csv
import io
import itertools
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from dendria._errors import InputError
from dendria._files import write_whole
from dendria._inert import as_inert
from dendria._progress import job

if TYPE_CHECKING:
    from dendria._table import Table
    from dendria._table.sheet import Field

_NOT_TEXT = {".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".npy", ".json", ".html"}
_WIDEST_ARRAY = 100
_MOST_ADDED = 4  # columns
_ROWS_AT_ONCE = 1000


def check_destination(flag: str, out: Path, *others: str | Path | None) -> None:
    """Refuse a destination that cannot be right, or is another of the command's files."""
    out = out.expanduser()
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"{flag} needs the name of a file in an existing folder, not {out}.")
    if any(_is_same(out, other) for other in others if other is not None):
        raise InputError(f"{flag} would overwrite the input or another output, {out}. Rename it.")


def check_table_destination(
    out: Path, *others: str | Path | None, xlsx: bool = False, npy: bool = False
) -> None:
    """Refuse a wrong ``--out`` before any work is done. The flags say what else it may be."""
    suffixes = [".csv", *[".xlsx"] * xlsx, *[".npy"] * npy]
    if out.suffix.lower() in _NOT_TEXT.difference(suffixes):
        names = " or ".join(str(out.with_suffix(suffix)) for suffix in suffixes)
        raise InputError(f"--out cannot write {out.suffix} here. Name the file {names}.")
    check_destination("--out", out, *others)


def check_room(table: "Table", out: Path | None) -> None:
    """Refuse a table that is too large for its destination, before it is clustered."""
    if out is not None and _is_workbook(out):
        from dendria._cli.workbook import require_room

        require_room(len(table), len(_fields_of(table)) + _MOST_ADDED)


@job("Writing")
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
        from dendria._cli.workbook import write_workbook
        from dendria._cli.workbook_cells import Cell, typed_cells

        columns = [typed_cells(field, table) for field in fields]
        if not table.holds_distances and table.sheet.worksheet is not None:
            from dendria._cli.workbook_formats import copy_number_formats  # openpyxl loads slowly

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


def _is_same(out: Path, other: str | Path) -> bool:
    if other != "-":
        other = Path(other).expanduser()
        return (
            out.samefile(other)
            if out.exists() and other.exists()
            else out.resolve() == other.resolve()
        )
    try:
        return out.exists() and os.path.samestat(out.stat(), os.fstat(sys.stdin.fileno()))
    except io.UnsupportedOperation:  # standard input is no file
        return False


@contextmanager
def _as_text(stream: BinaryIO, encoding: str) -> Iterator[io.TextIOWrapper]:
    text = io.TextIOWrapper(stream, encoding=encoding, newline="")
    try:
        yield text
    finally:
        text.detach()  # flushes, and leaves the stream to its owner
