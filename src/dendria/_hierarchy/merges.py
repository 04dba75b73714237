"""The list of merges that every algorithm produces, and SciPy's linkage matrix made from it."""

from typing import NamedTuple, Self

import numpy as np

from dendria._jit import compiled_methods, inline, kernel
from dendria._jit.memory import prefetch, signed
from dendria._measures.ordering import canonical_order
from dendria._runtime.resources import run_tasks
from dendria._space.ties import names_in, pair_key
from dendria._types import Array, Flags, Floats, Ints

NONE = -1
"""Stands for no cluster."""

_LOOK_AHEAD = 32
_LONG = 2**16
_LONGEST_INSERTION = 48


@compiled_methods
class Merges(NamedTuple):
    """Merges of clusters, each cluster named by one of its rows."""

    kept: Ints
    """The name that the union goes on under."""
    absorbed: Ints
    heights: Floats
    tied: Flags
    """Whether either part had another cluster just as near, so that the tie rule decided."""

    def record(self, number: int, kept: int, absorbed: int, height: float) -> None:
        """Write down one merge."""
        self.kept[number], self.absorbed[number], self.heights[number] = kept, absorbed, height

    @classmethod
    def empty(cls, n_rows: int) -> Self:
        """Room for all merges of this many rows."""
        count = n_rows - 1
        return cls.of(np.empty(count, np.int64), np.empty(count, np.int64), np.empty(count))

    @classmethod
    def of(cls, kept: Ints, absorbed: Ints, heights: Floats) -> Self:
        """Merges, or edges between rows, of which none is known to be tied."""
        return cls(kept, absorbed, heights, np.zeros(len(heights), bool))


def _gathered(lookups: list[tuple[Array, Ints]]) -> list[Array]:
    """Each array at its list of places. Long lookups wait on memory, so they run side by side."""
    if len(lookups[0][1]) < _LONG:
        return [array[places] for array, places in lookups]
    return run_tasks(lambda lookup: np.take(*lookup), lookups)


def renamed(merges: Merges, names: Ints) -> Merges:
    """The same merges, with row i called ``names[i]``."""
    kept, absorbed = _gathered([(names, merges.kept), (names, merges.absorbed)])
    return merges._replace(kept=kept, absorbed=absorbed)


def selected(merges: Merges, numbers: Ints) -> Merges:
    """The listed merges."""
    return Merges(*_gathered([(array, numbers) for array in merges]))


def leading(merges: Merges, count: int) -> Merges:
    """The first merges, without a copy."""
    if count == len(merges.heights):
        return merges
    return Merges._make(array[:count] for array in merges)


def up_to(merges: Merges, height: float) -> Merges:
    """The merges before the first that is above the height."""
    return leading(merges, int(np.argmax(np.append(merges.heights > height, True))))


def joined(*lists: Merges) -> Merges:
    """Several lists of merges, one after the other."""
    return Merges(*map(np.concatenate, zip(*lists, strict=True)))


@kernel
def raise_to_tops(merges: Merges, tops: Floats) -> None:
    """Do as `raise_to_parts`, given a 0 for each row."""
    for number in range(len(merges.heights)):
        kept, absorbed = merges.kept[number], merges.absorbed[number]
        height = max(merges.heights[number], tops[kept], tops[absorbed])
        merges.heights[number] = tops[kept] = height


def raise_to_parts(merges: Merges, n_rows: int | None = None) -> None:
    """Lift each merge to the heights of its parts, which must be listed before it.

    `n_rows` is needed if these are not all merges.
    """
    raise_to_tops(merges, np.zeros(n_rows or len(merges.heights) + 1))


@kernel
def _survey(heights: Floats) -> tuple[bool, bool]:
    """Whether any height is below the one before, and whether any equals it."""
    falls = repeats = False
    for number in range(1, len(heights)):
        falls |= heights[number] < heights[number - 1]
        repeats |= heights[number] == heights[number - 1]
    return falls, repeats


def by_height(merges: Merges) -> Merges:
    """The merges from lowest to highest. Equal ones keep their order."""
    falls, _ = _survey(merges.heights)
    if not falls:
        return merges
    return selected(merges, canonical_order(merges.heights.reshape(-1, 1))[0])


@kernel
def _sort_short_runs(merges: Merges, keys: Ints, long_runs: Ints) -> int:
    """Sort the keys of each run of equal heights, or list it if it is long. Return how many are."""
    n_long = start = 0
    for stop in range(1, len(keys) + 1):
        keys[stop - 1] = pair_key(merges.kept[stop - 1], merges.absorbed[stop - 1])
        keys[stop - 1] = 2 * keys[stop - 1] + merges.tied[stop - 1]
        if stop < len(keys) and merges.heights[stop] == merges.heights[start]:
            continue
        if stop - start > _LONGEST_INSERTION and n_long < len(long_runs):
            long_runs[n_long, 0], long_runs[n_long, 1] = start, stop
            n_long += 1
        else:
            for last in range(start + 1, stop):
                key, place = keys[last], last
                while place > start and keys[place - 1] > key:
                    keys[place] = keys[place - 1]
                    place -= 1
                keys[place] = key
        start = stop
    return n_long


