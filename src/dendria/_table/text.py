"""Delimited text: its encoding, its separator and its rows."""

import csv
import io
import re
from collections.abc import Iterator

from dendria._errors import InputError
from dendria._messages import Argument, Message, message
from dendria._runtime.memory import require_available
from dendria._table.grid import Grid, Row, is_blank
from dendria._table.limits import READING_REMEDY
from dendria._table.notes import READ_IN_ENCODING
from dendria._table.numerals import parse_numeral
from dendria._table.quantities import SAMPLE_ROWS
from dendria._table.sheet import quoted

_ENCODINGS = ["utf_8", "utf_16", "gb18030", "cp1252"]
_SEPARATORS = [",", ";", "\t"]
_SAMPLE_CHARACTERS = 64_000
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?(?=[\r\n])')  # Excel's convention
_BYTES_A_CELL, _BYTES_A_CHARACTER = 32, 8  # what reading takes, a little less than was measured


def text_grid(
    content: bytes, encoding: str | None, separator: str | None, notes: list[Message]
) -> Grid:
    """The cells of a text file."""
    purpose = message("reading_text", "Reading the text")
    require_available(_BYTES_A_CHARACTER // 2 * len(content), purpose, READING_REMEDY)
    text = decode(content, encoding or detect_encoding(content, notes))
    separator, text = split_separator(text, separator)
    n_cells = text.count(separator) + text.count("\n")
    needed = _BYTES_A_CELL * n_cells + _BYTES_A_CHARACTER * len(text)
    purpose = message("reading_cells", "Reading {n_cells:,} cells", n_cells=n_cells)
    require_available(needed, purpose, READING_REMEDY)
    empty_rows: list[int] = []
    return Grid(list(text_rows(text, separator, empty_rows)), separator, empty_rows=empty_rows)


def detect_encoding(content: bytes, notes: list[Message]) -> str:
    """The encoding of a text file."""
    import charset_normalizer

    # Left to itself, it would obey a cell that reads "charset=windows-1252".
    matches = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    )
    # Text is never valid UTF-8 by chance, however much it may also resemble Chinese.
    if any("utf_8" in match.could_be_from_charset for match in matches):
        return "utf8"
    if (match := matches.best()) is None:
        raise InputError(
            "unknown_encoding",
            "The file is not text in UTF-8, UTF-16, GB18030 or Windows-1252, nor a workbook. "
            "Name its encoding ({option}).",
            option=Argument("encoding"),
        )
    if not match.encoding.startswith("utf"):
        notes.append(READ_IN_ENCODING(encoding=match.encoding))
    return match.encoding


def decode(content: bytes, encoding: str) -> str:
    """The text of a file, without its byte-order mark."""
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except (LookupError, UnicodeDecodeError) as error:
        raise InputError(
            "wrong_encoding",
            "The file cannot be read as {encoding!r}: {detail}.",
            encoding=encoding,
            detail=str(error),
        ) from None


def split_separator(text: str, separator: str | None) -> tuple[str, str]:
    """The separator of the cells, and the text without any line that announces it."""
    if separator is not None and len(separator) != 1:
        raise InputError(
            "bad_separator", "The separator must be one character, not {given!r}.", given=separator
        )
    if announced := _SEPARATOR_LINE.match(text):
        return separator or announced[1], text[announced.end() :]
    return separator or _detect_separator(text[:_SAMPLE_CHARACTERS]), text


def _detect_separator(sample: str) -> str:
    present = [separator for separator in _SEPARATORS if separator in sample]
    if not present:
        return _unusual_separator(sample)
    if len(present) == 1:  # nothing to choose, and CleverCSV takes 0.2 s to import
        return present[0]
    import clevercsv

    if len(sample) == _SAMPLE_CHARACTERS:
        sample = _whole_rows(sample) or sample
    dialect = clevercsv.Detector().detect(sample.replace("\0", ""), delimiters=present)
    if dialect is None or not dialect.delimiter:
        raise InputError(
            "ambiguous_separator",
            "The cells could be separated by any of {marks}. Say which ({option}).",
            marks=quoted(present),
            option=Argument("separator"),
        )
    return str(dialect.delimiter)


def _unusual_separator(sample: str) -> str:
    """Bars, what a Chinese keyboard types, or spaces as NumPy writes them; else any will do."""
    if "|" in sample:
        return "|"
    first, *rest = [line for line in sample.splitlines() if line.strip()] or [""]
    parting = [mark for mark in "；，" if sum(mark in line for line in rest) > 0.7 * len(rest)]
    if in_header := [mark for mark in parting if mark in first]:
        return in_header[0]
    if re.search(r"(?m)\S +[-+]?[\d.]+([eE][-+]?\d+)? *\r?$", sample):
        return " "
    if parting and not any(map(parse_numeral, rest[:SAMPLE_ROWS])):
        raise InputError(
            "separator_not_in_header",
            "Most rows hold {mark!r}, but the first does not. Give that as the separator if it "
            "parts the cells, or ',' if there is one column ({option}).",
            mark=parting[0],
            option=Argument("separator"),
        )
    return ","


def _whole_rows(sample: str) -> str:
    """CleverCSV takes a sample for the whole file, and one row that is cut short can sway it."""
    rows = sample.rpartition("\n")[0]
    if rows.count('"') % 2:  # the cut is in a cell of several lines
        rows = rows.rpartition('"')[0].rpartition("\n")[0]
    return rows


def text_rows(text: str, separator: str, empty_rows: list[int]) -> Iterator[Row]:
    """The filled rows of delimited text. The numbers of rows of bare separators are listed."""
    lines = io.StringIO(text, newline="")
    padded = separator == " " or f'{separator} "' in text  # otherwise cells stay as written
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, start=1):
            if not is_blank(cells):
                yield Row(number, cells)
            elif len(cells) > 1:
                empty_rows.append(number)
    except csv.Error as error:
        raise InputError(
            "unsplittable_row",
            "Row {row} cannot be split into cells ({detail}). "
            "Check that each quotation mark in it is closed.",
            row=number + 1,
            detail=str(error),
        ) from None
