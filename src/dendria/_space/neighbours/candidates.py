"""For each cluster, candidates for its nearest neighbour and a radius that bounds the rest."""

from typing import NamedTuple, Self

import numpy as np

from dendria._jit import compiled_methods, inline, kernel
from dendria._jit.lanes import LANES, Lanes, first_lane, highest, lowest, true_lanes, where
from dendria._jit.memory import halves, join, load, positions_from, store
from dendria._types import Array, Floats, Ints

LIST_LENGTH = 2 * LANES


@compiled_methods
class CandidateLists(NamedTuple):
    """Candidates with lower bounds on their linkage values. An unused entry's is the horizon.

    No cluster that is off a list has a value below the list's radius. While a list is being filled,
    its radius is the worst bound on it, and what it ends up holding does not depend on the order of
    the offers.
    """

    candidates: Array
    bounds: Floats
    radii: Floats

    @classmethod
    def empty(cls, n_clusters: int) -> Self:
        """Room for the lists of this many clusters."""
        shape = (n_clusters, LIST_LENGTH)
        return cls(np.empty(shape, np.int32), np.empty(shape), np.empty(n_clusters))

    def reset(self, clusters: Ints, horizon: float = np.inf) -> None:
        """Empty some lists before a search, which is to offer them nothing from the horizon on."""
        self.candidates[clusters] = -1
        self.bounds[clusters] = self.radii[clusters] = horizon

    def bounds_of(self, cluster: int) -> Lanes:
        """All bounds of a cluster's list."""
        return join(load(self.bounds, (cluster, 0)), load(self.bounds, (cluster, LANES)))

    def worst_entry(self, cluster: int) -> int:
        """Where a list that is being filled has its worst bound, and of those the highest name."""
        names = self.candidates[cluster]
        tied = true_lanes(self.bounds_of(cluster) == self.radii[cluster])
        entry = first_lane(tied)
        while tied & (tied - 1):
            tied &= tied - 1
            if names[first_lane(tied)] > names[entry]:
                entry = first_lane(tied)
        return int(entry)

    def offer(self, cluster: int, candidate: int, bound: float) -> None:
        """Put a candidate on a cluster's list if it beats the worst one there."""
        names, radius = self.candidates[cluster], self.radii[cluster]
        worst = self.worst_entry(cluster)
        if bound < radius or (bound == radius and candidate < names[worst]):
            bounds = where(entry_numbers() == worst, bound, self.bounds_of(cluster))
            store(self.bounds, (cluster, 0), halves(bounds)[0])
            store(self.bounds, (cluster, LANES), halves(bounds)[1])
            names[worst], self.radii[cluster] = candidate, highest(bounds)

    def floor(self, cluster: int) -> float:
        """A lower bound on the value to a cluster's nearest neighbour."""
        return float(min(lowest(self.bounds_of(cluster)), self.radii[cluster]))


@inline
def entry_numbers() -> Lanes:
    """The numbers of a list's entries."""
    return join(positions_from(0), positions_from(LANES))


class PartialLists(NamedTuple):
    """The lists of some clusters, from a search made elsewhere, perhaps among few others."""

    clusters: Ints
    candidates: Array
    bounds: Floats

    @classmethod
    def of(cls, lists: CandidateLists, clusters: Ints) -> Self:
        """A copy of these clusters' lists."""
        return cls(clusters, lists.candidates[clusters], lists.bounds[clusters])

    def offer_to(self, lists: CandidateLists) -> None:
        """Leave the lists as if that search had been made on them."""
        # Arrays that came over the network may be neither aligned nor writable.
        arrays: list[Array] = [np.require(array, None, ["A", "W"]) for array in self]
        _offer_all(PartialLists(*arrays), lists)


@kernel
def _offer_all(found: PartialLists, lists: CandidateLists) -> None:
    for line in range(len(found.clusters)):
        cluster = found.clusters[line]
        for entry in range(LIST_LENGTH):
            bound = found.bounds[line, entry]
            if bound <= lists.radii[cluster] and bound < np.inf:
                lists.offer(cluster, found.candidates[line, entry], bound)
