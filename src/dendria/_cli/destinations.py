"""Refusing a wrong place for a result, before any work is done."""

import io
import os
import sys
from pathlib import Path

from dendria._errors import InputError

_NOT_TEXT = {".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".npy", ".json", ".html"}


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
