"""All routes settle ties alike, and a cut says when a tie may have decided it."""

import judges
import numpy as np
import pytest
from judges import samples
from judges.tie_rule import exact_merges, unions_of
from numpy.testing import assert_allclose, assert_array_equal

import dendria as dn
from dendria._hierarchy import routes
from dendria._hierarchy.agglomeration import list_store
from dendria._hierarchy.route_times import Route

ON_CENTROIDS = [Route.ROW_CACHE, Route.CENTROID_TREE, Route.RECIPROCAL_NN]
SPANNING = [Route.PRIM, Route.FILTERED, Route.BORUVKA, Route.SCREENED]
ROUTES = {
    ("single", "euclidean"): SPANNING,
    ("complete", "euclidean"): [Route.ROW_CACHE, Route.TWO_STAGE, Route.LISTS_FIRST],
    ("average", "sqeuclidean"): ON_CENTROIDS,
    ("weighted", "sqeuclidean"): ON_CENTROIDS,
    ("ward", "euclidean"): ON_CENTROIDS,
    ("centroid", "euclidean"): [Route.ROW_CACHE, Route.CENTROID_TREE],
    ("median", "euclidean"): [Route.ROW_CACHE, Route.CENTROID_TREE],
}
FURTHER_ROUTES = {
    ("average", "euclidean"): [Route.ROW_CACHE, Route.TWO_STAGE, Route.LISTS_FIRST],
    ("average", "cosine"): ON_CENTROIDS,
    ("genie", "euclidean"): SPANNING,
}
TIED_ROWS = {
    "survey": 1 + samples.tied(1200, 6, levels=5),
    "scaled survey": (1 + samples.tied(700, 4, levels=7)) * [0.1, 0.3, 0.7, 1.1],
    "yes or no": 1 + samples.tied(600, 30, levels=2),
    "grid": 1.0 + np.indices((25, 24)).reshape(2, -1).T,
    "all equally far": 1 + np.eye(70),
}


@pytest.fixture
def tree_by(monkeypatch):
    def build(route, rows, **options):
        monkeypatch.setattr(routes, "choose_route", lambda *_: route)
        return dn.agnes(dn.Table(rows), **options).linkage_matrix

    return build


@pytest.mark.parametrize(("linkage", "metric"), ROUTES)
def test_every_route_follows_the_rule(tree_by, linkage, metric):
    for seed, (columns, levels) in enumerate([(2, 9), (3, 4), (7, 2), (1, 70)]):
        rows = np.unique(samples.tied(50, columns, levels=levels, seed=seed), axis=0)
        expected = exact_merges(rows, linkage)
        for route in ROUTES[linkage, metric]:
            assert unions_of(tree_by(route, rows, linkage=linkage, metric=metric)) == expected


@pytest.mark.parametrize("shape", TIED_ROWS)
@pytest.mark.parametrize("linkage", [*judges.LINKAGES, dn.Flexible(-0.25)], ids=str)
def test_one_kernel_gives_the_bits_of_many(monkeypatch, linkage, shape):
    rows, trees = dn.Table(np.unique(TIED_ROWS[shape], axis=0)[:512]), []
    for route in (Route.SMALL, Route.PRIM if linkage == "single" else Route.ROW_CACHE):
        monkeypatch.setattr(routes, "choose_route", lambda *_, route=route: route)
        trees.append(dn.agnes(rows, linkage=linkage))
    assert_array_equal(trees[0].linkage_matrix, trees[1].linkage_matrix)
    assert trees[0].first_tie == trees[1].first_tie


@pytest.mark.parametrize("shape", TIED_ROWS)
@pytest.mark.parametrize(("linkage", "metric"), ROUTES | FURTHER_ROUTES)
def test_all_routes_give_one_tree(tree_by, linkage, metric, shape):
    first, *others = (
        tree_by(route, TIED_ROWS[shape], linkage=linkage, metric=metric)
        for route in (ROUTES | FURTHER_ROUTES)[linkage, metric]
    )
    for other in others:
        assert_array_equal(other[:, [0, 1, 3]], first[:, [0, 1, 3]])
        assert_allclose(other[:, 2], first[:, 2], rtol=1e-12)


@pytest.mark.parametrize("shape", TIED_ROWS)
@pytest.mark.parametrize(("linkage", "metric"), [("ward", "euclidean"), ("average", "cosine")])
def test_merging_on_all_threads_gives_the_tree_of_the_chain(
    tree_by, monkeypatch, linkage, metric, shape
):
    job = {"rows": TIED_ROWS[shape], "linkage": linkage, "metric": metric}
    chained = tree_by(Route.RECIPROCAL_NN, **job)
    monkeypatch.setattr(list_store, "_MANY_STARTS", 8)
    monkeypatch.setattr(list_store, "_MERGES_PER_TASK", 3)
    with dn.resources(threads=4):
        assert_array_equal(tree_by(Route.RECIPROCAL_NN, **job), chained)


