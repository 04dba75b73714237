"""Measures that take arguments: Minkowski, Mahalanobis, quadratic, Gower, a user's function."""

from functools import partial

import judges
import numpy as np
import pytest
from judges import formulas, samples
from numpy.testing import assert_allclose

import dendria as dn

ROWS = samples.scattered(25)
WEIGHTS = np.array([2, 0, 0.5, 1])
KINDS = ["numeric", "numeric", "ordinal", "nominal", "symmetric_binary", "asymmetric_binary"]


def assert_follows(metric, formula):
    actual = dn.distances(ROWS, metric=metric).square()
    assert_allclose(actual, judges.square(ROWS, formula), rtol=1e-9)
    actual = dn.cross_distances(ROWS[:4] + 1, ROWS, metric=metric).values
    assert_allclose(actual, judges.cross(ROWS[:4] + 1, ROWS, formula), rtol=1e-9)


@pytest.mark.parametrize("p", [0.3, 1, 1.5, 2, 3, 4, 7, 20.5, np.inf])
def test_minkowski(p):
    assert_follows(dn.Minkowski(p), partial(formulas.minkowski, p=p))
    assert_follows(dn.Minkowski(p, WEIGHTS), partial(formulas.minkowski, p=p, weights=WEIGHTS))


@pytest.mark.parametrize("weights", [[1, 2], [1, 1, 1, -1], [1, 1, 1, np.nan]])
@pytest.mark.parametrize("measure", [partial(dn.Minkowski, 2), dn.Gower], ids=["p=2", "gower"])
def test_unusable_weights_are_refused(measure, weights):
    with pytest.raises(dn.InputError, match="weight"):
        dn.distances(ROWS, metric=measure(weights=weights))


def test_mahalanobis_with_the_sample_covariance_or_a_given_one():
    assert_follows(dn.Mahalanobis(), "mahalanobis")
    covariance = np.cov(samples.scattered(9, seed=1).T)
    inverse = np.linalg.inv(covariance)
    assert_follows(dn.Mahalanobis(covariance), partial(formulas.quadratic, matrix=inverse))


def test_mahalanobis_ignores_any_linear_change_of_columns():
    changed = ROWS @ samples.scattered(4, seed=2) * [1e6, 1, 1e-6, 1]
    actual = dn.distances(changed, metric="mahalanobis").square()
    assert_allclose(actual, judges.square(ROWS, "mahalanobis"), rtol=1e-9)


@pytest.mark.parametrize("rank", [2, 4])
def test_quadratic(rank):
    factor = samples.scattered(rank, seed=3)
    matrix = factor.T @ factor
    assert_follows(dn.Quadratic(matrix), partial(formulas.quadratic, matrix=matrix))


@pytest.mark.parametrize("measure", [dn.Quadratic, dn.Mahalanobis])
def test_a_matrix_of_the_wrong_size_is_refused(measure):
    with pytest.raises(dn.InputError, match="4"):
        dn.distances(ROWS, metric=measure(np.eye(3)))


def test_a_function_of_two_rows():
    assert_follows(lambda x, y: float(np.abs(x - y).sum()), "manhattan")


@pytest.mark.parametrize("answer", [np.nan, np.inf, -1.0])
def test_a_function_that_gives_no_distance_is_refused(answer):
    with pytest.raises(dn.InputError):
        dn.distances(ROWS, metric=lambda x, y: answer)


@pytest.mark.parametrize("weights", [None, [1, 2, 0.5, 3, 0, 1.5]])
def test_gower_on_every_kind_of_column_with_missing_cells(weights):
    parts = [
        samples.scattered(300, 2),
        samples.tied(300, 2),
        samples.tied(300, 2, levels=2, seed=1),
    ]
    cells = np.hstack(parts)
    cells[:, 1:][np.random.default_rng(0).random((300, 5)) < 0.2] = np.nan
    table = dn.Table(cells, types=dict(enumerate(KINDS)) | {2: [0, 1, 2, 3]})
    actual = dn.distances(table, metric=dn.Gower(weights)).square()
    assert_allclose(actual, judges.gower(cells, KINDS, weights or 1.0), rtol=1e-9)


def test_gower_puts_rows_that_share_only_absences_at_zero():
    table = dn.Table([[0, 0], [0, 0], [1, 1]], types=dict.fromkeys([0, 1], "asymmetric_binary"))
    assert dn.distances(table, metric="gower").condensed.tolist() == [0, 1, 1]


def test_categories_need_gower():
    with pytest.raises(dn.InputError, match=r"(?i)gower"):
        dn.distances([[1, "red"], [2, "blue"], [4, "red"], [3, "green"], [0, "blue"]])
