import datetime
import pickle
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from dendria import InputError
from dendria._table import Column, Table, aligned_values, as_table, looks_like_distances, sheet_of

nan = np.nan
MIXED = {
    "id": ["007", "008", "009"],
    "height": [1.5, None, 2.0],
    "member": [True, False, None],
    "city": ["Oslo", None, "Bern"],
}


def texts_by_column(table):
    return [field.texts() for field in sheet_of(table).fields]


@pytest.mark.parametrize("dtype", ["u1", ">i4", "f4", ">f8", "?"])
def test_an_array_is_viewed_and_left_as_it_was(dtype):
    array = np.arange(24).reshape(4, 6).astype(dtype).T[::2]
    table = as_table(array)
    assert np.shares_memory(table.values, array)
    assert table.values.dtype == array.dtype
    assert array.flags.writeable
    assert not table.values.flags.writeable
    assert (table.ids, table.names, table.has_names) == (range(3), (0, 1, 2, 3), False)
    assert set(table.kinds) == {"symmetric_binary" if dtype == "?" else "numeric"}
    assert as_table(table) is table


def test_a_flat_list_is_one_column():
    assert Table([0, 2, 7]).values.tolist() == [[0], [2], [7]]


def test_masked_cells_and_none_are_missing():
    assert_array_equal(Table(np.ma.masked_equal([[1, 9], [3, 4]], 9)).values, [[1, nan], [3, 4]])
    assert_array_equal(Table([[1, None], [3, Decimal("4.5")]]).values, [[1, nan], [3, 4.5]])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[1j, 2]], "Complex"),
        ([[1, 2], [3]], "Row 1 has 1 cells"),
        (np.zeros((2, 2, 2)), "3 dimensions"),
        ([], "no rows"),
        ([[], []], "no columns"),
        (pd.DataFrame({"x": []}), "no rows"),
        ("data.csv", "read_table"),
        (Path("data.csv"), "read_table"),
        (None, "not a table"),
        ([{"x": 1}, {"x": 2}], "of type dict"),
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "name of its own"),
        (pd.DataFrame({"x": [1, "oops", 3]}), "Row 1, column 'x': 'oops'"),
    ],
)
def test_what_is_no_table_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        Table(data)


@pytest.mark.parametrize(
    "frame_of",
    [
        pd.DataFrame,
        lambda d: pd.DataFrame(d).convert_dtypes(),
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
    ],
)
def test_every_library_gives_the_same_table(frame_of):
    table = Table(frame_of(MIXED))
    assert table.ids == ("007", "008", "009")
    assert table.names == ("height", "member", "city")
    assert table.kinds == ("numeric", "symmetric_binary", "nominal")
    assert_array_equal(table.values, [[1.5, 1, 1], [nan, 0, nan], [2, nan, 0]])
    assert repr(table) == "<Table of 3 rows; columns: 1 numeric, 1 symmetric_binary, 1 nominal>"
    assert pickle.loads(pickle.dumps(table)).columns == table.columns


def test_a_pandas_index_keeps_its_values():
    assert Table(pd.DataFrame({"x": [1, 2]}, index=[10, 5])).ids == (10, 5)
    assert Table(pd.Series([1, 2], index=["a", "b"])).ids == ("a", "b")
    assert Table(pd.DataFrame({"x": [1, 2]})).ids == range(2)


def test_numbers_in_a_frame_are_always_measured():
    frame = pd.DataFrame({"no": range(1, 21), "flag": [0, 1] * 10, "blank": nan, "valid": 1})
    assert Table(frame).kinds == ("numeric",) * 4


@pytest.mark.parametrize(
    "series",
    [
        pd.Series(pd.Categorical(["high", "low"], ["low", "mid", "high"], ordered=True), name="x"),
        pl.Series("x", ["high", "low"], pl.Enum(["low", "mid", "high"])),
    ],
)
def test_ordered_categories_are_ordinal(series):
    table = Table(series)
    assert table.columns == (Column("x", "ordinal", ("low", "mid", "high")),)
    assert table.values.tolist() == [[2], [0]]


def test_unordered_categories_of_numbers_are_nominal():
    table = Table(pd.DataFrame({"x": pd.Categorical([10, 2, 10])}))
    assert table.columns == (Column("x", "nominal", ("2", "10")),)


