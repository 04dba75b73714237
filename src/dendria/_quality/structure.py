"""Whether rows fall into clusters at all.

Any cloud of points can be cut into pieces with a decent silhouette. So a sample of the rows is laid
out as points, and its best cuts are held against those of evenly filled boxes of the same spread.
The idea is that of the gap statistic: Tibshirani, Walther and Hastie (2001), JRSS B 63, 411-423.
"""

import numpy as np

from dendria._hierarchy.agglomerative import agnes
from dendria._measures.encoder import Encoder
from dendria._quality.cuts import each_cut_scored
from dendria._quality.embedding import classical_scaling, evenly_spaced
from dendria._results.spaces import space_of
from dendria._space.space import Space
from dendria._table import Table
from dendria._types import Floats

_SAMPLE = 300
_AXES = 30
_BOXES = 12
_MARGIN = 3.0  # standard deviations of the boxes' silhouettes
_COUNTS = (2, 3, 4, 6, 9, 14, 20)


def _silhouettes(points: Floats) -> Floats:
    table = Table(points)
    tree = agnes(table, linkage="ward")
    cuts = [tree.cut(k=k).labels for k in _COUNTS if k <= len(points) // 3]
    scored = each_cut_scored(space_of(table, Encoder()), cuts)
    return np.array([cut.silhouettes.mean() for cut in scored])


def has_structure(space: Space) -> bool:
    """Whether some cut stands out from what rows without clusters would give."""
    sample = space.take(evenly_spaced(space, _SAMPLE))
    points = classical_scaling(sample, min(_AXES, len(sample) - 1)).points
    if not points.any():
        return False
    points = points / np.abs(points).max()
    random, widths = np.random.default_rng(0), points.std(axis=0) * np.sqrt(12)
    boxes = np.array([_silhouettes(random.random(points.shape) * widths) for _ in range(_BOXES)])
    bounds = boxes.mean(axis=0) + _MARGIN * boxes.std(axis=0, ddof=1)
    return bool((_silhouettes(points) > bounds).any())
