"""The vectorised logarithm and power, through the measures that use them."""

from decimal import Decimal

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

import dendria as dn


@pytest.mark.parametrize("p", [0.05, 0.5, 1.5, 3, 7.25, 400, 5000])
@pytest.mark.parametrize("unit", [1e-290, 1, 1e270])
def test_minkowski_against_decimal_arithmetic(p, unit):
    rows = 10.0 ** np.random.default_rng(0).uniform(-12, 0, (40, 5)) * unit
    power = Decimal(p)
    expected = [
        float(sum((Decimal(cell) / Decimal(unit)) ** power for cell in row) ** (1 / power)) * unit
        for row in rows
    ]
    actual = dn.cross_distances(rows, np.zeros((1, 5)), metric=dn.Minkowski(p)).values[:, 0]
    assert_allclose(actual, expected, rtol=1e-13)


@pytest.mark.parametrize("lean", 10.0 ** np.arange(-6, 0, 0.5))
def test_jensen_shannon_of_nearly_equal_rows(lean):
    more, less = 1 + Decimal(lean), 1 - Decimal(lean)
    expected = float(((more * more.ln() + less * less.ln()) / 2).sqrt())
    rows = [[1 + lean, 1 - lean], [1 - lean, 1 + lean]]
    assert_allclose(dn.distances(rows, metric="jensenshannon").condensed, expected, rtol=1e-9)


@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "cosine"])
def test_sparse_rows_that_nearly_coincide(metric):
    rng = np.random.default_rng(1)
    base = rng.random(60) * (rng.random(60) < 0.3)
    rows = base * (1 + 10.0 ** np.linspace(-5, 0, 50)[:, None] * rng.random((50, 60)))
    sparse = dn.distances(csr_array(rows), metric=metric).condensed
    assert_allclose(sparse, dn.distances(rows, metric=metric).condensed, rtol=1e-9)
