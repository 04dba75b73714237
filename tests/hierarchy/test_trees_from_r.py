"""Trees of real data sets equal R's wherever ties leave only one right answer."""

import judges
import numpy as np
import pytest
from judges import reference
from judges.calls import build_tree, check_tree, data_and_measure
from numpy.testing import assert_allclose

import dendria as dn


def trees(*, robust):
    chosen = [
        (data_set, name)
        for data_set, name in reference.entries("trees")
        if reference.expected(data_set)["trees"][name]["robust"] == robust
    ]
    return pytest.mark.parametrize(("data_set", "name"), chosen)


def arguments(data_set, name):
    """The data, the method and the measure of a stored tree."""
    params = reference.expected(data_set)["trees"][name]["params"]
    data, measure = data_and_measure(data_set, params["distance"])
    method = "splinter" if params["method"] == "diana" else params["method"]
    if "beta" in params:
        method = dn.Flexible(params["beta"], by_size=method == "gaverage")
    return data, method, measure


def distances_of(data, measure):
    return data if isinstance(data, dn.Distances) else dn.distances(data, **measure)


@trees(robust=True)
@pytest.mark.parametrize("source", ["rows", "distances"])
def test_heights_cuts_and_coefficient(data_set, name, source):
    data, method, measure = arguments(data_set, name)
    if source == "distances":
        data, measure = distances_of(data, measure), {}
    tree = build_tree(data, method, **measure)

    stored = reference.expected(data_set)["trees"][name]
    expected = judges.cophenetic(np.array(stored["linkage"]))
    assert_allclose(tree.cophenetic().condensed, expected, rtol=1e-9)
    assert {k: tree.cut(k=int(k)).labels.tolist() for k in stored["cuts"]} == stored["cuts"]
    if stored["coefficient"] is not None:
        assert tree.coefficient == pytest.approx(stored["coefficient"], rel=1e-9)


@trees(robust=False)
def test_trees_that_ties_decide_are_valid(data_set, name):
    data, method, measure = arguments(data_set, name)
    check_tree(build_tree(data, method, **measure), distances_of(data, measure).square(), method)
