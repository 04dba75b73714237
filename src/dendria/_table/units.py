"""The signs that a table's numbers were written with, in its text or its number formats."""

import io
import re
import warnings
import zipfile
from collections.abc import Hashable, Iterator, Mapping
from contextlib import closing, suppress
from typing import TypeAlias

from dendria._table.grid import Worksheet
from dendria._table.numerals import parse_numeral
from dendria._table.sheet import Field
from dendria._table.table import Table, sheet_of
from dendria._table.texts import Texts

Units: TypeAlias = Mapping[Hashable, str]
"""The sign that the numbers of a column were written with, such as % or kg, by its name."""
_CELLS_LOOKED_AT = 20
LEADING_SIGNS = "$€£¥￥₹₩₽"
_SIGN = re.compile(f"[%{LEADING_SIGNS}元]")
_LITERAL_PERCENT = re.compile(r'"[^"]*%[^"]*"|\\%')  # which does not multiply by 100
_STYLE_WITH_SIGN = re.compile(rf'numFmtId="(?:[5-9]|10|42|44)"|formatCode="[^"]*{_SIGN.pattern}')


def units_of(table: Table | None) -> Units:
    """The units that a table's source shows, in its text or in a workbook's number formats."""
    if table is None or not table.has_names:
        return {}
    sheet = sheet_of(table)
    amounts = {c.name for c in table.columns if c.kind == "numeric" and not c.is_date}
    fields = {field.place: field for field in sheet.fields if field.name in amounts}
    units = {field.name: _written_unit(field) for field in sheet.fields if field.name in amounts}
    if sheet.worksheet is not None and _may_have_signs(sheet.worksheet):
        rows = list(sheet.fields[0].row_numbers[:_CELLS_LOOKED_AT])
        for row, place, code in number_formats(sheet.worksheet, rows[-1]):
            sign = _SIGN.search(_LITERAL_PERCENT.sub("", code).replace("[$", ""))  # as in [$€-407]
            if sign and row in rows and place in fields:
                units[fields[place].name] = sign[0]
    return {name: unit for name, unit in units.items() if unit}


def _written_unit(field: Field) -> str:
    if not isinstance(field.cells, Texts):
        return ""
    numerals = filter(None, map(parse_numeral, field.cells[:_CELLS_LOOKED_AT]))
    units = [numeral.currency or numeral.unit for numeral in numerals]
    return max(units, key=units.count, default="")


def _may_have_signs(source: Worksheet) -> bool:
    """A look at the styles, which spares most workbooks a second reading."""
    try:
        with zipfile.ZipFile(io.BytesIO(source.content)) as book:
            return bool(_STYLE_WITH_SIGN.search(book.read("xl/styles.xml").decode(errors="ignore")))
    except (zipfile.BadZipFile, KeyError):  # it is no xlsx file
        return False


def number_formats(
    source: Worksheet, last_row: int | None = None
) -> Iterator[tuple[int, int, str]]:
    """The row from 1, the column from 0 and the format of each number that has one."""
    import openpyxl  # it loads slowly; but Calamine does not tell formats

    # Of any other kind of workbook, or one that only Calamine can open, the values will do.
    with suppress(Exception), warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(source.content), read_only=True, data_only=True)
        with closing(book):
            sheet = book[source.name]
            sheet.reset_dimensions()  # some programs state them wrongly
            for row in sheet.iter_rows(max_row=last_row):
                for cell in row:
                    is_number = cell.data_type == "n" and cell.value is not None
                    if is_number and cell.number_format not in ("General", "@"):
                        yield cell.row, cell.column - 1, cell.number_format
