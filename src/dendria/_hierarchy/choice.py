"""The one place that picks an algorithm, from the linkage, the measure and the data's shape."""

import numpy as np

from dendria._hierarchy.chain import merge_along_chain
from dendria._hierarchy.linkages import CENTRE, FLEXIBLE, SINGLE, WARD, Rule
from dendria._hierarchy.merges import Merges, by_height
from dendria._hierarchy.queue import merge_in_order
from dendria._hierarchy.row_cache import RowCacheKeeper
from dendria._hierarchy.sieve import spanning_tree_by_sieve
from dendria._space.space import Space
from dendria._space.squares import squared
from dendria._types import Floats


def find_merges(space: Space, rule: Rule, weights: Floats) -> Merges:
    """All merges in their final order."""
    if len(space) == 1:
        return Merges.empty(1)
    if rule.kind == SINGLE and len(space) > 1000:
        return spanning_tree_by_sieve(space)
    if rule.kind in (WARD, CENTRE):
        space, unit = squared(space)
    keeper = RowCacheKeeper(space, rule, weights)
    if rule.kind in (CENTRE, FLEXIBLE):
        merges = merge_in_order(keeper, len(space))
    else:
        merges = by_height(merge_along_chain(keeper, len(space)))
    if rule.kind in (WARD, CENTRE):
        merges.heights[:] = np.sqrt(merges.heights) * unit
    return merges
