"""What the chain and the heap need from the structure that holds the current clusters."""

from typing import Protocol, TypeAlias

from dendria._space.tiles import Neighbours

STUCK = -2
"""In place of a cluster: there is none that the store can merge for the time being."""

Nearest: TypeAlias = tuple[int, float, bool]
"""A cluster, the value to it, and whether another cluster is tied with it."""


class ClusterStore(Protocol):
    """The current clusters, as compiled code sees them. Each is named by its highest row."""

    def needs_manager(self) -> bool:
        """Whether to return to Python: for work on other threads, or to let Ctrl-C act."""

    def has_ready(self, cluster: int, partner: int) -> bool:
        """Whether a cluster can be searched from and merged. If not, the manager is asked to help.

        The partner, which may be `NONE`, stays ready if it is, and its neighbours are due next.
        """

    def nearest_within(self, cluster: int, limit: float) -> Nearest:
        """The nearest other cluster by the tie rule. It is known to be no farther than the limit.

        It may be `NONE` if rounding has put it beyond that.
        """

    def unite(self, kept: int, absorbed: int, value: float) -> float:
        """Merge two clusters under the higher name, which is the first. Return the height.

        That is the value which the search gave, unless the store has one that no route changes.
        """


class ChainStore(ClusterStore, Protocol):
    """A store for `nn_chain`. It may give `STUCK` in place of a nearest cluster."""

    def next_start(self) -> int:
        """A good cluster to start a chain from; `STUCK` if none yet, and `NONE` if none ever."""


class HeapStore(ClusterStore, Protocol):
    """A store for `heap`."""

    def expect(self, cluster: int) -> None:
        """After `has_ready` has failed: hint that this cluster is due soon, too."""


class ChainManager(Protocol):
    """The Python side of a `ChainStore`."""

    def serve(self) -> ChainStore:
        """Do what the store has asked for, and hand it over."""


class HeapManager(Protocol):
    """The Python side of a `HeapStore`."""

    def serve(self) -> HeapStore:
        """Do what the store has asked for, and hand it over."""

    def first_neighbours(self) -> Neighbours:
        """A neighbour for each row, such that no pair comes before those of both of its rows."""
