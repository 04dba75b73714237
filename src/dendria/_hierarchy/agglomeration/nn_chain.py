"""The nearest-neighbour chain, for linkages under which a union is never nearer than its parts.

Go from any cluster to its nearest neighbour, and on from there, until two clusters are each other's
nearest. They are merged sooner or later in any case, so merge them now and go on with the rest of
the chain. That takes at most 3n neighbour searches. Under the tie rule, the tree does not depend on
where a chain starts.

Murtagh (1983), Computer Journal 26, 354-359.
"""

import math
from typing import NamedTuple

import numpy as np

from dendria._hierarchy.agglomeration.store import STUCK, ChainManager, ChainStore
from dendria._hierarchy.merges import NONE, Merges, leading, raise_to_parts
from dendria._jit import kernel
from dendria._runtime.progress import MERGING, stage
from dendria._types import Flags, Floats, Ints


class Links(NamedTuple):
    """The chain."""

    clusters: Ints
    values: Floats
    """The value between each cluster of the chain and the one before. They never rise."""
    tied: Flags
    """Whether the one before had another cluster just as near."""
    holds: Flags
    """For each cluster, whether it is on the chain and is not the tip."""


@kernel
def extend_and_merge(
    store: ChainStore, merges: Merges, chain: Links, length: int, n_merged: int
) -> tuple[int, int]:
    """Work until the store needs its manager. Return the chain's length and the merges made.

    The length is `NONE` once there is nowhere left to start.
    """
    while n_merged < len(merges.heights) and not store.needs_manager():
        if length == 0:
            start = store.next_start()
            if start == NONE:
                return NONE, n_merged
            if start == STUCK:
                break
            chain.clusters[0], chain.values[0], length = start, math.inf, 1
        tip, link = chain.clusters[length - 1], chain.values[length - 1]
        previous = chain.clusters[length - 2] if length > 1 else NONE
        chain.holds[tip] = False
        if not store.has_ready(tip, previous):
            break
        nearest, value, is_tied = store.nearest_within(tip, link)
        if nearest == STUCK:
            length -= 1
        # A cluster farther back on the chain can beat the previous one by rounding only.
        elif nearest != NONE and not chain.holds[nearest]:
            chain.holds[tip] = True
            chain.clusters[length], chain.values[length] = nearest, value
            chain.tied[length] = is_tied
            length += 1
        elif not store.has_ready(previous, tip):
            break
        else:
            kept, absorbed = max(tip, previous), min(tip, previous)
            merges.record(n_merged, kept, absorbed, store.unite(kept, absorbed, link))
            merges.tied[n_merged] = is_tied or chain.tied[length - 1]
            chain.holds[previous] = False
            n_merged += 1
            length -= 2
    return length, n_merged


class Chain:
    """A chain, and the merges so far: each after those of its parts, but in no other order."""

    def __init__(self, n_rows: int) -> None:
        self.links = Links(
            clusters=np.empty(n_rows, np.int64),
            values=np.empty(n_rows),
            tied=np.empty(n_rows, bool),
            holds=np.zeros(n_rows, bool),
        )
        self.merges, self.n_merged, self.length = Merges.empty(n_rows), 0, 0

    @property
    def is_finished(self) -> bool:
        """Whether all merges are made that the store allows."""
        return self.n_merged == len(self.merges.heights) or self.length == NONE

    def follow(self, store: ChainStore) -> None:
        """Merge until the store needs its manager."""
        self.length, self.n_merged = extend_and_merge(
            store, self.merges, self.links, self.length, self.n_merged
        )

    def add(self, merges: Merges) -> None:
        """Take merges that were made in another way, while the chain is empty."""
        start = self.n_merged
        self.n_merged += len(merges.heights)
        for whole, part in zip(self.merges, merges, strict=True):
            whole[start : self.n_merged] = part

    def finish(self) -> Merges:
        """The merges, none of which is lower than its parts."""
        merges = leading(self.merges, self.n_merged)
        raise_to_parts(merges, len(self.links.clusters))
        return merges


def merge_along_chain(manager: ChainManager, n_rows: int, first: Merges | None = None) -> Merges:
    """All merges that the store allows, after the `first`, which it holds already."""
    chain = Chain(n_rows)
    if first is not None:
        chain.add(first)
    with stage(MERGING, n_rows - 1) as report:
        while not chain.is_finished:
            chain.follow(manager.serve())
            report(chain.n_merged)
    return chain.finish()
