"""Data that makes a tree as deep as it is wide, or leaves few merges to do at a time."""

import pickle

import judges
import numpy as np
import pytest
from judges.calls import build_tree, check_tree
from numpy.testing import assert_allclose, assert_array_equal

import dendria as dn

SLOW_TO_MERGE = {
    "widening gaps": (1.001 ** np.arange(900)).cumsum()[:, None],
    "even grid": np.indices((30, 30)).reshape(2, -1).T,
}


@pytest.mark.parametrize(
    ("values", "method", "heights"),
    [
        (np.arange(5000) ** 2, "single", np.arange(1, 9999, 2)),
        (np.arange(5000) ** 2, "gap", np.arange(1, 9999, 2)),
        *((np.full(5000, 0.1), method, 0) for method in ["single", "ward", "median", "splinter"]),
    ],
)
def test_deep_trees_need_no_recursion(values, method, heights):
    tree = pickle.loads(pickle.dumps(build_tree(values, method)))
    judges.check_shape(tree.linkage_matrix, 5000)
    assert_array_equal(tree.linkage_matrix[:, 2], heights)
    assert tree.cut(k=3).k == 3
    assert tree.cophenetic().condensed.max() == np.max(heights)


@pytest.mark.parametrize("method", [*judges.LINKAGES, "splinter"])
@pytest.mark.parametrize("shape", SLOW_TO_MERGE)
def test_shapes_with_few_mutual_neighbours(shape, method):
    rows = SLOW_TO_MERGE[shape]
    check_tree(build_tree(rows, method), judges.square(rows), method)


def test_a_long_line_of_widening_gaps():
    values = (1.001 ** np.arange(20_000)).cumsum()
    single = dn.agnes(values, linkage="single").linkage_matrix
    assert_allclose(single[:, 2], np.diff(values), rtol=1e-9)
    ward = dn.agnes(values, linkage="ward").linkage_matrix
    assert_allclose((ward[:, 2] ** 2).sum() / 2, values.var() * len(values), rtol=1e-9)