def test_dates_are_days():
    days = [datetime.datetime(1970, 1, 2), datetime.datetime(1970, 1, 3, 12), None]
    for data in (pd.Series(days), pl.Series(days), np.array(days, "M8[ns]")):
        assert_array_equal(Table(data).values[:, 0], [1, 2.5, nan])


def test_levels_do_not_depend_on_the_order_of_rows():
    cells = ["b", "A", "a", "c", "B"]
    forward, backward = Table(cells), Table(cells[::-1])
    assert forward.columns == backward.columns
    assert_array_equal(forward.values, backward.values[::-1])


def test_declared_kinds():
    rows = [[3, 0, "m", 1], [1, 1, "f", 2], [nan, 1, "f", 2]]
    types = {0: [1, 2, 3], 1: "asymmetric_binary", 2: "symmetric_binary", 3: "nominal"}
    table = Table(rows, types=types, ids=np.array([7, 8, 9]))
    assert table.kinds == ("ordinal", "asymmetric_binary", "symmetric_binary", "nominal")
    assert_array_equal(table.values, [[2, 0, 1, 0], [0, 1, 0, 1], [nan, 1, 0, 1]])
    assert table.ids == (7, 8, 9)


def test_a_table_can_be_declared_afresh():
    table = Table(Table(pd.DataFrame(MIXED)), types={"city": ["Oslo", "Bern"]})
    assert (table.ids[0], table.kinds[-1], table.values[0, -1]) == ("007", "ordinal", 0)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"types": {5: "nominal"}}, "no column 5"),
        ({"types": {0: "ordinal"}}, "list of its levels"),
        ({"types": {0: [1, 2]}}, "Row 2, column 0: '3' is not among"),
        ({"types": {0: [1, 2, 2, 3]}}, "each once"),
        ({"types": {0: {1, 2, 3}}}, "from low to high"),
        ({"types": {0: "asymmetric_binary"}}, "holds '1', '2', '3'"),
        ({"ids": ["a"]}, "3 names"),
    ],
)
def test_wrong_declarations_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        Table([1, 2, 3], **options)


class TestAlignment:
    reference = Table(
        pd.DataFrame(
            {
                "x": [1.0, 2, 3],
                "city": ["Oslo", "Bern", "Oslo"],
                "member": ["是", "否", "是"],
                "size": ["S", "L", "S"],
                "zone": [10, 20, 10],
            }
        ),
        types={"size": ["S", "M", "L"], "zone": "nominal"},
    )
    rows = pd.DataFrame(
        {
            "zone": [20.0, 30.0],
            "size": ["M", None],
            "member": [False, True],
            "city": ["oslo", "Rome"],
            "extra": [0, 0],
            "x": [5, nan],
        }
    )
    expected = np.array([[5, 1, 0, 1, 1], [nan, 2, 1, nan, 2]])

    def align(self, rows):
        return aligned_values(Table(rows), self.reference.columns, self.reference.has_names)

    def test_by_name_in_any_batch(self):
        assert_array_equal(self.align(self.rows), self.expected)
        for row in range(2):
            assert_array_equal(self.align(self.rows.iloc[[row]]), self.expected[[row]])

    def test_by_position(self):
        assert_array_equal(self.align([[5, "Oslo", "no", "M", 20]]), self.expected[:1])

    def test_a_column_that_the_batch_took_for_ids(self):
        batch = Table(pd.DataFrame({"city": [f"town {i}" for i in range(12)], "x": range(12)}))
        assert batch.names == ("x",)
        assert aligned_values(batch, self.reference.columns[:2], True)[3].tolist() == [3, 2]

    @pytest.mark.parametrize(
        ("rows", "message"),
        [
            (rows.drop(columns="city"), "no column 'city'"),
            (rows.assign(size="XL"), "'XL' is not among"),
            ([[1, 2]], "2 columns but the reference has 5"),
            ([[5, 1, 0, 1, 1]], "categories by name"),
        ],
    )
    def test_refusals(self, rows, message):
        with pytest.raises(InputError, match=message):
            self.align(rows)


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ([[0, 2, 7], [2, 0, 5], [7, 5, 0]], True),
        ([[-1e-16, 0.3, 7], [0.1 + 0.2, 0, 5], [7, 5, 0]], True),
        ([[0, 2], [2, 0]], False),
        ([[0, 1, 1], [1, 0, 0], [1, 0, 0]], False),
        ([[0, 1, 9], [9, 0, 9], [1, 9, 0]], False),
        ([[0, -2, 7], [-2, 0, 5], [7, 5, 0]], False),
        ([[1, 2, 7], [2, 1, 5], [7, 5, 1]], False),
        ([[0, 2, 7], [2, 0, nan], [7, nan, 0]], False),
    ],
)
def test_looks_like_distances(matrix, expected):
    assert looks_like_distances(np.array(matrix)) is expected
    assert not Table(matrix).holds_distances


