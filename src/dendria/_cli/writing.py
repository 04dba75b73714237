"""Writing results as CSV: plain for a pipe, and ready for Excel in a file."""

import csv
import io
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dendria._errors import InputError
from dendria._files import write_whole

_NOT_TEXT = {".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".npy", ".json", ".html"}
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def check_destination(out: Path, source: str | Path) -> None:
    """Refuse a destination that cannot be right, before any work is done."""
    out = out.expanduser()
    if out.suffix.lower() in _NOT_TEXT:
        raise InputError(f"--out writes CSV. Name the file {out.with_suffix('.csv')}.")
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(f"--out needs the name of a file in an existing folder, not {out}.")
    if out.exists() and _is_input(out, source):
        raise InputError(f"--out would overwrite the input, {out}. Choose another name.")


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


def _is_input(out: Path, source: str | Path) -> bool:
    if source != "-":
        return out.samefile(Path(source).expanduser())
    try:
        return os.path.samestat(out.stat(), os.fstat(sys.stdin.fileno()))
    except io.UnsupportedOperation:  # standard input is no file
        return False


@contextmanager
def _as_text(stream: BinaryIO, encoding: str) -> Iterator[io.TextIOWrapper]:
    text = io.TextIOWrapper(stream, encoding=encoding, newline="")
    try:
        yield text
    finally:
        text.detach()  # flushes, and leaves the stream to its owner
