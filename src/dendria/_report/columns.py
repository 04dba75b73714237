"""The measured columns: how each was read, and its cells as text."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from dendria._distances.datasets import BitRows, Dataset
from dendria._messages import Listing, Message, message, sentences
from dendria._report.wording import column_name
from dendria._table import Column, Table, table_of_columns
from dendria._types import Array

_MOST_DESCRIBED = 100
_LEVELS_NAMED = 8
_MOST_DECIMALS = 6
_KINDS = {
    "numeric": message("report_numeric", "Number"),
    "nominal": message("report_nominal", "Category"),
    "ordinal": message("report_ordinal", "Ordered category"),
    "symmetric_binary": message("report_symmetric", "Yes/no, where a shared no counts"),
    "asymmetric_binary": message("report_asymmetric", "Yes/no, where a shared no is skipped"),
}
_DATE = message("report_date", "Date")


class Reading(NamedTuple):
    """How one column was read, in words."""

    name: str
    kind: str
    values: str
    n_missing: int


def describe_source(data: Dataset, unmeasured: Sequence[Hashable]) -> Message:
    """What was measured, in a sentence or a few."""
    count = data.n_columns
    if data.holds_distances:
        return message(
            "source_distances",
            "The input was the distances between the rows, so there were no columns to read.",
        )
    if isinstance(data, BitRows):
        return message(
            "source_bits",
            "Each row is a fingerprint of {count:,} bit, read as yes or no.",
            plural="Each row is a fingerprint of {count:,} bits, each read as yes or no.",
            count=count,
        )
    if data.table is None:
        return _sparse_source(count, data.n_cells)
    said = [
        message(
            "source_table",
            "The rows were compared on {count:,} column.",
            plural="The rows were compared on {count:,} columns.",
            count=count - len(unmeasured),
        )
    ]
    if unmeasured:
        names = Listing.of(unmeasured, _LEVELS_NAMED)
        said.append(message("source_unmeasured", "Not measured: {names}.", names=names))
    if count > _MOST_DESCRIBED:
        said.append(message("source_first", "These are the first {count}.", count=_MOST_DESCRIBED))
    return sentences(*said)


def _sparse_source(n_columns: int, n_cells: int) -> Message:
    return sentences(
        message(
            "source_sparse",
            "The input was a sparse matrix of {count:,} column, read as numbers.",
            plural="The input was a sparse matrix of {count:,} columns, all read as numbers.",
            count=n_columns,
        ),
        message(
            "source_stored_cells",
            "It stores {count:,} cell, and the others are 0.",
            plural="It stores {count:,} cells, and the others are 0.",
            count=n_cells,
        ),
    )


def first_columns(data: Dataset, most: int) -> Table | None:
    """A table's first columns. The other forms of data have none to show."""
    if (table := data.table) is None:
        return None
    values = np.asfortranarray(table.values[:, :most])  # they are read column by column
    return table_of_columns(values, table.columns[:most], table.ids, has_names=table.has_names)


def describe_columns(data: Dataset) -> list[Reading]:
    """The reading of each column, up to as many as anyone would look through."""
    table = first_columns(data, _MOST_DESCRIBED)
    return [] if table is None else [*map(_reading, table.columns, table.values.T)]


def _reading(column: Column, cells: Array) -> Reading:
    present = cells[cells == cells]
    kind = _DATE if column.is_date else _KINDS[column.kind]
    values = _values_of(column, present)
    return Reading(column_name(column.name), kind, values, len(cells) - len(present))


def _values_of(column: Column, present: Array) -> str:
    if column.kind != "numeric":
        levels = Listing.of(column.levels, _LEVELS_NAMED)
        if column.kind == "ordinal":
            levels = Listing((" < ".join(levels.items),), levels.n_more)
        return levels.words()
    if len(present) == 0:
        return message("report_no_values", "none")
    low, high = cells_as_text(column, np.array([present.min(), present.max()]))
    if present.min() == present.max():
        return message("report_one_value", "always {value}", value=low)
    return message("report_value_range", "{low} to {high}", low=low, high=high)


def cells_as_text(column: Column, cells: Array) -> list[str]:
    """Each cell much as the user wrote it; empty where it is missing."""
    distinct, places = np.unique(cells, return_inverse=True)
    present = distinct[distinct == distinct]  # NaN is sorted last
    if column.kind != "numeric":
        texts = [column.levels[int(number)] for number in present.tolist()]
    elif column.is_date:
        precision = 0.0 if (present % 1).any() else np.inf
        texts = [column.format(days, precision) for days in present.tolist()]
    else:
        style = _number_style(present)
        texts = [format(number, style) for number in present.tolist()]
    return np.array([*texts, ""], object)[places].tolist()  # type: ignore[no-any-return]


def _number_style(numbers: Array) -> str:
    """The fewest decimals that show every number exactly, or else six digits."""
    if numbers.dtype.kind != "f":
        return "d"
    if float(np.abs(numbers).max(initial=0)) < 1e15:
        wide = numbers.astype(float)
        for decimals in range(_MOST_DECIMALS + 1):
            if (wide.round(decimals).astype(numbers.dtype) == numbers).all():
                return f".{decimals}f"
    return ".6g"
