"""Scores and leaf orders straight from their definitions, on a square matrix."""

import itertools

import numpy as np


def silhouettes(square, labels):
    values = np.zeros(len(labels))
    for row, own in enumerate(labels):
        mates = (labels == own) & (np.arange(len(labels)) != row)
        if own >= 0 and mates.any():
            inside = square[row, mates].mean()
            outside = min(square[row, labels == other].mean() for other in set(labels) - {own, -1})
            values[row] = (outside - inside) / (max(inside, outside) or 1)
    return values


def between(square, labels, statistic):
    """A statistic of the cross distances of each two clusters; 0 on the diagonal."""
    k = labels.max() + 1
    table = np.zeros((k, k))
    for a, b in itertools.permutations(range(k), 2):
        table[a, b] = statistic(square[np.ix_(labels == a, labels == b)])
    return table


def path_length(square, order):
    return square[order[:-1], order[1:]].sum()


def shortest_leaf_path(square, merges):
    """By trying every way to flip the branches."""
    orders = [[[row]] for row in range(len(square))]
    for left, right in merges[:, :2].astype(int):
        pairs = list(itertools.product(orders[left], orders[right]))
        orders.append([a + b for a, b in pairs] + [b + a for a, b in pairs])
    return min(path_length(square, order) for order in orders[-1])
