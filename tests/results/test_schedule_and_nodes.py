"""The agglomeration schedule, and walking through a tree."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy

import dendria as dn

ROWS = np.random.default_rng(0).normal(size=(30, 3))


def test_the_schedule_of_the_five_points():
    points = dn.Table([[10, 5], [20, 20], [30, 10], [30, 15], [5, 10]], ids=[1, 2, 3, 4, 5])
    schedule = dn.agnes(points, linkage="single", metric="sqeuclidean").schedule()
    assert schedule.to_frame().to_dict("list") == {
        "step": [1, 2, 3, 4],
        "first": [3, 1, 2, 1],
        "second": [4, 5, 3, 2],
        "height": [25, 50, 125, 325],
        "coefficient": [25, 50, 125, 325],
        "size": [2, 2, 3, 5],
        "next_step": [3, 4, 4, 0],
    }
    assert schedule.first_step.tolist() == [0, 0, 0, 2]
    assert schedule.second_step.tolist() == [0, 0, 1, 3]
    assert schedule.k.tolist() == [4, 3, 2, 1]


def test_wards_coefficient_is_the_sum_of_squares_of_each_cut():
    tree = dn.agnes(ROWS, linkage="ward")
    schedule = tree.schedule()
    for k, coefficient in zip(schedule.k, schedule.coefficient, strict=True):
        groups = [ROWS[tree.cut(k=k).labels == label] for label in range(k)]
        assert coefficient == pytest.approx(sum(len(g) * g.var(axis=0).sum() for g in groups))


def test_the_coefficient_of_correlations_is_the_correlation():
    schedule = dn.agnes(ROWS.T, metric="correlation").schedule()
    r = np.sort(np.corrcoef(ROWS.T)[np.triu_indices(3, 1)])
    assert_allclose(schedule.coefficient, [r[2], r[:2].mean()])
    assert schedule.meaning == "similarity"


def test_schedules_end_with_the_merges_that_were_made():
    aside = dn.agnes([50, 0, 2, 7], set_aside=[0]).schedule()
    assert (aside.first.tolist(), aside.second.tolist()) == ([1, 1], [2, 3])
    assert (aside.next_step.tolist(), aside.k.tolist()) == ([2, 0], [2, 1])
    assert dn.agnes([0, 2, 7, 8], max_height=3).schedule().next_step.tolist() == [0, 0]
    assert dn.agnes([1]).schedule().to_frame().empty


def test_nodes_are_scipys():
    tree = dn.agnes(ROWS)
    waiting, seen = [(tree.root, hierarchy.to_tree(tree.linkage_matrix))], set()
    while waiting:
        node, theirs = waiting.pop()
        seen.add(node)
        assert (node.number, node.height, node.size) == (theirs.id, theirs.dist, theirs.count)
        assert list(node.ids) == node.rows.tolist() == theirs.pre_order()
        assert all(child.parent == node for child in node.children)
        parts = () if theirs.is_leaf() else (theirs.left, theirs.right)
        waiting += zip(node.children, parts, strict=True)
    assert len(seen) == 59
    assert tree.root.parent is None
    assert tree.root != dn.agnes(ROWS).root
    assert_array_equal(pickle.loads(pickle.dumps(tree)).root.rows, tree.order)


def test_a_deep_tree_is_walked_down_and_up():
    node = root = dn.agnes(np.arange(5000.0) ** 2, linkage="single").root
    while node.children:
        node = node.children[1]
    assert repr(node) == "<Node: row 1>"
    for _ in range(4999):
        node = node.parent
    assert node == root


def test_a_single_row_is_its_own_root_and_a_partial_tree_has_none():
    root = dn.agnes([4]).root
    assert (root.children, root.parent, root.ids) == ((), None, (0,))
    with pytest.raises(dn.InputError, match="root needs more of the tree"):
        _ = dn.agnes([0, 2, 7], max_height=3).root
