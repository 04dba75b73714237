"""A source's cells as the numbers, dates and text that a workbook tells apart.

A cell becomes a number or a date only where that loses nothing. In doubt it stays as written.
"""

import datetime
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from dendria._errors import InputError
from dendria._table import Table, id_name_of, sheet_of
from dendria._table.cells import cell_text, tidy
from dendria._table.grid import Worksheet
from dendria._table.numerals import parse_numeral
from dendria._table.quantities import holds_dates, holds_quantities, read_quantities
from dendria._table.sheet import Field
from dendria._table.units import number_formats

_EPOCH = datetime.datetime(1970, 1, 1)
_FIRST_DATE = datetime.datetime(1900, 3, 1)  # Excel's calendar is wrong before this
_TOO_MANY_DIGITS = re.compile(r"-?\d{16,}")  # Excel keeps 15
_CODE = re.compile(rf"[0+]\d+|{_TOO_MANY_DIGITS.pattern}")
_TIME_ZONE = re.compile(r":[\d.]+ ?(Z|UTC|GMT|[-+]\d\d(:?\d\d)?)$")
_CLOCK = re.compile(r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d")


class Cell(NamedTuple):
    """A value, and the number format that shows it."""

    value: str | float | bool | datetime.datetime | datetime.time
    format: str = "General"


def typed_cells(field: Field, table: Table) -> list[Cell]:
    """One column of the table's source."""
    is_numbers = isinstance(field.cells, np.ndarray) and not holds_dates(field)
    if is_numbers or not (values := quantities_of(field, table)):
        return literal_cells(field)
    texts, which = field.distinct
    typed = _date if holds_dates(field) else _amount
    value_of = dict(zip(which.tolist(), values, strict=True))
    cells = [typed(text, value_of[place]) for place, text in enumerate(texts)]
    return [cells[place] for place in which.tolist()]


def literal_cells(field: Field) -> list[Cell]:
    """A column whose cells are to read exactly as they were written."""
    texts, which = field.distinct
    if not isinstance(field.cells, np.ndarray) and _has_codes(field):
        cells = [Cell(text) for text in texts]
    else:
        cells = [_literal(text) for text in texts]
    return [cells[place] for place in which.tolist()]


def _has_codes(field: Field) -> bool:
    """Whether some digits are a name, as in 0001. Then 1000 beside them is a name too."""
    return any(_CODE.fullmatch(text.strip()) for text in field.distinct[0])


def quantities_of(field: Field, table: Table) -> list[float] | None:
    """The column's numbers or days, if it holds those; NaN where it says "missing"."""
    conventions = sheet_of(table).conventions
    kind = dict(zip(table.names, table.kinds, strict=True)).get(field.name)
    if kind != "numeric":
        names_things = kind is not None or field.name == id_name_of(table) or _has_codes(field)
        if not holds_quantities(field, conventions) or (names_things and not holds_dates(field)):
            return None
    try:
        return list(read_quantities(field, conventions, []).tolist())
    except InputError:  # a column that is not measured is free to be untidy
        return None


def _literal(text: str) -> Cell:
    """What a workbook's own cell would have to be for it to be read as this text."""
    if text in ("TRUE", "FALSE"):
        return Cell(text == "TRUE")
    if _CLOCK.fullmatch(text):
        return Cell(datetime.time.fromisoformat(text), "hh:mm:ss")
    with suppress(ValueError):
        number = float(text)
        if math.isfinite(number) and cell_text(number) == text and not _CODE.fullmatch(text):
            return Cell(number)
    return Cell(text)


def _amount(text: str, value: float) -> Cell:
    """A number, whose currency or unit lives on in its format."""
    if math.isnan(value) or _TOO_MANY_DIGITS.fullmatch(text) or ":" in text:
        return _literal(text)
    is_bare = text[0].isdigit() and text[-1].isdigit()
    numeral = None if is_bare else parse_numeral(text)
    if numeral is None or not (symbol := numeral.currency or numeral.unit):
        return Cell(value)
    if symbol == "%":
        return Cell(value, "0%" if round(100 * value, 9).is_integer() else "0.0###%")
    if symbol == "‰":  # no format shows thousandths
        return Cell(text)
    follows = tidy(text).rstrip(")-").endswith(symbol)
    return Cell(value, f'General" {symbol}"' if follows else f'"{symbol}"General')


def _date(text: str, days: float) -> Cell:
    if math.isnan(days) or _TIME_ZONE.search(text):  # a workbook has no time zones
        return Cell(text)
    moment = _EPOCH + datetime.timedelta(milliseconds=round(days * 86_400_000))
    if moment < _FIRST_DATE:
        return Cell(text)
    return Cell(moment, "yyyy-mm-dd" if days.is_integer() else "yyyy-mm-dd hh:mm:ss")


def copy_number_formats(
    source: Worksheet, fields: Sequence[Field], columns: Sequence[list[Cell]]
) -> None:
    """Show each number as its source does: as 10.2% or $1,200.00, say."""
    cells_at = {field.place: cells for field, cells in zip(fields, columns, strict=True)}
    places = {number: place for place, number in enumerate(fields[0].row_numbers)}
    for row, column, code in number_formats(source):
        if row in places and column in cells_at:
            cells, place = cells_at[column], places[row]
            if isinstance(cells[place].value, float):
                cells[place] = Cell(cells[place].value, code)
