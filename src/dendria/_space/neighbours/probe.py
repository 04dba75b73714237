"""Whether a k-d tree would pay.

That depends less on the number of columns than on how the rows lie in them, so it is tried out.
"""

import math

import numpy as np

from dendria._jit import kernel
from dendria._jit.lanes import LANES, lane_sum, lowest, minimum, where
from dendria._jit.memory import spread
from dendria._space.neighbours.kdtree import LEAF_PANELS, KDTree, build_kd_tree
from dendria._types import Floats

_TRIALS = 16


@kernel
def _count_leaves_in_reach(tree: KDTree, place: int) -> float:
    reach, count = spread(math.inf), spread(0.0)
    for leaf in range(len(tree.points) // LEAF_PANELS):
        for squares in tree.to_leaf(place, leaf):
            reach = minimum(where(squares > 0.0, squares, math.inf), reach)
    for panel in range(tree.first_leaf // LANES, len(tree.lows)):
        count += where(tree.to_boxes(place, panel) < lowest(reach), 1.0, 0.0)
    return float(lane_sum(count))


def leaves_per_search(rows: Floats) -> float:
    """How many leaves of the rows' k-d tree a search for a nearest neighbour has to open."""
    tree, _ = build_kd_tree(rows)
    places = np.linspace(0, len(rows) - 1, 2 * _TRIALS + 1)[1::2].astype(int).tolist()
    return sum(_count_leaves_in_reach(tree, place) for place in places) / _TRIALS
