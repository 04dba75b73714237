"""`missing="pairwise"` compares each pair of rows over the columns that both have."""

from functools import partial

import numpy as np
import pytest
from judges import formulas, samples
from numpy.testing import assert_allclose

import dendria as dn
from dendria._measures.catalogue import CATALOGUE

# A sum is scaled up to all columns before its root is taken, as in R. Others are left alone.
POWERS = {
    "euclidean": 1 / 2,
    "sqeuclidean": 1,
    "manhattan": 1,
    "canberra": 1,
    "mismatches": 1,
    **dict.fromkeys(["chebyshev", "cosine", "correlation", "spearman", "braycurtis"], 0),
    **dict.fromkeys(["abs_correlation", "jensenshannon", "hamming", *formulas.COEFFICIENTS], 0),
}


@pytest.mark.parametrize("name", POWERS)
def test_pairs_use_their_shared_columns(name):
    rows = samples.with_missing_cells(samples.suited_to(CATALOGUE[name].takes, 19, 9))
    expected = formulas.over_shared_columns(rows, name, POWERS[name])
    actual = dn.distances(rows, metric=name, missing="pairwise").condensed
    assert_allclose(actual, expected, rtol=1e-9, atol=1e-14)


@pytest.mark.parametrize("p", [0.5, 3])
def test_minkowski_is_scaled_up_before_the_root(p):
    rows = samples.with_missing_cells(samples.scattered(19, 9))
    expected = formulas.over_shared_columns(rows, partial(formulas.minkowski, p=p), 1 / p)
    actual = dn.distances(rows, metric=dn.Minkowski(p), missing="pairwise").condensed
    assert_allclose(actual, expected, rtol=1e-9)


@pytest.mark.parametrize("name", CATALOGUE)
def test_complete_rows_are_not_affected(name):
    rows = samples.suited_to(CATALOGUE[name].takes, 19)
    actual = dn.distances(rows, metric=name, missing="pairwise").condensed
    assert_allclose(actual, dn.distances(rows, metric=name).condensed, rtol=1e-9, atol=1e-14)


@pytest.mark.parametrize("missing_in_reference", [False, True])
def test_a_missing_cell_on_one_side_of_cross_distances(missing_in_reference):
    sides = [[[0, np.nan, 0]], [[3, 1, 4]]]
    rows, reference = sides[::-1] if missing_in_reference else sides
    actual = dn.cross_distances(rows, reference, missing="pairwise").values
    assert_allclose(actual, [[37.5**0.5]], rtol=1e-9)
    with pytest.raises(dn.InputError, match="pairwise"):
        dn.cross_distances(rows, reference)
