"""The measured columns: how each was read, and its cells as text."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from dendria._distances.spaces import holds_distances
from dendria._measures.packed import PackedBits
from dendria._report.wording import column_name
from dendria._table import Column, Table
from dendria._text.display import counted, first_few
from dendria._types import Array, Data

_MOST_DESCRIBED = 100
_LEVELS_NAMED = 8
_MOST_DECIMALS = 6
_KINDS = {
    "numeric": "Number",
    "nominal": "Category",
    "ordinal": "Ordered category",
    "symmetric_binary": "Yes/no, where a shared no counts",
    "asymmetric_binary": "Yes/no, where a shared no is skipped",
}


class Reading(NamedTuple):
    """How one column was read, in words."""

    name: str
    kind: str
    values: str
    n_missing: int


def column_count(data: Data) -> int:
    """The number of measured columns; 0 for stored distances."""
    if holds_distances(data):
        return 0
    if isinstance(data, PackedBits):
        return int(data.n_bits)
    return int(data.values.shape[1] if isinstance(data, Table) else data.shape[1])


def describe_source(data: Data, unmeasured: Sequence[Hashable]) -> str:
    """What was measured, in a sentence."""
    count = column_count(data)
    if count == 0:
        return "The input was the distances between the rows, so there were no columns to read."
    if isinstance(data, PackedBits):
        return f"Each row is a fingerprint of {counted(count, 'bit')}, each read as yes or no."
    if not isinstance(data, Table):
        return (
            f"The input was a sparse matrix of {counted(count, 'column')}, all read as numbers. "
            f"It stores {counted(data.nnz, 'cell')}, and the others are 0."
        )
    listed = f" These are the first {_MOST_DESCRIBED}." * (count > _MOST_DESCRIBED)
    others = f" Not measured: {first_few(unmeasured, _LEVELS_NAMED)}." if unmeasured else ""
    return (
        f"The rows were compared on {counted(count - len(unmeasured), 'column')}.{others}{listed}"
    )


def measured_columns(data: Data, most: int) -> list[tuple[Column, Array]]:
    """A table's first columns with their cells. The other forms of data have none to show."""
    if not isinstance(data, Table):
        return []
    return list(zip(data.columns[:most], data.values.T[:most], strict=True))


def describe_columns(data: Data) -> list[Reading]:
    """The reading of each column, up to as many as anyone would look through."""
    return [_reading(*measured) for measured in measured_columns(data, _MOST_DESCRIBED)]


def _reading(column: Column, cells: Array) -> Reading:
    present = cells[cells == cells]
    if column.kind != "numeric":
        values = first_few(
            column.levels, _LEVELS_NAMED, " < " if column.kind == "ordinal" else ", "
        )
    elif len(present) == 0:
        values = "none"
    else:
        low, high = cells_as_text(column, np.array([present.min(), present.max()]))
        values = f"always {low}" if present.min() == present.max() else f"{low} to {high}"
    kind = "Date" if column.is_date else _KINDS[column.kind]
    return Reading(column_name(column.name), kind, values, len(cells) - len(present))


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
