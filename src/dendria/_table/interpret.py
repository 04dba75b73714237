"""From the columns of a source to ids, typed columns and one array of numbers."""

from collections.abc import Hashable, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from dendria._errors import InputError
from dendria._messages import Argument, Message
from dendria._table.cells import trim_all
from dendria._table.column import DECLARING, EXCLUDING, IGNORED, Column, Types
from dendria._table.kinds import describe, encode
from dendria._table.limits import require_values
from dendria._table.notes import (
    COLUMN_COUNTS_ROWS,
    COLUMN_NAMES_ROWS,
    EMPTY_COLUMN_LEFT_OUT,
    FREE_TEXT_LEFT_OUT,
    HOW_TO_MEASURE_COLUMN,
    IDS_LEFT_OUT,
    LABELS_LEFT_OUT,
    NAMES_LEFT_OUT,
)
from dendria._table.roles import Role, best_ids, may_number_rows, role_of
from dendria._table.sheet import Field, Sheet, quoted
from dendria._types import Array, Ids

IdColumn: TypeAlias = Hashable | Literal[False] | None
"""The name of the column of row names, False if there is none, or None to find it."""

_WHY_LEFT_OUT = {
    Role.ID: IDS_LEFT_OUT,
    Role.NAMES: NAMES_LEFT_OUT,
    Role.FREE_TEXT: FREE_TEXT_LEFT_OUT,
    Role.EMPTY: EMPTY_COLUMN_LEFT_OUT,
    Role.LABELS: LABELS_LEFT_OUT,
}


class Contents(NamedTuple):
    """What a source means."""

    values: Array
    ids: Ids
    columns: tuple[Column, ...]
    id_name: Hashable | None = None


def interpret(
    sheet: Sheet,
    notes: list[Message],
    *,
    types: Types | None = None,
    id_column: IdColumn = None,
    columns: Sequence[Hashable] | None = None,
) -> Contents:
    """Choose the ids and the measured columns of `sheet`, and read them."""
    declared = {sheet.find(name).name: kind for name, kind in (types or {}).items()}
    ignored = {name for name, kind in declared.items() if isinstance(kind, str) and kind == IGNORED}
    id_field = None if id_column is None or id_column is False else sheet.find(id_column)
    chosen = None if columns is None else {sheet.find(name).name: None for name in columns}

    measured, others = [], []
    for field in sheet.fields:
        if field.name in ignored:
            continue
        if field.name in (declared if chosen is None else chosen):
            role = Role.FEATURE
        else:
            role = role_of(field, sheet)
        if id_column is False and role in (Role.ID, Role.NAMES):
            role = Role.FEATURE
        if field is id_field:
            continue
        if role is Role.FEATURE:
            measured.append(field)
        else:
            others.append((field, role))
    if chosen is not None:
        measured = [sheet.find(name) for name in chosen if name not in ignored]
    if not measured and ignored:
        raise InputError(
            "every_column_left_out",
            "No column is left to measure. Leave out fewer ({option}).",
            option=EXCLUDING,
        )
    if not measured:
        raise InputError(
            "no_measurable_column",
            "None of the columns {names} holds numbers or categories. Name those to measure "
            "({option}), or check the separator.",
            names=quoted(field.name for field in sheet.fields),
            option=Argument("columns", flag="--column"),
        )

    if id_field is None and not _index_names_rows(sheet):
        id_field = best_ids(others)
    if id_field is not None:
        notes.append(COLUMN_NAMES_ROWS(column=id_field.name))
    elif id_column is None and chosen is None and may_number_rows(measured[0], sheet):
        notes.append(COLUMN_COUNTS_ROWS(column=measured[0].name, option=Argument("id_column")))
    if chosen is None:
        notes += _why_left_out([(field, role) for field, role in others if field is not id_field])

    described = tuple(
        describe(field, declared.get(field.name, field.declared), sheet.conventions, notes)
        for field in measured
    )
    values = encode_all(measured, described, sheet, notes)
    if id_field is None:
        return Contents(values, sheet.index or range(len(sheet)), described)
    return Contents(values, trim_all(id_field.texts()), described, id_field.name)


def encode_all(
    fields: Sequence[Field], columns: Sequence[Column], sheet: Sheet, notes: list[Message]
) -> Array:
    """Rows by columns: each field as the numbers of its column."""
    require_values(len(sheet), len(columns))
    values = np.empty((len(sheet), len(columns)), order="F")
    for place, (field, column) in enumerate(zip(fields, columns, strict=True)):
        values[:, place] = encode(field, column, sheet.conventions, notes)
    return values


def _why_left_out(left_out: Sequence[tuple[Field, Role]]) -> list[Message]:
    notes = [_WHY_LEFT_OUT[role](column=field.name) for field, role in left_out]
    if any(role in (Role.NAMES, Role.FREE_TEXT) for _, role in left_out):
        notes.append(HOW_TO_MEASURE_COLUMN(option=DECLARING))
    return notes


def _index_names_rows(sheet: Sheet) -> bool:
    """An index of integers is mostly what filtering left behind, so an id column comes first."""
    return sheet.index is not None and not isinstance(sheet.index[0], int)
