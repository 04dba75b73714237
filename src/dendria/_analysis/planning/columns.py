"""Which of a table's columns an analysis measures."""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from dendria._analysis.placing import varying_columns
from dendria._errors import InputError
from dendria._measures.families.haversine import place_columns
from dendria._measures.measure import Measure
from dendria._messages import Argument, Listing
from dendria._table import Table
from dendria._table.sheet import loose_name

_Value = TypeVar("_Value")

_CLASS_HEADING = re.compile(r"(?i)class|label|target|类别|标签")
_MOST_LISTED = 12


def listed(names: Iterable[Hashable]) -> Listing:
    """Some columns, for a message."""
    return Listing.of(list(names), _MOST_LISTED, quoted=True)


def find_columns(table: Table, wanted: Any, option: Argument) -> list[Hashable]:
    """The names of some columns, which may be typed as text and in any letter case."""
    is_one = isinstance(wanted, str) or not isinstance(wanted, Iterable)
    exact, loose = set(table.names), {loose_name(name): name for name in table.names}
    found = []
    for name in [wanted] if is_one else wanted:
        if name not in exact and loose_name(name) not in loose:
            raise InputError(
                "option_names_unknown_column",
                "{argument} names {column!r}, which is not among the columns of numbers and "
                "categories: {columns}. Correct the name.",
                shell="{option} names {column!r}, which is not among the columns of numbers and "
                "categories: {columns}. Correct the name.",
                argument=option.name,
                option=option,
                column=name,
                columns=listed(table.names),
            )
        found.append(name if name in exact else loose[loose_name(name)])
    return found


def by_column(
    table: Table, given: Mapping[Any, _Value] | None, option: Argument
) -> dict[Hashable, _Value]:
    """A mapping that the user gave, keyed by the table's own names."""
    if given is not None and not hasattr(given, "items"):
        raise InputError(
            "option_needs_mapping",
            "{argument} must map column names to values, as in {{'age': 1}}.",
            argument=option.name,
        )
    given = dict(given.items()) if given is not None else {}
    return dict(zip(find_columns(table, given, option), given.values(), strict=True))


def class_columns(table: Table, measured: Collection[Hashable]) -> list[Hashable]:
    """Those whose heading says that they hold the answer, unless the user wants them measured."""
    names = [name for name in table.names if _CLASS_HEADING.fullmatch(str(name).strip())]
    return [name for name in names if name not in measured]


def columns_not_taken(table: Table, measure: Measure) -> list[Hashable]:
    """Those that a measure of places or of texts has no use for, if it has use for any."""
    if measure.takes == "places":
        taken = place_columns(table.names)
    else:
        taken = [place for place, kind in enumerate(table.kinds) if kind == "nominal"]
    return [name for place, name in enumerate(table.names) if taken and place not in taken]


def constant_columns(table: Table, *, numbers_too: bool) -> list[Hashable]:
    """Those with one value, or none."""
    is_constant = ~varying_columns(table)
    columns = [table.columns[place] for place in np.flatnonzero(is_constant).tolist()]
    return [column.name for column in columns if numbers_too or column.kind == "nominal"]
