"""Finding the column names among the titles, units and data at the top of a file.

The evidence is the numeric columns: a heading is a word where the rows below have numbers.
"""

import re
import statistics
from collections.abc import Sequence
from itertools import chain, filterfalse, pairwise, repeat
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from dendria._errors import InputError
from dendria._messages import Argument, Message
from dendria._table.cells import lacks_number, plain_numbers, tidy, trim, trim_all
from dendria._table.grid import Grid
from dendria._table.notes import NO_HEADER_ROW, TITLES_LEFT_OUT, UNITS_LEFT_OUT
from dendria._table.numerals import UNIT_OR_CURRENCY, parse_numeral
from dendria._table.quantities import SIMPLE_NUMBER, is_quantity
from dendria._table.roles import may_head_ids
from dendria._types import Ints

HeaderRow: TypeAlias = int | Literal[False] | None
"""The row of column names counted from 1, False if there is none, or None to find it."""

_NUMBER, _WORD, _MARK, _BLANK = range(4)
_TOP_ROWS = 100
_FEWEST_TOP_ROWS, _TOP_CELLS = 16, 10_000  # fewer rows will do when they are wide
_BRACKETED = re.compile(r"[(\[].*[)\]]")
_UNIT_LABEL = re.compile(r"(?i)-?|units?|单位")
_HEADER_OPTIONS = {
    "header_row": Argument("header_row"),
    "no_header": Argument("header_row", False, "--no-header"),
}


class Header(NamedTuple):
    """Where the data starts, and what its columns are called."""

    headings: list[str] | None
    first_data: int
    """The place of the first data row among the rows that were given."""


