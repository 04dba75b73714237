"""Weka's ARFF files. SciPy's reader takes no strings, sparse rows or letters beyond ASCII."""

import re
from datetime import datetime

import numpy as np

from dendria._errors import InputError
from dendria._table.layout import distinct_names
from dendria._table.limits import require_cells, require_values
from dendria._table.sheet import Field, Sheet
from dendria._table.texts import Texts

_QUOTED = r"'(?:\\.|[^\\'])*'|\"(?:\\.|[^\\\"])*\""
_ATTRIBUTE = re.compile(rf"(?i)\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)")
_CELL = re.compile(rf"{_QUOTED}|%.*|[^\s,{{}}%]+")
_DATE_PARTS = {"yyyy": "%Y", "MM": "%m", "dd": "%d", "HH": "%H", "mm": "%M", "ss": "%S", "'": ""}


def arff_sheet(text: str) -> Sheet:
    """The attributes as columns."""
    names, types, rows, numbers = [], [], [], []
    lines = enumerate(text.splitlines(), start=1)
    for _, line in lines:
        if line.strip().lower().startswith("@data"):
            break
        if attribute := _ATTRIBUTE.match(line):
            names.append(_unquoted(attribute[1]))
            types.append(attribute[2])
    # What a sparse row leaves out is 0, or the first category.
    zeros = [_cells(kind)[0] if kind.startswith("{") else "0" for kind in types]
    require_values(text.count("\n"), len(names))
    for number, line in lines:
        if not (cells := _cells(line)):
            continue
        if line.lstrip().startswith("{"):
            given = dict(zip(map(int, cells[::2]), cells[1::2], strict=True))
            cells = [given.pop(at, zero) for at, zero in enumerate(zeros)] + [*given.values()]
        if len(cells) != len(names):
            raise InputError(
                "arff_row_of_other_width",
                "Row {row} has {n_cells} cells, but there are {n_columns} attributes. Write ? for "
                "a missing cell, and put quotation marks around one with spaces or commas.",
                row=number,
                n_cells=len(cells),
                n_columns=len(names),
            )
        rows.append(cells)
        numbers.append(number)
    require_cells(len(rows), len(names))
    columns = zip(distinct_names(names), types, zip(*rows, strict=True), strict=True)
    return Sheet([_field(*column, numbers) for column in columns], has_names=True)


def _cells(line: str) -> list[str]:
    found = [cell for cell in _CELL.findall(line) if cell[0] != "%"]
    return ["" if cell == "?" else _unquoted(cell) for cell in found]


def _unquoted(cell: str) -> str:
    if cell[0] not in "'\"":
        return cell
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], cell[1:-1])


def _field(name: str, kind: str, cells: tuple[str, ...], numbers: list[int]) -> Field:
    word, *options = _cells(kind)
    if kind.startswith("{"):
        has_numbers = not np.isnan((texts := Texts(cells)).numbers).all()
        return Field(name, texts, numbers, "nominal" if has_numbers else None)
    if word.lower() == "date" and options:
        form = re.sub("|".join(_DATE_PARTS), lambda part: _DATE_PARTS[part[0]], options[0])
        moments = [datetime.strptime(cell, form) if cell else None for cell in cells]
        return Field(name, np.array(moments, "M8[us]"), numbers)
    if word.lower() in ("numeric", "real", "integer"):
        return Field(name, np.array([cell or "nan" for cell in cells], np.float64), numbers)
    return Field(name, Texts(cells), numbers)
