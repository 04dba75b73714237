"""Genie: the edges of a minimum spanning tree, in an order that keeps the clusters' sizes even.

Single linkage takes the edges from shortest to longest, and so leaves stray rows for last. Genie
does the same while the Gini index of the clusters' sizes is within a threshold. Above it, it takes
the shortest edge of a smallest cluster. The pass costs O(n log n).

Gagolewski, Bartoszuk and Cena (2016), Information Sciences 363, 8-23.
"""

import numpy as np

from dendria._hierarchy.merges import Merges, find_root, selected
from dendria._jit import inline, kernel
from dendria._space.ties import TIE_RTOL
from dendria._types import Ints

# A census of the sizes is two Fenwick trees: how many clusters have each size, and their rows.
_CLUSTERS, _ROWS = range(2)


@inline
def _count(census: Ints, size: int, change: int) -> None:
    node = size
    while node < len(census):
        census[node, _CLUSTERS] += change
        census[node, _ROWS] += change * size
        node += node & -node


@inline
def _up_to(census: Ints, size: int) -> tuple[int, int]:
    """The number of clusters of at most this size, and of the rows in them."""
    n_clusters = n_rows = 0
    while size > 0:
        n_clusters += census[size, _CLUSTERS]
        n_rows += census[size, _ROWS]
        size -= size & -size
    return n_clusters, n_rows


@inline
def _differences_from(census: Ints, size: int, n_clusters: int, n_rows: int) -> int:
    """The sum over the clusters of how far their size is from this one."""
    n_smaller, rows_in_smaller = _up_to(census, size)
    return size * (2 * n_smaller - n_clusters) + n_rows - 2 * rows_in_smaller


@kernel
def _order_edges(
    edges: Merges, threshold: float, sets: Ints, census: Ints, following: Ints, order: Ints
) -> None:
    """`following` links the unused edges in a ring, which starts and ends at its last entry."""
    n_rows, parents, sizes = len(sets), sets[:, 0], sets[:, 1]
    _count(census, 1, n_rows)
    differences = 0  # of the sizes, over all pairs of clusters
    smallest = 1
    # No unused edge up to `passed` has a smallest cluster at an end.
    start = passed = len(following) - 1
    for step in range(n_rows - 1):
        n_clusters = n_rows - step
        is_uneven = differences / ((n_clusters - 1) * n_rows) > threshold
        before = passed if is_uneven else start
        while True:
            edge = following[before]
            first = find_root(parents, edges.kept[edge])
            second = find_root(parents, edges.absorbed[edge])
            if not is_uneven or min(sizes[first], sizes[second]) == smallest:
                break
            before = edge
        order[step], following[before] = edge, following[edge]
        if is_uneven or edge == passed:
            passed = before

        size, other_size = sizes[first], sizes[second]
        differences += abs(size - other_size)  # which both of the next two lines take off
        differences -= _differences_from(census, size, n_clusters, n_rows)
        differences -= _differences_from(census, other_size, n_clusters, n_rows)
        _count(census, size, -1)
        _count(census, other_size, -1)
        union = size + other_size
        differences += _differences_from(census, union, n_clusters - 2, n_rows - union)
        _count(census, union, 1)
        root = first if size >= other_size else second
        parents[first] = parents[second] = root
        sizes[root] = union
        while _up_to(census, smallest)[0] == 0:
            smallest += 1
            passed = start


def genie_merges(edges: Merges, threshold: float) -> Merges:
    """Genie's merges, given the edges of the spanning tree from shortest to longest."""
    n_rows = len(edges.heights) + 1
    sets = np.column_stack([np.arange(n_rows), np.ones(n_rows, np.int64)])
    order, census = np.empty(n_rows - 1, np.int64), np.zeros((n_rows + 1, 2), np.int64)
    _order_edges(edges, threshold, sets, census, np.roll(np.arange(n_rows), -1), order)
    # Which of several equally long edges is in the tree, and which comes first, matters here.
    is_tied = edges.heights[1:] <= edges.heights[:-1] * (1 + TIE_RTOL)
    is_tied &= edges.heights[1:] > 0
    return selected(edges._replace(tied=np.append(is_tied, False)[: n_rows - 1]), order)
