"""Columns of the source that the user asks to see and search beside the analysis's own."""

import os
from collections.abc import Hashable, Iterable

from dendria._analysis.result import Analysis
from dendria._distances.datasets import dataset_of
from dendria._errors import InputError
from dendria._export.api import analysed_rows
from dendria._messages import Argument
from dendria._table import Table, read_table, sheet_of
from dendria._table.sheet import Field
from dendria._types import Data


def source_of(analysis: Analysis, data: Data) -> Table | None:
    """The table with the analysed rows; None if what was clustered are not the rows of a table."""
    if "transpose" in analysis.choices or dataset_of(analysis.data).table is None:
        return None
    if data is None:
        raise InputError(
            "report_carry_needs_data",
            "An analysis keeps only the columns that it uses. To carry others along, also pass the "
            "table that was analysed, or its file, as data=.",
        )
    if isinstance(data, str | os.PathLike):
        data = read_table(data, strict=False, verbatim=True)
    return analysed_rows(dataset_of(data), analysis.tree.ids)


def carried_fields(source: Table | None, names: Iterable[Hashable]) -> list[Field]:
    """The named columns, each once."""
    if source is None or source.holds_distances:
        raise InputError(
            "report_nothing_to_carry",
            "Columns can be carried along only where the rows of a table are clustered. "
            "Leave out {option}.",
            option=Argument("carry"),
        )
    return list(dict.fromkeys(map(sheet_of(source).find, names)))
