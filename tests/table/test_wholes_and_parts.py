"""Rows and columns that stand for the others together, and leaving rows out."""

import io

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import dendria as dn
from dendria import InputError
from dendria._table import sheet_of

PARTS = np.random.default_rng(0).uniform(10, 900, (7, 3)).round(2)
REGIONS = ["全  国", "北  京", "天  津", "河  北", "山  西", "内蒙古", "辽  宁"]
YEARBOOK = pd.DataFrame(PARTS, pd.Index(REGIONS, name="地区"), ["食品", "衣着", "居住"])


def notes_of(table, code):
    return [note for note in table.notes if note.code == code]


def test_the_nation_among_its_provinces_is_kept_with_a_note(read):
    table = read(YEARBOOK.to_csv())
    (note,) = notes_of(table, "row_may_be_whole")
    assert "'全 国'" in note
    assert "--drop-row" in note.words("shell")
    assert len(table) == 7


@pytest.mark.parametrize("place", [0, 3])
def test_a_column_beside_its_parts_is_kept_with_a_note(read, place):
    frame = YEARBOOK.copy()
    frame.insert(place, "GDP", PARTS.sum(axis=1).round(1))
    frame["other"] = PARTS[::-1, 0]
    table = read(frame.to_csv())
    (note,) = notes_of(table, "column_is_sum")
    assert note.values["column"] == "GDP"
    assert note.values["parts"].items == ("食品", "衣着", "居住")
    assert "GDP" in table.names


def test_a_near_copy_of_a_column_is_no_sum(read):
    frame = pd.DataFrame({"a": PARTS[:, 0], "b": PARTS[:, 1] / 1e6, "c": PARTS[:, 0]})
    assert not notes_of(read(frame.to_csv(index=False)), "column_is_sum")


def test_a_column_that_is_mostly_zero_is_no_sum(read):
    rare = np.r_[np.zeros(26), 1:6]
    frame = pd.DataFrame({"a": np.zeros(31), "b": np.zeros(31), "c": rare})
    assert not notes_of(read(frame.to_csv(index=False)), "column_is_sum")


@pytest.mark.parametrize("writer", ["to_csv", "to_excel", "to_parquet"])
def test_rows_are_left_out_by_name(writer):
    getattr(YEARBOOK, writer)(file := io.BytesIO())
    table = dn.read_table(io.BytesIO(file.getvalue()), drop_rows=["全国", "内蒙古"])
    assert table.ids == ("北 京", "天 津", "河 北", "山 西", "辽 宁")
    assert_array_equal(table.values, PARTS[[1, 2, 3, 4, 6]])
    assert len(sheet_of(table)) == 5
    assert table.notes[1:] == ("Rows '全 国', '内蒙古' are left out, as asked.",)


def test_a_row_that_is_left_out_has_no_say_in_the_columns(read):
    table = read("id,x\n1,1.5\n2,oops\n3,2.5\n4,4\n", drop_rows="2")
    assert (table.ids, table.kinds) == (("1", "3", "4"), ("numeric",))


def test_an_exact_name_spares_those_that_resemble_it(read):
    assert read("id,x\nAa,1\naa,2\nb,3\n", drop_rows=["aa"]).ids == ("Aa", "b")


def test_rows_without_names_go_by_their_line(read):
    table = read("x,y\n1.5,2\n3,4\n7,6\n", drop_rows=["3"])
    assert (table.values.tolist(), table.lines) == ([[1.5, 2], [7, 6]], (2, 4))


def test_a_distance_matrix_loses_the_column_too(read):
    table = read(",a,b,c\na,0,2,3\nb,2,0,4\nc,3,4,0\n", drop_rows=["b"])
    assert (table.ids, table.values.tolist()) == (("a", "c"), [[0, 3], [3, 0]])


@pytest.mark.parametrize(
    ("names", "fault"), [(["z"], "no row 'z'"), (["a", "b"], "No row is left")]
)
def test_wrong_names_are_refused(read, names, fault):
    with pytest.raises(InputError, match=fault):
        read("id,x\na,1\nb,2\n", drop_rows=names)
