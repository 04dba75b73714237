"""The dynamic hybrid cut: clusters by the shape of their branches, at whatever height.

Going up the tree, a *plain* branch lists its rows in the order in which they join. The first of
them are its core. Where two branches meet, a plain one is a cluster if it is large enough, and its
core is tight and well below that merge. One that is not is absorbed by the other, or, if that holds
clusters already, left over. Rows that are left over then join the nearest cluster of their branch.

Langfelder, Zhang and Horvath (2008), Bioinformatics 24, 719-720.
"""

import math
from typing import NamedTuple, Self

import numpy as np

from dendria._errors import require_count
from dendria._hierarchy.membership import Membership
from dendria._hierarchy.merges import NONE
from dendria._jit import inline, kernel, subroutine
from dendria._jit.lanes import LANES
from dendria._jit.memory import copy_items
from dendria._measures.blocks import Comparer, aligned_empty, panels_for, put_row
from dendria._quality.inner_sums import inner_sums
from dendria._quality.tree_data import dataset_for, placed_tree_and_space, require_whole
from dendria._runtime.resources import spans
from dendria._space.groups import SUM, Groups, grouped
from dendria._space.space import Space
from dendria._space.tiles import add_row_sums
from dendria._tree import walks
from dendria._tree.clusters import Clusters
from dendria._tree.tree import Tree, placed_part
from dendria._types import Data, Flags, Floats, Ints

_SCATTERS = (0.64, 0.73, 0.82, 0.91, 0.95)
"""For each depth, how far from the floor to the ceiling a core's scatter may reach."""

_GAP = 0.75  # of what the scatter leaves of that range
_FLOOR, _CEILING = 0.05, 0.99  # a quantile of the heights, and a share of the range above it
_STEP_COST = 2**30
_MOST_SUMS = 2**22


class _Limits(NamedTuple):
    min_size: int
    floor: float
    """Branches that meet below this are never told apart."""
    ceiling: float
    """Merges above this are not made."""
    most_scatter: float
    least_gap: float

    @classmethod
    def of(cls, heights: Floats, min_size: int, depth: int) -> Self:
        rank = max(round(_FLOOR * len(heights)) - 1, 0)
        floor = float(np.partition(heights, rank)[rank])
        room, share = _CEILING * (float(heights.max()) - floor), _SCATTERS[depth]
        return cls(min_size, floor, floor + room, floor + share * room, _GAP * (1 - share) * room)


class _Branches(NamedTuple):
    """What is known so far. The first three arrays have an entry for each node."""

    names: Ints
    """The name of a plain branch's list, or else `NONE`."""
    is_cluster: Flags
    hosts: Ints
    """For a branch that is left over, the one that it joins, which holds clusters."""
    lists: Membership
    origins: Ints
    """For each list, the node of its first merge."""
    parties: Ints
    """For each row, those that it moves with if it is left over: itself, or the origin of a branch
    that would be a cluster but for its size. Of several such branches the youngest counts."""


class _Core(NamedTuple):
    """All rows, and room to compare those of the largest core."""

    comparer: Comparer
    rows: Floats
    queries: Floats
    panels: Floats
    sums: Floats


@inline
def _core_size(size: int, min_size: int) -> int:
    least = min_size / 2 + 1
    return int(least + math.sqrt(size - least)) if size > least else size


@subroutine
def _scatter(core: _Core, lists: Membership, name: int, count: int) -> float:
    """The mean distance among the first rows of a list."""
    row, n_panels = lists.heads[name], panels_for(count)
    for place in range(n_panels * LANES):
        copy_items(core.rows[row], core.queries[place])
        put_row(core.panels, place, core.rows[row])
        core.sums[place] = 0.0
        row = lists.following[row] if place < count - 1 else row
    add_row_sums(core.comparer, core.queries[:count], 0, core.panels[:n_panels], count, core.sums)
    total = 0.0
    for place in range(count):
        total += core.sums[place]
    return total / (count * (count - 1))


