"""Merging in order of height, for the linkages that a chain gets wrong.

Under centroid and median a union can be nearer to a third cluster than its parts were, and the
flexible linkage depends on the order of merges. So the closest pair of all has to be found each
time. Every cluster waits in a heap with the neighbour that it last found. No pair comes before both
of its entries, since the newer cluster searched when it was made. An entry whose neighbour has
changed since is searched again only if it reaches the top.

After the "generic" algorithm of Müllner (2011), arXiv:1109.2378.
"""

import math
from typing import NamedTuple

import numpy as np

from dendria._hierarchy.agglomeration.store import HeapManager, HeapStore
from dendria._hierarchy.merges import NONE, Merges
from dendria._jit import compiled_methods, inline, kernel
from dendria._runtime.progress import MERGING, stage
from dendria._space.ties import TIE_RTOL, pair_key
from dendria._types import Flags, Floats, Ints

_HINTS = 24


@compiled_methods
class _Heap(NamedTuple):
    """A binary heap of entries. One whose owner has changed is dropped on reaching the top."""

    # In the heap's order.
    entries: Ints
    values: Floats

    # For each entry.
    owners: Ints
    neighbours: Ints
    tied: Flags
    searched_at: Ints
    """The number of merges made when the owner found the neighbour."""

    changed_at: Ints
    """For each cluster, the number of merges made when it took its present form or was absorbed."""

    def pair_of(self, entry: int) -> int:
        return pair_key(self.owners[entry], self.neighbours[entry])

    def comes_before(self, entry: int, value: float, place: int) -> bool:
        other = self.values[place]
        if abs(value - other) <= TIE_RTOL * abs(other) < math.inf:
            return self.pair_of(entry) < self.pair_of(self.entries[place])
        return bool(value < other)

    def sink(self, place: int, entry: int, value: float, length: int) -> None:
        """Put an entry in a place that is free, or as far below it as the order requires."""
        while 2 * place + 1 < length:
            child = 2 * place + 1
            if child + 1 < length:
                child += self.comes_before(self.entries[child + 1], self.values[child + 1], child)
            if self.comes_before(entry, value, child):
                break
            self.entries[place], self.values[place] = self.entries[child], self.values[child]
            place = child
        self.entries[place], self.values[place] = entry, value


@kernel
def _put_in_order(heap: _Heap) -> None:
    for place in range(len(heap.entries) // 2 - 1, -1, -1):
        heap.sink(place, heap.entries[place], heap.values[place], len(heap.entries))


@inline
def _note_rival(heap: _Heap, merges: Merges, last: int) -> None:
    """Mark the last merge as tied, if the top entry, which it outdated, knew of a rival."""
    entry = heap.entries[0]
    pair = pair_key(merges.kept[last], merges.absorbed[last])
    if abs(heap.values[0] - merges.heights[last]) <= TIE_RTOL * abs(merges.heights[last]):
        merges.tied[last] |= heap.tied[entry] or heap.pair_of(entry) != pair


@kernel
def _merge_from_top(
    store: HeapStore, heap: _Heap, merges: Merges, length: int, n_merged: int
) -> tuple[int, int]:
    """Work until the store needs its manager. Return the heap's length and the merges made."""
    while n_merged < len(merges.heights) and not store.needs_manager():
        entry = heap.entries[0]
        cluster, neighbour = heap.owners[entry], heap.neighbours[entry]
        if heap.changed_at[cluster] > heap.searched_at[entry]:
            _note_rival(heap, merges, n_merged - 1)
            length -= 1
            heap.sink(0, heap.entries[length], heap.values[length], length)
            continue
        is_current = heap.changed_at[neighbour] <= heap.searched_at[entry]
        if not store.has_ready(cluster, neighbour if is_current else NONE) or (
            is_current and not store.has_ready(neighbour, cluster)
        ):
            for waiting in heap.entries[: min(length, _HINTS)]:
                store.expect(heap.owners[waiting])
                store.expect(heap.neighbours[waiting])
            break
        if is_current:
            cluster, absorbed = max(cluster, neighbour), min(cluster, neighbour)
            merges.record(
                n_merged, cluster, absorbed, store.unite(cluster, absorbed, heap.values[0])
            )
            merges.tied[n_merged] = heap.tied[entry]
            n_merged += 1
            heap.changed_at[cluster] = heap.changed_at[absorbed] = n_merged
        else:
            _note_rival(heap, merges, n_merged - 1)
        heap.neighbours[entry], value, heap.tied[entry] = store.nearest_within(cluster, math.inf)
        heap.owners[entry], heap.searched_at[entry] = cluster, n_merged
        heap.sink(0, entry, value, length)
    return length, n_merged


def merge_in_order(manager: HeapManager, n_rows: int) -> Merges:
    """All merges, each of the closest pair at its time."""
    first = manager.first_neighbours()
    heap = _Heap(
        entries=np.arange(n_rows),
        values=first.values,
        owners=np.arange(n_rows),
        neighbours=first.nearest,
        tied=first.tied,
        searched_at=np.zeros(n_rows, np.int64),
        changed_at=np.zeros(n_rows, np.int64),
    )
    _put_in_order(heap)
    merges, length, n_merged = Merges.empty(n_rows), n_rows, 0
    with stage(MERGING, n_rows - 1) as report:
        while n_merged < n_rows - 1:
            length, n_merged = _merge_from_top(manager.serve(), heap, merges, length, n_merged)
            report(n_merged)
    return merges
