import judges
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import dendria as dn
from dendria._measures.coordinates import fit_coding


def mixed(n=60):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "amount": rng.uniform(1, 100, n),
            "stars": rng.integers(1, 6, n),
            "member": rng.random(n) < 0.3,
            "sex": rng.choice(["f", "m"], n),
            "city": rng.choice(list("abcde"), n),
            "size": pd.Categorical.from_codes(rng.integers(3, size=n), list("SML"), ordered=True),
            "unit": "kg",
        }
    )


def test_mixed_columns_follow_the_formula():
    table, weights = dn.Table(mixed()), np.array([2, 1, 0.5, 3, 1, 0, 1])
    actual = dn.distances(table, metric=dn.Balanced(weights)).square()
    assert_allclose(actual, judges.balanced(table.values, table.kinds, weights), atol=1e-14)


@pytest.mark.parametrize(
    ("n_levels", "error"), [(25, 1e-14), (56, 1e-14), (57, 0.14), (1000, 0.14)]
)
def test_rare_categories_are_as_far_apart_as_any(n_levels, error):
    table = dn.Table(np.arange(n_levels).repeat(2), types={0: "nominal"})
    square = dn.distances(table, metric="balanced").square()[::2, 1::2]
    assert_allclose(3 * square, 1 - np.eye(n_levels), rtol=error)
    assert_allclose(3 * square[:24], 1 - np.eye(24, n_levels))


def test_no_two_of_very_many_categories_share_a_place():
    points = fit_coding(cells := np.arange(40_000.0), "nominal", takes_log=False)(cells)
    assert len({point.tobytes() for point in points}) == len(cells)
    assert points.shape[1] == 56
    assert_allclose(3 * np.linalg.norm(points[31:32_000] - points[30], axis=1), 1, atol=0.3)


def test_axes_may_leave_out_the_rare_categories():
    table = dn.Table(np.arange(30), types={0: "nominal"})
    short, whole = (dn.Balanced(axes={0: np.eye(n, 2)}) for n in (24, 30))
    assert_array_equal(*(dn.distances(table, metric=each).condensed for each in (short, whole)))


def test_a_logarithm_is_shifted_by_a_small_cell_and_takes_any_sign():
    amounts = np.array([-3.0, 0, *np.geomspace(2, 5000, 19)])
    knee = np.sort(np.abs(amounts[amounts != 0]))[1]
    logs = np.sign(amounts) * np.log1p(np.abs(amounts) / knee)
    actual = dn.distances(amounts, metric=dn.Balanced(logs=[0])).condensed
    assert_allclose(actual, dn.distances(logs, metric="balanced").condensed)


def test_axes_add_the_squares_of_weighted_sums():
    rows = mixed()[["amount", "stars"]]
    differences = [dn.distances(rows[name], metric="balanced").square() for name in rows]
    x, y = (
        difference * np.sign(np.subtract.outer(*[rows[n].to_numpy()] * 2))
        for difference, n in zip(differences, rows, strict=True)
    )
    metric = dn.Balanced(axes={"amount": [1, 0], "stars": [-2, 3]})
    expected = np.sqrt(x**2 + y**2 + (x - 2 * y) ** 2 + (3 * y) ** 2)
    assert_allclose(dn.distances(rows, metric=metric).square(), expected, atol=1e-12)


def test_a_missing_cell_is_the_mean_of_the_five_nearest_rows():
    known = np.random.default_rng(0).random((80, 3))
    units = np.ptp(known, axis=0)
    nearest = np.argsort((((known - 0.5) / units)[:, :2] ** 2).sum(axis=1))[:5]
    new = [[0.5, 0.5, np.nan], [0.5, 0.5, known[nearest, 2].mean()]]
    assert_allclose(*dn.cross_distances(new, known, metric="balanced").values)


def test_the_order_of_incomplete_rows_changes_no_bit():
    rng = np.random.default_rng(0)
    frame, order = mixed(300).mask(rng.random((300, 7)) < 0.15), rng.permutation(300)
    square = dn.distances(frame, metric="balanced").square()
    assert_array_equal(
        dn.distances(frame.iloc[order], metric="balanced").square(), square[order][:, order]
    )


def test_a_rare_amount_among_zeros_spans_no_more_than_any_column():
    amounts = np.zeros(200)
    amounts[:8] = [1, 2, 3, 10, 20, 30, 40, 50]
    assert dn.distances(amounts, metric="balanced").condensed.max() < 1


@pytest.mark.parametrize(
    ("metric", "message"),
    [
        (dn.Balanced(logs=["city"]), "no logarithm"),
        (dn.Balanced(logs=["price"]), "not a measured column"),
        (dn.Balanced(axes={"city": [1]}), "5 × 1"),
    ],
)
def test_parameters_that_do_not_fit(metric, message):
    with pytest.raises(dn.InputError, match=message):
        dn.distances(mixed(), metric=metric)