@subroutine
def _fails(branches: _Branches, core: _Core, limits: _Limits, node: int, height: float) -> bool:
    """Judge a branch that ends at this height. One that holds clusters cannot fail."""
    if branches.names[node] == NONE:
        return False
    lists, name = branches.lists, branches.names[node]
    size = lists.sizes[name]
    if size == 1:
        return True
    scatter = _scatter(core, lists, name, _core_size(size, limits.min_size))
    if scatter > limits.most_scatter or height - scatter < limits.least_gap:
        return True
    if size >= limits.min_size and height >= limits.floor:
        return False
    row = lists.heads[name]
    while row != NONE:
        branches.parties[row] = max(branches.parties[row], branches.origins[name])
        row = lists.following[row]
    return True


@inline
def _seniority(linkage: Floats, node: int) -> tuple[int, int]:
    """Which of two branches leads their list: the larger, the later merge, or the earlier row."""
    size = walks.size_of(linkage, node)
    return size, node if size > 1 else -node


@kernel
def _follow_merges(
    linkage: Floats,
    made: Flags,
    span: tuple[int, int],
    branches: _Branches,
    core: _Core,
    limits: _Limits,
) -> None:
    names = branches.names
    for merge in range(span[0], span[1]):
        weak, strong = int(linkage[merge, 0]), int(linkage[merge, 1])
        if _seniority(linkage, strong) < _seniority(linkage, weak):
            weak, strong = strong, weak
        node, height = len(linkage) + 1 + merge, linkage[merge, walks.HEIGHT]
        if not made[merge]:
            for part in (weak, strong):
                passes = not _fails(branches, core, limits, part, limits.ceiling)
                branches.is_cluster[part] = passes and names[part] != NONE
            continue
        if not _fails(branches, core, limits, weak, height):
            if not _fails(branches, core, limits, strong, height):
                for part in (weak, strong):
                    branches.is_cluster[part] = names[part] != NONE
                continue
            weak, strong = strong, weak
        if names[strong] == NONE:
            branches.hosts[weak] = strong
        else:
            name = names[node] = names[strong]
            branches.lists.append_to(name, names[weak], name)
            branches.origins[name] = min(branches.origins[name], node)


