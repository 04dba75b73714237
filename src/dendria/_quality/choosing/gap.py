"""The gap statistic: how much tighter clusters are than those of an evenly filled box.

Tibshirani, Walther and Hastie (2001), JRSS B 63, 411-423, with the box along the principal axes.
"""

import numpy as np

from dendria._quality.points import space_of_points, tree_of_space, within_squares
from dendria._tree.linkages import Linkage
from dendria._types import Floats, Ints

MOST_ROWS = 500

_BOXES = 10
_LEAST_SHARE = 1e-12  # of the total sum of squares; clusters of equal rows have none


def gap_statistic(points: Floats, cuts: list[Ints], rule: Linkage) -> tuple[Floats, Floats]:
    """The gap of each labelling of points on principal axes, and its standard error."""
    if not points.size:
        return np.zeros(len(cuts)), np.zeros(len(cuts))
    floor = _LEAST_SHARE * (points**2).sum()

    def log_squares(rows: Floats, labellings: list[Ints]) -> Floats:
        return np.log([max(within_squares(rows, labels), floor) for labels in labellings])

    random, widths = np.random.default_rng(0), np.ptp(points, axis=0)
    ks = [len(np.unique(labels[labels >= 0])) for labels in cuts]
    boxes = np.empty((_BOXES, len(cuts)))
    for scores in boxes:
        box = random.random(points.shape) * widths
        tree = tree_of_space(space_of_points(box), rule)
        scores[:] = log_squares(box, [tree.cut(k).labels for k in ks])
    errors = boxes.std(axis=0) * np.sqrt(1 + 1 / _BOXES)
    return boxes.mean(axis=0) - log_squares(points, cuts), errors
