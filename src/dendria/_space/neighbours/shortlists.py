"""For each cluster, candidates for its nearest neighbour and a radius that bounds the rest."""

from typing import NamedTuple, Self

import numpy as np

from dendria._jit import compiled_methods, inline, kernel
from dendria._jit.lanes import LANES, Lanes, first_lane, highest, lowest, true_lanes, where
from dendria._jit.memory import halves, join, load, positions_from, store
from dendria._types import Array, Floats, Ints

LIST_LENGTH = 2 * LANES


@compiled_methods
class Shortlists(NamedTuple):
    """Candidates with lower bounds on their linkage values. An unused entry's bound is infinite.

    While a list is being filled, its radius is the worst bound on it. What it ends up holding does
    not depend on the order of the offers.
    """

    candidates: Array
    bounds: Floats
    radii: Floats

    @classmethod
    def empty(cls, n_clusters: int) -> Self:
        """Room for the lists of this many clusters."""
        shape = (n_clusters, LIST_LENGTH)
        return cls(np.empty(shape, np.int32), np.empty(shape), np.empty(n_clusters))

    def reset(self, clusters: Ints) -> None:
        """Empty some lists before a search."""
        self.candidates[clusters], self.bounds[clusters], self.radii[clusters] = -1, np.inf, np.inf

    def offer(self, cluster: int, candidate: int, bound: float) -> None:
        """Put a candidate on a cluster's list if it beats the worst one there."""
        names, bounds = self.candidates[cluster], _bounds_of(self, cluster)
        radius = self.radii[cluster]
        worst = _entry_among(names, true_lanes(bounds == radius), True)
        better = bound < radius or (bound == radius and candidate < names[worst])
        if better and candidate != cluster:
            bounds = where(join(positions_from(0), positions_from(LANES)) == worst, bound, bounds)
            store(self.bounds, (cluster, 0), halves(bounds)[0])
            store(self.bounds, (cluster, LANES), halves(bounds)[1])
            names[worst], self.radii[cluster] = candidate, highest(bounds)

    def best_bound(self, cluster: int) -> float:
        """The lowest bound on a cluster's list."""
        return float(lowest(_bounds_of(self, cluster)))

    def best_entry(self, cluster: int) -> int:
        """The place on a cluster's list that has the lowest bound."""
        best = true_lanes(_bounds_of(self, cluster) == self.best_bound(cluster))
        return _entry_among(self.candidates[cluster], best, False)


class Findings(NamedTuple):
    """The lists of some clusters, from a search among only some of the others."""

    clusters: Ints
    candidates: Array
    bounds: Floats

    @classmethod
    def of(cls, lists: Shortlists, clusters: Ints) -> Self:
        """A copy of these clusters' lists."""
        return cls(clusters, lists.candidates[clusters], lists.bounds[clusters])

    def offer_to(self, lists: Shortlists) -> None:
        """Leave the lists as if that search had been made on them."""
        # Arrays that came over the network may be neither aligned nor writable.
        arrays: list[Array] = [np.require(array, None, ["A", "W"]) for array in self]
        _offer_all(Findings(*arrays), lists)


@kernel
def _offer_all(found: Findings, lists: Shortlists) -> None:
    for line in range(len(found.clusters)):
        cluster = found.clusters[line]
        for entry in range(LIST_LENGTH):
            if found.bounds[line, entry] <= lists.radii[cluster]:
                lists.offer(cluster, found.candidates[line, entry], found.bounds[line, entry])


@inline
def _entry_among(names: Array, tied: int, highest_name: bool) -> int:
    """Break a tie by name, since the places on a list depend on the order of the offers."""
    entry = first_lane(tied)
    while tied & (tied - 1):
        tied &= tied - 1
        if (names[first_lane(tied)] > names[entry]) == highest_name:
            entry = first_lane(tied)
    return int(entry)


@inline
def _bounds_of(lists: Shortlists, cluster: int) -> Lanes:
    return join(load(lists.bounds, (cluster, 0)), load(lists.bounds, (cluster, LANES)))
