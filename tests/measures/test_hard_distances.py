"""Small inputs on which a careless distance overflows, cancels or quietly misleads."""

import judges
import numpy as np
import pytest
from judges import samples
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

import dendria as dn

COLLINEAR = np.array([(1, 0.1), (2, 0.2), (4, 0.4), (7, 0.7)])


@pytest.mark.parametrize(
    ("rows", "options", "expected"),
    [
        ([[1.7e9], [1.7e9 + 1]], {}, [1]),
        (np.uint8([[3, 200], [5, 100]]), {"metric": "manhattan"}, [102]),
        ([[1, 2], [1, 2]], {"metric": "cosine"}, [0]),
        ([[1, 2, 3], [3, 2, 1]], {"metric": "correlation"}, [2]),
        ([[0, nan, 0], [3, 1, 4]], {"missing": "pairwise"}, [37.5**0.5]),
        ([[0, 0, 0], [0, 0, 0]], {"metric": "jaccard"}, [0]),
        ([[0, 0, 0], [0, 0, 0]], {"metric": "dice"}, [0]),
        ([[1, 1], [nan, 2], [5, 3]], {"metric": "gower"}, [0.5, 1, 0.5]),
    ],
)
def test_value(rows, options, expected):
    assert_allclose(dn.distances(rows, **options).condensed, expected, rtol=1e-9)


@pytest.mark.parametrize(
    ("rows", "options", "place"),
    [
        ([[1, 2], [3, 1], [0, 0]], {"metric": "cosine"}, "odd"),
        ([[1, 2, 3], [3, 1, 2], [0.1, 0.1, 0.1]], {"metric": "correlation"}, "odd"),
        ([[1, 2, 3], [3, 1, 2], [5, 5, 5]], {"metric": "spearman"}, "odd"),
        ([[1, 2], [3, 1], [0, 0]], {"metric": "jensenshannon"}, "odd"),
        ([[1, 2], [3, 1], [1, -2]], {"metric": "braycurtis"}, "odd"),
        ([[1, 0, 1], [0, 0, 1], [3, 0, 1]], {"metric": "jaccard"}, "odd"),
        ([[1, 2], [3, nan], [nan, 4]], {"missing": "pairwise"}, "odd"),
        ([[1, 2], [3, nan], [nan, 4]], {"metric": "gower"}, "odd"),
        ([[1, 2, 4], [3, 1, 2], [5, 7, 6]], {"metric": "mahalanobis"}, "rows"),
    ],
)
def test_refusal_names_the_place(rows, options, place):
    with pytest.raises(dn.InputError, match=place):
        dn.distances(dn.Table(rows, ids=["first", "second", "odd"]), **options)


@pytest.mark.parametrize("columns", [128, 768])
def test_a_large_offset_costs_no_accuracy(columns):
    rows = 1.7e9 + samples.scattered(300, columns)
    assert_allclose(dn.distances(rows).square(), judges.square(rows), rtol=1e-9)


@pytest.mark.parametrize("columns", [128, 768])
@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean"])
def test_close_rows_in_far_apart_groups_keep_their_accuracy(metric, columns):
    rows = samples.scattered(3, columns).repeat(100, axis=0) * 1e6 + samples.scattered(300, columns)
    rows[1] = rows[0]
    actual = dn.distances(rows, metric=metric).square()
    assert_allclose(actual, judges.square(rows, metric), rtol=1e-9)


@pytest.mark.parametrize("size", [1e200, 1e-200])
@pytest.mark.parametrize("metric", ["euclidean", "manhattan", dn.Minkowski(3)], ids=str)
def test_extreme_sizes_neither_overflow_nor_vanish(metric, size):
    assert_allclose(dn.distances([[0], [size]], metric=metric).condensed, [size], rtol=1e-9)


@pytest.mark.parametrize("size", [1e200, 1e-200])
@pytest.mark.parametrize(
    "options",
    [{"metric": name} for name in ["cosine", "correlation", "mahalanobis"]] + [{"scale": "zscore"}],
    ids=str,
)
def test_measures_without_units_ignore_extreme_sizes(options, size):
    rows = samples.scattered(10)
    expected = dn.distances(rows, **options).condensed
    assert_allclose(dn.distances(rows * size, **options).condensed, expected, rtol=1e-9)


def test_a_distance_too_large_for_a_float_is_refused():
    with pytest.raises(dn.InputError):
        dn.distances([[0], [1e200]], metric="sqeuclidean")


@pytest.mark.parametrize("p", [-1, 0, nan])
def test_minkowski_needs_a_positive_power(p):
    with pytest.raises(dn.InputError, match="above 0"):
        dn.Minkowski(p)


@pytest.mark.parametrize("units", [(1, 1), (1e6, 1e-6), (1e-9, 1e3)])
def test_mahalanobis_works_in_the_subspace_that_the_rows_span(units):
    distances = dn.distances(COLLINEAR * units, metric="mahalanobis")
    assert_allclose(distances.condensed, np.divide([1, 3, 6, 2, 5, 3], 7**0.5), rtol=1e-9)


def test_a_quadratic_form_must_be_positive_semi_definite():
    with pytest.raises(dn.InputError, match="semi-definite"):
        dn.distances(COLLINEAR, metric=dn.Quadratic([[1, 2], [2, 1]]))


def test_correlation_is_centred_on_the_shared_columns():
    rows = [[1, 2, 3, nan], [2, 4, 6, 9]]
    distances = dn.distances(rows, metric="correlation", missing="pairwise")
    assert_allclose(distances.condensed, [0], atol=1e-15)


def test_gower_takes_its_ranges_from_the_reference_alone():
    alone = dn.cross_distances([[5]], [[1], [11]], metric="gower").values
    in_a_batch = dn.cross_distances([[5], [101]], [[1], [11]], metric="gower").values
    assert_allclose(alone, [[0.4, 0.6]], rtol=1e-9)
    assert_array_equal(in_a_batch[:1], alone)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"metric": "euclidian"}, "euclidean"),
        ({"scale": "z-score!"}, "zscore"),
        ({"missing": "ignore"}, "pairwise"),
        ({"dtype": "int32"}, "float32"),
    ],
)
def test_an_unknown_option_is_answered_with_a_known_one(options, named):
    with pytest.raises(dn.InputError, match=named):
        dn.distances(COLLINEAR, **options)
