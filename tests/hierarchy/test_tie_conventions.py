"""With ties a tree is still valid, and depends on neither the order of the rows nor the threads."""

import judges
import numpy as np
import pytest
from judges import samples
from judges.calls import METHODS, build_tree, check_tree
from numpy.testing import assert_array_equal
from scipy import sparse

import dendria as dn

TIED_ROWS = {
    "few values": samples.tied(90),
    "grid": np.indices((7, 9)).reshape(2, -1).T.astype(float),
    "even line": samples.column(*range(40)),
    "corners": np.eye(12),
    "tenths": samples.tied(70, 2, levels=12) / 10,
    "copies": samples.scattered(9).repeat(5, axis=0),
}
every_method = pytest.mark.parametrize("method", METHODS, ids=str)


def assert_order_free(rows, method, store=np.asarray, **measure):
    expected = build_tree(store(rows), method, **measure).cophenetic().square()
    for seed in range(3):
        order = np.random.default_rng(seed).permutation(len(rows))
        actual = build_tree(store(rows[order]), method, **measure).cophenetic().square()
        np.testing.assert_allclose(actual, expected[np.ix_(order, order)], rtol=1e-9)


@every_method
@pytest.mark.parametrize("shape", TIED_ROWS)
class TestTiedRows:
    def test_the_tree_is_valid(self, shape, method):
        rows = TIED_ROWS[shape]
        for data in (rows, dn.distances(rows)):
            check_tree(build_tree(data, method), judges.square(rows), method)

    def test_row_order_does_not_matter(self, shape, method):
        assert_order_free(TIED_ROWS[shape], method)


@every_method
@pytest.mark.parametrize("measure", [{"scale": "zscore"}, {"metric": "mahalanobis"}], ids=str)
def test_fitting_a_measure_does_not_bring_row_order_back(method, measure):
    assert_order_free(TIED_ROWS["tenths"], method, **measure)


@pytest.mark.parametrize("method", ["complete", "average", "splinter"])
class TestRowOrderUnderOtherMeasures:
    rows = samples.tied(60, 6, levels=3)

    @pytest.mark.parametrize("metric", ["manhattan", "chebyshev", "cosine", "gower"])
    def test_numbers(self, method, metric):
        assert_order_free(self.rows + 1, method, metric=metric)

    def test_yes_no(self, method):
        assert_order_free(self.rows > 0, method, metric="jaccard")

    def test_sparse(self, method):
        assert_order_free(self.rows, method, sparse.csr_array, metric="manhattan")

    def test_missing_cells(self, method):
        assert_order_free(samples.with_missing_cells(self.rows), method, missing="pairwise")

    def test_categories(self, method):
        words = np.array(["red", "green", "blue"])[self.rows.astype(int)]
        assert_order_free(words, method, np.ndarray.tolist, metric="gower")


def test_the_same_values_end_up_together_when_reversed():
    forward = dn.agnes([0, 1, 2], linkage="complete").cut(k=2).labels
    backward = dn.agnes([2, 1, 0], linkage="complete").cut(k=2).labels[::-1]
    assert_array_equal(forward == forward[1], backward == backward[1])


@every_method
def test_threads_change_no_bit(method):
    rows = samples.tied(1200, 4, levels=9)
    with dn.resources(threads=1):
        alone = build_tree(rows, method).linkage_matrix
    with dn.resources(threads=3):
        assert_array_equal(build_tree(rows, method).linkage_matrix, alone)


@pytest.mark.parametrize("seed", range(12))
def test_diana_on_stored_distances_gives_ties_to_the_lowest_row(seed):
    square = judges.square(samples.tied(14, seed=seed), "manhattan")
    tree = dn.diana(dn.Distances.from_square(square))
    judges.assert_same_tree(tree.linkage_matrix, judges.naive_diana(square))
