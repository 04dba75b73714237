"""``--out`` keeps the user's rows and columns, and in a workbook their types."""

import csv
import datetime
import pickle

import openpyxl
import pandas as pd
import pytest

import dendria as dn
from dendria._export import workbook

ORDERS = """\
id,城市,price,rate,weight,bought,card,notes
0001,北京,"$1,200.50",12%,25 kg,31/01/2024,6222020200112233445,=1+1
0002,上海,$15,7.5%,N/A,01/02/2024,6222020200112233446,<r>x & y</r>
1000,北京,-$3,50%,3 kg,15/03/1850,6222020200112233447,http://example.com
"""


def cells_of(path):
    return list(openpyxl.load_workbook(path).active.iter_rows())


def values_of(path):
    return [[cell.value for cell in row] for row in cells_of(path)]


@pytest.mark.parametrize("measured", [(), ("--column", "price")], ids=["all", "one"])
def test_numbers_dates_and_text_keep_their_types(dendria, tmp_path, measured):
    out = tmp_path / "out.xlsx"
    dendria("cluster", "-", "--k", 1, *measured, "--out", out, stdin=ORDERS)
    assert {name: cells for name, *cells in zip(*values_of(out), strict=True)} == {
        "id": ["0001", "0002", "1000"],
        "城市": ["北京", "上海", "北京"],
        "price": [1200.5, 15, -3],
        "rate": [0.12, 0.075, 0.5],
        "weight": [25, "N/A", 3],
        "bought": [datetime.datetime(2024, 1, 31), datetime.datetime(2024, 2, 1), "15/03/1850"],
        "card": ["6222020200112233445", "6222020200112233446", "6222020200112233447"],
        "notes": ["=1+1", "<r>x & y</r>", "http://example.com"],
        "cluster": [0, 0, 0],
    }
    first = cells_of(out)[1]
    assert [cell.number_format for cell in first[2:5]] == ['"$"General', "0%", 'General" kg"']
    assert first[7].data_type == "s"


def test_a_workbook_comes_back_as_it_was(dendria, tmp_path):
    rows = [
        ["id", "x", "when", "at", "member", "grade", "x2"],
        [7, 0.25, datetime.datetime(2024, 5, 6, 7, 8, 9), datetime.time(8, 30), True, "1.10", None],
        [8, 90.0, datetime.datetime(2024, 5, 7), datetime.time(9), False, "b", 2],
        [9, -1e-7, None, None, True, "c", 3],
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(source := tmp_path / "in.xlsx")
    dendria("cluster", source, "--k", 2, "--column", "x", "--out", out := tmp_path / "OUT.XLSX")
    labels = ["cluster", 0, 1, 0]
    assert values_of(out) == [[*row, label] for row, label in zip(rows, labels, strict=True)]
    assert "overwrite" in dendria("cluster", source, "--out", source, status=2).stderr


def test_parquet_keeps_long_integers_and_time_zones(dendria, tmp_path):
    seen = pd.to_datetime(["2024-01-01 10:00+08:00", "2024-01-02 10:00+08:00"])
    frame = pd.DataFrame({"id": [2**60 + 1, 5], "x": [0.5, 2], "ok": [True, False], "seen": seen})
    frame.to_parquet(source := tmp_path / "in.parquet")
    dendria("cluster", source, "--k", 1, "--out", out := tmp_path / "out.xlsx")
    assert values_of(out)[1] == [str(2**60 + 1), 0.5, True, "2024-01-01 10:00:00+08:00", 0]


def test_decimal_commas_and_formulas_as_headings(dendria, tmp_path):
    out = tmp_path / "out.xlsx"
    dendria("cluster", "-", "--k", 2, "--out", out, stdin="name;=A1\na;1,5\nb;1.234,5\n")
    assert values_of(out) == [["name", "=A1", "cluster"], ["a", 1.5, 0], ["b", 1234.5, 1]]
    assert cells_of(out)[0][1].data_type == "s"


def test_assign_writes_a_workbook(dendria, tmp_path):
    model, out = tmp_path / "model.dendria", tmp_path / "out.xlsx"
    dendria("cluster", "-", "--k", 2, "--save", model, stdin="name,x\na,0\nb,1\nc,10\nd,12\n")
    dendria("assign", model, "-", "--out", out, stdin="id,extra,x\n007,kept,11\n008,,0\n")
    headings, *rows = values_of(out)
    assert headings[3:] == ["cluster", "cluster_nearest", "cluster_distance", "cluster_reason"]
    assert [row[:5] for row in rows] == [["007", "kept", 11, 1, 1], ["008", None, 0, 0, 0]]


@pytest.mark.parametrize("limit", ["_MOST_ROWS", "_MOST_COLUMNS", "_LONGEST_TEXT"])
def test_too_much_is_refused_and_the_old_file_kept(dendria, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(workbook, limit, 3)
    (out := tmp_path / "out.xlsx").write_text("old")
    printed = dendria("cluster", "-", "--k", 1, "--out", out, stdin=ORDERS, status=2)
    assert "ends in .csv" in printed.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_csv_keeps_outliers_repeats_and_unmeasured_columns(dendria, tmp_path):
    rows = [["id", "x", "empty", "notes"]]
    rows += [[f"{row // 2:03}", str(row % 2 * 10), "", f"a\nb, {row}"] for row in range(30)]
    rows += [["999", "5000", "", ""]]
    with (source := tmp_path / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    dendria("cluster", source, "--k", 2, "--out", out := tmp_path / "out.csv")
    with out.open(encoding="utf-8-sig", newline="") as file:
        written = list(csv.reader(file))
    assert [row[:-1] for row in written] == rows
    assert written[-1][-1] == "-1"


def test_numbers_keep_the_formats_of_their_cells(dendria, tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Orders")
    rows = [["Orders"], [], [None, "id", "rate", "price"]]
    rows += [[None, f"c{n}", n / 8, 10 * n] for n in range(1, 4)] + [[None, "Total", None, 60]]
    for row in rows:
        sheet.append(row)
    formats = [["0.0%", '"$"#,##0.00'], ["0%", '#,##0" €"'], ["General", "0.000"]]
    for cells, codes in zip(sheet["C4:D6"], formats, strict=True):
        for cell, code in zip(cells, codes, strict=True):
            cell.number_format = code
    book.save(source := tmp_path / "in.xlsx")
    dendria("cluster", source, "--k", 1, "--out", out := tmp_path / "out.xlsx")
    assert [row[1:3] for row in values_of(out)[1:]] == [[0.125, 10], [0.25, 20], [0.375, 30]]
    assert [[cell.number_format for cell in row[1:3]] for row in cells_of(out)[1:]] == formats


def test_a_formatted_amount_fits_its_column(dendria, tmp_path):
    book = openpyxl.Workbook()
    for row in [["x"], [12345678], [5]]:
        book.active.append(row)
    book.active["A2"].number_format = '"$"#,##0.00'
    book.save(source := tmp_path / "in.xlsx")
    dendria("cluster", source, "--k", 1, "--out", out := tmp_path / "out.xlsx")
    assert openpyxl.load_workbook(out).active.column_dimensions["A"].width > len("$12,345,678.00")
    assert source.read_bytes() not in pickle.dumps(dn.read_table(source))
