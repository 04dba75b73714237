"""Whether dendria's answers are right: against a peer's, or against the data where none can run."""

import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist, squareform

from tests import judges
from tests.judges.trees import joining_heights


def condensed_digest(condensed):
    """Every 13th distance, which keeps the answers small enough to pass between processes."""
    return np.array(condensed[::13], dtype=float)


def square_digest(square):
    return condensed_digest(squareform(np.asarray(square), checks=False))


def edges_digest(pairs, heights):
    """All heights in order, then the height at which each row first joins another."""
    return np.concatenate([np.sort(heights), joining_heights(pairs, heights)])


def tree_digest(merges):
    return edges_digest(merges[:, :2], merges[:, 2])


def agree(ours, theirs, their_error):
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=1e-9, atol=their_error)


def replay(rows, merges, linkage):
    """Each merge joined a closest pair: the check for tied data, where trees may differ."""
    judges.check_merges(merges, squareform(pdist(rows)), linkage)


def ward_adds_up(rows, merges):
    """Ward's heights split the total sum of squares among the merges."""
    _check_order(merges, len(rows))
    total = rows.var(axis=0, dtype=float).sum() * len(rows)
    assert_allclose((merges[:, 2] ** 2).sum() / 2, total, rtol=1e-9)


def average_cosine_adds_up(rows, merges):
    """Average linkage's heights, each counted once per cross pair, sum to all the distances."""
    n = len(rows)
    _check_order(merges, n)
    sizes = np.concatenate([np.ones(n), merges[:, 3]])
    cross_pairs = sizes[merges[:, :2].astype(int)].prod(axis=1)
    rows = rows.astype(float)
    resultant = (1 / np.linalg.norm(rows, axis=1)) @ rows
    assert_allclose(cross_pairs @ merges[:, 2], (n * n - resultant @ resultant) / 2, rtol=1e-9)


def heights_are_diameters(rows, merges):
    """DIANA's heights are diameters, in the 200 widest clusters of up to 2,000 rows."""
    _check_order(merges, len(rows))
    clusters = judges.members(merges)[len(rows) :]
    for step in np.flatnonzero(merges[:, 3] <= 2000)[-200:]:
        assert_allclose(merges[step, 2], pdist(rows[clusters[step]]).max(), rtol=1e-9)


def says_it_compiles(_, notes):
    assert "compil" in notes.lower(), "the first run did not say that it compiles"


def compiles_nothing(_, notes):
    assert "compil" not in notes.lower(), "a later run compiled again"


def _check_order(merges, n):
    judges.check_shape(merges, n)
    assert (np.diff(merges[:, 2]) >= 0).all(), "the heights do not rise"
