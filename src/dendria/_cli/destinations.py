"""Refusing a wrong place for a result, before any work is done."""

import io
import os
import sys
from pathlib import Path

from dendria._errors import InputError
from dendria._export.tables import NOT_TEXT, is_same_file
from dendria._messages import message


def check_destination(flag: str, out: Path, *others: str | Path | None) -> None:
    """Refuse a destination that cannot be right, or is another of the command's files."""
    out = out.expanduser()
    if out.is_dir() or not out.parent.is_dir():
        raise InputError(
            "flags_no_folder",
            "{flag} needs the name of a file in an existing folder, not {path}.",
            flag=flag,
            path=out,
        )
    if any(_is_same(out, other) for other in others if other is not None):
        raise InputError(
            "flags_overwrite",
            "{flag} would overwrite the input or another output, {path}. Rename it.",
            flag=flag,
            path=out,
        )


def check_table_destination(out: Path, *others: str | Path | None, also: str) -> None:
    """Refuse a wrong ``--out``, which is CSV unless it has the ending `also`.

    Whatever can be written as a workbook can be written as Parquet too.
    """
    writable = {also, ".parquet"} if also == ".xlsx" else {also}
    if out.suffix.lower() in NOT_TEXT - writable:
        raise InputError(
            "flags_out_format",
            "--out cannot write {ending} here. Name the file {names}.",
            ending=out.suffix,
            names=either(str(out.with_suffix(".csv")), str(out.with_suffix(also))),
        )
    check_destination("--out", out, *others)


def check_model_destination(out: Path) -> None:
    """Refuse to save an analysis under the name of a table, or over a file of another kind."""
    out = out.expanduser()
    is_other = out.suffix.lower() in NOT_TEXT | {".csv", ".tsv", ".txt"}
    if not is_other and out.suffix != ".dendria" and out.is_file() and out.stat().st_size:
        with out.open("rb") as file:
            is_other = file.read(2) != b"PK"  # as every saved analysis begins
    if is_other:
        raise InputError(
            "flags_save_name",
            "--save writes an analysis, not a table, so {path} is no name for it. Name it "
            "{better}, or write the rows with --out.",
            path=out,
            better=out.with_suffix(".dendria"),
        )


def either(first: str, *others: str) -> str:
    """Names of which any one will do."""
    for other in others:
        first = message("either", "{first} or {second}", first=first, second=other)
    return first


def _is_same(out: Path, other: str | Path) -> bool:
    if other != "-":
        return is_same_file(out, Path(other).expanduser())
    try:
        return out.exists() and os.path.samestat(out.stat(), os.fstat(sys.stdin.fileno()))
    except io.UnsupportedOperation:  # standard input is no file
        return False
