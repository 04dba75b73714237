import judges
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from judges import quality, samples
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

import dendria as dn
from dendria._distances.datasets import dataset_of
from dendria._measures.catalogue import CATALOGUE
from dendria._projection.api import projection_of
from dendria._quality.cuts import each_cut_scored
from dendria._quality.tree_data import measured_like


def blobs(n, k, columns=3, seed=0):
    labels = np.arange(n) % k
    corners = 12 * np.linalg.qr(np.random.default_rng(seed).normal(size=(columns, columns)))[0]
    centres = corners[np.arange(k) % columns] * (1 + np.arange(k) // columns)[:, None]
    return centres[labels] + np.random.default_rng(seed).normal(size=(n, columns))


SQUARED = ("sqeuclidean", "cosine", "correlation", "spearman")


@pytest.mark.parametrize("metric", CATALOGUE)
def test_every_measure_against_the_definitions(metric):
    rows = samples.suited_to(CATALOGUE[metric].takes, 300, 12)
    labels = np.random.default_rng(1).integers(-1, 5, 300)
    labels[7] = 5
    square, found = (
        dn.distances(rows, metric=metric).square(),
        dn.evaluate(rows, labels, metric=metric),
    )
    assert_allclose(found.silhouette, quality.silhouettes(square, labels), atol=1e-12)
    for kind, statistic in {"min": np.min, "max": np.max, "average": np.mean}.items():
        assert_allclose(
            found.between(kind).values, quality.between(square, labels, statistic), rtol=1e-9
        )
    for cluster, medoid in enumerate(found.medoids):
        inside = square[np.ix_(labels == cluster, labels == cluster)]
        assert_allclose(
            square[medoid, labels == cluster].sum(), inside.sum(axis=1).min(), rtol=1e-9
        )
        squares = inside if metric in SQUARED else inside**2
        assert_allclose(found.ess[cluster], squares.sum() / 2 / len(inside), rtol=1e-9)


@pytest.mark.parametrize(("unit", "offset"), [(1, 0), (1, 1.7e9), (2.0**-600, 0)])
def test_centroids_and_sums_of_squares_are_those_of_the_points(unit, offset):
    rows, labels = np.round(blobs(900, 4) * 64) / 64, np.arange(900) % 4
    found = dn.evaluate(rows * unit + offset, labels)
    means = np.array([rows[labels == cluster].mean(axis=0) for cluster in range(4)])
    assert_allclose(found.between("centroid").values, judges.square(means) * unit, rtol=1e-9)
    within = ((rows - means[labels]) ** 2).sum()
    between = rows.var(axis=0).sum() * 900 - within
    assert_allclose(found.calinski_harabasz, between / 3 / (within / 896), rtol=1e-9)


@pytest.mark.parametrize("form", [np.array, scipy.sparse.csr_array])
@pytest.mark.parametrize("unit", [1, 2.0**-300])
def test_squared_distances_are_not_squared_again(form, unit):
    rows = form(np.array([[0], [2], [10], [14]]) * unit)
    found = dn.evaluate(rows, [0, 0, 1, 1], metric="sqeuclidean")
    assert_allclose(found.ess / unit**2, [2, 8])
    assert_allclose(found.calinski_harabasz, 24.2)
    assert_allclose(found.between("centroid").values[0, 1] / unit**2, 121)


@pytest.mark.parametrize(
    ("squared", "rooted", "factor"), [("sqeuclidean", "euclidean", 1), ("cosine", "chord", 2)]
)
def test_a_measure_and_its_square_give_one_variance_ratio(squared, rooted, factor):
    rows = blobs(60, 3)
    of_squares, of_roots = (
        dn.choose_k(dn.agnes(rows, metric=metric, linkage="complete"), rows, max_k=5)
        for metric in (squared, rooted)
    )
    assert_allclose(of_squares.calinski_harabasz, of_roots.calinski_harabasz, rtol=1e-9)
    assert_allclose(of_squares.wss * factor, of_roots.wss, rtol=1e-9)


def test_stored_squares_are_not_squared_again():
    stored = dn.distances([0, 2, 10, 14], metric="sqeuclidean")
    assert_allclose(dn.evaluate(stored, [0, 0, 1, 1]).ess, [2, 8])


def test_thousands_of_clusters():
    values = np.arange(2100).repeat(2) * 10 + np.tile([0, 1], 2100)
    found = dn.evaluate(values, np.arange(2100).repeat(2))
    assert_array_equal(found.separation, 9)
    assert found.dunn == 9
    with pytest.raises(dn.InputError, match="separation"):
        found.between("min")


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([0, 1], "3 rows but 2 labels"),
        ([0, 0, -1], "two or more"),
        (["x", None, "y"], "'b' has no label"),
        ([0, np.nan, 1], "'b' has no label"),
        (pd.Series([0, 1, 1], index=list("cba")), "another order"),
    ],
)
def test_unusable_labels(labels, message):
    with pytest.raises(dn.InputError, match=message):
        dn.evaluate(dn.Table([0, 1, 5], ids=list("abc")), labels)


