"""Distances from a file, as a `Table`."""

from functools import cached_property

import numpy as np

from dendria._messages import Message, message
from dendria._runtime.memory import require_available
from dendria._table.column import Column
from dendria._table.notes import FILE_HOLDS_DISTANCES
from dendria._table.pair_file import Pairs
from dendria._table.sheet import Field, Sheet
from dendria._table.table import Table
from dendria._text.display import html_of, summary_of
from dendria._types import Array, Ids

_KEEP_CONDENSED = message(
    "keep_condensed",
    "Pass the table itself to agnes, diana or Distances.from_square.",
    shell="Give the file to 'dendria cluster', which needs no matrix.",
)


class DistanceTable(Table):
    """A square of distances, with a column for each row."""

    holds_distances = True

    def __init__(self, ids: Ids, notes: list[Message]) -> None:
        self.ids, self.has_names = ids, not isinstance(ids, range)
        self.notes = (*notes, FILE_HOLDS_DISTANCES(n_rows=len(ids)))
        self._name_columns(tuple(Column(name, "numeric") for name in ids))

    @cached_property
    def sheet(self) -> Sheet:
        """The columns of the square."""
        columns = zip(self.ids, self.values.T, strict=True)
        return Sheet([Field(*column, range(len(self))) for column in columns], self.has_names)

    def __len__(self) -> int:
        return len(self.ids)


class SquareTable(DistanceTable):
    """Distances that are held in full."""

    def __init__(self, values: Array, ids: Ids, notes: list[Message]) -> None:
        super().__init__(ids, notes)
        self.values = values
        self.values.flags.writeable = False


class CondensedTable(DistanceTable):
    """Distances that stay in their file. Only asking for `values` makes the square."""

    def __init__(self, pairs: Pairs, notes: list[Message]) -> None:
        super().__init__(pairs.ids, notes)
        self.pairs = pairs

    @cached_property
    def values(self) -> Array:  # type: ignore[override]
        """The square."""
        n_rows = len(self)
        purpose = message("square_of_pairs", "A {n_rows:,} × {n_rows:,} matrix", n_rows=n_rows)
        require_available(8 * n_rows**2, purpose, _KEEP_CONDENSED)
        square = np.zeros((n_rows, n_rows))
        start = 0
        for after in range(1, n_rows):
            later = self.pairs.condensed[start : start + n_rows - after]
            square[after - 1, after:] = square[after:, after - 1] = later
            start += len(later)
        square.flags.writeable = False
        return square

    def _repr_html_(self) -> str:
        return html_of([summary_of(self)])
