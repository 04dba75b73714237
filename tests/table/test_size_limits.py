"""Files that are too large, or small and made to unpack to too much."""

import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

import dendria as dn
from dendria._table import extent, limits

FILES = Path(__file__).parents[1] / "data" / "files"


def xlsx_with_stray(row, column, filled=True):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate([["x", "y"], [1.5, 2], [3, 5]]):
            sheet.write_row(number, 0, cells)
        sheet.write(row - 1, column - 1, "oops" if filled else None, book.add_format({"bold": 1}))
    return io.BytesIO(stream.getvalue())


def ods_with_stray(row, column, filled=True):
    cell = 'office:value-type="float" office:value="1"' * filled
    rows = (
        f'<table:table-row table:number-rows-repeated="{row - 26}"><table:table-cell/>'
        "</table:table-row><table:table-row>"
        f'<table:table-cell table:number-columns-repeated="{column - 1}"/>'
        f"<table:table-cell {cell}/></table:table-row></table:table>"
    )
    stream = io.BytesIO()
    with zipfile.ZipFile(FILES / "open-document.ods") as old, zipfile.ZipFile(stream, "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</table:table>", rows.encode()))
    return io.BytesIO(stream.getvalue())


@pytest.mark.parametrize("workbook", [xlsx_with_stray, ods_with_stray])
class TestStrayCells:
    def test_at_the_last_row_and_column(self, workbook):
        with pytest.raises(dn.ResourceError, match="stray cells"):
            dn.read_table(workbook(2**20, 2**14))

    @pytest.mark.parametrize("piece", [150, 2**20])
    def test_where_only_the_memory_is_too_small(self, workbook, memory_left, monkeypatch, piece):
        monkeypatch.setattr(extent, "_PIECE_BYTES", piece)
        memory_left(10**8)
        with pytest.raises(dn.ResourceError, match=r"^50,000,000 cells would take 1\.6 GB"):
            dn.read_table(workbook(50_000, 1000))

    def test_formatting_alone_does_no_harm(self, workbook, memory_left):
        memory_left(10**8)
        assert len(dn.read_table(workbook(2**20, 2**14, filled=False))) in (2, 24)


def workbook_that_claims(size):
    stream = xlsx_with_stray(4, 1, filled=False)
    with zipfile.ZipFile(stream, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 10**6)
        archive.getinfo("xl/padding.xml").file_size = size
    return io.BytesIO(stream.getvalue())


def test_a_workbook_that_unpacks_to_too_much(memory_left):
    assert len(dn.read_table(workbook_that_claims(10**6))) == 2
    with pytest.raises(dn.ResourceError, match=r"unpacks to 9\.0 GB, and the limit is 8\.0 GB"):
        dn.read_table(workbook_that_claims(9 * 10**9))
    with pytest.raises(dn.InputError, match="cannot be opened"):
        dn.read_table(workbook_that_claims(10))
    memory_left(10**5)
    with pytest.raises(dn.ResourceError, match="Unpacking the workbook"):
        dn.read_table(workbook_that_claims(10**6))


def test_parquet_that_packs_to_almost_nothing(memory_left):
    content = pd.DataFrame({"x": np.zeros(10**6)}).to_parquet()
    memory_left(10**6)
    with pytest.raises(dn.ResourceError, match="Unpacking 1,000,000 rows"):
        dn.read_table(io.BytesIO(content))


def test_an_array_that_claims_more_than_its_file_holds():
    stream = io.BytesIO()
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**8, 10**6)}
    np.lib.format.write_array_header_1_0(stream, header)
    with pytest.raises(dn.InputError, match="cut short"):
        dn.read_table(io.BytesIO(stream.getvalue()))


def test_text_whose_cells_do_not_fit(read, memory_left):
    memory_left(6 * 10**6)
    with pytest.raises(dn.ResourceError, match="Reading 600,002 cells"):
        read("x,y\n" + "1,2\n" * 300_000)


def test_a_stray_cell_is_refused_before_the_blanks_are_read():
    with pytest.raises(dn.ResourceError, match="only 7 cells are filled"):
        dn.read_table(xlsx_with_stray(100_001, 91))


def test_a_file_over_the_limit_and_a_stream_without_end(monkeypatch):
    class Endless(io.RawIOBase):
        def read(self, _):
            return b"1,2\n" * 10

    monkeypatch.setattr(limits, "MOST_FILE_BYTES", 100)
    for source in (FILES / "clean.csv", Endless()):
        with pytest.raises(dn.ResourceError, match="the limit is 100 bytes"):
            dn.read_table(source)


@pytest.mark.parametrize("shape", [(10**9 + 1, 1), (1, 10**7 + 1)])
def test_too_many_rows_or_columns(shape):
    with pytest.raises(dn.ResourceError, match=f"the limit is {max(shape) - 1:,}"):
        dn.Table(np.broadcast_to(0.0, shape))