class TestChoosingK:
    @pytest.mark.parametrize("min_size", [1, 4])
    @pytest.mark.parametrize("linkage", ["single", "average", "centroid"])
    def test_each_score_is_that_of_its_cut(self, linkage, min_size):
        rows = np.vstack([blobs(300, 5), 40 * samples.scattered(6, 3)])
        tree = dn.agnes(rows, linkage=linkage, scale="zscore")
        choice = dn.choose_k(tree, rows, max_k=9, min_size=min_size)
        assert len(choice.ks) > 2
        for place, k in enumerate(choice.ks):
            alone = dn.evaluate(rows, tree.cut(k=k, min_size=min_size), scale="zscore")
            found = [choice.silhouette[place], choice.calinski_harabasz[place], choice.dunn[place]]
            assert_allclose(
                found, [alone.mean_silhouette, alone.calinski_harabasz, alone.dunn], rtol=1e-9
            )
            assert_allclose(choice.wss[place + 1], alone.ess.sum(), rtol=1e-9)

    @pytest.mark.parametrize(
        ("n", "k", "columns"), [(30, 3, 3), (400, 2, 2), (400, 6, 6), (3000, 12, 30)]
    )
    def test_planted_clusters_are_found(self, n, k, columns):
        rows = blobs(n, k, columns)
        choice = dn.choose_k(dn.agnes(rows, linkage="ward"), rows, sample_size=1000)
        assert (choice.k, choice.has_structure) == (k, True)
        assert ("sample" in choice.verdict) == (n > 1000)

    @pytest.mark.parametrize("columns", [1, 2, 5, 40])
    @pytest.mark.parametrize("shape", ["random", "standard_normal"])
    def test_noise_is_called_noise(self, shape, columns):
        rows = getattr(np.random.default_rng(columns), shape)((500, columns)) * np.arange(
            1, columns + 1
        )
        choice = dn.choose_k(dn.agnes(rows, linkage="ward"), rows)
        assert not choice.has_structure
        assert "no real structure" in choice.verdict

    def test_equal_rows_are_never_divided(self):
        values = [1] * 10 + [5] * 10
        assert dn.choose_k(dn.agnes(values), values).ks.tolist() == [2]
        assert dn.choose_k(dn.agnes([3] * 9), [3] * 9).k == 1

    def test_other_data_is_refused(self):
        table = dn.Table([0, 1, 5], ids=list("abc"))
        with pytest.raises(dn.InputError, match="3 rows"):
            dn.choose_k(dn.agnes(table), [0, 1])
        with pytest.raises(dn.InputError, match="same order"):
            dn.choose_k(dn.agnes(table), dn.Table([0, 1, 5], ids=list("bac")))
        with pytest.raises(dn.InputError, match="Distances"):
            dn.choose_k(dn.agnes(dn.distances(table)), table)


