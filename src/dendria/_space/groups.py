"""Each row's distances to each group of rows, summed up as they are computed."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from dendria._jit import compiled_methods, inline, kernel
from dendria._jit.lanes import LANES, highest, lane_sum, lowest, maximum, minimum, where
from dendria._jit.memory import load, positions_from, spread, stack_array
from dendria._jit.powers import add_square
from dendria._measures.blocks import Comparer
from dendria._messages import message
from dendria._runtime.memory import require_available
from dendria._runtime.progress import SUMMING
from dendria._runtime.resources import thread_count
from dendria._space.space import Space
from dendria._space.tiles import (
    ALL_ROWS,
    TASK_COST,
    reduce_tiles,
    stripes_of,
)
from dendria._types import Array, Floats, Ints

SUM, SQUARES, NEAREST, FARTHEST = range(4)
"""The statistics along the last axis of a summary."""

_Result = TypeVar("_Result")
_SUMMARY_COST = 8
_GROUP_COST = 400


@inline
def _summarise(found: Floats, start: int, stop: int, skip: int, factor: float, out: Floats) -> None:
    total, squares, nearest, farthest = spread(0.0), spread(0.0), spread(math.inf), spread(0.0)
    for at in range(start // LANES * LANES, stop, LANES):
        distances = counted = load(found, at) * factor
        if at < start or at + LANES > stop or at <= skip < at + LANES:
            places = positions_from(at)
            inside = (places >= start) & (places < stop) & (places != skip)
            distances, counted = where(inside, distances, math.inf), where(inside, counted, 0.0)
        total, squares = total + counted, add_square(squares, counted)
        nearest, farthest = minimum(nearest, distances), maximum(farthest, counted)
    out[SUM] += lane_sum(total)
    out[SQUARES] += lane_sum(squares)
    out[NEAREST] = min(out[NEAREST], lowest(nearest))
    out[FARTHEST] = max(out[FARTHEST], highest(farthest))


@compiled_methods
class _Summaries(NamedTuple):
    own_places: Ints
    starts: Ints
    factor: float
    out: Floats
    first_group: Ints
    """Its one entry is the first group that the present tile holds."""

    def take_tile(self, tile: Floats, top: int, left: int, stop: int) -> None:
        starts = self.starts
        group = self.first_group[0] if left > 0 else 0
        while starts[group + 1] <= left:
            group += 1
        self.first_group[0] = group
        while group < len(starts) - 1 and starts[group] < stop:
            first, last = max(starts[group], left) - left, min(starts[group + 1], stop) - left
            for line in range(len(tile)):
                skip = self.own_places[top + line] - left
                _summarise(tile[line], first, last, skip, self.factor, self.out[top + line, group])
            group += 1


@kernel
def _summarise_groups(
    comparer: Comparer,
    queries: Floats,
    own_places: Ints,
    panels: Floats,
    starts: Ints,
    factor: float,
    out: Floats,
) -> None:
    summaries = _Summaries(own_places, starts, factor, out, stack_array(1, np.int64))
    reduce_tiles(comparer, queries, ALL_ROWS, panels, starts[-1], summaries)


class Groups(NamedTuple):
    """The rows of a Space, arranged group by group."""

    space: Space
    rows: Ints
    """For each row here, its number in the Space that it came from."""
    starts: Ints
    """Where each group starts, and at the end the number of rows."""
    unit: float
    """Summaries are in this unit, in which squares of the distances stay within range."""

    @property
    def sizes(self) -> Ints:
        """The number of rows in each group."""
        return np.diff(self.starts)

    @property
    def labels(self) -> Ints:
        """The group of each row here."""
        return np.repeat(np.arange(len(self.starts) - 1), self.sizes)

    def means(self, *, about_first_row: bool = False) -> Space:
        """The means of rows that are points. Measured from the first row, they keep more digits."""
        rows, firsts = self.space.rows, self.starts[:-1]
        offsets = np.add.reduceat(rows - rows[firsts][self.labels], firsts) / self.sizes[:, None]
        origin = rows[0] if about_first_row else 0
        return Space(rows[firsts] - origin + offsets, self.space.comparison)

    def summarise(
        self,
        digest: Callable[[slice, Floats], _Result],
        collect: Callable[[_Result], None],
        queries: Space | None = None,
    ) -> None:
        """Digest the queries' summaries a stripe at a time, and collect the digests in order.

        A summary has a line for each query and group. By default the queries are the groups' own
        rows, and then a row's distance to itself is left out. `digest` may run on a worker.
        """
        space, rows = self.space, None if queries is None else queries.rows
        n_queries = len(space if rows is None else rows)
        cost = len(space) * (space.comparison.cost + _SUMMARY_COST) + len(self.sizes) * _GROUP_COST
        stripes = stripes_of(n_queries, cost, 8 * TASK_COST)  # to outweigh the digest's NumPy calls
        setup = functools.partial(_summariser, self.starts, self.unit, digest, rows)
        space.run(setup, stripes, n_queries * cost, collect, SUMMING, 16 * thread_count())

    def for_each_query(
        self, digest: Callable[[Floats], Array], queries: Space | None = None
    ) -> Array:
        """Summarise with a digest that gives a line for each query, and join the lines."""
        parts: list[Array] = []
        self.summarise(lambda _, summary: digest(summary), parts.append, queries)
        return np.concatenate(parts)


def _summariser(
    starts: Ints,
    unit: float,
    digest: Callable[[slice, Floats], _Result],
    queries: Floats | None,
    space: Space,
) -> Callable[[tuple[int, int]], _Result]:
    comparer, panels = space.comparison.comparer, space.new_panels()
    rows = space.rows if queries is None else queries
    own_places = np.arange(len(rows)) if queries is None else np.full(len(rows), -LANES)

    def summarise(span: tuple[int, int]) -> _Result:
        part, summary = slice(*span), empty_summary(span[1] - span[0], len(starts) - 1)
        _summarise_groups(comparer, rows[part], own_places[part], panels, starts, 1 / unit, summary)
        return digest(part, summary)

    return summarise


def grouped(space: Space, labels: Ints) -> Groups:
    """Arrange rows by their labels, which run from 0 and skip none. Rows with -1 are left out."""
    rows = np.argsort(labels, kind="stable")[np.count_nonzero(labels < 0) :]
    starts = np.concatenate([[0], np.cumsum(np.bincount(labels[rows]))])
    arranged = space.take(rows)
    return Groups(arranged, rows, starts, typical_unit(arranged))


def typical_unit(space: Space) -> float:
    """A power of two near the largest distance from the first row; 1 for ordinary distances."""
    exponent = math.frexp(float(space.against(space, (0, 1)).max()))[1]
    return 1.0 if abs(exponent) < 200 else 2.0 ** max(exponent, -1000)


_POOLING = {SUM: np.add, SQUARES: np.add, NEAREST: np.minimum, FARTHEST: np.maximum}


def empty_summary(n_lines: int, n_groups: int) -> Floats:
    """The summary of no distances."""
    purpose = message(
        "summing_to_clusters", "Summing distances to {count:,} clusters", count=n_groups
    )
    require_available(
        32 * n_lines * n_groups, purpose, message("score_fewer_clusters", "Score fewer clusters.")
    )
    summary = np.zeros((n_lines, n_groups, 4))
    summary[..., NEAREST] = np.inf
    return summary


def pooled(summary: Floats, starts: Ints) -> Floats:
    """A summary with each run of lines, from each start, made one."""
    return np.stack([pool.reduceat(summary[..., at], starts) for at, pool in _POOLING.items()], -1)


def combined(first: Floats, second: Floats) -> Floats:
    """The summary of the distances of two summaries."""
    return np.stack([pool(first[..., at], second[..., at]) for at, pool in _POOLING.items()], -1)
