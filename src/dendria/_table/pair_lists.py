"""Distances or similarities written as one row for each pair: two names and a number."""

import itertools
import math
import re

import numpy as np

from dendria._errors import InputError
from dendria._table.cells import trim_all
from dendria._table.pair_file import most_rows_for
from dendria._table.quantities import holds_quantities, read_quantities
from dendria._table.sheet import Field, Sheet
from dendria._table.square import AS_ROWS, Square
from dendria._types import Ints

_MOST_COLUMNS = 6
_DISTANCE = re.compile(r"(?i)dist(ance)?s?|dissimilarity|距离")
_SIMILARITY = re.compile(r"(?i)similarity|correlation|identity|相似度|相关系数")


def find_pairs(sheet: Sheet, forced: bool) -> Square | None:
    """The matrix that a list of pairs stands for, or None if the sheet holds ordinary rows."""
    if (found := _pair_columns(sheet)) is None:
        return None
    first, second, amounts = found
    is_distance = bool(_DISTANCE.fullmatch(str(amounts.name)))
    is_similarity = bool(_SIMILARITY.fullmatch(str(amounts.name)))
    is_stated = forced or is_distance or is_similarity
    are_numbered = holds_quantities(first, sheet.conventions)
    n_named = most_rows_for(len(sheet))
    is_triangle = n_named > 3 and math.comb(n_named, 2) == len(sheet)
    if are_numbered and (not (is_stated or is_triangle) or (np.modf(first.numbers)[0] > 0).any()):
        return None
    place: dict[str, int] = {}
    rows = _places(first, place)
    n_first = len(place)
    if not is_stated and n_first * (n_first - 1) // 2 > len(sheet):
        return None
    columns = _places(second, place)
    size, names = len(place), tuple(place)
    n_shared = n_first + len(second.distinct[0]) - size
    if size < 3 or n_shared < max(1, size - 2 if not is_stated else size // 2):
        return None
    is_short = size * (size - 1) // 2 > len(sheet)
    is_repeated = len(np.unique(rows * size + columns)) < len(sheet)
    if is_repeated or (
        is_short and not (is_stated and len(sheet.fields) == 3)
    ):  # such as journeys, each from here to there
        return None

    if is_short:  # the whole square might not fit in memory
        given = {*zip(rows.tolist(), columns.tolist(), strict=True)}
        pairs = itertools.combinations(range(size), 2)
        a, b = next((a, b) for a, b in pairs if (a, b) not in given and (b, a) not in given)
        raise _not_listed(names[a], names[b])
    square = np.full((size, size), np.nan)
    square[rows, columns] = read_quantities(amounts, sheet.conventions, [])
    square = np.where(np.isnan(square), square.T, square)
    if not is_stated and not np.allclose(square, square.T, equal_nan=True):  # such as matches
        return None
    if len(lacking := np.argwhere(np.triu(np.isnan(square), 1))):
        if are_numbered and not is_stated:
            return None
        raise _not_listed(names[lacking[0, 0]], names[lacking[0, 1]])
    has_diagonal = not np.isnan(square.diagonal()).all()
    np.fill_diagonal(square, np.nanmax(square.diagonal()) if has_diagonal else 0)
    return Square(square, names, has_diagonal or is_distance, is_similarity)


def _pair_columns(sheet: Sheet) -> tuple[Field, Field, Field] | None:
    """The two columns of names and the one of numbers. Among more, a heading must show which."""
    fields = [field for field in sheet.fields if field.name != ""]  # not pandas's row numbers
    if not 3 <= len(fields) <= _MOST_COLUMNS or any(field.is_embedding for field in fields):
        return None
    headed = [f for f in fields if any(p.fullmatch(str(f.name)) for p in (_DISTANCE, _SIMILARITY))]
    if len(fields) > 3 and not headed:
        return None
    numeric = [field for field in fields if holds_quantities(field, sheet.conventions)]
    if (amounts := next((f for f in [*headed, *numeric[::-1]] if f in numeric), None)) is None:
        return None
    others = [field for field in fields if field is not amounts]
    first, second, *_ = sorted(others, key=numeric.__contains__)
    return first, second, amounts


def _not_listed(first: str, second: str) -> InputError:
    return InputError(
        "pair_not_listed",
        "The file is a list of pairs, but has no number for {row!r} and {other_row!r}. List "
        "every pair, or read the file as ordinary rows ({option}).",
        row=first,
        other_row=second,
        option=AS_ROWS,
    )


def _places(field: Field, place: dict[str, int]) -> Ints:
    """The number of each row's name, with new names numbered as they come."""
    texts, which = field.distinct
    return np.array([place.setdefault(name, len(place)) for name in trim_all(texts)])[which]