class _Top:
    """The first rows of a file, with each cell classed as a number, a word or neither."""

    def __init__(self, grid: Grid, filled: Ints) -> None:
        self.width = int(grid.widths[filled[:_TOP_ROWS]].max())
        n_rows = min(_TOP_ROWS, max(_FEWEST_TOP_ROWS, _TOP_CELLS // self.width))
        self.rows = grid.rows(filled[:n_rows])
        padded = ([*row.cells, *[""] * (self.width - len(row.cells))] for row in self.rows)
        flat = trim_all(list(chain.from_iterable(padded)))
        self.cells = [list(flat[at : at + self.width]) for at in range(0, len(flat), self.width)]
        others = filterfalse(is_quantity, filterfalse(SIMPLE_NUMBER.fullmatch, set(flat)))
        sort_of = {text: _MARK if lacks_number(text) else _WORD for text in others} | {"": _BLANK}
        sorts = np.frombuffer(bytes(map(sort_of.get, flat, repeat(_NUMBER))), np.uint8)
        sorts = sorts.reshape(-1, self.width)
        self.filled, self.numbers, self.words = sorts != _BLANK, sorts == _NUMBER, sorts == _WORD
        # The lower half is data, however many titles there are.
        lower = slice(len(self.rows) // 2, None)
        self.numeric = self.numbers[lower].any(axis=0) & (
            (self.numbers[lower].sum(axis=0) >= self.words[lower].sum(axis=0))
            | (self.numbers.sum(axis=0) >= self.words.sum(axis=0))
        )
        self.usual_count = statistics.median(self.filled[lower].sum(axis=1).tolist())
        # The rows that have words, and no numbers, where the data has numbers.
        words, numbers = self.words[:, self.numeric], self.numbers[:, self.numeric]
        self.wordy = np.any(words, axis=1) & ~np.any(numbers, axis=1)

    def is_full(self, place: int) -> bool:
        """Whether a row has about as many cells as the data has."""
        count = self.filled[place].sum()
        return bool(count > self.usual_count / 2 or self.numbers[place, self.numeric].any())

    def size(self, place: int) -> int:
        """How many different names a row offers. The corner is often blank, so it is not asked."""
        return len(set(self.cells[place][1:]) - {""})

    def follows_blank_row(self, place: int) -> bool:
        """Whether a blank row lies just above."""
        return place > 0 and self.rows[place].number > self.rows[place - 1].number + 1


def find_header(grid: Grid, filled: Ints, header_row: HeaderRow, notes: list[Message]) -> Header:
    """Find the names and the first data row among the `filled` rows, or follow `header_row`."""
    if header_row is False:
        return Header(None, 0)
    if header_row is not None:
        numbers = grid.numbers[filled[:header_row]].tolist()
        if header_row not in numbers:
            raise InputError(
                "no_such_header_row",
                "Row {row} is blank or absent. Rows are counted from 1.",
                row=header_row,
            )
        place = numbers.index(header_row)
        (row,) = grid.rows(filled[place : place + 1])
        return Header([*map(trim, row.cells)], place + 1)

    top = _Top(grid, filled)
    rows = top.rows
    found = _row_of_words(top)
    place = _first_full_row(top) if found is None else found
    if place > 0:
        notes.append(TITLES_LEFT_OUT(row=rows[place].number))
    if found is None and not _heads_columns(top, place):
        if place > 0 and not top.follows_blank_row(place):
            raise InputError(
                "short_header_row",
                "Row {row} has fewer cells than the rows below it. Check the separator "
                "({separator}), or say where the names are ({header_row}; if there are no names, "
                "{no_header}).",
                row=rows[place - 1].number,
                separator=Argument("separator"),
                **_HEADER_OPTIONS,
            )
        notes.append(NO_HEADER_ROW())
        return Header(None, place)

    headings = top.cells[place][: len(rows[place].cells)]
    if place > 0 and top.size(place - 1) and not top.follows_blank_row(place):  # a two-row header
        headings = [
            name or above for name, above in zip(headings, top.cells[place - 1], strict=False)
        ]
    if place + 1 < len(top.rows) and _holds_units(top, place + 1):
        notes.append(UNITS_LEFT_OUT(row=rows[place + 1].number))
        return Header(headings, place + 2)
    return Header(headings, place + 1)


def _row_of_words(top: _Top) -> int | None:
    wordy: list[int] = np.flatnonzero(top.wordy[:-1]).tolist()
    if not wordy:
        return None
    comments = {
        place for place, row in enumerate(top.cells) if row[0].startswith(("# ", "% ", "// "))
    }
    best = max(wordy, key=lambda place: (top.size(place), place not in comments))
    if top.width > 1 and top.size(best) == 0 and top.usual_count > 1:
        return None  # a title over a numeric first column
    outsizes = all(top.size(above) < top.size(best) for above in set(range(best)) - comments)
    return best if outsizes or top.follows_blank_row(best) else None


def _first_full_row(top: _Top) -> int:
    return next((place for place in range(len(top.rows)) if top.is_full(place)), 0)


def _heads_columns(top: _Top, place: int) -> bool:
    """Whether a row holds names although it is not all words: it may be years, say."""
    row, below = top.cells[place], top.cells[place + 1 :]
    if not top.numeric.any():
        recurs = [any(other[at] == cell for other in below) for at, cell in enumerate(row) if cell]
        return not all(recurs)
    if top.words[place, top.numeric].any():
        return True
    if not below:
        return bool(top.words[place].any())
    blank_corner = not row[0] and top.words[place + 1 :, 0].all()
    if blank_corner or (not top.numbers[place, 0] and may_head_ids(row[0])):
        return True
    return _numbers_columns(top, place) or _is_a_scale(top, place)


def _numbers_columns(top: _Top, place: int) -> bool:
    """Whether a row counts 1, 2, 3 above the numbers, and is otherwise unlike the rows below."""
    row, below = top.cells[place], top.cells[place + 1 :]
    columns = np.flatnonzero(top.numeric).tolist()
    counted = [str(number) for number in range(1, len(columns) + 1)]
    if len(columns) < 2 or [row[at] for at in columns] != counted:
        return False
    levels = {at: {other[at] for other in below} for at in np.flatnonzero(~top.numeric).tolist()}
    unseen = [row[at] not in seen for at, seen in levels.items() if 3 * len(seen) <= len(below)]
    if unseen and all(unseen) and len(columns) + len(unseen) > 3:
        return True
    cells = plain_numbers([other[at] for other in below for at in columns])
    if cells is None or len(columns) < 3 or len(below) < 3:
        return False
    # Ranks, ratings and counts may well begin with such a row.
    return bool(np.mean((cells % 1 > 0) | (np.abs(cells) > 10 * len(columns))) > 0.5)


def _is_a_scale(top: _Top, place: int) -> bool:
    """Whether a row of numbers marks out years or steps, unlike the rows below it."""
    columns = np.flatnonzero(top.numeric)
    dates = [not parse_numeral(top.cells[place][at]) and top.numbers[place, at] for at in columns]
    if all(dates) and all(parse_numeral(top.cells[-1][at]) for at in columns):
        return True
    parsed = [plain_numbers([row[at] for at in columns]) for row in top.cells[place:]]
    first, rest = parsed[0], np.array([numbers for numbers in parsed[1:] if numbers is not None])
    if first is None or len(first) < 2 or not (np.diff(first) > 0).all():
        return False
    apart = not len(rest) or not ((rest <= first).any(axis=0) & (rest >= first).any(axis=0)).any()
    if first[0] >= 1800 and first[-1] <= 2100 and (first % 1 == 0).all() and apart:
        return True
    if (first == np.arange(len(first))).all() and len(first) > 2 and (rest % 1 > 0).any():
        return True  # what pandas writes for columns without names
    if len(first) > 2 and apart and _is_even(first) and not any(map(_is_even, rest)):
        raise InputError(
            "ambiguous_header_row",
            "Row {row} could be column names or data: its numbers rise in even steps, unlike "
            "those below. Say which ({header_row}; if there are no names, {no_header}).",
            row=top.rows[place].number,
            **_HEADER_OPTIONS,
        )
    return False


def _is_even(numbers: Sequence[float] | np.ndarray) -> bool:
    return all(np.isclose(a, b) for a, b in pairwise(np.diff(numbers)))


def _holds_units(top: _Top, place: int) -> bool:
    cells = [tidy(cell) for cell in top.cells[place]]
    if top.width > 1 and all(re.fullmatch("-*", cell) for cell in cells):  # none, or a ruled line
        return True
    if not top.wordy[place]:
        return False
    above_numbers = [
        cell for cell, word in zip(cells, top.words[place] & top.numeric, strict=True) if word
    ]
    above_text = [
        cell
        for cell, numeric, heading in zip(cells, top.numeric, top.cells[place - 1], strict=True)
        if not numeric and cell != tidy(heading)
    ]
    return all(
        _UNIT_LABEL.fullmatch(cell) or _BRACKETED.fullmatch(cell) for cell in above_text
    ) and (
        len(above_numbers) > 1
        or bool(
            _BRACKETED.fullmatch(above_numbers[0])
            or re.fullmatch(UNIT_OR_CURRENCY, above_numbers[0])
        )
    )
