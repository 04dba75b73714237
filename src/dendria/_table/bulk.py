"""The quick way through a long, regular text file.

The top of the file shows the layout, and which columns hold plain numbers. Arrow's parser then
reads it all, with each column's type fixed so that it guesses nothing. A file that it turns down,
for a footnote or a stray word, goes the ordinary way, so the quick way changes no result.
"""

import dataclasses
import re
from codecs import BOM_UTF8
from collections.abc import Collection, Sequence
from itertools import islice
from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._messages import Message, message
from dendria._runtime.memory import require_available
from dendria._table.cells import lacks_number, plain_numbers
from dendria._table.coded import coded_texts
from dendria._table.header import HeaderRow, find_header
from dendria._table.layout import columns_of, fields_of, headings_for
from dendria._table.limits import READING_REMEDY
from dendria._table.numerals import likely_decimal
from dendria._table.quantities import SAMPLE_ROWS, are_codes, note_marks
from dendria._table.roles import may_head_ids
from dendria._table.sheet import Conventions, Sheet
from dendria._table.text import decode, detect_encoding, split_separator, text_rows
from dendria._types import Array, Floats

LONG_FILE_BYTES = 1_000_000
_TOP_BYTES = 250_000
_FEWEST_TOP_ROWS = 10
_BLOCK_BYTES, _COLUMN_BYTES = 2**20, 2**14
_NUMBER_BYTES, _TEXT_BYTES = 24, 80  # for a cell as Arrow, the sheet and the table hold it


def bulk_sheet(
    content: bytes,
    encoding: str | None,
    separator: str | None,
    header_row: HeaderRow,
    stated: Conventions,
    notes: list[Message],
) -> Sheet | None:
    """The columns of a long file, or None if it has to be read cell by cell."""
    own_notes: list[Message] = []
    top_bytes = content[: content.rfind(b"\n", 0, _TOP_BYTES) + 1]
    try:
        encoding = encoding or detect_encoding(top_bytes, own_notes)
        separator, text = split_separator(decode(top_bytes, encoding), separator)
        top = list(islice(text_rows(text, separator, []), SAMPLE_ROWS))
        if len(top) < _FEWEST_TOP_ROWS:
            return None
        header = find_header(top, header_row, own_notes)
        body = top[header.first_data :]
        headings = headings_for(body, header)
        samples = columns_of(body, headings) if body else []
    except InputError:  # the ordinary way sees the whole file, and will say what is wrong
        return None
    likely = likely_decimal((cell for cells in samples for cell in cells), separator)
    marks = {
        place: found
        for place, cells in enumerate(samples)
        if not (headings and _may_hold_ids(headings[place]))
        and (found := _marks_among_plain_numbers(cells, stated)) is not None
    }
    if not marks or (stated.decimal or likely) != ".":
        return None

    n_rows = len(content) * top_bytes.count(b"\n") // len(top_bytes)
    row_bytes = _NUMBER_BYTES * len(marks) + _TEXT_BYTES * (len(samples) - len(marks))
    purpose = message("reading_about_rows", "Reading about {n_rows:,} rows", n_rows=n_rows)
    require_available(n_rows * row_bytes, purpose, READING_REMEDY)

    first = body[0].number
    blanks = {"", *(mark for found in marks.values() for mark in found)}
    if stated.missing_marks is None:
        blanks |= {"nan", "NaN"}  # too common to send a file the slow way when they come late
    columns = _load(content, encoding, separator, first - 1, len(samples), marks.keys(), blanks)
    if columns is None or _needs_a_closer_look(columns):
        return None
    fields = fields_of(columns, headings, range(first, first + len(columns[0])))
    notes += own_notes
    numeric = [field for field in fields if isinstance(field.cells, np.ndarray)]
    for field, found in zip(numeric, marks.values(), strict=True):
        note_marks(field, found, notes)
    conventions = dataclasses.replace(stated, likely_decimal=likely)
    return Sheet(fields, headings is not None, conventions, untyped=True, separator=separator)


