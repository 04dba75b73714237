"""`write_clusters` writes what the command writes, from rows in any form."""

import csv
import datetime
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.sparse import csr_array

import dendria as dn

SOURCE = "id;x;notes\n001;1,50;=1+1\n002;2,00;fine\n003;50,25;@home\n004;52,00;ok\n"
SQUARE = ",a,b,c\na,0,2,7\nb,2,0,6\nc,7,6,0\n"


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text(SOURCE)
    return path


@pytest.fixture(params=["out.csv", "out.xlsx"])
def out(request, tmp_path):
    return tmp_path / request.param


def cells_in(path):
    if path.suffix == ".xlsx":
        return [list(row) for row in openpyxl.load_workbook(path).active.values]
    text = path.read_text("utf-8-sig")
    return list(csv.reader(text.splitlines(), delimiter=";" if ";" in text else ","))


def texts_in(path):
    return [["" if cell is None else str(cell) for cell in row] for row in cells_in(path)]


def test_it_writes_what_the_command_writes(source, out):
    by_command = out.with_stem("command")
    command = [sys.executable, "-m", "dendria", "cluster", source, "--k", "2", "--out", by_command]
    subprocess.run(command, check=True, capture_output=True)
    dn.write_clusters(dn.analyze(source, k=2), out, source)
    assert cells_in(out) == cells_in(by_command)
    assert cells_in(out)[0] == ["id", "x", "notes", "cluster"]


def test_text_stays_text(tmp_path):
    frame = pd.DataFrame({"x": [1, 2, 50], "=a": ["=1+1", "b", "b"]}, index=["=2", "007", "1,234"])
    analysis = dn.analyze(frame, k=2, metric="gower")
    dn.write_clusters(analysis, tmp_path / "out.csv", frame)
    assert [row[:3] for row in cells_in(tmp_path / "out.csv")[:2]] == [
        ["id", "x", "'=a"],
        ["'=2", "1", "'=1+1"],
    ]
    dn.write_clusters(analysis, tmp_path / "out.xlsx", frame)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in sheet["A"]] == ["id", "=2", "007", "1,234"]
    assert {cell.data_type for cell in (*sheet["A"], *sheet["C"])} == {"s"}


def test_without_data_a_loaded_analysis_gives_its_own_columns(source, out):
    dn.analyze(source, k=2).save(source.with_suffix(".dendria"))
    dn.write_clusters(dn.load(source.with_suffix(".dendria")), out)
    assert texts_in(out) == [
        ["id", "x", "cluster"],
        ["001", "1.5", "0"],
        ["002", "2", "0"],
        ["003", "50.25", "1"],
        ["004", "52", "1"],
    ]


def test_kept_dates_and_categories_are_written_as_such(tmp_path):
    days = ["2024-01-01", "2024-01-02", "2024-06-01", "2024-06-03"]
    frame = pd.DataFrame({"day": days, "size": list("sslm"), "member": ["yes", "yes", "no", "no"]})
    dn.write_clusters(dn.analyze(frame, k=2), tmp_path / "out.xlsx")
    assert cells_in(tmp_path / "out.xlsx")[1] == [datetime.datetime(2024, 1, 1), "s", "yes", 0]


def test_added_headings_give_way_to_the_datas(out):
    frame = pd.DataFrame({"id": [1.5, 2.5, 50.5], "cluster": [1, 1, 9]}, index=list("abc"))
    dn.write_clusters(dn.analyze(frame, k=2), out, frame)
    assert cells_in(out)[0] == ["id_2", "id", "cluster", "cluster_2"]


@pytest.mark.parametrize(
    "data",
    [
        dn.Distances.from_condensed([2, 7, 6]),
        csr_array([[1.0, 0], [2, 0], [0, 3]]),
        dn.PackedBits(np.array([[7], [3], [224]], np.uint8)),
        np.repeat([[1.0, 0], [1, 0.1], [0, 1]], 60, axis=1),
    ],
    ids=["distances", "sparse", "bits", "wide"],
)
def test_rows_without_columns_to_show_get_their_names(data, out):
    dn.write_clusters(dn.analyze(data, k=2), out, data)
    assert texts_in(out) == [["id", "cluster"], ["0", "0"], ["1", "0"], ["2", "1"]]


def test_a_row_that_was_not_measured_gets_its_reason(out):
    rows = [[1, 2], [2, 1], [np.nan, np.nan], [50, 60], [52, 61]]
    analysis = dn.analyze(rows, k=2)
    dn.write_clusters(analysis, out)
    assert texts_in(out)[0][-2:] == ["cluster", "cluster_reason"]
    assert texts_in(out)[3][-2:] == ["-1", analysis.unplaced[2]]


@pytest.mark.parametrize("text", [SOURCE, SQUARE], ids=["rows", "distances"])
def test_the_input_is_never_overwritten(source, text, monkeypatch):
    source.write_text(text)
    link = source.with_name("link.csv")
    link.hardlink_to(source)
    with monkeypatch.context() as patch, source.open("rb") as stream:
        patch.chdir(source.parent)
        by_name, by_stream = dn.analyze(source.name, k=2), dn.analyze(dn.read_table(stream), k=2)
    by_name.save(source.with_suffix(".dendria"))
    loaded = dn.load(source.with_suffix(".dendria"))
    calls = [(by_name, None), (by_stream, None), (loaded, source), (loaded, dn.read_table(source))]
    for analysis, data in calls:
        for path in (source, link):
            with pytest.raises(dn.InputError, match="overwrite the input"):
                dn.write_clusters(analysis, path, data)
    assert source.read_text() == text


def test_other_rows_are_refused(out):
    frame = pd.DataFrame({"x": [1, 2, 50]}, index=list("abc"))
    analysis = dn.analyze(frame, k=2)
    with pytest.raises(dn.InputError, match="has 2 rows, but the analysis has 3"):
        dn.write_clusters(analysis, out, frame[:2])
    with pytest.raises(dn.InputError, match="row 'c' where the analysis has 'a'"):
        dn.write_clusters(analysis, out, frame[::-1])
    assert not out.exists()


@pytest.mark.parametrize(
    ("name", "remedy"),
    [("out.ods", r"\.csv or \.xlsx"), ("absent/out.csv", "existing folder"), ("", "folder")],
)
def test_a_wrong_destination_is_refused(tmp_path, name, remedy):
    with pytest.raises(dn.InputError, match=remedy):
        dn.write_clusters(dn.analyze([1, 2, 50], k=2), tmp_path / name)


def test_wrong_arguments_are_refused(out):
    analysis = dn.analyze([1, 2, 50], k=2)
    with pytest.raises(dn.InputError, match="result of analyze"):
        dn.write_clusters(analysis.clusters, out)
    with pytest.raises(dn.InputError, match="name of a file"):
        dn.write_clusters(analysis, [1, 2, 50])


def test_a_failure_leaves_the_earlier_file(tmp_path):
    out = tmp_path / "out.xlsx"
    out.write_text("earlier")
    frame = pd.DataFrame({"x": [1, 2, 50], "notes": ["a", "b", "c" * 40_000]})
    with pytest.raises(dn.InputError, match=r"Give the file a name that ends in \.csv"):
        dn.write_clusters(dn.analyze(frame, k=2), out, frame)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
