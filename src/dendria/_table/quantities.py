"""Whole columns of numbers or dates."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from dendria._errors import InputError
from dendria._messages import Argument, Message
from dendria._table.cells import lacks_number, plain_numbers, spelling, yes_or_no
from dendria._table.column import DECLARING
from dendria._table.dates import parse_date, settle_dates
from dendria._table.notes import READ_AS_MISSING
from dendria._table.numerals import parse_numeral, settle_numerals
from dendria._table.sheet import Conventions, Field, quoted
from dendria._types import Floats

SAMPLE_ROWS = 200
_EXACT_DIGITS = 15  # a float64 holds this many
_SIMPLE_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")  # most cells, and quick to tell
_DIGIT = re.compile(r"\d")


def is_quantity(text: str) -> bool:
    """Whether a cell holds a number or a date."""
    if _SIMPLE_NUMBER.fullmatch(text):
        return True
    return bool(parse_numeral(text) or (_DIGIT.search(text) and parse_date(text)))


def are_codes(cells: Sequence[str]) -> bool:
    """Whether digits stand for names, as in 0042 or a card number, and not for amounts."""
    width, padded = 0, False
    for text in map(spelling, set(cells)):
        if lacks_number(text):
            continue
        if not text.isdigit() or width not in (0, len(text)):
            return False
        width, padded = len(text), padded or text.startswith("0")
    return width > _EXACT_DIGITS or (width > 1 and padded)


def holds_quantities(field: Field, conventions: Conventions) -> bool:
    """Whether a column is meant to be numeric, even if some of its cells are not."""
    if isinstance(field.cells, np.ndarray):
        return field.cells.dtype.kind != "b"
    # A spread of rows is enough to tell: reading the column then checks every cell.
    sample = field.spread
    if are_codes(sample):
        return False
    if sample and (field.plain is not None or plain_numbers(sample) is not None):
        return True
    counts = Counter(sample)
    different = {text for text in counts if not lacks_number(text, conventions.missing_marks)}
    if not different:
        return False
    quantities = set(filter(is_quantity, different))
    if quantities != different and all(yes_or_no(text) is not None for text in different):
        return False
    most_cells = 2 * sum(counts[text] for text in quantities) >= sum(
        counts[text] for text in different
    )
    return most_cells or len(quantities) > max(5, 2 * len(different - quantities))


def read_quantities(field: Field, conventions: Conventions, notes: list[Message]) -> Floats:
    """A numeric column's values, with NaN for missing cells. Any other cell is an error."""
    mark = conventions.decimal or conventions.likely_decimal
    is_usual = conventions.missing_marks is None and (
        mark == "." or isinstance(field.cells, np.ndarray)
    )
    values = field.plain if is_usual else None
    if values is None:
        values = _read_cell_by_cell(field, conventions, notes)
    if (infinite := np.isinf(values)).any():
        raise InputError(
            "infinite_text",
            "Row {row}, column {column!r}: {cell!r} is infinite. Give a finite number, or leave "
            "the cell empty.",
            **field.locate(field.texts()[int(infinite.argmax())]),
        )
    return values


def holds_dates(field: Field) -> bool:
    """Whether a column of quantities is one of dates. It cannot mix them with numbers."""
    cells = () if isinstance(field.cells, np.ndarray) else field.cells
    first = next(filter(is_quantity, cells), None)
    return first is not None and not parse_numeral(first)


def note_marks(field: Field, marks: Sequence[str], notes: list[Message]) -> None:
    """Record which words of a column were taken to mean "missing"."""
    if words := sorted({spelling(mark) for mark in marks} - {""}):
        notes.append(READ_AS_MISSING(column=field.name, marks=quoted(words), count=len(words)))


def _read_cell_by_cell(field: Field, conventions: Conventions, notes: list[Message]) -> Floats:
    texts, which = field.distinct
    value_of, marks, numerals, dates = {}, [], {}, {}
    for text in texts:
        if lacks_number(text, conventions.missing_marks):
            marks.append(text)
        elif numeral := parse_numeral(text):
            numerals[text] = numeral
        elif date := parse_date(text):
            dates[text] = date
        else:
            raise InputError(
                "not_a_quantity",
                "Row {row}, column {column!r}: {cell!r} is not a number or a date, but the column "
                "is numeric. Correct the cell, name it as a missing mark ({marking}), or give the "
                "column another kind ({declaring}).",
                **field.locate(text),
                marking=Argument("missing_marks", flag="--missing-mark"),
                declaring=DECLARING,
            )
    if numerals and dates:
        odd = next(iter(numerals if len(numerals) < len(dates) else dates))
        raise InputError(
            "dates_among_numbers",
            "Row {row}, column {column!r}: {cell!r} is in a column that mixes dates with numbers. "
            "Correct the cell.",
            **field.locate(odd),
        )
    if dates:
        value_of = settle_dates(field, dates, conventions.day_first, notes)
    else:
        value_of = settle_numerals(field, numerals, conventions, notes)
    note_marks(field, marks, notes)
    return np.array([value_of.get(text, np.nan) for text in texts])[which]