class TestStability:
    @pytest.mark.parametrize("divisive", [False, True])
    def test_real_clusters_come_back_and_a_forced_split_does_not(self, divisive):
        rows = blobs(150, 3)
        tree = dn.diana(rows) if divisive else dn.agnes(rows, linkage="ward")
        real = dn.stability(tree, rows, k=3, seed=0, resamples=30)
        assert_array_equal(real.clusters, 1)
        assert_array_equal(real.support[tree.linkage_matrix[:, 3] == 50], [1, 1, 1])
        assert dn.stability(tree, rows, k=8, seed=0, resamples=30).clusters.min() < 0.8

    def test_against_sets_of_rows(self):
        rows = samples.scattered(25, 2)
        tree = dn.agnes(rows)
        branches = [set(members) for members in judges.members(tree.linkage_matrix)[25:]]
        random, found, tried = np.random.default_rng(5), np.zeros(24), np.zeros(24)
        random.integers(2**64, size=25, dtype=np.uint64)
        for _ in range(12):
            kept = np.flatnonzero(random.permutation(25) < 20)
            again = judges.members(judges.naive_agnes(judges.square(rows[kept]), "average"))
            again = [set(kept[list(members)]) for members in again]
            left = [branch & set(kept) for branch in branches]
            tried += [len(branch) > 1 for branch in left]
            found += [len(branch) > 1 and branch in again for branch in left]
        assert_allclose(dn.stability(tree, rows, k=2, seed=5, resamples=12).support, found / tried)


class TestProjection:
    def test_landmarks_place_every_row(self):
        rows = samples.scattered(2600, 3)
        found = dn.project(rows, method="mds", dimensions=3)
        assert found.landmarks == 1000
        assert "landmarks" in repr(found)
        assert_allclose(judges.square(found.points[:200]), judges.square(rows[:200]), atol=1e-9)
        assert_allclose(found.explained, dn.project(rows, dimensions=3).explained, atol=0.03)

    def test_axes_that_the_data_lacks_are_zero(self):
        for method in ("pca", "mds"):
            found = dn.project([0, 1, 5], method=method, dimensions=4)
            assert_allclose(found.points, [[-2, 0, 0, 0], [-1, 0, 0, 0], [3, 0, 0, 0]], atol=1e-12)
            assert_allclose(found.explained, [1, 0, 0, 0])

    def test_more_columns_than_rows(self):
        rows = samples.scattered(6, 40)
        assert_allclose(
            judges.square(dn.project(rows, dimensions=5).points), judges.square(rows), atol=1e-9
        )

    @pytest.mark.parametrize(
        "options", [{"data": np.eye(3), "metric": "manhattan"}, {"data": csr_array(np.eye(3))}]
    )
    def test_pca_says_when_mds_is_needed(self, options):
        with pytest.raises(dn.InputError, match="mds"):
            dn.project(**options)
        assert_allclose(dn.project(**options, method="mds").explained, [0.5, 0.5])


class TestLeafOrder:
    def test_a_case_that_scipy_misses(self):
        rows = np.array([(1, 5), (3, 4), (6, 8), (9, 0)])
        order = dn.order_leaves(dn.agnes(rows, metric="manhattan"), rows).order
        assert quality.path_length(judges.square(rows, "manhattan"), order) == 21

    @pytest.mark.parametrize("seed", range(30))
    def test_against_brute_force(self, seed):
        n, linkage = 2 + seed % 11, ["single", "complete", "median"][seed % 3]
        rows = dn.Table(
            samples.tied(n, 2, seed=seed) if seed % 2 else samples.scattered(n, seed=seed)
        )
        tree, square = dn.agnes(rows, linkage=linkage), judges.square(rows.values)
        ordered = dn.order_leaves(tree, rows)
        best = quality.shortest_leaf_path(square, tree.linkage_matrix)
        assert_allclose(quality.path_length(square, ordered.order), best, rtol=1e-12)
        assert_array_equal(ordered.cophenetic().condensed, tree.cophenetic().condensed)

    @pytest.mark.parametrize("linkage", ["single", "ward"])
    def test_points_on_a_line_come_out_sorted(self, linkage):
        values = np.random.default_rng(0).random(900)
        order = dn.order_leaves(dn.agnes(values, linkage=linkage), values).order
        assert_allclose(np.abs(np.diff(values[order])).sum(), np.ptp(values), rtol=1e-12)


