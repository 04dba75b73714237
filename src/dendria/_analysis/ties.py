"""Whether ties decided a cut, found by building the tree again with them settled otherwise.

Ties go by the places of the rows in a `Source`, so another order of the rows settles them in
another way. Each order follows from the canonical one, and not from that of the data.
"""

import dataclasses
import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dendria._distances.datasets import Dataset
from dendria._errors import InputError, ResourceError
from dendria._hierarchy.building import Source, build, sorted_source
from dendria._measures.ordering import canonical_order
from dendria._messages import Message, message
from dendria._quality.matching import count_moved
from dendria._quality.tree_data import measured_like
from dendria._runtime.progress import stage
from dendria._space.space import Space
from dendria._text.remarks import tie_remark
from dendria._tree import walks
from dendria._tree.clusters import Clusters
from dendria._tree.tree import Tree, placed_part
from dendria._types import Ints

_MOST_TRIES = 12
_BUDGET = 600_000
"""The tries, times the rows, times the cost of a pair. Choosing k also grows with the rows."""
_MERGING_COST = 64


class TriedCut(NamedTuple):
    """Clusters whose `unique` was put to the test."""

    clusters: Clusters
    n_moved: int
    """The most rows that a try put in other clusters."""

    @property
    def remark(self) -> Message | None:
        """The caveat on clusters that are not unique."""
        return None if self.clusters.unique else tie_remark(self.n_moved, len(self.clusters))


@dataclasses.dataclass(frozen=True, eq=False)
class TieCheck:
    """Tries the cuts of a tree. The other trees are built once, when a cut first needs them."""

    tree: Tree
    data: Dataset

    def cut(self, k: int | None, height: float | None, min_size: int) -> TriedCut:
        """Do as `Tree.cut`, and where the tree alone cannot vouch for the cut, try it."""
        clusters = self.tree.cut(k, height, min_size)
        if clusters.unique or not self._rivals:
            return TriedCut(clusters, 0)
        labels = np.delete(clusters.labels, list(self.tree.recipe.set_aside))
        n_moved = max(
            count_moved(labels, _labels_of(rival, k, height, min_size)) for rival in self._rivals
        )
        # With no tie on record, a tree doubts only a cut between equal heights.
        untied = dataclasses.replace(self.tree, first_tie=None)
        unique = n_moved == 0 and untied.cut(k, height, min_size).unique
        return TriedCut(dataclasses.replace(clusters, unique=unique), n_moved)

    @functools.cached_property
    def _rivals(self) -> list[Tree]:
        """Other trees of the placed rows; none if they cannot be built."""
        try:
            return list(_rival_trees(self.tree, self.data))
        except (InputError, ResourceError):  # such as for a function, which no file can hold
            return []


def _rival_trees(tree: Tree, data: Dataset) -> Iterator[Tree]:
    placed, rows = placed_part(tree)
    space = measured_like(tree, data)
    source = sorted_source(space if placed is tree else space.take(rows))
    del space  # its rows may be much of the memory
    n_tries = _affordable_tries(source.space)
    with stage(message("trying_ties", "Checking ties"), n_tries) as report:
        for done, places in enumerate(itertools.islice(_other_orders(source), n_tries), 1):
            other = Source(source.space.take(places), source.order[places], source.repeats[places])
            yield Tree(build(other, placed.recipe), range(len(rows)), placed.recipe)
            report(done)


def _affordable_tries(space: Space) -> int:
    cost = len(space) * (space.comparison.cost + _MERGING_COST)
    return max(1, min(int(_BUDGET / cost), _MOST_TRIES))


def _other_orders(source: Source) -> Iterator[Ints]:
    """Orders of the source's rows, in which equal ones stay together and in their own order."""
    firsts = np.flatnonzero(~source.repeats)
    groups = np.cumsum(~source.repeats) - 1

    def of_rows(order: Ints) -> Ints:
        return np.argsort(np.argsort(order)[groups], kind="stable")

    yield of_rows(np.arange(len(firsts))[::-1])
    yield of_rows(canonical_order(np.ascontiguousarray(source.space.rows[firsts, ::-1]))[0])
    # Unlike a Generator's methods, these raw numbers are the same in every version of NumPy.
    bits = np.random.PCG64(0)
    while True:
        yield of_rows(np.argsort(bits.random_raw(len(firsts)), kind="stable"))


def _labels_of(tree: Tree, k: int | None, height: float | None, min_size: int) -> Ints:
    """The labels of the same cut, or of the most clusters if this tree has no `k` so large."""
    if k is not None and min_size > 1:
        k = min(k, int(walks.large_cluster_counts(tree.linkage_matrix, min_size).max()))
    return tree.cut(k, height, min_size).labels
