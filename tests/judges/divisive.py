"""DIANA as Kaufman and Rousseeuw state it, with R's rule that ties go to the lowest row."""

import numpy as np

from .trees import check_shape, members


def naive_diana(square):
    """The linkage matrix from splitting the widest cluster again and again, in cubic time."""
    n = len(square)
    unsplit = {tuple(range(n)): square.max()}
    splits = []
    while len(unsplit) < n:
        widest = max((rows for rows in unsplit if len(rows) > 1), key=unsplit.get)
        parts = _splinter(square, widest)
        splits.append((widest, parts, unsplit.pop(widest)))
        unsplit.update({part: square[np.ix_(part, part)].max() for part in parts})

    names = {(row,): row for row in range(n)}
    merges = []
    for rows, parts, diameter in reversed(splits):
        merges.append([*sorted(names[part] for part in parts), diameter, len(rows)])
        names[rows] = len(names)
    return np.array(merges, dtype=float).reshape(-1, 4)


def check_diameters(merges, square, *, atol=0.0):
    """Assert what holds however ties fall: heights are diameters, and the widest splits first."""
    check_shape(merges, len(square))
    diameters = [square[np.ix_(rows, rows)].max() for rows in members(merges)[len(square) :]]
    np.testing.assert_allclose(merges[:, 2], diameters, rtol=1e-9, atol=atol)
    assert (np.diff(merges[:, 2]) >= 0).all(), "a cluster was split before a wider one"


def _splinter(square, rows):
    def sums(of, to):
        # Added in row order, as R does, because rounding decides some ties.
        return square[np.ix_(of, to)].cumsum(axis=1)[:, -1]

    rest = list(rows)
    splinter = [rest.pop(sums(rest, rest).argmax())]
    while len(rest) > 1:
        gains = sums(rest, rest) / (len(rest) - 1) - sums(rest, splinter) / len(splinter)
        if gains.max() <= 0:
            break
        splinter = sorted([*splinter, rest.pop(gains.argmax())])
    return tuple(splinter), tuple(rest)
