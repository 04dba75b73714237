"""The seam for neighbour search: candidates and a safe radius.

A screen multiplies rounded centroids, in whatever precision it likes, and makes a rigorous lower
bound of each product. It decides nothing. `search` measures the candidates in float64, so the tree
is the same whichever screen found them.
"""

from typing import NamedTuple, Protocol

from dendria._space.neighbours.candidates import CandidateLists
from dendria._space.neighbours.rounded import RoundedCentroids
from dendria._types import Ints


class Query(NamedTuple):
    """What a screen is asked."""

    places: Ints | None = None
    """Those of the clusters whose lists are wanted. None stands for all."""
    groups: Ints | None = None
    """A group for each cluster, if only the clusters of other groups are candidates."""
    in_float32: bool = False
    """Whether to do without shorter codes."""


class Screen(Protocol):
    """Finds candidates among one `RoundedCentroids`, which may change between calls."""

    def fill_lists(self, rounded: RoundedCentroids, query: Query, lists: CandidateLists) -> None:
        """Fill empty lists. The worst bound on a list is its radius."""