def _judged_branches(linkage: Floats, space: Space, limits: _Limits) -> _Branches:
    n_rows, width = space.rows.shape
    names, hosts = np.full((2, 2 * n_rows - 1), NONE)
    names[:n_rows] = np.arange(n_rows)
    branches = _Branches(
        names=names,
        is_cluster=np.zeros(len(names), bool),
        hosts=hosts,
        lists=Membership.of_single_rows(n_rows),
        origins=np.full(n_rows, len(names)),
        parties=np.arange(n_rows),
    )
    room = panels_for(_core_size(n_rows, limits.min_size)) * LANES
    buffers = np.empty((room, width)), aligned_empty(room // LANES, width, LANES), np.empty(room)
    core = _Core(space.comparison.comparer, space.rows, *buffers)
    made = walks.merges_within(linkage, limits.ceiling)
    for span in spans(0, len(linkage), 1 + int(_STEP_COST / (room**2 * space.comparison.cost))):
        _follow_merges(linkage, made, span, branches, core, limits)
    space.raise_failure()
    return branches


def _branch_of_rows(linkage: Floats, starts: Ints, nodes: Ints) -> Ints:
    """For each row, which of some separate branches, listed from left to right, holds it; or -1."""
    places = starts[: len(linkage) + 1]
    found = np.searchsorted(starts[nodes], places, side="right") - 1
    stops = np.append(starts[nodes] + walks.node_sizes(linkage)[nodes], 0)
    return np.where(places < stops[found], found, -1)


def _labels_of(linkage: Floats, space: Space, limits: _Limits) -> Ints:
    """Clusters are numbered from left to right, so that those of any branch are a range."""
    branches, starts = _judged_branches(linkage, space, limits), walks.node_starts(linkage)
    clusters, left_over = (
        nodes[np.argsort(starts[nodes])]
        for nodes in map(np.flatnonzero, (branches.is_cluster, branches.hosts != NONE))
    )
    labels = _branch_of_rows(linkage, starts, clusters)
    if len(left_over):
        of_branch, of_party = _branch_of_rows(linkage, starts, left_over), np.full(len(labels), -1)
        is_stray = of_branch >= 0
        of_party[is_stray] = np.unique(branches.parties[is_stray], return_inverse=True)[1]
        parties = grouped(space, of_party)
        hosts = branches.hosts[left_over[of_branch[parties.rows[parties.starts[:-1]]]]]
        runs = [starts[hosts], starts[hosts] + walks.node_sizes(linkage)[hosts]]
        choices = np.searchsorted(starts[clusters], runs)
        joined = _nearest_clusters(grouped(space, labels), parties, choices, limits.ceiling)
        labels[parties.rows] = joined[parties.labels]
    return labels


def _nearest_clusters(clusters: Groups, parties: Groups, choices: Ints, reach: float) -> Ints:
    """Each party's nearest cluster on average, of a range of them; or -1 if that is too far.

    It must be within the reach, or nearer than the cluster's most remote row is to the others.
    """
    numbers, sizes = np.arange(len(clusters.sizes)), clusters.sizes
    nearest, distances = np.empty(len(parties.sizes), np.int64), np.empty(len(parties.sizes))
    for first, stop in spans(0, len(nearest), 1 + _MOST_SUMS // len(sizes)):
        starts = parties.starts[first : stop + 1]
        rows = parties.space.take(np.arange(starts[0], starts[-1]))
        sums = clusters.for_each_query(lambda summary: summary[..., SUM].copy(), rows)
        means = np.add.reduceat(sums, starts[:-1] - starts[0]) / np.outer(np.diff(starts), sizes)
        lowest, highest = choices[:, first:stop, None]
        means[(numbers < lowest) | (numbers >= highest)] = np.inf
        nearest[first:stop], distances[first:stop] = means.argmin(axis=1), means.min(axis=1)
    distances *= clusters.unit
    if (distances < reach).all():
        return nearest
    radii = np.maximum.reduceat(inner_sums(clusters), clusters.starts[:-1]) / (sizes - 1)
    return np.where(distances < np.maximum(radii[nearest], reach), nearest, -1)


def dynamic_cut(tree: Tree, data: Data, *, min_size: int = 20, depth: int = 2) -> Clusters:
    """Find clusters by the shape of their branches, and not at one height.

    This is the hybrid method of R's ``cutreeDynamic``, which suits nested clusters and clusters of
    unlike density, such as modules of genes. No matrix is stored.

    Parameters
    ----------
    tree : Tree
    data : rows in any form, or Distances
        What the tree was built from. Rows are compared by the tree's own measure.
    min_size : int
        The fewest rows of a cluster.
    depth : int
        From 0 to 4, as R's ``deepSplit``. Deeper gives more and smaller clusters.

    Returns
    -------
    Clusters
        Rows that belong to none have the label -1.

    Examples
    --------
    >>> import dendria as dn
    >>> values = [0, 1, 2, 10, 11, 12, 40, 46, 52, 200]
    >>> dn.dynamic_cut(dn.agnes(values), values, min_size=3, depth=4).labels
    array([ 0,  0,  0,  1,  1,  1,  2,  2,  2, -1])
    """
    require_whole(tree, "dynamic_cut")
    require_count("min_size", min_size, 1)
    require_count("depth", depth, 0, len(_SCATTERS) - 1)
    placed, space = placed_tree_and_space(tree, dataset_for(tree, data))
    labels, linkage = np.full(len(tree), -1), placed.linkage_matrix
    if len(placed) > min_size:
        limits = _Limits.of(linkage[:, walks.HEIGHT], int(min_size), int(depth))
        if limits.floor < limits.ceiling:  # in a flat tree nothing stands out
            labels[placed_part(tree)[1]] = _labels_of(linkage, space, limits)
    _, firsts, inverse = np.unique(np.append(-1, labels), return_index=True, return_inverse=True)
    by_appearance = np.argsort(np.argsort(firsts))[inverse[1:]] - 1
    return Clusters(by_appearance, tree.ids, unique=tree.first_tie is None)
