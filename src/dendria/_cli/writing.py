"""Writing results as CSV: plain for a pipe, and ready for Excel in a file."""

import csv
import io
import itertools
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from dendria._errors import InputError
from dendria._files import write_whole

if TYPE_CHECKING:
    from dendria._table import Table

_NOT_TEXT = {".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".npy", ".json", ".html"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def check_destination(flag: str, out: Path, *others: str | Path | None) -> None:
    """Refuse a destination that cannot be right, or is another of the command's files."""
    out = out.expanduser()
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"{flag} needs the name of a file in an existing folder, not {out}.")
    if any(_is_same(out, other) for other in others if other is not None):
        raise InputError(f"{flag} would overwrite the input or another output, {out}. Rename it.")


def check_table_destination(out: Path, *others: str | Path | None) -> None:
    """Refuse a wrong ``--out`` before any work is done."""
    if out.suffix.lower() in _NOT_TEXT:
        raise InputError(f"--out writes CSV. Name the file {out.with_suffix('.csv')}.")
    check_destination("--out", out, *others)


def write_labelled(table: "Table", labels: Sequence[int], out: Path) -> None:
    """Write the input's rows with all their columns, and a column of clusters."""
    rows: Iterator[Sequence[str]]
    if table.holds_distances:
        names, rows = ["id"], ([str(name)] for name in table.ids)
    else:
        names, rows = [str(field.name) for field in table.sheet.fields], table.sheet.rows()
    headings = itertools.chain(["cluster"], (f"cluster_{copy}" for copy in itertools.count(2)))
    header = [*map(as_inert, names), next(heading for heading in headings if heading not in names)]
    lines = ([*map(as_inert, cells), label] for cells, label in zip(rows, labels, strict=True))
    # Whoever saved the input with semicolons has a spreadsheet that expects them.
    write_csv(itertools.chain([header], lines), out, ";" if table.sheet.separator == ";" else ",")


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


def as_inert(cell: str) -> str:
    """A cell that a spreadsheet will not run as a formula: it gets an apostrophe if need be."""
    if len(cell) < 2 or not cell.startswith(_FORMULA_STARTS):
        return cell
    from dendria._table import is_quantity

    return cell if is_quantity(cell) or not cell.strip("-") else f"'{cell}"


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
