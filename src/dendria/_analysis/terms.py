"""A column's own terms: dollars, percentages, dates, or yes and no."""

import io
import math
import re
import warnings
import zipfile
from collections.abc import Hashable, Iterator, Mapping
from contextlib import closing, suppress
from typing import NamedTuple, Self, TypeAlias

from dendria._messages import message
from dendria._table import Column, Table, sheet_of
from dendria._table.grid import Worksheet
from dendria._table.numerals import parse_numeral
from dendria._table.sheet import Field
from dendria._table.texts import Texts

Units: TypeAlias = Mapping[Hashable, str]
"""The sign that the numbers of a column were written with, such as % or kg, by its name."""

_CELLS_LOOKED_AT = 20
_PARTS = {"%": 100, "‰": 1000}
_LEADING = "$€£¥￥₹₩₽"
_SIGN = re.compile(f"[%{_LEADING}元]")
_LITERAL_PERCENT = re.compile(r'"[^"]*%[^"]*"|\\%')  # which does not multiply by 100
_STYLE_WITH_SIGN = re.compile(rf'numFmtId="(?:[5-9]|10|42|44)"|formatCode="[^"]*{_SIGN.pattern}')
_NO_YES = (message("level_no", "no"), message("level_yes", "yes"))


class Terms(NamedTuple):
    """How to speak of a column's values."""

    column: Column
    unit: str = ""
    is_flag: bool = False
    """Whether it is numeric, but holds only 0 and 1, so that its mean is a share."""

    @classmethod
    def of(cls, table: Table, place: int, units: Units) -> Self:
        """The terms of one of a table's columns."""
        column, cells = table.columns[place], table.values[:, place]
        unit = units.get(column.name, "")
        is_plain = column.kind == "numeric" and not (unit or column.is_date)
        return cls(
            column, unit, is_plain and bool(((cells == 0) | (cells == 1) | (cells != cells)).all())
        )

    @property
    def is_amount(self) -> bool:
        """Whether it has means, and not shares."""
        return self.column.kind == "numeric" and not self.is_flag

    def amount(self, value: float, contrast: float) -> str:
        """A value, with enough digits to show a difference of `contrast`.

        Examples
        --------
        >>> [Terms(Column("a", "numeric"), unit).amount(-0.45, 1) for unit in ("%", "$", "kg")]
        ['-45%', '-$0.45', '-0.45 kg']
        """
        parts = _PARTS.get(self.unit, 1)
        return self._signed(self.column.format(value * parts, contrast * parts))

    def mean_and_deviation(self, mean: float, deviation: float, spread: float) -> str:
        """Both, with as many decimals as suit the column's `spread`. What is NaN is left out.

        Examples
        --------
        >>> Terms(Column("a", "numeric"), "$").mean_and_deviation(1234.56, 7, spread=20)
        '$1,234.6 ± $7.0'
        """
        if math.isnan(mean) or math.isnan(deviation):
            return "" if math.isnan(mean) else self.amount(mean, spread)
        if self.column.is_date:
            return message(
                "date_and_deviation",
                "{date} ± {days} days",
                date=self.amount(mean, spread),
                days=Column(None, "numeric").format(deviation, spread),
            )
        parts = _PARTS.get(self.unit, 1)
        decimals = 2 - math.floor(math.log10(parts * spread or 1))
        form = f",.{max(decimals, 0)}f" if abs(decimals) <= 8 else ".6g"
        return " ± ".join(self._signed(f"{parts * value:z{form}}") for value in (mean, deviation))

    def _signed(self, number: str) -> str:
        if self.unit.endswith(tuple(_LEADING)):
            return "-" * number.startswith("-") + self.unit + number.removeprefix("-")
        return number + self.unit if self.unit in _PARTS else f"{number} {self.unit}".rstrip()

    def level(self, number: int) -> str:
        """A category."""
        if self.is_flag or (self.column.kind != "nominal" and self.column.levels == ("0", "1")):
            return _NO_YES[number]
        return self.column.levels[number] or message("feature_not_ticked", "not ticked")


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