@pytest.mark.parametrize(("linkage", "metric"), [("ward", "euclidean"), ("average", "cosine")])
@pytest.mark.usefixtures("large_from_256_rows")
def test_routes_of_centroids_agree_to_the_last_bit(tree_by, linkage, metric):
    rows = samples.scattered(400, 19)
    first, *others = (tree_by(r, rows, linkage=linkage, metric=metric) for r in ON_CENTROIDS)
    for other in others:
        assert_array_equal(other, first)


@pytest.mark.parametrize("linkage", ["single", "complete", "average", "ward", "centroid", "genie"])
def test_columns_of_zeros_change_nothing(linkage):
    rows = samples.tied(3000, 6, levels=5)
    padded = np.hstack([rows, np.zeros((len(rows), 60))])
    narrow, wide = (dn.agnes(data, linkage=linkage).linkage_matrix for data in (rows, padded))
    assert_array_equal(wide[:, :2], narrow[:, :2])


@pytest.mark.parametrize("linkage", ["complete", "average", "ward", "centroid", "genie"])
def test_a_tie_below_the_cut_is_reported(linkage):
    for n_rows in (3, 4, 8):
        assert not dn.agnes(np.arange(n_rows), linkage=linkage).cut(k=2).unique


def test_a_tie_that_only_a_union_sees_is_reported():
    rows = [[-3, 1], [-1, 1], [-1, 2], [1, 2]]  # the two middle rows' mean is midway
    assert not dn.agnes(rows, linkage="centroid").cut(k=2).unique


def test_a_tie_in_a_split_is_reported():
    assert not dn.diana([0, 1, 2]).cut(k=2).unique


@pytest.mark.parametrize("linkage", ["complete", "average", "ward", "centroid"])
def test_no_cut_is_called_unique_that_another_choice_changes(linkage):
    rng, n_changed = np.random.default_rng(0), 0
    for seed in range(25):
        rows = np.unique(samples.tied(16, 2, levels=9, seed=seed), axis=0)
        tree = dn.agnes(
            rows, linkage=linkage, metric="sqeuclidean" if linkage == "average" else "euclidean"
        )
        ours, others = (
            unions_of(tree.linkage_matrix),
            [exact_merges(rows, linkage, rng) for _ in range(4)],
        )
        for k in (2, 3, 5):
            if any(_clusters(other, k) != _clusters(ours, k) for other in others):
                n_changed += 1
                assert not tree.cut(k=k).unique
    assert n_changed >= 10


def _clusters(unions, k):
    made = unions[: len(unions) + 1 - k]
    return {union for union in made if not any(union < other for other in made)}


@pytest.mark.parametrize("scale", [None, "zscore"])
@pytest.mark.parametrize("linkage", ["complete", "average", "ward", "genie"])
def test_reversed_columns_give_the_same_clusters_or_an_alarm(linkage, scale):
    for seed in range(10):
        rows = samples.tied(80, 5, levels=5, seed=seed)
        cut, other = (
            dn.agnes(r, linkage=linkage, scale=scale).cut(k=3) for r in (rows, rows[:, ::-1])
        )
        assert not cut.unique or np.array_equal(cut.labels, other.labels)


@pytest.mark.parametrize(
    "method", ["single", "complete", "average", "ward", "centroid", "genie", "diana"]
)
def test_well_parted_whole_numbers_raise_no_alarm(method):
    rows = samples.tied(150, 3, levels=3) + np.repeat(
        [[0, 0, 0], [9, 0, 0], [2, 11, 0]], 50, axis=0
    )
    tree = dn.diana(rows) if method == "diana" else dn.agnes(rows, linkage=method)
    assert tree.cut(k=3).unique
    assert not tree.cut(k=7).unique


@pytest.mark.parametrize("method", ["complete", "average", "ward", "centroid", "genie", "diana"])
def test_without_ties_every_cut_is_unique(method):
    rows = samples.scattered(300).repeat(2, axis=0)  # equal rows are no tie
    tree = dn.diana(rows) if method == "diana" else dn.agnes(rows, linkage=method)
    assert all(tree.cut(k=k).unique for k in (2, 5, 40))


@pytest.mark.parametrize(("linkage", "metric"), [("ward", "euclidean"), ("average", "sqeuclidean")])
def test_noise_as_large_as_the_tolerance_still_gives_a_valid_tree(tree_by, linkage, metric):
    """Then one value can be tied with two that are not tied with each other."""
    for seed in range(12):
        noise = np.random.default_rng(seed).normal(size=(60, 60)) * 2.0 ** (seed % 4 - 43)
        rows = 1 + np.eye(60) + noise
        for route in ON_CENTROIDS:
            found = tree_by(route, rows, linkage=linkage, metric=metric)
            judges.check_merges(found, judges.square(rows, metric), linkage)
