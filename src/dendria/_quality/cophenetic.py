"""How faithfully a tree's heights keep the distances."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dendria._errors import InputError
from dendria._jit import compiled_methods, kernel
from dendria._jit.memory import unsigned
from dendria._measures.blocks import Comparer
from dendria._messages import Wording
from dendria._quality.tree_data import dataset_for, placed_tree_and_space, require_whole
from dendria._space.space import Space
from dendria._space.tiles import reduce_tiles, stripes_of
from dendria._tree.tree import Tree
from dendria._tree.walks import HEIGHT, leaf_places
from dendria._types import Data, Floats, Ints

_MOMENTS_COST = 40
_UNDEFINED = Wording(
    "no_cophenetic_correlation",
    "The heights or the distances are all equal, so they have no correlation.",
)


@compiled_methods
class _Moments(NamedTuple):
    """The `Reducer` that sums x, y, x², y² and xy, for the distance x and height y of each pair.

    The rows are in the drawn order, so a pair joins at the latest merge between them.
    """

    separators: Ints
    heights: Floats
    origin: float
    factor: float
    first: int
    joins: Ints
    """For each query, the latest merge between it and the rows so far."""
    sums: Floats

    def take_tile(self, tile: Floats, top: int, left: int, stop: int) -> None:
        for line in range(len(tile)):
            latest = self.joins[top + line]
            x_sum = y_sum = xx = yy = xy = 0.0
            for other in range(max(left, self.first + top + line + 1), stop):
                latest = max(latest, self.separators[unsigned(other - 1)])
                x = (tile[line, unsigned(other - left)] - self.origin) * self.factor
                y = self.heights[unsigned(latest)]
                x_sum += x
                y_sum += y
                xx += x * x
                yy += y * y
                xy += x * y
            self.joins[top + line] = latest
            for place, moment in enumerate((x_sum, y_sum, xx, yy, xy)):
                self.sums[place] += moment


@kernel
def _add_moments(
    comparer: Comparer, queries: Floats, panels: Floats, n_rows: int, moments: _Moments
) -> None:
    reduce_tiles(comparer, queries, moments.first, panels, n_rows, moments)


def _moment_finder(
    tables: tuple[Ints, Floats, float, float], space: Space
) -> Callable[[tuple[int, int]], Floats]:
    comparer, panels = space.comparison.comparer, space.new_panels()

    def moments_of(span: tuple[int, int]) -> Floats:
        queries = space.rows[slice(*span)]
        moments = _Moments(*tables, span[0], np.zeros(len(queries), np.int64), np.zeros(5))
        _add_moments(comparer, queries, panels, len(space), moments)
        return moments.sums

    return moments_of


def cophenetic_correlation(tree: Tree, data: Data) -> float:
    """Correlate the distance of each pair with the height at which the tree joins it.

    Near 1, the tree is a faithful picture of the distances. No matrix is stored.

    Parameters
    ----------
    tree : Tree
    data : rows in any form, or Distances
        What the tree was built from. Rows are compared by the tree's own measure.

    Returns
    -------
    float

    Examples
    --------
    >>> import dendria as dn
    >>> values = [0, 1, 2, 10, 11]
    >>> round(dn.cophenetic_correlation(dn.agnes(values), values), 3)
    0.982
    """
    require_whole(tree, "cophenetic_correlation")
    tree, space = placed_tree_and_space(tree, dataset_for(tree, data))
    space = space.take(tree.order)
    linkage = tree.linkage_matrix
    heights, n_pairs = linkage[:, HEIGHT], math.comb(len(tree), 2)
    if n_pairs == 0 or heights.min() == heights.max():
        raise InputError(_UNDEFINED())
    # Measured from typical values and in units of the top height, the sums lose no digits.
    origin, factor = float(np.median(space.against(space, (0, 1))[0, 1:])), 1 / heights.max()
    tables = (leaf_places(linkage)[1], (heights - heights[-1]) * factor, origin, factor)
    cost = len(tree) * (space.comparison.cost + _MOMENTS_COST) / 2
    moments: list[Floats] = []
    setup = functools.partial(_moment_finder, tables)
    space.run(setup, stripes_of(len(tree), cost), len(tree) * cost, moments.append)
    x, y, xx, yy, xy = np.sum(moments, axis=0) / n_pairs
    if not xx > x * x:
        raise InputError(_UNDEFINED())
    return float(np.clip((xy - x * y) / math.sqrt((xx - x * x) * (yy - y * y)), -1, 1))
