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


class _Chain(NamedTuple):
    clusters: Ints
    links: Floats
    """The value between each cluster of the chain and the one before. They never rise."""
    tied: Flags
    """Whether the one before had another cluster just as near."""
    holds: Flags
    """For each cluster, whether it is on the chain and is not the tip."""


@kernel
def _extend_and_merge(
    store: ChainStore, merges: Merges, chain: _Chain, length: int, n_merged: int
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
            chain.clusters[0], chain.links[0], length = start, math.inf, 1
        tip, link = chain.clusters[length - 1], chain.links[length - 1]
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
            chain.clusters[length], chain.links[length], chain.tied[length] = (
                nearest,
                value,
                is_tied,
            )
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


def merge_along_chain(manager: ChainManager, n_rows: int) -> Merges:
    """All merges that the store allows, each after those of its parts but in no other order."""
    chain = _Chain(
        clusters=np.empty(n_rows, np.int64),
        links=np.empty(n_rows),
        tied=np.empty(n_rows, bool),
        holds=np.zeros(n_rows, bool),
    )
    merges, length, n_merged = Merges.empty(n_rows), 0, 0
    with stage(MERGING, n_rows - 1) as report:
        while n_merged < n_rows - 1 and length != NONE:
            length, n_merged = _extend_and_merge(manager.serve(), merges, chain, length, n_merged)
            report(n_merged)
    merges = leading(merges, n_merged)
    raise_to_parts(merges, n_rows)
    return merges
