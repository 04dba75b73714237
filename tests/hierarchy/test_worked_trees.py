"""Trees small enough to work out by hand, and the inputs that must be refused."""

import judges
import numpy as np
import pytest
from judges import samples
from judges.calls import METHODS, build_tree
from numpy.testing import assert_allclose

import dendria as dn

FIVE_POINTS = [(10, 5), (20, 20), (30, 10), (30, 15), (5, 10)]
SQUARE = [[0, 2, 7], [2, 0, 5], [7, 5, 0]]


@pytest.mark.parametrize("method", ["single", "gap"])
def test_five_points(method):
    assert build_tree(FIVE_POINTS, method).linkage_matrix.round(4).tolist() == [
        [2, 3, 5, 2],
        [0, 4, 7.0711, 2],
        [1, 5, 11.1803, 3],
        [6, 7, 18.0278, 5],
    ]


@pytest.mark.parametrize(
    ("method", "top"),
    [
        ("single", 5),
        ("complete", 7),
        ("average", 6),
        ("weighted", 6),
        ("centroid", 6),
        ("median", 6),
        ("ward", 48**0.5),
        (dn.Flexible(-0.25), 7),
        ("splinter", 7),
        ("gap", 5),
    ],
    ids=str,
)
@pytest.mark.parametrize("unit", [1, 1e200, 1e-200])
def test_three_values_in_any_unit(method, top, unit):
    merges = build_tree(samples.column(0, 2, 7) * unit, method).linkage_matrix
    assert_allclose(merges, [[0, 1, 2 * unit, 2], [2, 3, top * unit, 3]], rtol=1e-9)


def test_the_default_linkage_is_average():
    assert dn.agnes([0, 2, 7, 20]).linkage_matrix[:, 2].tolist() == pytest.approx([2, 6, 17])


def test_ward_counts_weights_as_repeated_rows():
    tree = dn.agnes([0, 2, 7], linkage="ward", row_weights=[3, 1, 1])
    assert tree.linkage_matrix[:, 2].round(4).tolist() == [2.4495, 8.2219]


def test_diana_heights_are_diameters():
    tree = dn.diana([0, 1, 2, 10, 11, 30])
    assert tree.linkage_matrix[:, 2].tolist() == [1, 1, 2, 11, 30]
    assert tree.cut(k=3).labels.tolist() == [0, 0, 0, 1, 1, 2]


def test_centroid_linkage_keeps_an_inversion():
    tree = dn.agnes([(0, 0), (10, 0), (5, 9)], linkage="centroid")
    assert_allclose(tree.linkage_matrix[:, 2], [10, 9], rtol=1e-9)
    assert tree.cut(k=2).labels.tolist() == [0, 0, 1]


def test_equal_rows_under_cosine_are_one_cluster_at_height_zero():
    assert dn.agnes([[1, 2], [1, 2]], metric="cosine").cut(height=0).k == 1


@pytest.mark.parametrize("method", METHODS, ids=str)
class TestEveryMethod:
    def test_no_rows(self, method):
        with pytest.raises(dn.InputError, match="rows"):
            build_tree(np.empty((0, 2)), method)

    def test_one_row(self, method):
        tree = build_tree([[1, 2]], method)
        assert tree.linkage_matrix.shape == (0, 4)
        assert tree.cut(k=1).labels.tolist() == [0]
        assert tree.cophenetic().condensed.size == 0

    def test_two_rows(self, method):
        assert_allclose(build_tree([[0, 0], [3, 4]], method).linkage_matrix, [[0, 1, 5, 2]], 1e-9)

    def test_a_missing_cell(self, method):
        with pytest.raises(dn.InputError, match="pairwise"):
            build_tree([[0, 0], [3, np.nan], [1, 1]], method)

    def test_a_distance_matrix_is_not_taken_for_rows(self, method):
        with pytest.raises(dn.InputError, match=r"Distances\.from_square") as refusal:
            build_tree(SQUARE, method)
        assert "Table" in str(refusal.value)


def test_a_distance_matrix_is_read_as_the_caller_says():
    stored = dn.agnes(dn.Distances.from_square(SQUARE), linkage="single")
    assert stored.linkage_matrix[:, 2].tolist() == [2, 5]
    as_rows = dn.agnes(dn.Table(SQUARE), linkage="single")
    judges.check_merges(as_rows.linkage_matrix, judges.square(SQUARE), "single")


@pytest.mark.parametrize(
    "rows",
    [
        [[0, 2], [2, 0]],
        [[0, 1, 1], [1, 0, 0], [1, 0, 0]],
        [[0, 2, 7], [3, 0, 5], [7, 5, 0]],
        [[0, -2, 7], [-2, 0, 5], [7, 5, 0]],
    ],
)
def test_other_square_arrays_are_rows(rows):
    judges.check_merges(dn.agnes(rows).linkage_matrix, judges.square(rows), "average")


@pytest.mark.parametrize("linkage", ["ward", "centroid", "median"])
def test_linkages_of_means_refuse_missing_cells(linkage):
    rows = samples.with_missing_cells(samples.scattered(10, 6))
    with pytest.raises(dn.InputError, match="missing"):
        dn.agnes(rows, linkage=linkage, missing="pairwise")


@pytest.mark.parametrize("weights", [[1, 1], [1, 0, 1], [1, -1, 1], [1, np.nan, 1], [1, np.inf, 1]])
def test_unusable_row_weights_are_refused(weights):
    with pytest.raises(dn.InputError, match="weight"):
        dn.agnes([0, 2, 7], row_weights=weights)


def test_unknown_methods_are_answered_with_the_known_ones():
    with pytest.raises(dn.InputError, match="complete"):
        dn.agnes([0, 2, 7], linkage="furthest!")
    with pytest.raises(dn.InputError, match="splinter"):
        dn.diana([0, 2, 7], split="halves")


@pytest.mark.parametrize("beta", [1.5, np.nan])
def test_flexible_refuses_a_beta_that_gives_no_hierarchy(beta):
    with pytest.raises(dn.InputError, match="beta"):
        dn.Flexible(beta)
