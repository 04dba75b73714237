"""The same rows give the same distances however they are stored."""

from functools import partial

import judges
import numpy as np
import pandas as pd
import polars as pl
import pytest
from judges import formulas, samples
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import dendria as dn
from dendria._measures.catalogue import CATALOGUE

YES_NO = [name for name, measure in CATALOGUE.items() if measure.takes == "yes/no"]
FOR_SPARSE_ROWS = [
    *("euclidean", "sqeuclidean", "manhattan", "chebyshev"),
    *("cosine", "canberra", "braycurtis", "jensenshannon"),
    *YES_NO,
]
WHOLE_NUMBERS = samples.tied(20, 5, levels=100)


def read_only(rows):
    return np.broadcast_to(rows, rows.shape)


def strided(rows):
    return rows.repeat(2, axis=1)[:, ::2]


@pytest.mark.parametrize(
    "store",
    [
        *(np.ndarray.tolist, np.asfortranarray, read_only, strided),
        *(np.uint8, np.int8, np.int64, np.float16, partial(np.array, dtype=">f8")),
        *(pd.DataFrame, pl.DataFrame, dn.Table),
    ],
)
def test_containers_and_number_types(store):
    actual = dn.distances(store(WHOLE_NUMBERS), metric="manhattan").square()
    assert_array_equal(actual, judges.square(WHOLE_NUMBERS, "manhattan"))


def test_a_flat_list_is_one_column():
    assert dn.distances([0, 2, 7]).condensed.tolist() == [2, 7, 5]


@pytest.mark.parametrize("name", [name for name in CATALOGUE if CATALOGUE[name].takes != "text"])
class TestFloat32:
    def test_input_is_measured_in_float64(self, name):
        rows = samples.suited_to(CATALOGUE[name].takes, 30).astype(np.float32)
        actual = dn.distances(rows, metric=name).square()
        assert actual.dtype == np.float64
        assert_allclose(actual, judges.square(rows, name), rtol=1e-9, atol=1e-14)

    def test_output_is_rounded_only_at_the_end(self, name):
        rows = samples.suited_to(CATALOGUE[name].takes, 30)
        actual = dn.distances(rows, metric=name, dtype="float32").condensed
        expected = dn.distances(rows, metric=name).condensed.astype(np.float32)
        assert_array_equal(actual, expected, strict=True)


class TestSparseRows:
    rows = samples.suited_to("amounts", 30, 12)

    @pytest.mark.parametrize("name", FOR_SPARSE_ROWS)
    def test_follow_the_formula(self, name):
        rows = samples.suited_to("yes/no", 30, 12) if name in YES_NO else self.rows
        if CATALOGUE[name].takes == "numbers":
            rows = rows * np.sign(samples.scattered(30, 12))
        stored, expected = sparse.csr_array(rows), judges.cross(rows, rows, name)
        actual = dn.distances(stored, metric=name).condensed
        assert_allclose(actual, judges.condense(expected), rtol=1e-9, atol=1e-14)
        actual = dn.cross_distances(stored[:4], stored, metric=name).values
        assert_allclose(actual, expected[:4], rtol=1e-9, atol=1e-14)
        assert_array_equal(stored.toarray(), rows)

    def test_weighted_minkowski(self):
        weights = np.arange(12)
        actual = dn.distances(sparse.csr_array(self.rows), metric=dn.Minkowski(3, weights))
        expected = judges.square(self.rows, partial(formulas.minkowski, p=3, weights=weights))
        assert_allclose(actual.square(), expected, rtol=1e-9)

    @pytest.mark.parametrize("store", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
    def test_any_format(self, store):
        assert_allclose(dn.distances(store(self.rows)).square(), judges.square(self.rows), 1e-9)

    def test_unsorted_repeated_and_zero_entries_are_read_but_not_tidied(self):
        cells, columns = [1.0, 3.0, 3.0, 0.0], [2, 0, 2, 1]
        stored = sparse.csr_array((cells, columns, [0, 3, 4]), shape=(2, 3))
        assert dn.distances(stored).condensed.tolist() == [5]
        assert (stored.data.tolist(), stored.indices.tolist()) == (cells, columns)

    def test_many_columns(self):
        cells = sparse.coo_array(self.rows)
        wide = sparse.csr_array((cells.data, (cells.row, cells.col * 4000)), shape=(30, 50_000))
        actual = dn.distances(wide, metric="cosine").square()
        assert_allclose(actual, judges.square(self.rows, "cosine"), rtol=1e-9)

    @pytest.mark.parametrize(
        "options",
        [{"metric": name} for name in CATALOGUE if name not in FOR_SPARSE_ROWS]
        + [{"scale": "zscore"}],
        ids=str,
    )
    def test_what_would_make_them_dense_is_refused(self, options):
        with pytest.raises(dn.InputError, match=r"(?i)sparse"):
            dn.distances(sparse.csr_array(self.rows), **options)


class TestPackedBits:
    @pytest.mark.parametrize("name", YES_NO)
    @pytest.mark.parametrize("bits", [5, 64, 203])
    def test_follow_the_formula(self, name, bits):
        rows = samples.suited_to("yes/no", 21, bits)
        actual = dn.distances(dn.PackedBits(np.packbits(rows, axis=1), bits), metric=name)
        assert_allclose(actual.square(), judges.square(rows, name), rtol=1e-9, atol=1e-14)

    def test_compare_with_packed_rows_only(self):
        rows = samples.suited_to("yes/no", 21, 75)
        packed = dn.PackedBits(np.packbits(rows, axis=1), 75)
        first = dn.PackedBits(np.packbits(rows[:3], axis=1), 75)
        actual = dn.cross_distances(first, packed, metric="jaccard").values
        assert_allclose(actual, judges.cross(rows[:3], rows, "jaccard"), rtol=1e-9)
        # The order of the packed bits is unknown, so they cannot be matched with columns.
        with pytest.raises(dn.InputError, match="packed"):
            dn.cross_distances(rows[:3], packed, metric="jaccard")

    def test_more_bits_than_the_bytes_hold_are_refused(self):
        with pytest.raises(dn.InputError, match="bits"):
            dn.PackedBits(np.zeros((3, 2), np.uint8), 17)
