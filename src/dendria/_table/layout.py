"""Cutting the table out of a file's rows, and turning it into columns."""

from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import chain

import numpy as np

from dendria._errors import InputError
from dendria._messages import Message
from dendria._table.grid import Row
from dendria._table.header import TOP_ROWS, Header
from dendria._table.notes import EMPTY_ROWS_LEFT_OUT, FOOTNOTES_LEFT_OUT, REPEATED_HEADERS_LEFT_OUT
from dendria._table.quantities import is_quantity
from dendria._table.sheet import Field, quoted
from dendria._types import Array


def body_of(rows: Sequence[Row], header: Header, notes: list[Message]) -> list[Row]:
    """The data rows, without footnotes or repeats of the header."""
    body = list(rows[header.first_data :])
    end = len(body)
    while end > 1 and _may_be_footnote(body[end - 1]):
        end -= 1
    if end < len(body) and _stands_apart(body[end], body[end - 1]):
        notes.append(FOOTNOTES_LEFT_OUT(row=body[end].number))
        del body[end:]
    if header.headings is not None and any(map(is_quantity, body[-1].cells if body else ())):
        kept = [row for row in body if row.cells != header.headings]
        if len(kept) < len(body):
            notes.append(REPEATED_HEADERS_LEFT_OUT())
        body = kept
    if not body:
        raise InputError("no_data_rows", "The file has column names but no rows of data.")
    return body


def with_empty_records(
    body: list[Row], empty_rows: Sequence[int], notes: list[Message]
) -> list[Row]:
    """The data rows, and the empty rows among them if those are records too.

    They are if every column has missing cells. Where some column is always filled, a row without
    it is only a spacer.
    """
    among = [number for number in empty_rows if body[0].number < number < body[-1].number]
    if not among:
        return body
    if any(all(map(str.strip, cells)) for cells in zip(*(row.cells for row in body), strict=False)):
        notes.append(EMPTY_ROWS_LEFT_OUT(rows=quoted(among), count=len(among)))
        return body
    return sorted([*body, *(Row(number, [""] * len(body[0].cells)) for number in among)])


def headings_for(body: Sequence[Row], header: Header) -> list[str] | None:
    """One heading for each column. R writes none above its row names."""
    headings, top = header.headings, [row.cells for row in body[:TOP_ROWS]]
    if headings is None or not all(len(cells) == len(headings) + 1 and cells[-1] for cells in top):
        return headings
    first = [cells[0] for cells in top]
    counts_rows = first == [str(number) for number in range(1, len(top) + 1)]
    return ["", *headings] if counts_rows or not any(map(is_quantity, first)) else headings


def columns_of(body: Sequence[Row], headings: Sequence[str] | None) -> list[Sequence[str]]:
    """The cells of each column, once every row is seen to have the right number of them."""
    if headings is None:
        width = needed = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    else:
        width, needed = len(headings), _span(headings)
    rows = [row.cells if len(row.cells) == width else _fitted(row, needed, width) for row in body]
    cells = list(chain.from_iterable(rows))
    return [cells[place::width] for place in range(width)]


def fields_of(
    columns: Sequence[Array | Sequence[str]], headings: Sequence[str] | None, rows: Sequence[int]
) -> list[Field]:
    """Named columns, without the blank margins around a table."""
    given = headings or [""] * len(columns)
    kept = [
        place
        for place, (heading, cells) in enumerate(zip(given, columns, strict=True))
        if heading or isinstance(cells, np.ndarray) or any(map(str.strip, cells))
    ]
    names: Sequence[Hashable] = range(len(kept))
    if headings is not None:
        names = _distinct_names([headings[place] for place in kept])
    return [Field(name, columns[at], rows, place=at) for name, at in zip(names, kept, strict=True)]


def _span(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return next((place for place in range(len(cells), 0, -1) if cells[place - 1].strip()), 0)


def _fitted(row: Row, needed: int, width: int) -> list[str]:
    if len(row.cells) < needed or _span(row.cells) > width:
        raise InputError(
            "wrong_number_of_cells",
            "Row {row} has {n_cells} cells, but the table has {n_columns} columns. "
            "Keep the separators around an empty cell, and put quotation marks around a cell "
            "that contains the separator.",
            row=row.number,
            n_cells=len(row.cells),
            n_columns=width,
        )
    return [*row.cells, *[""] * width][:width]


def _may_be_footnote(row: Row) -> bool:
    filled = [cell for cell in row.cells if cell.strip()]
    return len(filled) == 1 and not is_quantity(filled[0])


def _stands_apart(note: Row, last: Row) -> bool:
    """Whether a lone text under the data is no part of it, rather than a row of missing cells."""
    if sum(map(bool, last.cells)) < 2:
        return False
    text = "".join(note.cells).strip()
    is_sentence = ":" in text or "：" in text or len(text.encode()) > 30 or text[0] in "*#`"
    return note.number > last.number + 1 or len(note.cells) < len(last.cells) or is_sentence


def _distinct_names(headings: Sequence[str]) -> list[str]:
    names: dict[str, None] = {}
    for place, heading in enumerate(headings):
        name = stem = heading if heading or place == 0 else f"column {place + 1}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
    return list(names)
