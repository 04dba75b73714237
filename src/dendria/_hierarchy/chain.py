"""The nearest-neighbour chain, for linkages under which a union is never nearer than its parts.

Go from any cluster to its nearest neighbour, and on from there, until two clusters are each other's
nearest. They are merged sooner or later in any case, so merge them now and go on with the rest of
the chain. That takes at most 3n neighbour searches.

Murtagh (1983), Computer Journal 26, 354-359.
"""

import numpy as np

from dendria._hierarchy.forest import Forest, ForestKeeper
from dendria._hierarchy.merges import NONE, Merges, raise_to_parts
from dendria._jit import kernel
from dendria._types import Flags, Ints


@kernel
def _extend_and_merge(
    forest: Forest, merges: Merges, chain: Ints, on_chain: Flags, length: int, n_merged: int
) -> tuple[int, int]:
    """Work until the forest needs its keeper. Return the chain's length and the merges made."""
    while n_merged < len(merges.heights) and not forest.needs_keeper():
        if length == 0:
            chain[0], length = forest.next_start(), 1
        tip = chain[length - 1]
        previous = chain[length - 2] if length > 1 else NONE
        if not forest.has_ready(tip, previous):
            break
        nearest, value = forest.nearest_to(tip, previous)
        # A link farther back can be nearer than the previous one by rounding only.
        if not on_chain[nearest]:
            on_chain[tip] = True
            chain[length] = nearest
            length += 1
        elif forest.has_ready(previous, tip):
            forest.unite(tip, previous)
            merges.record(n_merged, tip, previous, value)
            on_chain[tip] = on_chain[previous] = False
            n_merged += 1
            length -= 2
    return length, n_merged


def merge_along_chain(keeper: ForestKeeper, n_rows: int) -> Merges:
    """All merges, with each after those of its parts but otherwise in no order of height."""
    merges = Merges.empty(n_rows)
    chain, on_chain = np.empty(n_rows, np.int64), np.zeros(n_rows, bool)
    length = n_merged = 0
    while n_merged < n_rows - 1:
        length, n_merged = _extend_and_merge(
            keeper.serve(), merges, chain, on_chain, length, n_merged
        )
    raise_to_parts(merges)
    return merges
