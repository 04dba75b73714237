"""Reading new rows in the columns of a table that is already known."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._messages import Wording
from dendria._table.column import EXCLUDING, Column
from dendria._table.interpret import encode_all
from dendria._table.numerals import parse_numeral
from dendria._table.quantities import holds_dates
from dendria._table.sheet import Field, Sheet, quoted
from dendria._table.table import Table, cell_options_of, sheet_of
from dendria._table.totals import names_a_total
from dendria._types import Array

_NUMBERS_FOR_DATES = Wording(
    "numbers_for_dates",
    "The new rows have numbers in column {column!r}, where the reference has dates. "
    "Write them alike, and dates as in 2024-01-31.",
)
_DATES_FOR_NUMBERS = Wording(
    "dates_for_numbers",
    "The new rows have dates in column {column!r}, where the reference has numbers. "
    "Write them alike, and dates as in 2024-01-31.",
)


def options_for_more_rows(table: Table) -> dict[str, Any]:
    """What to tell `read_table`, so that it reads a file of more such rows like these."""
    options = {"distances": False, **cell_options_of(table)}
    if any(names_a_total(level) for column in table.columns for level in column.levels):
        options["keep_totals"] = True
    if table.has_names:
        # New rows may hold any category. `aligned_values` then reads them as the known kind.
        kinds = {c.name: "numeric" if c.kind == "numeric" else "nominal" for c in table.columns}
        options |= {"columns": list(kinds), "types": kinds}
    return options


def aligned_values(table: Table, columns: Sequence[Column], by_name: bool) -> Array:
    """A table's rows, as values in the columns of another.

    The source's cells are read afresh, so nothing that was guessed from this batch of rows has a
    say. A category that the other table lacks gets a number that none of its own has. Columns are
    matched by position unless both sides have names; `by_name` says whether the other has.

    Examples
    --------
    >>> known = Table([[1, "blue"], [2, "red"], [3, "red"]])
    >>> aligned_values(Table([[5, "Red"], [6, "green"]]), known.columns, known.has_names)
    array([[5., 1.],
           [6., 2.]])
    """
    if table.columns == tuple(columns):
        return table.values
    find_fields = _fields_named if by_name and table.has_names else _fields_in_order
    fields = find_fields(table, columns)
    for field, column in zip(fields, columns, strict=True):
        _check_not_level_numbers(field, column)
        _check_dates(field, column, sheet_of(table))
    return encode_all(fields, columns, sheet_of(table), [])


def _fields_named(table: Table, columns: Sequence[Column]) -> list[Field]:
    try:
        return [sheet_of(table).find(column.name) for column in columns]
    except InputError as error:
        raise InputError(
            "new_rows_lack_column",
            "The new rows need every column of the reference. {fault}",
            fault=error.args[0],
        ) from None


def _fields_in_order(table: Table, columns: Sequence[Column]) -> Sequence[Field]:
    if len(sheet_of(table).fields) == len(columns):
        return sheet_of(table).fields
    if len(table.names) == len(columns):
        return [sheet_of(table).find(name) for name in table.names]
    raise InputError(
        "new_rows_of_other_width",
        "The new rows have {n_new} columns but the reference has {n_known}. Give the same "
        "columns in the same order, leave out any others ({option}), and write a single row as "
        "[[1, 2, 3]].",
        shell="The new rows have {n_new} columns but the reference has {n_known}. Give the "
        "same columns in the same order, and leave out any others ({option}).",
        n_new=len(table.names),
        n_known=len(columns),
        option=EXCLUDING,
    )


def _check_dates(field: Field, column: Column, sheet: Sheet) -> None:
    """Dates are measured in days, so a plain number would pass for one, and the reverse."""
    if column.kind != "numeric" or holds_dates(field) == column.is_date:
        return
    if not np.isnan(encode_all([field], [column], sheet, [])).all():
        fault = _NUMBERS_FOR_DATES if column.is_date else _DATES_FOR_NUMBERS
        raise InputError(fault(column=column.name))


def _check_not_level_numbers(field: Field, column: Column) -> None:
    """Numbers given for a column of words would all pass as new categories."""
    if (
        column.kind == "nominal"
        and isinstance(field.cells, np.ndarray)
        and not np.isnan(field.numbers).all()
        and not any(map(parse_numeral, column.levels))
    ):
        raise InputError(
            "numbers_for_categories",
            "The new rows have numbers in column {column!r}, where the reference has categories "
            "such as {levels}. Give the categories by name.",
            column=field.name,
            levels=quoted(column.levels[:3]),
        )
