"""Which rows each cluster holds."""

from typing import NamedTuple, Self

import numpy as np

from dendria._hierarchy.merges import NONE
from dendria._jit import compiled_methods, kernel
from dendria._types import Floats, Ints


@compiled_methods
class Membership(NamedTuple):
    """Each cluster's rows as a linked list."""

    sizes: Ints
    """0 for a cluster that was absorbed."""
    heads: Ints
    tails: Ints
    following: Ints
    """For each row, the next of its cluster, or `NONE`."""

    @classmethod
    def of_single_rows(cls, n_rows: int) -> Self:
        """Each row as a cluster of its own."""
        rows = np.arange(n_rows)
        return cls(np.ones(n_rows, np.int64), rows, rows.copy(), np.full(n_rows, NONE))

    def scale(self, cluster: int, numbers: Floats, factor: float) -> None:
        """Multiply the numbers that belong to a cluster's rows."""
        row = self.heads[cluster]
        while row != NONE:
            numbers[row] *= factor
            row = self.following[row]

    def append_to(self, front: int, back: int, name: int) -> None:
        """List one cluster's rows after another's, under the name of either."""
        self.following[self.tails[front]] = self.heads[back]
        self.heads[name], self.tails[name] = self.heads[front], self.tails[back]
        size = self.sizes[front] + self.sizes[back]
        self.sizes[front] = self.sizes[back] = 0
        self.sizes[name] = size


@kernel
def _list_rows(membership: Membership, clusters: Ints, rows: Ints) -> None:
    count = 0
    for cluster in clusters:
        row = membership.heads[cluster]
        while row != NONE:
            rows[count], row = row, membership.following[row]
            count += 1


def rows_of(membership: Membership, clusters: Ints) -> tuple[Ints, Ints]:
    """The rows of some clusters, one after another; and where each starts, and the last ends."""
    starts = np.zeros(len(clusters) + 1, np.int64)
    np.cumsum(membership.sizes[clusters], out=starts[1:])
    rows = np.empty(starts[-1], np.int64)
    _list_rows(membership, clusters, rows)
    return rows, starts
