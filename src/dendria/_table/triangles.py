"""Distance matrices as they are written in files: whole, or as one triangle."""

import dataclasses
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from dendria._errors import InputError
from dendria._messages import Message, Wording, message
from dendria._table.cells import lacks_number, trim
from dendria._table.grid import Grid, Row
from dendria._table.interpret import with_conventions
from dendria._table.numerals import parse_numeral
from dendria._table.quantities import read_quantities
from dendria._table.sheet import Conventions, Field, Sheet
from dendria._table.square import (
    AS_ROWS,
    Square,
    looks_like_distances,
    looks_like_mistyped_distances,
    looks_like_similarities,
)
from dendria._table.texts import Texts
from dendria._types import Flags, Floats, Ids, Ints

_MOST_TITLES = 10

_FAULTY_NAMED_SQUARE = Wording(
    "faulty_named_square",
    "The rows and the columns have the same names, but {fault}. "
    "Correct the distances, or read the file as ordinary rows ({option}).",
)
_FAULTY_SQUARE = Wording(
    "faulty_square",
    "This looks like a matrix of distances, but {fault}. "
    "Correct the distances, or read the file as ordinary rows ({option}).",
)


class _Parts(NamedTuple):
    """A file's rows, taken apart."""

    across: list[str] | None
    down: list[str] | None
    body: list[Row]


def find_distances(grid: Grid, filled: Ints, stated: Conventions, forced: bool) -> Square | None:
    """The distances that a file holds, or None if it holds ordinary rows.

    `forced` takes any square or triangle of numbers, for the caller to check further.
    """
    if not 0 < len(filled) <= _MOST_TITLES + len(grid.columns):
        return None
    (last,) = grid.rows(filled[-1:])
    if sum(bool(cell.strip()) for cell in last.cells) > len(filled) + _MOST_TITLES:
        return None
    fields = [Field(place, cells, grid.numbers) for place, cells in enumerate(grid.columns)]
    conventions = with_conventions(
        Sheet(fields, False, untyped=True, separator=grid.separator), stated
    ).conventions
    conventions = dataclasses.replace(conventions, strict=True, from_file=False)
    rows = grid.rows(filled)
    if (
        len(rows) > 1
        and [cell.strip() for cell in rows[0].cells if cell] == [str(len(rows) - 1)]
        and _is_name(rows[1].cells[0])
    ):
        del rows[0]  # PHYLIP begins with the number of rows
    rows = _without_margin(rows)
    on_the_right = {row.cells[-1] for row in rows[1:]}
    if on_the_right == set(rows[0].cells[:-1]) and all(map(_is_name, on_the_right)):
        rows = [Row(row.number, [row.cells[-1], *row.cells[:-1]]) for row in rows]
    titles = next((place for place, row in enumerate(rows) if any(row.cells[1:])), 0)
    # A lone cell at the top is a title, or else the tip of a lower triangle.
    for start in sorted({titles, max(titles - 1, 0)}):
        for parts in _ways_to_part(rows[start:]):
            with suppress(_NotDistancesError):
                return _square_of(parts, conventions, forced)
    return None


class _NotDistancesError(Exception):
    """Taken apart in this way, the rows are no distance matrix."""


def _without_margin(rows: Sequence[Row]) -> list[Row]:
    margin = min(
        next(place for place, cell in enumerate(row.cells) if cell.strip()) for row in rows
    )
    return [Row(row.number, [trim(cell) for cell in row.cells[margin:]]) for row in rows]


def _is_name(cell: str) -> bool:
    return not lacks_number(cell) and parse_numeral(cell) is None


def _ways_to_part(rows: Sequence[Row]) -> list[_Parts]:
    """With names above and beside, beside only, above only, and with none."""
    top = rows[0].cells
    beside = [Row(row.number, row.cells[1:]) for row in rows]
    down = [row.cells[0] for row in rows]
    ways = []
    if parse_numeral(top[0]) is None and len(rows) > 1:
        cornerless = top[0] in down[1:2] or len(top) < max(len(row.cells) for row in rows)
        across = [cell for cell in (top if cornerless else top[1:]) if cell]
        if any(map(_is_name, down[1:])) or set(across) & set(down[1:]):
            ways.append(_Parts(across, down[1:], beside[1:]))
        ways.append(_Parts([cell for cell in top if cell], None, list(rows[1:])))
    if any(map(_is_name, down)):
        ways.append(_Parts(None, down, beside))
    ways.append(_Parts(None, None, list(rows)))
    if len(rows) > 1 and top == [str(number) for number in range(len(top))]:  # pandas's headings
        ways.append(_Parts(top, None, list(rows[1:])))
    return ways


