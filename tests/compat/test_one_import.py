"""The adapter has all of SciPy's names, and its functions of trees give SciPy's results."""

import inspect
import pickle

import numpy as np
import pytest
from judges import samples
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from scipy.spatial import distance

import dendria as dn
from dendria.compat import scipy as adapter

METHODS = ["single", "complete", "average", "weighted", "centroid", "median", "ward"]
ROWS = samples.scattered(60)
PAIRS = distance.pdist(ROWS)


def parameters(function):
    return [(p.name, p.kind, p.default) for p in inspect.signature(function).parameters.values()]


def test_every_name_is_scipys_or_has_its_signature():
    imported = {}
    exec("from dendria.compat.scipy import *", imported)
    for module in (hierarchy, distance):
        for name in module.__all__:
            ours, theirs = imported[name], getattr(module, name)
            assert ours is theirs or parameters(ours) == parameters(theirs)
    assert adapter.ClusterWarning is hierarchy.ClusterWarning
    assert "dendrogram" in dir(adapter)
    assert not hasattr(adapter, "kmeans")
    assert pickle.loads(pickle.dumps(adapter.ward)) is adapter.ward


@pytest.mark.parametrize("method", METHODS)
def test_trees_and_their_heights(method):
    matrix = getattr(hierarchy, method)(PAIRS)
    assert_allclose(getattr(adapter, method)(PAIRS), matrix)
    assert_array_equal(adapter.cophenet(matrix), hierarchy.cophenet(matrix))
    correlation, heights = adapter.cophenet(matrix, PAIRS)
    assert correlation == pytest.approx(hierarchy.cophenet(matrix, PAIRS)[0], rel=1e-12)
    assert heights.flags.writeable
    assert matrix.flags.writeable


@pytest.mark.parametrize("rows", [ROWS, samples.tied(60)], ids=["distinct", "tied"])
@pytest.mark.parametrize("method", ["ward", "centroid"])
def test_cut_tree(rows, method):
    matrix = hierarchy.linkage(rows, method)
    for cuts in [{}, {"n_clusters": 4}, {"n_clusters": [9, 1, 2]}, {"height": matrix[40:44, 2]}]:
        expected = hierarchy.cut_tree(matrix, **cuts)
        assert_array_equal(adapter.cut_tree(matrix, **cuts), expected, strict=True)


@pytest.mark.parametrize(
    "arguments",
    [(1.0,), (5, "maxclust", "cityblock", 2, "ward"), (4, "distance", "eu", 2, "average")],
)
def test_fclusterdata(arguments):
    expected = hierarchy.fclusterdata(ROWS, *arguments)
    assert_array_equal(adapter.fclusterdata(ROWS, *arguments), expected, strict=True)


@pytest.mark.parametrize("data", [(ROWS, "cosine"), (distance.pdist(ROWS, "cosine"),)])
def test_leaves_are_ordered_at_least_as_well(data):
    def length(matrix):
        path = ROWS[hierarchy.leaves_list(matrix)]
        return sum(map(distance.cosine, path, path[1:]))

    matrix = hierarchy.ward(ROWS)
    ordered = adapter.optimal_leaf_ordering(matrix, *data)
    assert_array_equal(hierarchy.cophenet(ordered), hierarchy.cophenet(matrix))
    assert length(ordered) <= length(hierarchy.optimal_leaf_ordering(matrix, *data)) + 1e-12


def test_what_is_refused():
    matrix = hierarchy.single(ROWS)
    for call, message in [
        (lambda: adapter.cophenet(matrix, PAIRS[1:]), "1,770 condensed"),
        (lambda: adapter.cophenet(np.ones((3, 4))), "second time"),
        (lambda: adapter.cut_tree(matrix, 2, 1.0), "not both"),
        (lambda: adapter.optimal_leaf_ordering(matrix, ROWS[1:]), "60 rows"),
        (lambda: adapter.fclusterdata(PAIRS, 1), "rows and columns"),
    ]:
        with pytest.raises(dn.InputError, match=message):
            call()