def test_close_centroids_keep_their_digits():
    found = dn.evaluate([-1024, 1024, -1024 + 2**-14, 1024 + 2**-14], [0, 0, 1, 1])
    assert found.between("centroid").values[0, 1] == 2**-14


def test_a_few_rows_far_apart_have_structure():
    values = [0, 1, 100, 101, 102]
    assert dn.choose_k(dn.agnes(values), values).has_structure


def test_a_sample_does_not_depend_on_the_order_of_rows():
    rows = samples.scattered(400)
    first, second = (
        dn.choose_k(dn.agnes(each), each, sample_size=100) for each in (rows, rows[::-1])
    )
    assert_allclose(first.silhouette, second.silhouette, rtol=1e-12)


FRAME = pd.DataFrame(samples.scattered(20, 2), columns=["a", "b"])


@pytest.mark.parametrize(
    "call",
    [
        lambda: dn.choose_k(dn.agnes(FRAME), FRAME[::-1]),
        lambda: dn.evaluate(FRAME, dn.agnes(FRAME).cut(k=2).to_frame()[::-1]),
        lambda: dn.agnes(FRAME, row_weights=FRAME["a"].abs()[::-1]),
        lambda: dn.distances(FRAME, metric=dn.Minkowski(2, pd.Series({"b": 0, "a": 1}))),
        lambda: dn.distances(FRAME, metric=dn.Mahalanobis(FRAME[["b", "a"]].cov())),
    ],
)
def test_names_in_another_order_are_never_matched_by_position(call):
    with pytest.raises(dn.InputError, match="another order"):
        call()


@pytest.mark.parametrize("min_size", [1, 3])
def test_cuts_scored_together_are_scored_as_alone(min_size):
    rows = np.random.default_rng(0).standard_cauchy((60, 3))
    tree = dn.agnes(rows, linkage="ward")
    cuts = [tree.cut(k, min_size=min_size).labels for k in (2, 3, 7)]
    assert (cuts[-1] < 0).any() == (min_size > 1)
    for labels, found in zip(
        cuts, each_cut_scored(measured_like(tree, dataset_of(rows)), cuts), strict=True
    ):
        alone = dn.evaluate(rows, labels)
        for name in ("average_distance", "diameter", "separation", "calinski_harabasz", "dunn"):
            np.testing.assert_allclose(getattr(found, name), getattr(alone, name), rtol=1e-10)
        means = [alone.silhouette[labels == label].mean() for label in alone.clusters]
        np.testing.assert_allclose(found.cluster_silhouettes, means, rtol=1e-10)
        assert tuple(found.medoids) == alone.medoids


def test_pca_of_wide_rows_is_their_singular_value_decomposition():
    rows = np.random.default_rng(0).normal(size=(6, 40))
    left, lengths, _ = np.linalg.svd(rows - rows.mean(axis=0), full_matrices=False)
    projected = dn.project(rows, dimensions=6)  # centring leaves five that are spanned
    np.testing.assert_allclose(abs(projected.points), abs(left * lengths), atol=1e-12)
    np.testing.assert_allclose(projected.eigenvalues, lengths**2 / 5, atol=1e-12)
    np.testing.assert_allclose(projected.loadings.T @ projected.loadings, np.eye(6), atol=1e-12)


def test_swapped_arguments_are_named():
    rows = dn.Table([0, 1, 5, 9])
    with pytest.raises(dn.InputError, match="first argument must be a Tree"):
        dn.stability(rows, dn.agnes(rows), k=2, seed=0)


@pytest.mark.parametrize(("room", "purpose"), [(100, "Projecting 10 rows"), (1000, "PCA of 10")])
def test_a_projection_that_would_not_fit_is_refused(memory_left, room, purpose):
    space = measured_like(dn.agnes(rows := np.arange(80.0).reshape(10, 8)), dataset_of(rows))
    memory_left(room)
    with pytest.raises(dn.ResourceError, match=purpose):
        projection_of(space, "pca", 2)
