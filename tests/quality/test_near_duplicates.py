"""One row to keep of each group."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist

import dendria as dn

RANDOM = np.random.default_rng(0)
SOURCES = RANDOM.permutation(np.repeat(np.arange(60), [300, 40, *RANDOM.integers(1, 9, 58)]))
ROWS = RANDOM.normal(size=(60, 20))[SOURCES] + RANDOM.normal(size=(len(SOURCES), 20)) / 100


def test_the_representative_is_the_medoid_or_else_the_first_row():
    groups = [np.flatnonzero(source == SOURCES) for source in range(60)]
    medoids = [
        rows[cdist(ROWS[rows], ROWS[rows], "cosine").sum(1).round(12).argmin()] for rows in groups
    ]
    tree = dn.agnes(ROWS, metric="cosine", max_height=0.01)
    for found in (
        dn.near_duplicates(tree, ROWS),
        dn.near_duplicates(tree.cut(height=0.01), ROWS, metric="cosine"),
        dn.near_duplicates(tree, dn.distances(ROWS, metric="cosine"), height=0.005),
    ):
        assert_array_equal(found.representatives, np.take(medoids, SOURCES))
        assert_array_equal(np.flatnonzero(found.keep), sorted(medoids))
        assert_array_equal(found.group_sizes, np.bincount(SOURCES)[SOURCES])
    firsts = np.unique(SOURCES, return_index=True)[1]
    assert_array_equal(dn.near_duplicates(tree).representatives, firsts[SOURCES])


def test_rows_in_no_cluster_are_kept():
    values = [50, 0, 1, 2, 90]
    found = dn.near_duplicates(dn.agnes(values).cut(height=5, min_size=2), values)
    assert found.representatives.tolist() == [0, 2, 2, 2, 4]


def test_unusable_arguments_are_refused():
    tree = dn.agnes([0, 1, 9])
    with pytest.raises(dn.InputError, match="Give height="):
        dn.near_duplicates(tree)
    with pytest.raises(dn.InputError, match="its own measure"):
        dn.near_duplicates(tree, height=1, metric="cosine")
    with pytest.raises(dn.InputError, match="Clusters and no height"):
        dn.near_duplicates(tree.cut(k=2), height=1)
    with pytest.raises(dn.InputError, match="2 rows but 3 labels"):
        dn.near_duplicates(tree.cut(k=2), [0, 1])
