"""Results are read-only, keep the row names, print briefly, and survive pickling."""

import pickle

import judges
import numpy as np
import pandas as pd
import pytest
from judges import samples
from judges.calls import METHODS, build_tree
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy

import dendria as dn

IDS = ["Oslo", "北京", "NA", "007"]
FRAME = pd.DataFrame({"x": [0.0, 3.0, 30.0, 30.0], "y": [1.0, 5.0, 41.0, 43.0]}, index=IDS)

# How each kind of result is made, and the array at its heart.
RESULTS = {
    "Distances": (dn.distances, "condensed"),
    "Matrix": (lambda rows: dn.cross_distances(rows, rows), "values"),
    "Tree": (dn.agnes, "linkage_matrix"),
    "Clusters": (lambda rows: dn.agnes(rows).cut(k=2), "labels"),
}
WITH_IDS = {
    "distances": dn.distances,
    "agnes": dn.agnes,
    "diana": dn.diana,
    "stored": lambda rows: dn.agnes(dn.distances(rows)),
    "cophenetic": lambda rows: dn.agnes(rows).cophenetic(),
    "cut": lambda rows: dn.diana(rows).cut(k=2),
}


@pytest.mark.parametrize("kind", RESULTS)
class TestEveryResult:
    def test_is_read_only_even_after_pickling(self, kind):
        make, array = RESULTS[kind]
        original = make(FRAME)
        for result in (original, pickle.loads(pickle.dumps(original))):
            assert type(result) is getattr(dn, kind)
            assert_array_equal(getattr(result, array), getattr(original, array))
            with pytest.raises(ValueError, match="read-only"):
                getattr(result, array)[0] = 1
            with pytest.raises(AttributeError):
                setattr(result, array, None)

    def test_prints_its_kind_and_size_briefly(self, kind):
        text = repr(RESULTS[kind][0](samples.scattered(321)))
        assert kind in text
        assert "321" in text
        assert len(text) < 1000

    def test_holds_none_of_the_input(self, kind):
        rows = samples.scattered(6, 1000)
        assert len(pickle.dumps(RESULTS[kind][0](rows))) < rows.nbytes / 10


@pytest.mark.parametrize("step", WITH_IDS)
def test_row_names_are_kept(step):
    assert list(pickle.loads(pickle.dumps(WITH_IDS[step](FRAME))).ids) == IDS
    assert WITH_IDS[step](FRAME.to_numpy()).ids == range(4)


def test_distances_as_a_frame():
    expected = pd.DataFrame(judges.square(FRAME), index=IDS, columns=IDS)
    pd.testing.assert_frame_equal(dn.distances(FRAME).to_frame(), expected, rtol=1e-9)


def test_cross_distances_as_a_frame():
    expected = pd.DataFrame(judges.cross(FRAME[2:], FRAME), index=IDS[2:], columns=IDS)
    actual = dn.cross_distances(FRAME[2:], FRAME).to_frame()
    pd.testing.assert_frame_equal(actual, expected, rtol=1e-9)


def test_clusters_as_a_frame():
    frame = dn.agnes(FRAME).cut(k=2).to_frame()
    assert frame["cluster"].to_dict() == dict(zip(IDS, [0, 0, 1, 1], strict=True))


@pytest.mark.parametrize("method", METHODS, ids=str)
def test_a_tree_is_one_that_scipy_reads(method):
    tree = build_tree(samples.scattered(40), method)
    merges = tree.linkage_matrix.copy()
    assert hierarchy.is_valid_linkage(merges)
    assert (merges[:, 0] < merges[:, 1]).all()
    assert_array_equal(tree.cophenetic().condensed, hierarchy.cophenet(merges))


@pytest.mark.parametrize("method", ["single", "ward", "splinter", "gap"])
def test_the_coefficient(method):
    tree = build_tree(samples.scattered(40), method)
    assert_allclose(tree.coefficient, judges.coefficient(tree.linkage_matrix), rtol=1e-9)


@pytest.mark.parametrize("values", [[3], [3, 3, 3]])
def test_the_coefficient_of_a_flat_tree_is_never_nan(values):
    coefficient = dn.agnes(values).coefficient
    assert coefficient is None or np.isfinite(coefficient)
