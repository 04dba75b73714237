"""Rows together with a way to compare them.

A Space holds one short array for each row, and algorithms are free to copy and reorder those. For
most measures it is the prepared row itself. For stored distances, sparse rows and users' functions
it only says which row is meant. Work is cut into stateless blocks, which `run_tasks` executes.
"""

import dataclasses
import functools
import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from dendria._errors import InputError
from dendria._measures.blocks import make_panels
from dendria._measures.measure import Comparison
from dendria._progress import stage
from dendria._resources import require_memory, run_tasks, spans
from dendria._space.tiles import (
    TILE_ROWS,
    find_nearest_later,
    row_offset,
    stripes_of,
    write_distances,
)
from dendria._types import Array, Floats, Ids, Ints

LARGEST_DISTANCE = 1e300
"""Sums of distances up to this stay finite."""

_STRIPE_CELLS = 2**21
_WRITING_COST = 8


@dataclasses.dataclass(frozen=True)
class Space:
    """Answers which distances lie between these rows and those."""

    rows: Floats
    comparison: Comparison
    ids: Ids = ()
    """For error messages, which arise before rows are reordered."""

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, members: Ints) -> Self:
        """The listed rows, in that order."""
        return type(self)(np.take(self.rows, members, axis=0), self.comparison)

    def new_panels(self) -> Floats:
        """All rows, laid out for being compared with."""
        return make_panels(self.rows, np.arange(len(self)))

    @functools.cached_property
    def _panels(self) -> Floats:
        return self.new_panels()

    def condensed(self, dtype: Any = np.float64, span: tuple[int, int] | None = None) -> Array:
        """The distance of every pair, each row with the rows after it.

        A span of rows gives their part of that. Consecutive spans join up to the whole.
        """
        n_rows = len(self)
        start, stop = span or (0, n_rows)
        skipped = math.comb(n_rows, 2) - math.comb(n_rows - start, 2)
        size = math.comb(n_rows - start, 2) - math.comb(n_rows - stop, 2)
        remedy = "agnes and diana need no stored distances: pass them the rows."
        require_memory(size * np.dtype(dtype).itemsize, f"The distances of {n_rows:,} rows", remedy)
        out, numbers = np.empty(size, dtype), np.arange(start, stop)
        self._write(self, start, numbers + 1, row_offset(numbers, n_rows) - skipped, out)
        return out

    def against(self, others: "Space", span: tuple[int, int], dtype: Any = np.float64) -> Array:
        """The matrix of distances from a span of these rows to all rows of `others`."""
        shape = (span[1] - span[0], len(others))
        purpose, remedy = f"A {shape[0]:,} × {shape[1]:,} matrix", "Work on fewer rows at a time."
        require_memory(shape[0] * shape[1] * np.dtype(dtype).itemsize, purpose, remedy)
        out, numbers = np.empty(shape, dtype), np.arange(shape[0])
        self._write(others, span[0], np.zeros_like(numbers), numbers * shape[1], out.reshape(-1))
        return out

    def stripes(self, others: "Space") -> Iterator[tuple[int, Floats]]:
        """The matrix against `others` a few rows at a time, each block with its first row."""
        for span in spans(0, len(self), max(TILE_ROWS, _STRIPE_CELLS // len(others))):
            yield span[0], self.against(others, span)

    def nearest_later(self) -> tuple[Ints, Floats]:
        """For each row, the nearest of the rows after it and its distance."""
        neighbours, distances = np.arange(len(self)), np.full(len(self), np.inf)
        arguments = (self.comparison.comparer, self.rows, self.new_panels())
        run_tasks(
            lambda span: find_nearest_later(*arguments, span, neighbours, distances),
            stripes_of(len(self), len(self) * self.comparison.cost / 2),
        )
        return neighbours, distances

    def require_defined(self, others: "Space") -> None:
        """Refuse rows of which some pair has no distance. Algorithms rely on finite distances."""
        if self.comparison.undefined is not None:
            with stage("Checking pairs", len(self)) as report:
                for first, _ in self.stripes(others):
                    report(first)

    def raise_failure(self) -> None:
        """Raise what a user's function raised, if it did."""
        if self.comparison.failures:
            raise self.comparison.failures[0]

    def _write(self, others: "Space", first: int, firsts: Ints, offsets: Ints, out: Array) -> None:
        """Fill `out` for the rows from `first`, as `write_distances` does."""
        comparer, panels, queries = self.comparison.comparer, others._panels, self.rows[first:]
        limit = min(LARGEST_DISTANCE, float(np.finfo(out.dtype).max))
        checked = self.comparison.undefined is not None or limit < LARGEST_DISTANCE

        def write(span: tuple[int, int]) -> int | None:
            part = slice(*span)
            write_distances(
                comparer, queries[part], panels, len(others), firsts[part], offsets[part], out
            )
            start = offsets[span[0]] + firsts[span[0]]
            written = out[start : offsets[span[1] - 1] + len(others)]
            if checked and not written.max(initial=0) <= limit:
                return int(start + np.argmin(written <= limit))
            return None

        cost = (len(others) - firsts.mean()) * (self.comparison.cost + _WRITING_COST)
        faults = run_tasks(write, stripes_of(len(firsts), cost))
        self.raise_failure()
        for place in faults:
            if place is not None:
                row = int(np.searchsorted(offsets + firsts, place, side="right")) - 1
                self._refuse(self.ids[first + row], others.ids[place - offsets[row]], out[place])

    def _refuse(self, first: Any, second: Any, value: np.floating[Any]) -> None:
        reason = self.comparison.undefined
        if not np.isnan(value):
            reason = f"it is too large for {value.dtype}. Rescale the columns."
        raise InputError(
            f"Rows {first!r} and {second!r} have no {self.comparison.name} distance: {reason}"
        )
