"""The two rows whose distance is being worked out, and the pieces that every working is made of."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from dendria._distances.api import distances
from dendria._explain.subject import COLUMN, Subject
from dendria._messages import message
from dendria._text.display import Grid, Working
from dendria._types import Floats, Ints


@dataclasses.dataclass(frozen=True)
class Pair:
    """Two rows, the columns that both have, and their distance."""

    subject: Subject
    rows: list[int]
    columns: Ints
    distance: float

    @property
    def names(self) -> list[str]:
        """The names of the two rows."""
        names = [self.subject.names[row] for row in self.rows]
        if all(
            type(self.subject.data.ids[row]) is int for row in self.rows
        ):  # bare numbers would pass for cells
            return [message("explain_numbered_row", "row {number}", number=name) for name in names]
        return names

    @property
    def cells(self) -> Floats:
        """The two rows after any scaling, in the shared columns."""
        return self.subject.scaled[self.rows][:, self.columns]

    def by_column(self, metric: str) -> Floats:
        """The distance on each column alone."""
        return np.array([distances(cells, metric=metric).condensed[0] for cells in self.cells.T])

    def weights(self) -> Floats:
        """The weight of each shared column."""
        return self.subject.weights[self.columns]

    def grid(self, working: Mapping[str, Any], cells: Floats | None = None) -> Grid:
        """A line for each column: its name, its two cells and the working."""
        subject, lines = self.subject, []
        for place, column in enumerate(self.columns.tolist()):
            two = (self.cells if cells is None else cells)[:, place].tolist()
            if cells is not None or subject.encoder.scale is None:
                two = [subject.table.columns[column].shown(float(cell)) for cell in two]
            steps = (step[place] for step in working.values())
            lines.append([subject.column_names[column], *two, *steps])
        return Grid([COLUMN, *self.names, *working], lines)

    def sum_text(self, terms: Iterable[float]) -> str:
        """Such as ``100 + 9 + 1``."""
        return " + ".join(map(self.subject.number, terms)).replace("+ -", "- ")

    def scaled_up(self, total: str) -> str:
        """A sum over the shared columns, made to stand for all columns."""
        n_all, n_shared = np.count_nonzero(self.subject.weights), np.count_nonzero(self.weights())
        return total if n_shared == n_all else f"({total}) × {n_all}/{n_shared}"

    def result(self, formula: str, *before: str) -> Working:
        """The last line of the working."""
        value = self.subject.number(self.distance)
        line = message(
            "explain_result", "distance = {formula} = {value}", formula=formula, value=value
        )
        return Working([*before, line])

    def from_similarity(self, steps: Iterable[str]) -> Working:
        """The last lines, for a distance that is 1 minus the similarity that these steps give."""
        similarity = message(
            "explain_similarity_is", "similarity = {steps}", steps=" = ".join(steps)
        )
        return self.result(message("explain_complement", "1 - similarity"), similarity)
