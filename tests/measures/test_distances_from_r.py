"""Distances and similarities of real data sets equal R's."""

import numpy as np
import pytest
from judges import reference
from judges.calls import data_and_measure
from numpy.testing import assert_allclose

import dendria as dn

# R scales Canberra up where a term is 0/0; "canberra_unscaled" holds the usual values.
DISTANCES = [
    entry
    for entry in reference.entries("distances")
    if entry not in [("mtcars", "canberra"), ("eurodist", "precomputed")]
]
# Kulczynski's first coefficient is infinite for equal rows, so the catalogue leaves it out.
SIMILARITIES = [entry for entry in reference.entries("similarities") if entry[1] != "kulczynski1"]


@pytest.mark.parametrize(("data_set", "name"), DISTANCES)
def test_distances(data_set, name):
    data, measure = data_and_measure(data_set, name)
    actual = reference.stored_pairs(data_set, dn.distances(data, **measure).square())
    # R has no value for rows that share nothing but absences; dendria puts them at 0.
    expected = np.nan_to_num(reference.values(data_set, "distances", name))
    assert_allclose(actual, expected, rtol=1e-9)


@pytest.mark.parametrize(("data_set", "name"), SIMILARITIES)
def test_similarities(data_set, name):
    columns = reference.expected(data_set)["similarities"][name]["params"]["columns"]
    matrix = dn.similarities(reference.frame(data_set)[columns], metric=name, missing="pairwise")
    actual = reference.stored_pairs(data_set, matrix.values)
    expected = reference.values(data_set, "similarities", name)
    defined = ~np.isnan(expected)
    assert_allclose(actual[defined], expected[defined], rtol=1e-9, atol=1e-14)
    assert np.isin(actual[~defined], [0, 1]).all()
