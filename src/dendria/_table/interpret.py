"""From the columns of a source to ids, typed columns and one array of numbers."""

import dataclasses
from collections.abc import Collection, Hashable, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from dendria._errors import InputError
from dendria._messages import Argument, Message
from dendria._table.cells import trim_all
from dendria._table.column import DECLARING, EXCLUDING, IGNORED, Column, Declared, Types
from dendria._table.kinds import describe, encode
from dendria._table.limits import require_values
from dendria._table.notes import (
    COLUMN_COUNTS_ROWS,
    COLUMN_NAMES_ROWS,
    EMBEDDING_MEASURED,
    EMPTY_COLUMN_LEFT_OUT,
    FREE_TEXT_LEFT_OUT,
    HOW_TO_MEASURE_COLUMN,
    IDS_LEFT_OUT,
    LABELS_LEFT_OUT,
    NAMES_LEFT_OUT,
    NESTED_LEFT_OUT,
)
from dendria._table.numerals import likely_decimal
from dendria._table.roles import (
    Role,
    best_ids,
    counts_up,
    is_name_heading,
    may_number_rows,
    role_of,
)
from dendria._table.sheet import Conventions, Field, Sheet, quoted
from dendria._table.texts import Texts
from dendria._types import Array, Ids

IdColumn: TypeAlias = Hashable | Literal[False] | None
"""The name of the column of row names, False if there is none, or None to find it."""

_WHY_LEFT_OUT = {
    Role.ID: IDS_LEFT_OUT,
    Role.NAMES: NAMES_LEFT_OUT,
    Role.FREE_TEXT: FREE_TEXT_LEFT_OUT,
    Role.EMPTY: EMPTY_COLUMN_LEFT_OUT,
    Role.LABELS: LABELS_LEFT_OUT,
    Role.NESTED: NESTED_LEFT_OUT,
}


class Choice(NamedTuple):
    """What becomes of a source's columns, by name."""

    measured: list[Hashable]
    naming: list[Hashable]
    """The column that names the rows, if any, or the several of an index."""
    declared: dict[Hashable, Declared]


def with_conventions(sheet: Sheet, stated: Conventions) -> Sheet:
    """The sheet, with what the user has said about its cells and what they show themselves."""
    likely = stated.decimal or likely_decimal(sheet.fields, sheet.separator or _separator_of(sheet))
    return dataclasses.replace(
        sheet, conventions=dataclasses.replace(stated, likely_decimal=likely)
    )


def _separator_of(sheet: Sheet) -> str | None:
    """Text beside typed fractions, or in a typed source, is read as in a file with commas."""
    for field in sheet.fields if sheet.untyped else ():
        typed = field.cells.typed if isinstance(field.cells, Texts) else None
        if typed is not None and typed.any() and (np.modf(field.numbers[typed])[0] != 0).any():
            return ","
    return None if sheet.untyped else ","


def choose_columns(
    sheet: Sheet,
    notes: list[Message],
    *,
    types: Types | None = None,
    id_column: IdColumn = None,
    columns: Sequence[Hashable] | None = None,
) -> Choice:
    """Choose the columns that are measured, and the one that names the rows."""
    declared = {sheet.find(name).name: kind for name, kind in (types or {}).items()}
    ignored = {name for name, kind in declared.items() if isinstance(kind, str) and kind == IGNORED}
    id_field = None if id_column is None or id_column is False else sheet.find(id_column)
    chosen = None if columns is None else {sheet.find(name).name: None for name in columns}

    wanted = [name for name in (declared if chosen is None else chosen) if name not in ignored]
    embedding = None if chosen is not None else _embedding_of(sheet, ignored)
    measured, others = [], []
    is_wanted = set(wanted).__contains__
    for field in sheet.fields:
        if parts := [part for part in field.parts if is_wanted(part.name)]:
            measured += parts
            continue
        if field.name in ignored or field is id_field:
            continue
        role = (
            Role.FEATURE if is_wanted(field.name) or field is embedding else role_of(field, sheet)
        )
        if id_column is False and role in (Role.ID, Role.NAMES) and counts_up(field):
            role = Role.FEATURE
        elif id_column is False and is_name_heading(field.name) and not is_wanted(field.name):
            role = Role.NAMES  # even if they repeat
        if role is not Role.FEATURE:
            others.append((field, role))
        elif embedding is None or field is embedding or is_wanted(field.name):
            measured.append(field)
    if chosen is not None:
        measured = [sheet.find(name) for name in wanted]
    _check_measured(measured, sheet, any_ignored=bool(ignored))

    if id_column is None and not _index_names_rows(sheet):
        id_field = best_ids(others)
    if id_field is not None:
        notes.append(COLUMN_NAMES_ROWS(column=id_field.name))
    elif (
        id_column is None
        and chosen is None
        and not embedding
        and may_number_rows(measured[0], sheet)
    ):
        notes.append(COLUMN_COUNTS_ROWS(column=measured[0].name, option=Argument("id_column")))
    if embedding is not None and len(measured) == 1:
        notes.append(EMBEDDING_MEASURED(column=embedding.name, width=len(embedding.parts)))
    elif chosen is None:
        notes += _why_left_out([(field, role) for field, role in others if field is not id_field])

    naming = [] if id_field is None else [id_field]
    if id_field is not None and id_field.is_index:
        naming = [field for field in sheet.fields if field.is_index]
    return Choice([field.name for field in measured], [field.name for field in naming], declared)


def read_columns(
    sheet: Sheet, choice: Choice, notes: list[Message]
) -> tuple[Array, tuple[Column, ...]]:
    """The values of the measured columns, and what each column is."""
    measured = [*map(sheet.find, choice.measured)]
    fields = [part for field in measured for part in field.parts or [field]]
    if len(measured) == 1 and measured[0].is_embedding:
        return np.array(measured[0].cells), tuple(Column(part.name, "numeric") for part in fields)
    columns = tuple(
        describe(field, choice.declared.get(field.name, field.declared), sheet.conventions, notes)
        for field in fields
    )
    return encode_all(fields, columns, sheet, notes), columns


def row_names(sheet: Sheet, naming: Sequence[Hashable]) -> Ids:
    """The texts of the columns that name the rows; failing those, an index or the places."""
    levels = [trim_all(sheet.find(name).texts()) for name in naming]
    if not levels:
        return sheet.index or range(len(sheet))
    return levels[0] if len(levels) == 1 else tuple(zip(*levels, strict=True))


def _check_measured(measured: Sequence[Field], sheet: Sheet, any_ignored: bool) -> None:
    if not measured and any_ignored:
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
    if nested := [field for field in measured if field.is_nested]:
        raise InputError(
            "nested_column_measured",
            "Column {column!r} holds lists of different lengths, or records, so it cannot be "
            "measured. Leave it out ({option}).",
            column=nested[0].name,
            option=EXCLUDING,
        )


def _embedding_of(sheet: Sheet, ignored: Collection[Hashable]) -> Field | None:
    """The column of lists of numbers. Beside it, the others are only carried along."""
    found = [field for field in sheet.fields if field.is_embedding and field.name not in ignored]
    if len(found) > 1:
        raise InputError(
            "several_embeddings",
            "Each of the columns {names} holds lists of numbers. Leave out all but one ({option}).",
            names=quoted(field.name for field in found),
            option=EXCLUDING,
        )
    return found[0] if found else None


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
