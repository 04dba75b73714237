"""Merging in order of height, for the linkages that a chain gets wrong.

Under centroid and median a union can be nearer to a third cluster than its parts were, and the
flexible linkage depends on the order of merges. So the closest pair of all has to be found each
time. Every cluster waits in a heap under the value of the neighbour that it last found. No pair is
closer than both of its entries, since the newer cluster searched when it was made. An entry whose
neighbour has changed since is searched again only if it reaches the top.

After the "generic" algorithm of Müllner (2011), arXiv:1109.2378.
"""

import math
from typing import NamedTuple

import numpy as np

from dendria._hierarchy.agglomeration.store import ClusterStore, HeapManager
from dendria._hierarchy.merges import NONE, Merges
from dendria._jit import compiled_methods, kernel
from dendria._measures.ordering import canonical_order
from dendria._runtime.progress import stage
from dendria._types import Floats, Ints

_HINTS = 24
_ABSORBED = 2**62


@compiled_methods
class _Queue(NamedTuple):
    """A binary heap of clusters. Those that were absorbed are dropped on reaching the top."""

    clusters: Ints
    values: Floats
    neighbours: Ints
    searched_at: Ints
    """For each cluster, the number of merges made when it found its neighbour."""
    changed_at: Ints
    """For each cluster, the number of merges made when it took its present form."""

    def replace_top(self, cluster: int, value: float, length: int) -> None:
        place = 0
        while 2 * place + 1 < length:
            child = 2 * place + 1
            child += child + 1 < length and self.values[child + 1] < self.values[child]
            if self.values[child] >= value:
                break
            self.clusters[place], self.values[place] = self.clusters[child], self.values[child]
            place = child
        self.clusters[place], self.values[place] = cluster, value


@kernel
def _merge_from_top(
    cluster_store: ClusterStore, queue: _Queue, merges: Merges, length: int, n_merged: int
) -> tuple[int, int]:
    """Work until the store needs its manager. Return the heap's length and the merges made."""
    while n_merged < len(merges.heights) and not cluster_store.needs_manager():
        cluster = queue.clusters[0]
        if queue.changed_at[cluster] == _ABSORBED:
            length -= 1
            queue.replace_top(queue.clusters[length], queue.values[length], length)
            continue
        neighbour = queue.neighbours[cluster]
        current = queue.changed_at[neighbour] <= queue.searched_at[cluster]
        partner = neighbour if current else NONE
        if not cluster_store.has_ready(cluster, partner) or (
            current and not cluster_store.has_ready(neighbour, cluster)
        ):
            for place in range(min(length, _HINTS)):
                cluster_store.expect(queue.clusters[place])
                cluster_store.expect(queue.neighbours[queue.clusters[place]])
            break
        if current:
            cluster_store.unite(cluster, neighbour)
            merges.record(n_merged, cluster, neighbour, queue.values[0])
            n_merged += 1
            queue.changed_at[cluster], queue.changed_at[neighbour] = n_merged, _ABSORBED
        queue.neighbours[cluster], value = cluster_store.nearest_below(cluster, math.inf)
        queue.searched_at[cluster] = n_merged
        queue.replace_top(cluster, value, length)
    return length, n_merged


def merge_in_order(manager: HeapManager, n_rows: int) -> Merges:
    """All merges, each of the closest pair at its time."""
    neighbours, values = manager.first_neighbours()
    ascending, _ = canonical_order(values.reshape(-1, 1))  # a sorted list is a heap
    queue = _Queue(ascending, values[ascending], neighbours, *np.zeros((2, n_rows), np.int64))
    merges, length, n_merged = Merges.empty(n_rows), n_rows, 0
    with stage("Merging", n_rows - 1) as report:
        while n_merged < n_rows - 1:
            length, n_merged = _merge_from_top(manager.serve(), queue, merges, length, n_merged)
            report(n_merged)
    return merges
