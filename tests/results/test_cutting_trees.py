"""Cuts by number of clusters, by height and with a least size."""

import judges
import numpy as np
import pytest
from judges import samples
from judges.calls import METHODS, build_tree
from numpy.testing import assert_array_equal
from scipy.cluster import hierarchy

import dendria as dn

WITH_AN_OUTLIER = [0, 1, 2, 10, 11, 12, 50]


@pytest.mark.parametrize("method", METHODS, ids=str)
@pytest.mark.parametrize("rows", [samples.scattered(30), samples.tied(30)], ids=["free", "tied"])
class TestEveryTree:
    def test_every_k_follows_the_merge_order(self, rows, method):
        tree = build_tree(rows, method)
        for k in range(1, 31):
            clusters = tree.cut(k=k)
            assert clusters.k == k
            assert_array_equal(clusters.labels, judges.cut(tree.linkage_matrix, k))
            assert_array_equal(clusters.sizes, np.bincount(clusters.labels))

    def test_every_height_keeps_whole_what_lies_at_or_below_it(self, rows, method):
        tree = build_tree(rows, method)
        merges = tree.linkage_matrix.copy()
        for height in [0, *merges[:, 2], *np.nextafter(merges[:, 2], 0)]:
            actual = tree.cut(height=height).labels
            expected = hierarchy.fcluster(merges, height, "distance")
            assert_array_equal(np.equal.outer(actual, actual), np.equal.outer(expected, expected))
            assert list(dict.fromkeys(actual)) == list(range(expected.max()))


def test_a_merge_at_the_height_is_kept():
    assert dn.agnes([0, 2, 7], linkage="single").cut(height=2).labels.tolist() == [0, 0, 1]


def test_a_low_merge_above_a_high_one_is_not_kept():
    tree = dn.agnes([(0, 0), (10, 0), (5, 9)], linkage="centroid")
    assert tree.cut(height=9.5).labels.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("values", "k", "unique"),
    [
        ([0, 1, 2, 3], 2, False),
        ([4] * 10, 3, False),
        ([0, 1, 2, 3], 1, True),
        ([0, 1, 2, 3], 4, True),
        ([0, 1, 5, 6], 2, True),
        ([0, 1, 5, 6], 3, False),
    ],
)
def test_a_tie_gives_exactly_k_clusters_and_says_so(values, k, unique):
    clusters = dn.agnes(values, linkage="single").cut(k=k)
    assert len(set(clusters.labels)) == k
    assert clusters.unique is unique


@pytest.mark.parametrize(
    ("values", "cut", "labels"),
    [
        (WITH_AN_OUTLIER, {"k": 2}, [0, 0, 0, 1, 1, 1, -1]),
        (WITH_AN_OUTLIER[::-1], {"k": 2}, [-1, 0, 0, 0, 1, 1, 1]),
        (WITH_AN_OUTLIER, {"height": 5}, [0, 0, 0, 1, 1, 1, -1]),
    ],
)
def test_small_clusters_are_set_aside_and_not_counted(values, cut, labels):
    clusters = dn.agnes(values).cut(**cut, min_size=2)
    assert clusters.labels.tolist() == labels
    assert clusters.k == 2
    assert list(clusters.sizes) == [3, 3]


@pytest.mark.parametrize(
    "cut",
    [
        {},
        {"k": 0},
        {"k": 5},
        {"k": 1.5},
        {"k": 2, "height": 1},
        {"height": np.nan},
        {"k": 2, "min_size": 0},
        {"k": 2, "min_size": 2},
    ],
    ids=str,
)
def test_impossible_cuts_are_refused(cut):
    with pytest.raises(dn.InputError):
        dn.agnes([0, 2, 7]).cut(**cut)