def _square_of(parts: _Parts, conventions: Conventions, forced: bool) -> Square:
    across, down, body = parts
    same_names = across is not None and down is not None and sorted(across) == sorted(down)
    if not same_names and not abs(max(len(row.cells) for row in body) - len(body)) <= 2:
        raise _NotDistancesError
    numbers = _numbers_of(body, conventions)
    square = _unfolded(numbers)
    if same_names and across and down and across != down and square is not None:
        square = square[:, [across.index(name) for name in down]]
    if square is not None and same_names:
        square = _mirrored_if_half_zero(square)

    if square is not None and (
        forced or looks_like_distances(square) or looks_like_similarities(square)
    ):
        n_given = np.count_nonzero(~np.isnan(numbers))
        has_diagonal = n_given in (square.size, (square.size + len(square)) // 2)
        return Square(square, _names_of(parts, len(square), numbers), has_diagonal)
    if same_names and len(body) > 2 and not np.isin(numbers[~np.isnan(numbers)], (0, 1)).all():
        raise InputError(_FAULTY_NAMED_SQUARE(fault=_fault_of(square, down), option=AS_ROWS))
    if square is not None and looks_like_mistyped_distances(square):
        names = _names_of(parts, len(square), numbers)
        raise InputError(_FAULTY_SQUARE(fault=_fault_of(square, names), option=AS_ROWS))
    if square is None and _is_holed_matrix(numbers):
        raise InputError(_FAULTY_SQUARE(fault=_fault_of(None, None), option=AS_ROWS))
    raise _NotDistancesError


def _is_holed_matrix(numbers: Floats) -> bool:
    """Whether a few missing pairs are all that keeps the numbers from being a symmetric matrix."""
    filled = np.nan_to_num(numbers)
    is_matrix = looks_like_distances(filled) or looks_like_similarities(filled)
    return is_matrix and bool(np.isnan(numbers).mean() < 0.25)


def _numbers_of(body: Sequence[Row], conventions: Conventions) -> Floats:
    """Rows by columns, with NaN for blanks. One field, so that all share a decimal mark."""
    width = max(len(row.cells) for row in body)
    if any(_is_name(cell) for cell in (*body[0].cells, *body[-1].cells)):
        raise _NotDistancesError
    cells = [cell for row in body for cell in (*row.cells, *[""] * (width - len(row.cells)))]
    try:
        values = read_quantities(Field("", Texts(cells), range(len(cells))), conventions, [])
    except InputError:  # read as ordinary rows, the same cell is refused with its place
        raise _NotDistancesError from None
    return values.reshape(len(body), width)


def _unfolded(numbers: Floats) -> Floats | None:
    """The square that a full matrix, or a triangle with or without its diagonal, stands for."""
    present = ~np.isnan(numbers)
    counts, given, rows = present.sum(axis=1), numbers[present], len(numbers)
    if (counts == rows).all():
        return given.reshape(rows, rows)
    if (counts == rows - 1).all() and numbers.shape[1] >= rows and not present.diagonal().any():
        return _filled(~np.eye(rows, dtype=bool), given)
    for size, diagonal in ((rows, True), (rows, False), (rows + 1, False)):
        lower = np.tri(size, k=0 if diagonal else -1, dtype=bool)
        for half, written in ((lower, slice(size - rows, None)), (lower.T, slice(rows))):
            if np.array_equal(half.sum(axis=1)[written], counts):
                square = _filled(half, given)
                whole = square + square.T - np.diag(square.diagonal())
                if not square.diagonal().any() or _has_even_top(whole):
                    return whole
    return None


def _has_even_top(square: Floats) -> bool:
    """Whether the diagonal is one number and none is larger, as with correlations."""
    return bool((square.diagonal() == square.max()).all())


def _filled(places: Flags, given: Floats) -> Floats:
    square = np.zeros(places.shape)
    square[places] = given
    return square


def _mirrored_if_half_zero(square: Floats) -> Floats:
    is_half = not np.triu(square, 1).any() or not np.tril(square, -1).any()
    return square + square.T - np.diag(square.diagonal()) if is_half else square


def _names_of(parts: _Parts, size: int, numbers: Floats) -> Ids:
    """Names must fit: a staircase of missing cells in an ordinary table is no triangle."""
    across, down, _ = parts
    if across is None and down is None:
        return range(size)
    for names in (down, across):
        if names is not None and len(names) == size:
            return tuple(names)
    if across and down:  # without a diagonal, each side may lack one name
        is_lower = np.isnan(numbers[0]).sum() > np.isnan(numbers[-1]).sum()
        early, late = (across, down) if is_lower else (down, across)
        if early[1:] == late[:-1] and len(early) == size - 1:
            return (*early, late[-1])
    raise _NotDistancesError


def _fault_of(square: Floats | None, names: Ids | None) -> Message:
    """A whole clause that says why these numbers are not distances."""
    if square is None or names is None:
        return message(
            "square_incomplete", "some distances are missing, or the diagonal is not zero"
        )
    if square.diagonal().any():
        return message("square_diagonal", "the diagonal is not zero, so these may be similarities")
    if square.min() < 0:
        return _negative_distance(square, names)
    return _asymmetric_distance(square, names)


def _negative_distance(square: Floats, names: Ids) -> Message:
    row, column = divmod(int(square.argmin()), len(square))
    if isinstance(names, range):
        return message(
            "square_negative_at",
            "the distance in row {row}, column {column} of the numbers is negative",
            row=row + 1,
            column=column + 1,
        )
    return message(
        "square_negative",
        "the distance from {row!r} to {column!r} is negative",
        row=names[row],
        column=names[column],
    )


def _asymmetric_distance(square: Floats, names: Ids) -> Message:
    row, column = divmod(int(np.abs(square - square.T).argmax()), len(square))
    both_ways = {"there": square[row, column], "back": square[column, row]}
    if isinstance(names, range):
        return message(
            "square_asymmetric_at",
            "the distance in row {row}, column {column} of the numbers is {there:g} one way and "
            "{back:g} the other",
            row=row + 1,
            column=column + 1,
            **both_ways,
        )
    return message(
        "square_asymmetric",
        "the distance from {row!r} to {column!r} is {there:g} one way and {back:g} the other",
        row=names[row],
        column=names[column],
        **both_ways,
    )
