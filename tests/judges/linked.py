"""A checker for trees in which only linked clusters may merge. It replays them on full matrices."""

import numpy as np

from .agglomerative import ON_SQUARES, _Clusters


def check_linked_merges(merges, square, linked, linkage, row_weights=None):
    """Assert that each merge joined a closest linked pair, and that no link is left at the end."""
    n = len(square)
    linked = (linked | linked.T) & ~np.eye(n, dtype=bool)
    clusters, slots, sizes = _Clusters(square, linkage, row_weights), list(range(n)), [1] * n
    for step, (left, right, height, size) in enumerate(merges.tolist()):
        a, b = slots[int(left)], slots[int(right)]
        np.maximum(clusters.table, 0, out=clusters.table)  # centres can meet, and round below 0
        heights = clusters.heights(slice(None))
        assert linked[a, b], f"merge {step} joins clusters that are not linked"
        np.testing.assert_allclose([heights[a, b], heights[linked].min()], height, 1e-9, 1e-7)
        assert size == sizes[int(left)] + sizes[int(right)]
        if linkage not in ON_SQUARES:
            for part, sibling in [(a, b), (b, a)]:
                borrowed = linked[sibling] & ~linked[part]
                borrowed[part] = False
                clusters.table[part, borrowed] = clusters.table[sibling, borrowed]
        clusters.merge(a, b)
        linked[a] = linked[:, a] = linked[a] | linked[b]
        linked[b] = linked[:, b] = linked[a, a] = False
        slots.append(a)
        sizes.append(size)
    assert not linked.any(), "the merges stop although links are left"
