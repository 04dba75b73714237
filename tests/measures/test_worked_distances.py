"""Distances and similarities small enough to work out by hand."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import dendria as dn

TWO_ROWS = [[0, 0, 0], [10, 3, 1]]
# Three viewers: probability of a purchase, and time spent on an advert.
IN_MINUTES = [[60, 3.0], [65, 3.5], [63, 4.0]]
IN_SECONDS = [[60, 180], [65, 210], [63, 240]]
STANDARDISED = [2.2243, 2.3283, 1.2773]
# a = 2, b = 1, c = 1, d = 1
ANSWERS = [[1, 0, 0, 1, 1], [1, 1, 0, 1, 0]]


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("manhattan", 14),
        ("sqeuclidean", 110),
        ("euclidean", 110 ** (1 / 2)),
        ("chebyshev", 10),
        (dn.Minkowski(0.5), (10**0.5 + 3**0.5 + 1) ** 2),
        (dn.Minkowski(1), 14),
        (dn.Minkowski(2), 110 ** (1 / 2)),
        (dn.Minkowski(3), 1028 ** (1 / 3)),
        (dn.Minkowski(400), 10),
        (dn.Minkowski(np.inf), 10),
    ],
    ids=str,
)
def test_a_higher_power_lets_the_largest_difference_dominate(metric, expected):
    assert_allclose(dn.distances(TWO_ROWS, metric=metric).condensed, [expected], rtol=1e-9)


@pytest.mark.parametrize(
    ("rows", "scale", "expected"),
    [
        (IN_MINUTES, None, [5.0249, 3.1623, 2.0616]),
        (IN_SECONDS, None, [30.4138, 60.0750, 30.0666]),
        (IN_MINUTES, "zscore", STANDARDISED),
        (IN_SECONDS, "zscore", STANDARDISED),
    ],
)
def test_units_change_the_ranking_until_columns_are_standardised(rows, scale, expected):
    assert dn.distances(rows, scale=scale).condensed.round(4).tolist() == expected


def test_z_scores_divide_by_the_sample_standard_deviation():
    assert dn.standardize(IN_SECONDS).round(4).tolist() == [[-1.0596, -1], [0.9272, 0], [0.1325, 1]]


def test_standardising_is_a_quadratic_form_of_the_inverse_variances():
    metric = dn.Quadratic(np.diag(1 / np.var(IN_SECONDS, axis=0, ddof=1)))
    assert dn.distances(IN_SECONDS, metric=metric).condensed.round(4).tolist() == STANDARDISED


@pytest.mark.parametrize(
    ("metric", "expected"),
    [("mismatches", 2), ("sqeuclidean", 2), ("hamming", 2 / 5), ("jaccard", 1 / 2)],
)
def test_yes_no_distances(metric, expected):
    assert_allclose(dn.distances(ANSWERS, metric=metric).condensed, [expected], rtol=1e-9)


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("simple_matching", 3 / 5),
        ("hamming", 3 / 5),
        ("russell_rao", 2 / 5),
        ("sokal_sneath", 6 / 8),
        ("rogers_tanimoto", 3 / 7),
        ("jaccard", 1 / 2),
        ("tanimoto", 1 / 2),
    ],
)
def test_yes_no_similarities_and_their_complements(metric, expected):
    assert_allclose(dn.similarities(ANSWERS, metric=metric).values[0, 1], expected, rtol=1e-9)
    assert_allclose(dn.distances(ANSWERS, metric=metric).condensed, [1 - expected], rtol=1e-9)


def test_five_points():
    square = dn.distances([(10, 5), (20, 20), (30, 10), (30, 15), (5, 10)]).square()
    to_closest_pair = square[[0, 1, 4], 2:4].round(1)
    assert to_closest_pair.tolist() == [[20.6, 22.4], [14.1, 11.2], [25.0, 25.5]]
