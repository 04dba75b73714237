"""The quick way through a long, regular text file.

The top of the file shows the layout and which columns hold plain numbers. NumPy's C parser then
reads the rest, without making a string of each number. Whatever it turns down, such as a footnote
or a stray word, goes the ordinary way, so the quick way changes no result.
"""

import io
from collections.abc import Sequence
from itertools import islice

import numpy as np

from .._errors import InputError
from .._types import Array
from .grid import text_rows
from .header import HeaderRow, find_header
from .layout import columns_of, fields_of, headings_for
from .numerals import likely_decimal, plain_numbers
from .quantities import are_codes
from .roles import may_head_ids
from .sheet import Field

_TOP_ROWS = 1000
_TOP_CHARACTERS = 1_000_000


def bulk_fields(
    text: str, separator: str, header_row: HeaderRow, notes: list[str]
) -> tuple[list[Field], bool] | None:
    """The columns of a long file and whether they have names, or None if it is not regular."""
    lines = text.count("\n") + (not text.endswith("\n"))
    top_text = text[: text.rfind("\n", 0, _TOP_CHARACTERS) + 1]
    if len(text) < _TOP_CHARACTERS or "\r" in top_text.replace("\r\n", ""):
        return None
    own_notes: list[str] = []
    try:
        top = list(islice(text_rows(top_text, separator), _TOP_ROWS))
        # Anything near square may be a distance matrix.
        if len(top) < 10 or abs(lines - len(top[-1].cells)) < 20:
            return None
        header = find_header(top, header_row, own_notes)
        body = top[header.first_data :]
        headings = headings_for(body, header)
        samples = columns_of(body, headings)
    except InputError:
        return None
    if not body or likely_decimal((c for cells in samples for c in cells[:200]), separator) != ".":
        return None

    plain = [
        _is_plain(heading, cells)
        for heading, cells in zip(headings or [None] * len(samples), samples, strict=True)
    ]
    first = body[0].number
    columns = _load(text, separator, first - 1, plain)
    if columns is None or len(columns[0]) != lines - first + 1 or not any(plain):
        return None
    notes += own_notes
    return fields_of(columns, headings, range(first, lines + 1)), headings is not None


def _is_plain(heading: str | None, cells: Sequence[str]) -> bool:
    may_be_ids = heading is not None and (not heading or may_head_ids(heading))
    return all(cells) and plain_numbers(cells) is not None and not (may_be_ids or are_codes(cells))


def _load(
    text: str, separator: str, skipped: int, plain: Sequence[bool]
) -> list[Array | Sequence[str]] | None:
    record = np.dtype([("", np.float64 if is_plain else object) for is_plain in plain])
    lines = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8")
    try:
        records = np.loadtxt(
            lines, record, comments=None, delimiter=separator, skiprows=skipped, quotechar='"'
        )
    except ValueError:
        return None
    columns = [records[name] for name in record.names or ()]
    texts = [cells.tolist() if cells.dtype == object else cells for cells in columns]
    # NumPy does not see a quotation mark that follows a space.
    return None if f'{separator} "' in text else texts
