"""The rows of a matrix, or its columns: their order, their gaps and what is drawn beside them."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from dendria._types import Floats, Ids, Ints
from dendria.plot import _canvas as canvas
from dendria.plot._canvas import MOST_NAMED, MOST_WHOLE
from dendria.plot._grouping import MOST_MARKED, Grouping, Runs, runs_of
from dendria.plot._strips import Strip

_GAP_INCHES, _UNNAMED_INCHES = 0.05, 6.5
_MOST_GAP_SHARE = 0.15


class Part(NamedTuple):
    """Some rows that stay together, and the linkage matrix that numbers them in this order."""

    rows: Ints
    linkage: Floats | None = None


@dataclasses.dataclass(frozen=True)
class Side:
    """A *position* counts rows in the drawn order. A *place* on the axis also counts the gaps."""

    names: Ids
    order: Ints
    parts: Sequence[Part] = ()
    grouping: Grouping | None = None
    strips: Sequence[Strip] = ()
    supports: Sequence[str] = ()
    named: bool | Ints | None = None
    """Whether to write all names, or the rows to name. None writes all if they fit."""
    has_gaps: bool = True

    @functools.cached_property
    def breaks(self) -> Ints:
        """The positions that have a gap before them: between parts, or else between clusters."""
        n_rows = len(self.order)
        if len(self.parts) > 1:
            return np.cumsum([len(part.rows) for part in self.parts[:-1]])
        if self.grouping is None or not self.has_gaps:
            return np.empty(0, np.int64)
        labels = self.grouping.labels[self.order]
        changes = np.flatnonzero(np.diff(labels)) + 1
        if len(changes) < MOST_MARKED:
            return changes
        is_long = np.diff(changes, prepend=0, append=n_rows) >= n_rows / MOST_MARKED
        return changes[is_long[:-1] | is_long[1:]]

    @functools.cached_property
    def gap(self) -> float:
        """The width of a gap, in rows."""
        share = min(_GAP_INCHES / self.inches(3), _MOST_GAP_SHARE / len(self.blocks_from))
        return share * len(self.order)

    @property
    def blocks_from(self) -> Ints:
        """The first position of each stretch between gaps."""
        return np.append(0, self.breaks)

    @property
    def blocks(self) -> Floats:
        """The places at which each such stretch starts and stops."""
        lasts = np.append(self.breaks, len(self.order)) - 1
        return np.column_stack([self.places(self.blocks_from) - 0.5, self.places(lasts) + 0.5])

    @property
    def limits(self) -> tuple[float, float]:
        """The places at which the axis starts and stops."""
        return -0.5, float(self.blocks[-1, 1])

    @functools.cached_property
    def lines_from(self) -> Ints:
        """The first position of each line of pixels. None holds rows from both sides of a gap."""
        return np.union1d(canvas.even_steps(len(self.order)), self.breaks)

    @property
    def edges(self) -> Floats:
        """The places between those lines."""
        return np.append(self.places(self.lines_from) - 0.5, self.limits[1])

    @property
    def sample(self) -> Ints:
        """One row for each line."""
        return self.order[self.lines_from]

    def places(self, positions: Any) -> Floats:
        """Where these positions lie on the axis."""
        places: Floats = positions + self.gap * np.searchsorted(self.breaks - 0.5, positions)
        return places

    def runs(self, grouping: Grouping) -> Runs:
        """The stretches of one cluster in the drawn order."""
        return runs_of(grouping.labels[self.order], self.places(np.arange(len(self.order))), 1)

    def averaged(self, values: Floats) -> Floats:
        """For each line, the mean of those of its rows' values that are not missing."""
        values = values[self.order]
        if len(values) <= MOST_WHOLE:
            return values
        counts = np.add.reduceat(~np.isnan(values), self.lines_from)
        sums: Floats = np.add.reduceat(np.nan_to_num(values), self.lines_from)
        return sums / np.where(counts, counts, np.nan)

    def inches(self, least: float) -> float:
        """The length at which all can be named, if they are to be and are few enough for that."""
        n_names = len(self.names)
        length = max(least, canvas.NAME_INCHES * n_names)
        if n_names > MOST_NAMED:
            return _UNNAMED_INCHES
        return length if self.named is None or self.named is True else min(length, _UNNAMED_INCHES)
