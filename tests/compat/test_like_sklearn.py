"""The estimators keep scikit-learn's contract and give its answers."""

import importlib
import pickle
import sys
from functools import partial

import judges
import numpy as np
import pandas as pd
import pytest
from judges import samples
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.datasets import make_blobs
from sklearn.feature_extraction.image import grid_to_graph
from sklearn.metrics import pairwise_distances
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import dendria as dn
import dendria.compat.sklearn
from dendria.compat.sklearn import AgglomerativeClustering, DivisiveClustering

LINKAGES = ["ward", "complete", "average", "single"]
ROWS, NEW = samples.scattered(120), samples.scattered(50, seed=1)


def by_first_appearance(labels):
    return pd.factorize(labels)[0]


def assert_like_sklearn(rows, **parameters):
    ours = AgglomerativeClustering(**parameters).fit(rows)
    theirs = cluster.AgglomerativeClustering(**parameters, compute_distances=True).fit(rows)
    assert_array_equal(ours.labels_, by_first_appearance(theirs.labels_))
    assert_array_equal(ours.children_, np.sort(theirs.children_))
    assert_allclose(ours.distances_, theirs.distances_, rtol=1e-9)
    for name in ("n_clusters_", "n_leaves_", "n_connected_components_", "n_features_in_"):
        assert getattr(ours, name) == getattr(theirs, name)


@parametrize_with_checks(
    [AgglomerativeClustering(), AgglomerativeClustering(linkage="single"), DivisiveClustering()]
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_parameters_and_their_defaults():
    assert AgglomerativeClustering().get_params() == cluster.AgglomerativeClustering().get_params()


@pytest.mark.parametrize("linkage", LINKAGES)
@pytest.mark.parametrize(
    "connectivity",
    [None, partial(kneighbors_graph, n_neighbors=5), grid_to_graph(10, 12)],
    ids=["all", "neighbours", "grid"],
)
@pytest.mark.parametrize("cut", [{"n_clusters": 7}, {"n_clusters": None, "distance_threshold": 4}])
def test_every_linkage(linkage, connectivity, cut):
    assert_like_sklearn(ROWS, linkage=linkage, connectivity=connectivity, **cut)


@pytest.mark.parametrize(
    "metric",
    [
        *["l1", "l2", "manhattan", "cosine", "braycurtis", "seuclidean", "mahalanobis"],
        partial(pairwise_distances, metric="chebyshev"),
    ],
)
def test_metrics(metric):
    assert_like_sklearn(ROWS, n_clusters=5, linkage="average", metric=metric)


def test_haversine():
    assert_like_sklearn(ROWS[:, :2] / 20, linkage="single", metric="haversine")


@pytest.mark.parametrize("connectivity", [None, grid_to_graph(10, 12)])
def test_precomputed(connectivity):
    square = cdist(ROWS, ROWS, "cityblock")
    assert_like_sklearn(square, linkage="complete", metric="precomputed", connectivity=connectivity)


def test_a_function_of_two_rows():
    def metric(x, y):
        return np.abs(x - y).sum()

    assert_like_sklearn(ROWS, linkage="average", metric=metric, connectivity=grid_to_graph(10, 12))


@pytest.mark.parametrize(("threshold", "k"), [(0, 3), (2, 3), (2.5, 2), (5, 2), (5.5, 1)])
def test_a_merge_at_the_threshold_is_not_made(threshold, k):
    options = {"n_clusters": None, "distance_threshold": threshold}
    assert_like_sklearn([[0], [2], [7]], linkage="single", **options)
    assert DivisiveClustering(split="gap", **options).fit([[0], [2], [7]]).n_clusters_ == k


def test_unlinked_groups_stay_apart():
    rows, links = [[0], [5], [1], [6]], np.kron(np.eye(2), np.ones((2, 2)))
    model = AgglomerativeClustering(None, connectivity=links, distance_threshold=100)
    with pytest.warns(dn.DendriaWarning, match="2 groups"):
        assert_array_equal(model.fit_predict(rows), [0, 0, 1, 1])
    assert model.n_connected_components_ == model.n_clusters_ == 2
    with pytest.warns(dn.DendriaWarning), pytest.raises(dn.InputError, match="connectivity"):
        AgglomerativeClustering(1, connectivity=links).fit(rows)


def test_divisive_clustering_is_diana():
    merges = judges.naive_diana(judges.square(ROWS, "manhattan"))
    model = DivisiveClustering(6, metric=dn.Minkowski(1)).fit(ROWS)
    assert_allclose(model.distances_, merges[:, 2])
    assert_array_equal(model.labels_, judges.cut(merges, 6))


def cost_of_joining(members, linkage):
    if linkage in ("ward", "centroid"):
        weight = len(members) / (len(members) + 1) if linkage == "ward" else 1
        return weight * ((NEW - members.mean(axis=0)) ** 2).sum(axis=1)
    pool = {"single": np.min, "complete": np.max, "average": np.mean}[linkage]
    return pool(cdist(NEW, members), axis=1)


@pytest.mark.parametrize("linkage", [*LINKAGES, "centroid"])
def test_predict_follows_the_linkage(linkage):
    model = AgglomerativeClustering(12, linkage=linkage)
    labels = model.fit_predict(ROWS)
    expected = np.argmin([cost_of_joining(ROWS[labels == k], linkage) for k in range(12)], axis=0)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(NEW), expected)
    assert_array_equal(model.predict(sparse.csr_array(NEW)), expected)
    assert_array_equal(model.fit(sparse.csc_array(ROWS)).predict(sparse.csr_array(NEW)), expected)
    assert_array_equal(model.predict(NEW), expected)
    if linkage not in ("ward", "centroid"):
        model.set_params(metric=lambda rows: cdist(rows, rows))
        assert_array_equal(model.fit(ROWS).predict(NEW), expected)
        model.set_params(metric="precomputed")
        assert_array_equal(model.fit(cdist(ROWS, ROWS)).predict(cdist(NEW, ROWS)), expected)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean"])
