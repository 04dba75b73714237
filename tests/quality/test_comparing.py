"""Comparing trees and labellings, against R, SciPy and scikit-learn."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from judges import reference
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.cluster import hierarchy
from sklearn.metrics import adjusted_rand_score

import dendria as dn

FROM_R = reference.FOLDER.parent / "branches"


def test_two_trees_compare_as_in_r():
    rows = reference.frame("USArrests").rename(lambda name: name.replace(" ", "_"))
    theirs = dn.Tree.from_newick((FROM_R / "complete.nwk").read_text("utf-8"))
    found = dn.compare(dn.agnes(rows, scale="zscore"), theirs)
    assert_allclose(dataclasses.astuple(found), pd.read_csv(FROM_R / "comparison.csv").iloc[0])


@pytest.mark.parametrize("linkage", ["single", "centroid", "ward"])
def test_tied_and_shuffled_trees_compare_as_their_pairs_do(linkage):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.integers(5, size=(70, 3))).rename("row {}".format)
    first, second = dn.agnes(rows), dn.agnes(rows, linkage=linkage)
    heights = [hierarchy.cophenet(tree.linkage_matrix) for tree in (first, second)]
    branches = [
        {frozenset(node.pre_order()) for node in hierarchy.to_tree(tree.linkage_matrix, True)[1]}
        for tree in (first, second)
    ]
    shuffled = dn.Tree.from_newick(second.to_newick(), ids=list(random.permutation(rows.index)))
    assert dn.compare(first, shuffled).robinson_foulds == len(branches[0] ^ branches[1])
    assert dn.compare(first, shuffled).cophenetic == pytest.approx(stats.pearsonr(*heights)[0])
    assert dn.compare(first, second).bakers_gamma == pytest.approx(stats.spearmanr(*heights)[0])


def test_rows_set_aside_and_flat_trees():
    tree = dn.agnes([99, 0, 2, 7, 20], set_aside=[0])
    other = dn.agnes([0, 0, 4, 14, 40], set_aside=[0])
    assert_allclose(dataclasses.astuple(dn.compare(tree, other)), [1, 1, 0])
    with pytest.raises(dn.InputError, match="sets row 0 aside"):
        dn.compare(tree, dn.agnes([99, 0, 2, 7, 20]))
    with pytest.warns(dn.DendriaWarning, match="equally high"):
        assert np.isnan(dn.compare(dn.agnes([1, 1, 1]), dn.agnes([1, 2, 4])).cophenetic)


@pytest.mark.parametrize(("n_rows", "k"), [(1, 1), (5, 1), (4, 1000), (200, 4), (200_000, 2)])
def test_labellings_compare_as_in_scikit_learn(n_rows, k):
    first, second = np.random.default_rng(0).integers(-1, k - 1, size=(2, n_rows))
    second[::2] = first[::2]
    found, table = dn.compare(first, second), pd.crosstab(first, second)
    assert found.adjusted_rand == pytest.approx(adjusted_rand_score(first, second))
    assert_array_equal(found.table.values, table)
    assert list(found.table.ids) == table.index.tolist()


def test_labels_are_matched_by_name_where_both_have_names():
    clusters = dn.agnes(dn.Table([0, 1, 8, 9], ids=list("abcd"))).cut(k=2)
    known = pd.Series(list("xyxy"), index=list("acbd"))
    for same in (known, known.to_frame(), known.to_dict(), list("xxyy"), pd.Series(list("xxyy"))):
        assert dn.compare(clusters, same).adjusted_rand == 1
    assert dn.compare([0, 0, 1, 1], pd.Series(list("xyxy"), index=[0, 2, 1, 3])).adjusted_rand == 1


@pytest.mark.parametrize(
    ("first", "second", "fault"),
    [
        ({"a": 0, "b": 1}, {"a": 0, "c": 1}, r"first: 'b'\. Only in the second: 'c'"),
        ({"a": 0, "b": 1}, pd.Series([0, 1, 1], index=list("abb")), "occur twice"),
        ([0, 1], [0, 1, 1], "2 rows, but the second has 3"),
        ([0, None], [0, 1], "Row 1 has no label"),
        ([], [], "at least one row"),
        (dn.Tree.from_linkage([[0, 1, 1, 2]]), [0, 1], "Cut a tree"),
    ],
)
def test_what_does_not_match_is_refused(first, second, fault):
    with pytest.raises(dn.InputError, match=fault):
        dn.compare(first, second)
