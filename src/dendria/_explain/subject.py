"""The rows that are being explained, and what every topic asks of them."""

import dataclasses
import functools
import numbers
from collections.abc import Hashable
from typing import Any

import numpy as np

from dendria._distances.datasets import BitRows, Dataset, TableRows
from dendria._errors import InputError
from dendria._measures.catalogue import find_measure
from dendria._measures.encoder import Encoder
from dendria._measures.measure import Measure
from dendria._measures.scaling import standardize
from dendria._measures.weights import weights_for
from dendria._messages import Argument, Listing, Message, message
from dendria._table import Table
from dendria._text.display import number_text
from dendria._types import Floats

MOST_ROWS = 20
"""More rows than this are neither shown as a matrix nor listed in full."""
MOST_IN_TREE = 1000
MOST_COLUMNS = 40

# Headings that several topics use.
COLUMN = message("explain_column", "column")
MEASURE = message("explain_measure", "measure")
DISTANCE = message("explain_distance", "distance")

_MOST_UNPACKED_CELLS = 10**7


@dataclasses.dataclass(frozen=True)
class Subject:
    """Some rows or their distances, the measure, and how to print numbers."""

    data: Dataset
    encoder: Encoder
    decimals: int

    @property
    def table(self) -> Table:
        """The rows, for the topics that look at columns."""
        if self.data.table is None:
            raise InputError(
                "explain_no_columns",
                "Stored distances have no columns to work from. Give the rows, or explain a tree "
                "with {agnes} or {diana}.",
                agnes=Argument("method", "agnes"),
                diana=Argument("method", "diana"),
            )
        return self.data.table

    @functools.cached_property
    def measure(self) -> Measure | None:
        """The catalogue entry; None for a function and for stored distances."""
        if self.data.holds_distances or callable(self.encoder.metric):
            return None
        return find_measure(self.encoder.metric)

    @property
    def measure_name(self) -> str:
        """Such as ``euclidean (欧氏距离)``."""
        if self.measure is None:
            return message("explain_your_function", "your function")
        return titled(self.measure)

    @property
    def matrix_caption(self) -> Message:
        """A sentence that says where the distances come from."""
        if self.data.holds_distances:
            return message("explain_stored_matrix", "These are the distances between the rows.")
        if self.encoder.scale:
            return message(
                "explain_scaled_matrix",
                "These are the distances between the standardised rows, by {measure}.",
                measure=self.measure_name,
            )
        return message(
            "explain_matrix",
            "These are the distances between the rows, by {measure}.",
            measure=self.measure_name,
        )

    @functools.cached_property
    def names(self) -> list[str]:
        """The name of each row."""
        return [str(name) for name in self.data.ids]

    @functools.cached_property
    def column_names(self) -> list[str]:
        """The name of each column."""
        return [str(name) for name in self.table.names]

    @functools.cached_property
    def scaled(self) -> Floats:
        """The cells as the measure gets them."""
        scale = self.encoder.scale
        return standardize(self.table, scale=scale) if scale else self.table.values.astype(float)

    @functools.cached_property
    def weights(self) -> Floats:
        """The columns' weights that came with the measure; otherwise 1."""
        return weights_for(getattr(self.encoder.metric, "weights", None), self.table.names)

    def square(self, **changes: Any) -> Floats:
        """The matrix of distances, with any changes to the encoder."""
        space = self.data.space(dataclasses.replace(self.encoder, **changes))
        return space.against(space, (0, len(space)))

    def distance(self, pair: list[int], **changes: Any) -> float:
        """The distance of two rows, under what was fitted on all of them."""
        space = self.data.space(dataclasses.replace(self.encoder, **changes))
        two = dataclasses.replace(space.take(np.array(pair)), ids=[space.ids[row] for row in pair])
        return float(two.condensed()[0])

    def number(self, value: float) -> str:
        """A number for a sentence or a formula."""
        return number_text(float(value), self.decimals)

    def find_row(self, wanted: Hashable) -> int:
        """The row of this name, or failing that of this number."""
        found = [row for row, name in enumerate(self.names) if name == str(wanted)]
        if not found and isinstance(wanted, numbers.Integral) and 0 <= int(wanted) < len(self.data):
            return int(wanted)
        if len(found) == 1:
            return found[0]
        remedy = message(
            "explain_name_a_row",
            "Give a name that one row has. They begin {names}.",
            names=Listing(tuple(self.names[:5])),
        )
        if not found:
            raise InputError(
                "explain_no_such_row",
                "No rows are named {row!r}. {remedy}",
                row=wanted,
                remedy=remedy,
            )
        raise InputError(
            "explain_ambiguous_row",
            "{count} rows are named {row!r}. {remedy}",
            count=len(found),
            row=wanted,
            remedy=remedy,
        )

    def require_few_rows(self, most: int) -> None:
        """Refuse more rows than anyone would follow through every step."""
        if len(self.data) > most:
            raise InputError(
                "explain_many_rows",
                "Every step can be shown for up to {most} rows, but there are {count:,}. "
                "A tree's first and last steps can be shown for up to {most_in_tree:,}. "
                "Take fewer rows, or explain one pair ({pair}).",
                most_in_tree=MOST_IN_TREE,
                most=MOST_ROWS,
                count=len(self.data),
                pair=Argument("pair"),
            )

    def require_few_columns(self) -> None:
        """Refuse more columns than anyone would add up."""
        if (n_columns := len(self.table.names)) > MOST_COLUMNS:
            raise InputError(
                "explain_many_columns",
                "Up to {most} columns can be worked through, but there are {count:,}. "
                "Take a few of them, or explain only the tree with {agnes}.",
                most=MOST_COLUMNS,
                count=n_columns,
                agnes=Argument("method", "agnes"),
            )


def titled(measure: Measure) -> str:
    """A measure's name with its Chinese term."""
    return message("explain_titled", "{name} ({term})", name=measure.name, term=measure.term)


def plain_rows(data: Dataset) -> Dataset:
    """A table or distances, which are the two forms that the topics read."""
    if data.table is not None or data.holds_distances:
        return data
    cells = data.cells()
    if len(cells.ids) * len(cells.names) > _MOST_UNPACKED_CELLS:
        raise InputError(
            "explain_many_cells",
            "{count:,} such rows are too many to explain. Take a few.",
            count=len(cells.ids),
        )
    if isinstance(data, BitRows):
        return TableRows(data.unpacked())
    return TableRows(Table(cells.values.toarray()))
