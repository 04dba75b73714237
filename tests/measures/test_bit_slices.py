"""Many long yes/no rows, whose shared ones are counted in slices, against a matrix product."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import dendria as dn
from dendria._measures.bit_slices import slicing_pays
from dendria._measures.cells import cells_of
from dendria._measures.encoder import Encoder


def fingerprints(n_rows, n_bits):
    """Mostly sparse, with rows that are empty, full or dense enough to overflow a byte's count."""
    rng = np.random.default_rng(n_bits)
    densities = rng.choice([0, 0.02, 0.1, 0.6, 1], (n_rows, 1), p=[0.05, 0.45, 0.4, 0.05, 0.05])
    rows = rng.random((n_rows, n_bits)) < densities
    assert slicing_pays(Encoder("jaccard").encode(cells_of(rows)).rows)
    return rows


def jaccard(rows, others):
    both = rows.astype(float) @ others.T
    either = rows.sum(axis=1)[:, None] + others.sum(axis=1) - both
    return (either - both) / np.maximum(either, 1)


@pytest.mark.parametrize(("n_rows", "n_bits"), [(1003, 300), (1024, 1024), (1170, 2100)])
def test_distances_are_exact(n_rows, n_bits):
    rows = fingerprints(n_rows, n_bits)
    assert_array_equal(dn.distances(rows, metric="jaccard").square(), jaccard(rows, rows))


@pytest.mark.parametrize("n_queries", [1, 7, 8, 35])
def test_any_number_of_queries(n_queries):
    rows = fingerprints(1100, 1089)
    actual = dn.cross_distances(rows[:n_queries], rows, metric="jaccard").values
    assert_array_equal(actual, jaccard(rows[:n_queries], rows))


def test_rows_without_a_one_are_equal():
    assert not dn.distances(np.zeros((1000, 640), bool), metric="jaccard").condensed.any()
