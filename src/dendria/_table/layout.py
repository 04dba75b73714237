"""Cutting the table out of a grid."""

from collections.abc import Hashable, Sequence

import numpy as np

from dendria._errors import InputError
from dendria._messages import Message
from dendria._table.cells import trim
from dendria._table.grid import Grid, Row
from dendria._table.header import HeaderRow, find_header
from dendria._table.notes import EMPTY_ROWS_LEFT_OUT, FOOTNOTES_LEFT_OUT, REPEATED_HEADERS_LEFT_OUT
from dendria._table.quantities import is_quantity
from dendria._table.sheet import Field, Sheet, quoted
from dendria._types import Ints


def sheet_of_grid(grid: Grid, filled: Ints, header_row: HeaderRow, notes: list[Message]) -> Sheet:
    """The named columns of the data. `filled` lists the places of the rows that are not blank."""
    header = find_header(grid, filled, header_row, notes)
    places = _without_footnotes(grid, filled[header.first_data :], notes)
    if header.headings is not None and len(places):
        places = _without_repeats(grid, places, header.headings, notes)
    if not len(places):
        raise InputError("no_data_rows", "The file has column names but no rows of data.")
    body = grid[places]
    headings = _with_corner(header.headings, body)
    width = _checked_width(body, headings)
    if len(empty := _empty_records(grid, filled, places, body, width, notes)):
        body = grid[np.union1d(places, empty)]

    given = headings or [""] * width
    kept = [at for at in range(width) if given[at] or not body.columns[at].blanks().all()]
    names: Sequence[Hashable] = range(len(kept))
    if headings is not None:
        names = distinct_names([headings[place] for place in kept])
    fields = [
        Field(name, body.columns[at], body.numbers, place=at)
        for name, at in zip(names, kept, strict=True)
    ]
    return Sheet(
        fields,
        headings is not None,
        untyped=True,
        separator=grid.separator,
        worksheet=grid.worksheet,
    )


def _without_footnotes(grid: Grid, places: Ints, notes: list[Message]) -> Ints:
    if len(grid.columns) == 1:
        return places
    first_note = None
    for end in range(len(places), 0, -1):
        (row,) = grid.rows(places[end - 1 : end])
        if end == 1 or not _may_be_footnote(row):
            if first_note is None or not _stands_apart(first_note, row):
                break
            notes.append(FOOTNOTES_LEFT_OUT(row=first_note.number))
            return places[:end]
        first_note = row
    return places


def _without_repeats(grid: Grid, places: Ints, headings: list[str], notes: list[Message]) -> Ints:
    """Without the rows that say the column names again, as in files that were joined."""
    (last,) = grid.rows(places[-1:])
    quantities = (at for at, cell in enumerate(last.cells[: len(headings)]) if is_quantity(cell))
    at = next(quantities, None)
    if at is None or not (cells := grid.columns[at][places[0] :]).contains(headings[at]):
        return places
    texts, which = cells.distinct
    is_heading = np.array([trim(text) == headings[at] for text in texts])[which]
    suspects = np.flatnonzero(is_heading[places - places[0]])
    repeats = [[*map(trim, row.cells)] == headings for row in grid.rows(places[suspects])]
    if any(repeats):
        notes.append(REPEATED_HEADERS_LEFT_OUT())
    kept: Ints = np.delete(places, suspects[np.array(repeats, bool)])
    return kept


def _empty_records(
    grid: Grid, filled: Ints, places: Ints, body: Grid, width: int, notes: list[Message]
) -> Ints:
    """The empty rows among the data, if those are records too.

    They are in a file of one column, and if every column has missing cells. Where some column is
    always filled, a row without it is only a spacer.
    """
    if len(filled) == len(grid):
        return places[:0]
    is_empty = grid.widths > (1 if width > 1 else -1)
    is_empty[filled] = False
    among = places[0] + np.flatnonzero(is_empty[places[0] : places[-1]])
    if width > 1 and len(among) and not all(cells.blanks().any() for cells in body.columns[:width]):
        rows = quoted(grid.numbers[among].tolist())
        notes.append(EMPTY_ROWS_LEFT_OUT(rows=rows, count=len(among)))
        return places[:0]
    return np.asarray(among)


def _with_corner(headings: list[str] | None, body: Grid) -> list[str] | None:
    """One heading for each column. R writes none above its row names."""
    if headings is None or (body.widths != len(headings) + 1).any():
        return headings
    if body.columns[len(headings)].blanks().all():
        return headings
    first = list(body.columns[0])
    counts_rows = first == [str(number) for number in range(1, len(first) + 1)]
    return ["", *headings] if counts_rows or not any(map(is_quantity, first)) else headings


def _checked_width(body: Grid, headings: Sequence[str] | None) -> int:
    """The number of columns, once every row is seen to have that many cells."""
    if headings is None:
        sizes, firsts, counts = np.unique(body.widths, return_index=True, return_counts=True)
        width = needed = int(sizes[np.lexsort((firsts, -counts))[0]])
    else:
        width = len(headings)
        needed = max((place for place, name in enumerate(headings, start=1) if name), default=0)
    is_wrong = body.widths < needed
    for cells in body.columns[width:]:
        is_wrong |= ~cells.blanks()
    if is_wrong.any():
        raise InputError(
            "wrong_number_of_cells",
            "Row {row} has {n_cells} cells, but the table has {n_columns} columns. "
            "Keep the separators around an empty cell, and put quotation marks around a cell "
            "that contains the separator.",
            row=int(body.numbers[is_wrong.argmax()]),
            n_cells=int(body.widths[is_wrong.argmax()]),
            n_columns=width,
        )
    return width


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


def distinct_names(headings: Sequence[str]) -> list[str]:
    """A name of its own for each column."""
    names: dict[str, None] = {}
    for place, heading in enumerate(headings):
        name = stem = heading if heading or place == 0 else f"column {place + 1}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
    return list(names)