@kernel
def _unpack(keys: Ints, merges: Merges) -> None:
    for number, key in enumerate(keys):
        merges.kept[number], merges.absorbed[number] = names_in(key >> 1)
        merges.tied[number] = key & 1


def sort_ties(merges: Merges) -> None:
    """Put merges that are sorted by height in the order of the tie rule."""
    _, repeats = _survey(merges.heights)
    if not repeats:
        return
    keys = np.empty(len(merges.heights), np.int64)
    long_runs = np.empty((len(keys) // _LONGEST_INSERTION, 2), np.int64)
    for start, stop in long_runs[: _sort_short_runs(merges, keys, long_runs)].tolist():
        keys[start:stop].sort()
    _unpack(keys, merges)


@inline
def sort_few_ties(merges: Merges, keys: Ints) -> None:
    """Do as `sort_ties` within a kernel, given a key's room for each merge."""
    if _survey(merges.heights)[1]:
        _sort_short_runs(merges, keys, keys[:0].reshape(0, 2))
        _unpack(keys, merges)


def in_order(edges: Merges) -> Merges:
    """Edges between rows in the order of the tie rule. The given arrays may be reused."""
    edges = by_height(edges)
    sort_ties(edges)
    return edges


@inline
def find_root(parents: Array, member: int) -> int:
    """The root of a member's set, halving the path to it."""
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member


@kernel
def _label_components(first: Array, second: Array, labels: Ints) -> None:
    for edge in range(len(first)):
        root = find_root(labels, signed(first[edge]))
        other = find_root(labels, signed(second[edge]))
        labels[max(root, other)] = min(root, other)
    for row in range(len(labels)):
        labels[row] = labels[labels[row]]


def components(first: Array, second: Array, n_rows: int) -> Ints:
    """For each row, the lowest row that the edges connect it with."""
    labels = np.arange(n_rows)
    _label_components(first, second, labels)
    return labels


@kernel
def _flag_forest(edges: Merges, parents: Ints, in_forest: Flags) -> None:
    """Kruskal's algorithm on edges that are sorted."""
    for edge in range(len(in_forest)):
        first = find_root(parents, edges.kept[edge])
        second = find_root(parents, edges.absorbed[edge])
        parents[max(first, second)] = min(first, second)
        in_forest[edge] = first != second


def spanning_forest(edges: Merges, n_rows: int) -> Merges:
    """The edges of the minimum spanning forest, in the order of the tie rule."""
    edges = in_order(edges)
    in_forest = np.empty(len(edges.heights), bool)
    _flag_forest(edges, np.arange(n_rows), in_forest)
    return selected(edges, np.flatnonzero(in_forest))


@kernel
def fill_linkage(merges: Merges, names: Ints, sets: Ints, linkage: Floats) -> None:
    """Do as `linkage_matrix`. A line of three `sets` for each row keeps its facts together."""
    parents, nodes, sizes = sets[:, 0], sets[:, 1], sets[:, 2]
    for row in range(len(sets)):
        parents[row], nodes[row], sizes[row] = row, names[row], 1
    for number in range(len(linkage)):
        ahead = min(number + _LOOK_AHEAD, len(linkage) - 1)
        prefetch(sets, (merges.kept[ahead], 0))
        prefetch(sets, (merges.absorbed[ahead], 0))
        near = min(number + _LOOK_AHEAD // 2, len(linkage) - 1)
        prefetch(sets, (parents[merges.kept[near]], 0))
        prefetch(sets, (parents[merges.absorbed[near]], 0))
        first = find_root(parents, merges.kept[number])
        second = find_root(parents, merges.absorbed[number])
        linkage[number, 0] = min(nodes[first], nodes[second])
        linkage[number, 1] = max(nodes[first], nodes[second])
        linkage[number, 2] = merges.heights[number]
        linkage[number, 3] = size = sizes[first] + sizes[second]
        root = first if sizes[first] >= sizes[second] else second
        parents[first] = parents[second] = root
        nodes[root], sizes[root] = len(sets) + number, size


def linkage_matrix(merges: Merges, names: Ints) -> Floats:
    """SciPy's form of merges that are in their final order, with row i called ``names[i]``."""
    linkage = np.empty((len(merges.heights), 4))
    fill_linkage(merges, names, np.empty((len(names), 3), np.int32), linkage)
    return linkage
