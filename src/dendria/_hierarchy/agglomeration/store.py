"""What the chain and the heap need from the structure that holds the current clusters."""

from typing import Protocol

from dendria._types import Floats, Ints

STUCK = -2
"""In place of a nearest neighbour: the cluster has been set aside, and will not merge here."""


class ClusterStore(Protocol):
    """The current clusters, as compiled code sees them. Each is named by one of its rows."""

    def needs_manager(self) -> bool:
        """Whether to return to Python: for work on other threads, or to let Ctrl-C act."""

    def has_ready(self, cluster: int, partner: int) -> bool:
        """Whether a cluster can be searched from and merged. If not, the manager is asked to help.

        The partner, which may be `NONE`, stays ready if it is, and its neighbours are due next.
        """

    def expect(self, cluster: int) -> None:
        """After `has_ready` has failed: hint that this cluster is due soon, too."""

    def next_start(self) -> int:
        """A good cluster to start a chain from; `NONE` if all have been set aside."""

    def nearest_below(self, cluster: int, limit: float) -> tuple[int, float]:
        """The nearest other cluster and its value, if that is below the limit; or else `NONE`.

        A store that settles ties by name also looks at the limit itself.
        """

    def unite(self, kept: int, absorbed: int) -> None:
        """Merge two clusters under the name of the first."""


class StoreManager(Protocol):
    """The Python side of a store."""

    def serve(self) -> ClusterStore:
        """Do what the store has asked for, and hand it over."""


class HeapManager(StoreManager, Protocol):
    """A manager whose store can also merge in order of height."""

    def first_neighbours(self) -> tuple[Ints, Floats]:
        """A neighbour and its value for each row, such that no pair is below both of its rows'."""
