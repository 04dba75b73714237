"""Trees from a linkage matrix and from Newick text."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy

import dendria as dn

ROWS = np.random.default_rng(0).normal(size=(40, 3))
AWKWARD = ["it's", "a b", "a_b", "(x, y):z;", "[c]", "华北", '"q"', " pad ", "1e3", "a\nb"]


def test_scipys_tree_is_cut_drawn_saved_and_judged(tmp_path):
    matrix = hierarchy.linkage(ROWS, "average")
    dn.Tree.from_linkage(matrix, ids=[f"r{row}" for row in range(40)]).save(tmp_path / "tree")
    tree, own = dn.load(tmp_path / "tree"), dn.agnes(ROWS)
    assert matrix.flags.writeable
    assert repr(tree).startswith("<Tree: imported, 40 rows (r0, ")
    assert_array_equal(tree.linkage_matrix, matrix)
    assert_array_equal(tree.cut(k=4).labels, own.cut(k=4).labels)
    assert_array_equal(tree.cut(height=2).labels, own.cut(height=2).labels)
    assert len(tree.plot(k=4).get_xticklabels()) == 40
    distances = dn.distances(ROWS)
    assert dn.choose_k(tree, distances).k == dn.choose_k(own, distances).k
    assert_array_equal(dn.order_leaves(tree, distances).order, dn.order_leaves(own, ROWS).order)
    with pytest.raises(dn.InputError, match="its measure is unknown"):
        dn.cophenetic_correlation(tree, ROWS)
    with pytest.raises(dn.InputError, match="Build the tree with agnes"):
        dn.stability(tree, distances, k=2, seed=0)


@pytest.mark.parametrize(
    ("second_line", "fault"),
    [
        ([2, 4, 5, 3], "Line 1 .* from 0 to 3"),
        ([-1, 3, 5, 3], "Line 1 .* from 0 to 3"),
        ([2.5, 3, 5, 3], "whole numbers"),
        ([np.nan, 3, 5, 3], "whole numbers"),
        ([1, 3, 5, 3], "Line 1 .* node 1 a second time"),
        ([2, 3, np.inf, 3], "Line 1 .* height inf"),
        ([2, 3, -1, 3], "height -1"),
        ([2, 3, 5, 2], "Line 1 .* joins 3 rows"),
        ([2, 3, 5], "rows of one length"),
    ],
)
def test_a_faulty_matrix_is_refused(second_line, fault):
    with pytest.raises(dn.InputError, match=fault):
        dn.Tree.from_linkage([[0, 1, 2, 2], second_line])


@pytest.mark.parametrize("linkage", ["average", "single", "centroid"])
def test_newick_is_read_back(linkage):
    tree = dn.agnes(ROWS, linkage=linkage)
    again = dn.Tree.from_newick(tree.to_newick(support=np.linspace(0, 1, 39)))
    assert again.ids == range(40)
    assert_allclose(again.linkage_matrix, tree.linkage_matrix)


def test_names_are_read_back_in_the_order_asked_for():
    tree = dn.agnes(dn.Table(ROWS[:10], ids=AWKWARD))
    assert dn.Tree.from_newick(tree.to_newick()).ids == tree.root.ids
    again = dn.Tree.from_newick(tree.to_newick(), ids=AWKWARD)
    assert_allclose(again.linkage_matrix, tree.linkage_matrix)
    with pytest.raises(dn.InputError, match=r"first: 'b'\. Only in the second: 'c'"):
        dn.Tree.from_newick("(a,b);", ids=["a", "c"])


@pytest.mark.parametrize(
    ("text", "ids", "distances"),
    [
        ("[&R] ( (a_1 :1,\n b c[x, (y)]:[&r=1]1e0)95/99:.5,'d':1.5 ):7;\n", None, [2, 3, 3]),
        ("((a_1,b c)inner,d)", None, [1, 2, 2]),
        ("(a_1:2,b c:2,d:2);", None, [4, 4, 4]),
        ("((((a_1:1):1,b c:2),d:2):1);", None, [4, 4, 4]),
        ("((,),);", range(3), [1, 2, 2]),
        ("a;", ("a",), []),
    ],
)
def test_the_forms_of_newick(text, ids, distances):
    tree = dn.Tree.from_newick(text)
    assert tree.ids == (ids or ("a_1", "b c", "d"))
    assert tree.cophenetic().condensed.tolist() == distances


def test_uneven_leaves_are_told():
    with pytest.warns(dn.DendriaWarning, match="twice the longest path"):
        tree = dn.Tree.from_newick("((a:1,b:3):1,c:2);")
    assert tree.linkage_matrix[:, 2].tolist() == [6, 8]


def test_a_deep_tree_is_read():
    text = "(" * 5000 + "first" + "".join(f",leaf{number})" for number in range(5000))
    assert_array_equal(dn.Tree.from_newick(text).linkage_matrix[:, 2], np.arange(1, 5001))


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "ends before"),
        ("tree.nwk", "ends before"),
        ("((a,b),c;", "ends before"),
        ("(a,b));", "character 6 on"),
        ("(a,b),c;", "character 6 on"),
        ("(a,b)(c,d);", "character 6 on"),
        ("(a(b,c));", "character 3 on"),
        ("(a:x,b:1);", "character 4 on"),
        ("('a,b);", "character 2 on"),
        ("(a[,b);", "character 3 on"),
        ("(a,b);(a,b);", "Give one tree"),
        ("(a,,b);", "Leaf 2"),
        ("(a:-1,b:-1);", "negative"),
        ("(a:1e999,b:1);", "infinite"),
        (Path("tree.nwk"), "read_text"),
    ],
)
def test_faulty_newick_is_refused(text, fault):
    with pytest.raises(dn.InputError, match=fault):
        dn.Tree.from_newick(text)
