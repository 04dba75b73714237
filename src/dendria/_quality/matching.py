"""How many rows two clusterings place differently, whatever numbers they give their clusters.

Clusters are paired so that most rows keep theirs. That is the assignment problem, solved here by
shortest augmenting paths (Jonker and Volgenant, 1987, Computing 38, 325-340) over the pairs of
clusters that overlap, which are few even where the clusters are many.
"""

import heapq
from collections import defaultdict

import numpy as np

from dendria._types import Ints


def count_moved(labels: Ints, others: Ints) -> int:
    """The fewest rows that change cluster under any pairing. The label -1 pairs only with itself.

    Examples
    --------
    >>> count_moved(np.array([0, 0, 0, 1, 1, -1]), np.array([1, 1, 0, 0, 0, -1]))
    1
    """
    in_both = (labels >= 0) & (others >= 0)
    width = int(others.max()) + 2
    pairs, counts = np.unique(labels[in_both] * width + others[in_both], return_counts=True)
    firsts, seconds = np.divmod(pairs, width)
    is_alone = (np.bincount(firsts)[firsts] == 1) & (np.bincount(seconds)[seconds] == 1)
    overlaps: dict[int, dict[int, int]] = defaultdict(dict)
    for first, second, count in np.column_stack([firsts, seconds, counts])[~is_alone].tolist():
        overlaps[first][second] = count
    n_kept = int(counts[is_alone].sum()) + _heaviest_pairing(overlaps)
    return int(np.count_nonzero((labels >= 0) | (others >= 0))) - n_kept


def _heaviest_pairing(overlaps: dict[int, dict[int, int]]) -> int:
    """The greatest total overlap, if each cluster on either side has at most one partner."""
    for cluster, offers in overlaps.items():
        offers[-1 - cluster] = 0  # a partner of its own, which stands for none
    prices: dict[int, int] = defaultdict(int)
    holders: dict[int, int] = {}
    partners: dict[int, int] = {}
    for newcomer in overlaps:
        partner, reached_from = _path_to_free_partner(newcomer, overlaps, prices, holders)
        while (cluster := reached_from[partner]) != newcomer:
            holders[partner] = cluster
            partners[cluster], partner = partner, partners[cluster]
        holders[partner] = newcomer
        partners[newcomer] = partner
    return sum(overlaps[cluster][partner] for cluster, partner in partners.items())


def _path_to_free_partner(
    cluster: int,
    overlaps: dict[int, dict[int, int]],
    prices: dict[int, int],
    holders: dict[int, int],
) -> tuple[int, dict[int, int]]:
    """Dijkstra's search, and for each partner on its way who would take it. Prices are raised."""
    waiting: list[tuple[int, bool, int, int]] = []
    losses: dict[int, int] = {}
    reached_from: dict[int, int] = {}
    so_far = 0
    while True:
        for partner, overlap in overlaps[cluster].items():
            loss = so_far + prices[partner] - overlap
            heapq.heappush(waiting, (loss, partner in holders, partner, cluster))
        while waiting[0][2] in losses:
            heapq.heappop(waiting)
        loss, is_held, partner, reached_from_here = heapq.heappop(waiting)
        losses[partner] = loss
        reached_from[partner] = reached_from_here
        if not is_held:
            break
        cluster = holders[partner]
        so_far = loss - prices[partner] + overlaps[cluster][partner]
    for passed, smaller in losses.items():
        prices[passed] += loss - smaller
    return partner, reached_from
