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
from dendria._jit.memory import stack_array, unsigned
from dendria._runtime.progress import MERGING, stage
from dendria._space.ties import TIE_RTOL, names_in, pair_key
from dendria._types import Flags, Floats, Ints

_HINTS = 48
_FRONTIER = _HINTS + 2


@compiled_methods
class Heap(NamedTuple):
    """A binary heap of entries. One that is no longer its owner's is dropped on reaching the top.

    An entry is a value and a key: twice the `pair_key`, plus 1 if its owner has the higher name.
    """

    # In the heap's order.
    keys: Ints
    values: Floats

    # For each cluster.
    own_keys: Ints
    """`NONE` once it is absorbed."""
    own_values: Floats
    tied: Flags
    searched_at: Ints
    """The number of merges made when it found its neighbour."""
    changed_at: Ints
    """The number of merges made when it took its present form, or was absorbed."""

    def sink(self, place: int, key: int, value: float, length: int) -> None:
        """Put an entry in a place that is free, or as far below it as the order requires."""
        keys, values = self.keys, self.values
        while 2 * place + 1 < length:
            child = 2 * place + 1
            first, second = unsigned(child), unsigned(min(child + 1, length - 1))
            if _are_tied(values[first], values[second]):
                child += keys[second] < keys[first]
            else:
                child += values[second] < values[first]
            child_key, child_value = keys[unsigned(child)], values[unsigned(child)]
            if key <= child_key if _are_tied(value, child_value) else value <= child_value:
                break
            keys[unsigned(place)], values[unsigned(place)] = child_key, child_value
            place = child
        keys[place], values[place] = key, value


@inline
def _key_of(owner: int, neighbour: int) -> int:
    return 2 * pair_key(owner, neighbour) + (owner > neighbour)


@inline
def _owner_and_neighbour(key: int) -> tuple[int, int]:
    higher, lower = names_in(key >> 1)
    return (higher, lower) if key & 1 else (lower, higher)


@inline
def _are_tied(value: float, other: float) -> bool:
    return abs(value - other) <= TIE_RTOL * abs(min(value, other))


@kernel
def fill_heap(heap: Heap, neighbours: Ints) -> None:
    """Enter each row with its first neighbour, whose value the heap holds already."""
    for row in range(len(neighbours) - 1, -1, -1):
        heap.own_keys[row] = _key_of(row, neighbours[row])
        heap.sink(row, heap.own_keys[row], heap.own_values[row], len(neighbours))


@inline
def _has_rival(heap: Heap, length: int) -> bool:
    """Whether another pair is tied with the top one. Even a separate pair's turn may matter here.

    The top pair has at most two entries, so a rival stands within two levels of the top.
    """
    for place in range(1, min(length, 7)):
        is_other = heap.keys[place] >> 1 != heap.keys[0] >> 1
        if is_other and _are_tied(heap.values[place], heap.values[0]):
            return True
    return False


@inline
def _hint_at_next(store: HeapStore, heap: Heap, length: int) -> None:
    """Tell the store whom the lowest entries will need, in their order."""
    frontier, n_open = stack_array(_FRONTIER, np.int64), 1
    frontier[0] = 0
    for _ in range(min(length, _HINTS)):
        best = 0
        for number in range(1, n_open):
            best = number if heap.values[frontier[number]] < heap.values[frontier[best]] else best
        place, n_open = frontier[best], n_open - 1
        frontier[best] = frontier[n_open]
        for child in range(2 * place + 1, min(2 * place + 3, length)):
            frontier[n_open], n_open = child, n_open + 1
        cluster, neighbour = _owner_and_neighbour(heap.keys[place])
        if heap.own_keys[cluster] == heap.keys[place]:
            store.expect(cluster)
            if heap.changed_at[neighbour] <= heap.searched_at[cluster]:
                store.expect(neighbour)


@kernel
def merge_from_top(
    store: HeapStore, heap: Heap, merges: Merges, length: int, n_merged: int
) -> tuple[int, int]:
    """Work until the store needs its manager. Return the heap's length and the merges made."""
    while n_merged < len(merges.heights) and not store.needs_manager():
        key, value = heap.keys[0], heap.values[0]
        cluster, neighbour = _owner_and_neighbour(key)
        if heap.own_keys[cluster] != key or heap.own_values[cluster] != value:
            length -= 1
            heap.sink(0, heap.keys[length], heap.values[length], length)
            continue
        is_current = heap.changed_at[neighbour] <= heap.searched_at[cluster]
        if not store.has_ready(cluster, neighbour if is_current else NONE) or (
            is_current and not store.has_ready(neighbour, cluster)
        ):
            _hint_at_next(store, heap, length)
            break
        if is_current:
            is_torn = heap.tied[neighbour] and _are_tied(heap.own_values[neighbour], value)
            merges.tied[n_merged] = heap.tied[cluster] or is_torn or _has_rival(heap, length)
            cluster, absorbed = max(cluster, neighbour), min(cluster, neighbour)
            merges.record(n_merged, cluster, absorbed, store.unite(cluster, absorbed, value))
            n_merged += 1
            heap.changed_at[cluster] = heap.changed_at[absorbed] = n_merged
            heap.own_keys[absorbed] = NONE
        neighbour, value, heap.tied[cluster] = store.nearest_within(cluster, math.inf)
        heap.own_keys[cluster], heap.own_values[cluster] = _key_of(cluster, neighbour), value
        heap.searched_at[cluster] = n_merged
        heap.sink(0, heap.own_keys[cluster], value, length)
    return length, n_merged


def merge_in_order(manager: HeapManager, n_rows: int) -> Merges:
    """All merges, each of the closest pair at its time."""
    first = manager.first_neighbours()
    heap = Heap(
        keys=np.empty(n_rows, np.int64),
        values=np.empty(n_rows),
        own_keys=np.empty(n_rows, np.int64),
        own_values=first.values,
        tied=first.tied,
        searched_at=np.zeros(n_rows, np.int64),
        changed_at=np.zeros(n_rows, np.int64),
    )
    fill_heap(heap, first.nearest)
    merges, length, n_merged = Merges.empty(n_rows), n_rows, 0
    with stage(MERGING, n_rows - 1) as report:
        while n_merged < n_rows - 1:
            length, n_merged = merge_from_top(manager.serve(), heap, merges, length, n_merged)
            report(n_merged)
    return merges