def _may_hold_ids(heading: str) -> bool:
    return not heading or may_head_ids(heading)


def _marks_among_plain_numbers(cells: Sequence[str], stated: Conventions) -> list[str] | None:
    """The missing marks of a column that otherwise holds plain numbers; None for any other."""
    if stated.missing_marks is None and any(cells) and plain_numbers(cells) is not None:
        return None if are_codes(cells) else []
    marks = {cell for cell in set(cells) if lacks_number(cell, stated.missing_marks)}
    numbers = [cell for cell in cells if cell not in marks]
    is_plain = numbers and plain_numbers(numbers) is not None and not are_codes(numbers)
    return list(marks) if is_plain else None


def _load(
    content: bytes,
    encoding: str,
    separator: str,
    skipped: int,
    width: int,
    numeric: Collection[int],
    blanks: Collection[str],
) -> list[Array | Sequence[str]] | None:
    import pyarrow as pa
    from pyarrow import csv

    quoted = b'"' in content
    if quoted and not _is_well_quoted(content, separator):
        return None
    end = len(content) - len(content[-100:]) + len(content[-100:].rstrip(b"\r\n"))
    text = pa.dictionary(pa.int32(), pa.large_string())
    types = {str(at): pa.float64() if at in numeric else text for at in range(width)}
    # Each column of a block has a cost of its own, and each thread needs some blocks.
    block_size = max(_BLOCK_BYTES, min(_COLUMN_BYTES * width, len(content) // 4, 2**28))
    try:
        table = csv.read_csv(
            pa.py_buffer(content).slice(0, end),
            # Not skip_rows, which counts the lines of a heading that has several.
            csv.ReadOptions(
                column_names=list(types),
                skip_rows_after_names=skipped,
                encoding=encoding,
                block_size=block_size,
            ),
            csv.ParseOptions(
                delimiter=separator, newlines_in_values=quoted, ignore_empty_lines=False
            ),
            csv.ConvertOptions(column_types=types, null_values=list(blanks)),
        )
    except ValueError:
        return None
    numbers = dict(zip(numeric, _numbers_of(table.select(list(numeric))).T, strict=True))
    # Arrow takes "nan" and "-nan" for numbers, whatever the missing marks are.
    if any(np.count_nonzero(np.isnan(numbers[at])) > table[at].null_count for at in numeric):
        return None
    return [numbers[at] if at in numeric else coded_texts(table[at]) for at in range(width)]


def _is_well_quoted(content: bytes, separator: str) -> bool:
    """Arrow lets an unclosed quotation mark swallow rows, and misses one that follows a space."""
    if content.count(b'"') % 2 or f'{separator} "'.encode() in content:
        return False
    edge = re.escape(separator) + r"\r\n"
    within_cell = rf'(?<=[^{edge}])"'
    quoted_cell = rf'"[^"]*+(?:""[^"]*+)*+"(?![^{edge}])'
    pattern = re.compile(rf'(?:[^"]++|{within_cell}|{quoted_cell})*+'.encode())
    start = len(BOM_UTF8) if content.startswith(BOM_UTF8) else 0
    return bool(pattern.fullmatch(memoryview(content)[start:]))


def _numbers_of(table: Any) -> Floats:
    """By way of tensors, since a column's own `to_numpy` takes 0.3 s to import pandas."""
    numbers, start = np.empty(table.shape, order="F"), 0
    for batch in table.to_batches():
        numbers[start : start + len(batch)] = batch.to_tensor(null_to_nan=True, row_major=False)
        start += len(batch)
    return numbers


def _needs_a_closer_look(columns: Sequence[Array | Sequence[str]]) -> bool:
    """A row without numbers may be blank or a footnote, and a square may hold distances."""
    numberless = np.ones(len(columns[0]), dtype=bool)
    for cells in columns:
        if isinstance(cells, np.ndarray) and numberless.any():
            numberless &= np.isnan(cells)
    return bool(numberless.any()) or abs(len(columns[0]) - len(columns)) <= 2