def test_a_masked_dask_array_keeps_its_mask():
    import dask.array as da

    masked = da.ma.masked_equal(da.from_array(np.array([[1.0, 2], [3, -9]])), -9)
    assert_array_equal(Table(masked).values, [[1, 2], [3, np.nan]])


class TestFramesOfNumbersAlone:
    """They are taken whole, which must give what column by column gives."""

    @pytest.mark.parametrize("index", [None, ["p", "q", "r"], [7, 8, 9]])
    @pytest.mark.parametrize("names", [["a", "b"], [0, 1], [("x", 1), ("x", 2)], ["id", "b"]])
    @pytest.mark.parametrize("last", [3, 2**60 + 1])
    def test_as_with_a_declared_column(self, index, names, last):
        frame = pd.DataFrame(dict(zip(names, [[1, 2, last], [0.5, np.nan, 2]], strict=True)), index)
        whole, by_column = Table(frame), Table(frame, types={names[1]: "numeric"})
        for fact in ("ids", "columns", "has_names", "notes"):
            assert getattr(whole, fact) == getattr(by_column, fact)
        assert texts_by_column(whole) == texts_by_column(by_column)
        assert_array_equal(whole.values, by_column.values)

    def test_narrow_floats_name_the_same_categories(self):
        frame = pd.DataFrame(np.float32([[0.1, 5], [0.2, 6]]), columns=["dose", "x"])
        known = Table(frame, types={"dose": "nominal"})
        assert aligned_values(Table(frame), known.columns, True).tolist() == [[0, 5], [1, 6]]

    @pytest.mark.parametrize("name", ["", None])
    def test_a_column_without_a_name(self, name):
        assert Table(Table(pd.DataFrame({name: [1.0, 2]}))).values.tolist() == [[1], [2]]

    def test_it_is_a_copy(self):
        frame = pd.DataFrame(np.zeros((3, 2)))
        assert not np.shares_memory(Table(frame).values, frame.to_numpy())

    def test_columns_are_matched_by_name(self):
        frame = pd.DataFrame({"a": [1.0, 2], "b": [3.0, 4]})
        aligned = aligned_values(Table(frame[["b", "a"]]), Table(frame).columns, by_name=True)
        assert aligned.tolist() == [[1, 3], [2, 4]]


def test_transposing_swaps_the_names_and_counts_yes_as_one():
    frame = pd.DataFrame({"height": [1.5, nan], "member": ["yes", "no"]}, index=["Ann", "Bo"])
    turned = Table(frame).transpose()
    assert (turned.ids, turned.names) == (("height", "member"), ("Ann", "Bo"))
    assert turned.kinds == ("numeric", "numeric")
    assert_array_equal(turned.values, [[1.5, nan], [1, 0]])
    back = turned.transpose()
    assert (back.ids, back.names) == (("Ann", "Bo"), ("height", "member"))


def test_columns_of_one_binary_kind_keep_it_when_transposed():
    kinds = dict.fromkeys(range(2), "asymmetric_binary")
    turned = Table([[1, 0], [0, 0], [1, 1]], types=kinds).transpose()
    assert turned.kinds == ("asymmetric_binary",) * 3
    assert (turned.ids, turned.has_names) == (range(2), False)


def test_categories_cannot_be_transposed():
    with pytest.raises(InputError, match="Column 'city' holds categories"):
        Table(pd.DataFrame(MIXED)).transpose()
