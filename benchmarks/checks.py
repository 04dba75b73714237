"""Whether dendria's answers are right: against a peer's, or against the data where none can run."""

import numpy as np
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist, squareform

import dendria as dn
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


def sampled_merges_are_right(rows, merges, linkage):
    """SciPy, given only the rows of a branch, finds that branch's heights. Ten are tried."""
    _check_order(merges, len(rows))
    nodes = hierarchy.to_tree(merges, rd=True)[1][len(rows) :]
    branches = [node for node in nodes if min(len(rows), 500) <= node.count <= 3000]
    for branch in branches[:: 1 + len(branches) // 10]:
        theirs = hierarchy.linkage(rows[branch.pre_order()], linkage)[:, 2]
        assert_allclose(theirs[-1], branch.dist, rtol=1e-9)
        assert np.isin(theirs.astype("float32"), merges[:, 2].astype("float32")).mean() > 0.999
    assert branches, "there was no branch to try"


def sampled_groups_match_scipy(rows, merges, metric, height):
    """SciPy finds the same clusters among the family of each of 20 sampled rows."""
    tree = dn.Tree(merges, range(len(rows)), dn.agnes([0], max_height=height).recipe)
    labels = tree.cut(height=height).labels
    points = rows if metric == "jaccard" else rows.astype(float)
    for start in range(0, len(rows), 1 + len(rows) // 20):
        near = np.flatnonzero(cdist(points[[start]], points, metric)[0] <= 2 * height)
        if len(near) > 1:
            theirs = hierarchy.linkage(points[near], "average", metric)
            theirs = hierarchy.fcluster(theirs, height, "distance")
            n_pairings = len(set(zip(theirs, labels[near], strict=True)))
            assert n_pairings == theirs.max() == len(set(labels[near])), f"around row {start}"


def says_it_compiles(_, notes):
    assert "compil" in notes.lower(), "the first run did not say that it compiles"


def compiles_nothing(_, notes):
    assert "compil" not in notes.lower(), "a later run compiled again"


def _check_order(merges, n):
    judges.check_shape(merges, n)
    assert (np.diff(merges[:, 2]) >= 0).all(), "the heights do not rise"