@pytest.mark.parametrize("make", [samples.scattered, partial(samples.tied, levels=12)])
@pytest.mark.parametrize("n", [512, 1100])
def test_single_linkage_gives_many_rows_their_nearest_cluster(metric, make, n):
    rows, new = make(n, 3), 1.5 * make(700, 3, seed=1)
    model = AgglomerativeClustering(40, linkage="single", metric=metric).fit(rows)
    nearest = [cdist(new, rows[model.labels_ == k]).min(axis=1) for k in range(40)]
    assert_array_equal(model.predict(new), np.argmin(nearest, axis=0))


@pytest.mark.parametrize("metric", ["hamming", "jaccard", "seuclidean"])
def test_predict_reads_new_rows_as_fit_did(metric):
    rows = np.repeat([[1, 0, 0], [0, 1, 1]], 3, axis=0)
    model = AgglomerativeClustering(metric=metric, linkage="average").fit(rows)
    rows[:] = 0
    assert_array_equal(model.predict([[0, 2, 1], [3, 0, 0]]), [1, 0])


@pytest.mark.parametrize("estimator", [AgglomerativeClustering, DivisiveClustering])
def test_a_search_over_a_pipeline(estimator):
    rows, blobs = make_blobs(90, centers=[[0, 0], [0, 20], [20, 0]], random_state=0)
    pipeline = make_pipeline(StandardScaler().set_output(transform="pandas"), estimator())
    name = f"{estimator.__name__.lower()}__n_clusters"
    search = GridSearchCV(pipeline, {name: [2, 3, 6]}, scoring="adjusted_rand_score", cv=3)
    search.fit(pd.DataFrame(rows * [1, 1000], columns=["x", "y"]), blobs)
    assert (search.best_params_[name], search.best_score_) == (3, 1)
    assert list(search.best_estimator_[-1].feature_names_in_) == ["x", "y"]


def test_a_search_over_precomputed_distances():
    rows, blobs = make_blobs(60, centers=[[0, 0], [0, 20], [20, 0]], random_state=0)
    model = AgglomerativeClustering(metric="precomputed", linkage="average")
    search = GridSearchCV(model, {"n_clusters": [2, 3]}, scoring="adjusted_rand_score", cv=3)
    assert search.fit(cdist(rows, rows), blobs).best_score_ == 1


def test_predict_takes_only_rounding_errors_below_zero():
    model = AgglomerativeClustering(metric="precomputed", linkage="single").fit([[0, 1], [1, 0]])
    assert_array_equal(model.predict([[1, -2e-16]]), [1])
    with pytest.raises(dn.InputError, match="new row 1 to row 0"):
        model.predict([[1, 0], [-0.1, 1]])


def test_memory_builds_a_tree_once(tmp_path, monkeypatch):
    expected = AgglomerativeClustering(5).fit_predict(ROWS)
    AgglomerativeClustering(2, memory=str(tmp_path)).fit(ROWS)
    monkeypatch.delattr(dendria.compat.sklearn, "tree_of")
    assert_array_equal(AgglomerativeClustering(5, memory=str(tmp_path)).fit_predict(ROWS), expected)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (AgglomerativeClustering(distance_threshold=1), "Exactly one"),
        (AgglomerativeClustering(None), "Exactly one"),
        (AgglomerativeClustering(121), "n_clusters must be a whole number from 1 to 120"),
        (AgglomerativeClustering(None, distance_threshold=-1), "distance_threshold must"),
        (AgglomerativeClustering(metric="manhattan"), "Euclidean"),
        (AgglomerativeClustering(metric="precomputed"), "Euclidean"),
        (AgglomerativeClustering(metric="precomputed", linkage="single"), "must be square"),
        (AgglomerativeClustering(linkage="gap"), "no linkage named"),
        (DivisiveClustering(split="ward"), "no split rule named"),
    ],
)
def test_refusals(model, message):
    with pytest.raises(dn.InputError, match=message):
        model.fit(ROWS)


def test_distances_are_not_taken_for_rows():
    with pytest.raises(dn.InputError, match="precomputed"):
        AgglomerativeClustering().fit(cdist(ROWS, ROWS))


def test_the_error_without_scikit_learn_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    monkeypatch.delitem(sys.modules, "dendria.compat.sklearn")
    with pytest.raises(ImportError, match=r"dendria\[sklearn\]"):
        importlib.import_module("dendria.compat.sklearn")
