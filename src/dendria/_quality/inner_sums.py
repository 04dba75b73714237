"""Each row's distances to the others of its group. Pairs of different groups are hardly visited."""

from typing import NamedTuple

import numpy as np

from dendria._jit import compiled_methods, kernel
from dendria._jit.lanes import LANES
from dendria._measures.blocks import Comparer
from dendria._runtime.resources import run_tasks
from dendria._space.groups import Groups
from dendria._space.tiles import ALL_ROWS, TILE_ROWS, reduce_tiles, stripes_of
from dendria._types import Floats, Ints


@compiled_methods
class _InnerSums(NamedTuple):
    """The `Reducer` for one tile of queries, against the rows from `origin` on."""

    first: int
    origin: int
    bounds: Ints
    """Where each row's group starts and stops."""
    sums: Floats

    def take_tile(self, tile: Floats, top: int, left: int, stop: int) -> None:
        left, stop = left + self.origin, stop + self.origin
        for line in range(len(tile)):
            row, total = self.first + line, 0.0
            for other in range(max(left, self.bounds[row, 0]), min(stop, self.bounds[row, 1])):
                total += tile[line, other - left] if other != row else 0.0
            self.sums[row] += total


@kernel
def _add_inner_sums(
    comparer: Comparer,
    rows: Floats,
    panels: Floats,
    bounds: Ints,
    span: tuple[int, int],
    sums: Floats,
) -> None:
    for first in range(span[0], span[1], TILE_ROWS):
        stop = min(first + TILE_ROWS, span[1])
        skipped = bounds[first, 0] // LANES
        n_others = bounds[stop - 1, 1] - skipped * LANES
        reducer = _InnerSums(first, skipped * LANES, bounds, sums)
        others = panels[skipped : (bounds[stop - 1, 1] + LANES - 1) // LANES]
        reduce_tiles(comparer, rows[first:stop], ALL_ROWS, others, n_others, reducer)


def inner_sums(groups: Groups) -> Floats:
    """For each row of the groups, the sum of its distances to the others of its own."""
    space, labels = groups.space, groups.labels
    bounds = np.column_stack([groups.starts[labels], groups.starts[labels + 1]])
    arguments = (space.comparison.comparer, space.rows, space.new_panels(), bounds)
    sums = np.zeros(len(space))
    stripes = stripes_of(len(space), (groups.sizes.max() + TILE_ROWS) * space.comparison.cost)
    run_tasks(lambda span: _add_inner_sums(*arguments, span, sums), stripes)
    space.raise_failure()
    return sums
