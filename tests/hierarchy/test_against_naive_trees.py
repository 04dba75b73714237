"""Every method, on every measure and form of input that it accepts, builds the naive tree."""

from functools import partial

import judges
import numpy as np
import pytest
from judges import formulas, samples
from judges.agglomerative import ON_SQUARES
from judges.calls import FLEXIBLE, METHODS, build_tree, check_tree
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import squareform

import dendria as dn
from dendria._measures.catalogue import CATALOGUE

FOR_ANY_MEASURE = [method for method in METHODS if method not in ON_SQUARES]
every_method = pytest.mark.parametrize("method", METHODS, ids=str)


def naive_tree(square, method):
    if method == "splinter":
        return judges.naive_diana(square)
    return judges.naive_agnes(square, "single" if method == "gap" else method)


def assert_naive(tree, square, method):
    """For data without ties, where even the order of the merges is fixed."""
    expected = naive_tree(square, method)
    judges.assert_same_tree(tree.linkage_matrix, expected)
    assert_allclose(tree.linkage_matrix[:, 2], expected[:, 2], rtol=1e-9)


@every_method
@pytest.mark.parametrize(("n", "columns"), [(4, 2), (17, 1), (64, 3), (130, 9), (70, 40)])
def test_rows(method, n, columns):
    rows = samples.scattered(n, columns, seed=n)
    assert_naive(build_tree(rows, method), judges.square(rows), method)
    assert_array_equal(rows, samples.scattered(n, columns, seed=n))


@every_method
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_stored_distances(method, dtype):
    values = judges.condense(judges.square(samples.scattered(50))).astype(dtype)
    square = squareform(values).astype(float)
    stored = dn.Distances.from_condensed(values)
    assert_naive(build_tree(stored, method), square, method)
    assert_array_equal(stored.square(), square)


@every_method
def test_float32_rows_are_clustered_in_float64(method):
    rows = (samples.scattered(50) + 100).astype(np.float32)
    assert_naive(build_tree(rows, method), judges.square(rows), method)


@every_method
def test_a_large_offset_costs_no_accuracy(method):
    rows = samples.scattered(50) + 1.7e9
    assert_naive(build_tree(rows, method), judges.square(rows), method)


@every_method
def test_scaled_rows(method):
    rows = samples.scattered(40)
    square = judges.square(rows / rows.std(axis=0, ddof=1))
    assert_naive(build_tree(rows, method, scale="zscore"), square, method)


@every_method
def test_euclidean_measures_with_arguments(method):
    rows, weights = samples.scattered(40), np.array([1, 4, 0.5, 2])
    square = judges.square(rows * np.sqrt(weights))
    for metric in (dn.Minkowski(2, weights), dn.Quadratic(np.diag(weights))):
        assert_naive(build_tree(rows, method, metric=metric), square, method)


@every_method
def test_sparse_rows(method):
    rows = samples.suited_to("amounts", 40, 12)
    assert_naive(build_tree(sparse.csr_array(rows), method), judges.square(rows), method)


@pytest.mark.parametrize("name", CATALOGUE)
def test_every_measure(name):
    measure = CATALOGUE[name]
    rows = samples.suited_to(measure.takes, 36)
    # Equal rows too: Russell-Rao keeps them apart, so they cannot simply be merged first.
    rows = np.vstack([rows, rows[:4]])
    square = judges.square(rows, name)
    for method in METHODS if "euclidean" in measure.axioms else FOR_ANY_MEASURE:
        check_tree(build_tree(rows, method, metric=name), square, method, atol=1e-14)


@pytest.mark.parametrize("name", ["manhattan", "sqeuclidean", "cosine", "canberra", "gower"])
def test_splinters_under_other_measures(name):
    rows = samples.suited_to("amounts", 50)
    assert_naive(dn.diana(rows, metric=name), judges.square(rows, name), "splinter")


@pytest.mark.parametrize("linkage", ON_SQUARES)
@pytest.mark.parametrize(
    "name",
    [
        name
        for name in CATALOGUE
        if "euclidean" not in CATALOGUE[name].axioms and name != "sqeuclidean"
    ],
)
def test_linkages_of_means_refuse_other_measures(name, linkage):
    rows = samples.suited_to(CATALOGUE[name].takes, 10)
    with pytest.raises(dn.InputError, match=r"(?i)euclidean"):
        dn.agnes(rows, linkage=linkage, metric=name)


@pytest.mark.parametrize("method", FOR_ANY_MEASURE, ids=str)
class TestMethodsForAnyMeasure:
    def test_minkowski_below_one(self, method):
        rows = samples.scattered(30)
        square = judges.square(rows, partial(formulas.minkowski, p=0.5))
        assert_naive(build_tree(rows, method, metric=dn.Minkowski(0.5)), square, method)

    def test_a_function_of_two_rows(self, method):
        rows = samples.scattered(20)
        tree = build_tree(rows, method, metric=formulas.canberra)
        check_tree(tree, judges.square(rows, "canberra"), method)

    def test_missing_cells(self, method):
        rows = samples.with_missing_cells(samples.scattered(30, 7))
        square = squareform(formulas.over_shared_columns(rows, "euclidean", 1 / 2))
        assert_naive(build_tree(rows, method, missing="pairwise"), square, method)

    def test_sparse_cosine(self, method):
        rows = samples.suited_to("amounts", 30, 12)
        tree = build_tree(sparse.csr_array(rows), method, metric="cosine")
        assert_naive(tree, judges.square(rows, "cosine"), method)

    def test_packed_bits(self, method):
        rows = samples.suited_to("yes/no", 30, 75)
        tree = build_tree(dn.PackedBits(np.packbits(rows, axis=1), 75), method, metric="jaccard")
        check_tree(tree, judges.square(rows, "jaccard"), method)


class TestRowWeights:
    @pytest.mark.parametrize("linkage", judges.LINKAGES)
    def test_whole_weights_act_as_repeated_rows(self, linkage):
        rows, weights = samples.scattered(20), np.arange(20) % 4 + 1
        weighted = dn.agnes(rows, linkage=linkage, row_weights=weights)
        repeated = dn.agnes(rows.repeat(weights, axis=0), linkage=linkage)
        one_of_each = weights.cumsum() - 1
        expected = repeated.cophenetic().square()[np.ix_(one_of_each, one_of_each)]
        assert_allclose(weighted.cophenetic().square(), expected, rtol=1e-9)

    @pytest.mark.parametrize("linkage", [*judges.LINKAGES, *FLEXIBLE], ids=str)
    @pytest.mark.parametrize(
        "rows", [samples.scattered(40), samples.tied(40)], ids=["free", "tied"]
    )
    def test_any_positive_weights(self, linkage, rows):
        weights = np.random.default_rng(0).lognormal(size=40)
        given = weights.copy()
        for data in (rows, dn.distances(rows)):
            tree = dn.agnes(data, linkage=linkage, row_weights=given)
            judges.check_merges(tree.linkage_matrix, judges.square(rows), linkage, weights)
        assert_array_equal(given, weights)
