"""How faithfully a tree's heights keep the distances."""

import functools
import math
from collections.abc import Callable

import numpy as np

from dendria._errors import InputError
from dendria._jit import kernel
from dendria._jit.memory import stack_array, unsigned
from dendria._measures.blocks import Comparer
from dendria._messages import Wording
from dendria._quality.tree_data import placed_tree_and_space
from dendria._space.space import Space
from dendria._space.tiles import (
    TILE_CELLS,
    TILE_COLUMNS,
    TILE_ROWS,
    fill_tile,
    panel_start,
    stripes_of,
)
from dendria._tree.tree import Tree
from dendria._tree.walks import HEIGHT, leaf_places
from dendria._types import Data, Floats, Ints

_MOMENTS_COST = 40
_UNDEFINED = Wording(
    "no_cophenetic_correlation",
    "The heights or the distances are all equal, so they have no correlation.",
)


@kernel
def _add_moments(
    comparer: Comparer,
    rows: Floats,
    panels: Floats,
    span: tuple[int, int],
    separators: Ints,
    heights: Floats,
    origin: float,
    factor: float,
    moments: Floats,
) -> None:
    """Sum x, y, x², y² and xy, for the distance x and height y of pairs in the drawn order."""
    tile = stack_array(TILE_CELLS, np.float64).reshape(TILE_ROWS, TILE_COLUMNS)
    joins = stack_array(TILE_ROWS, np.int64)
    for top in range(span[0], span[1], TILE_ROWS):
        for query in range(TILE_ROWS):
            joins[query] = 0
        for left in range(panel_start(top), len(rows), TILE_COLUMNS):
            fill_tile(comparer, rows[top : span[1]], panels, left, tile)
            for query in range(min(TILE_ROWS, span[1] - top)):
                latest, x_sum, y_sum, xx, yy, xy = joins[query], 0.0, 0.0, 0.0, 0.0, 0.0
                for other in range(max(left, top + query + 1), min(left + TILE_COLUMNS, len(rows))):
                    latest = max(latest, separators[unsigned(other - 1)])
                    x = (tile[query, unsigned(other - left)] - origin) * factor
                    y = heights[unsigned(latest)]
                    x_sum, y_sum, xx, yy, xy = (
                        x_sum + x,
                        y_sum + y,
                        xx + x * x,
                        yy + y * y,
                        xy + x * y,
                    )
                joins[query] = latest
                for place, moment in enumerate((x_sum, y_sum, xx, yy, xy)):
                    moments[place] += moment


def _moment_finder(
    tables: tuple[Ints, Floats, float, float], space: Space
) -> Callable[[tuple[int, int]], Floats]:
    comparer, panels = space.comparison.comparer, space.new_panels()

    def moments_of(span: tuple[int, int]) -> Floats:
        moments = np.zeros(5)
        _add_moments(comparer, space.rows, panels, span, *tables, moments)
        return moments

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
    tree, space = placed_tree_and_space(tree, data, "cophenetic_correlation")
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
