"""Rows that add up the others, and so are not observations."""

import dataclasses
import re
from collections.abc import Iterator

import numpy as np

from dendria._errors import InputError
from dendria._messages import Message
from dendria._table.cells import tidy
from dendria._table.notes import TOTAL_KEPT, TOTALS_LEFT_OUT
from dendria._table.quantities import holds_quantities, is_quantity, read_quantities
from dendria._table.sheet import Field, Sheet, quoted
from dendria._table.texts import Texts
from dendria._types import Floats

_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|合 ?计|总 ?计|总和|汇总):?")
_MEAN = re.compile(r"(?i)(mean|average|平均值?|均值):?")
_SUBTOTALS = {"Subtotal", "subtotal", "SUBTOTAL", "小计"}
_FEWEST_ADDENDS = 4  # different ones; fewer may add up by chance
_CLOSE, _ROUGH = 0.002, 0.05  # relative; published figures are rounded


def names_a_total(text: str) -> bool:
    """Whether a cell could mark its row as one that sums up the others."""
    return bool(_TOTAL.fullmatch(text) or _MEAN.fullmatch(text) or text in _SUBTOTALS)


def without_totals(sheet: Sheet, notes: list[Message]) -> Sheet:
    """`sheet` without its rows of totals, subtotals and means."""
    end = len(sheet)
    while end > 1 and _is_labelled(sheet, end - 1):
        end -= 1
    labelled = list(range(end, len(sheet)))
    if end > 1 and _TOTAL.fullmatch(_label(sheet.fields[0], 0)) and _is_labelled(sheet, 0):
        labelled.append(0)
    dropped = set(_subtotal_rows(sheet))
    if end == len(sheet) and _adds_up(sheet):
        dropped.add(end - 1)
    numbers = np.asarray(sheet.fields[0].row_numbers)
    others = np.delete(np.arange(len(sheet)), [*labelled, *dropped]) if labelled else numbers[:0]
    for row in labelled:
        if _sums_up([(values[row], values[others]) for values in _amounts(sheet, row)]):
            dropped.add(row)
        else:
            notes.append(TOTAL_KEPT(row=int(numbers[row])))
    if not dropped or len(dropped) == len(sheet):
        return sheet

    rows = quoted(numbers[sorted(dropped)].tolist())
    notes.append(TOTALS_LEFT_OUT(rows=rows, count=len(dropped)))
    kept = np.delete(np.arange(len(sheet)), list(dropped))
    fields = [
        dataclasses.replace(field, cells=field.cells[kept], row_numbers=numbers[kept])
        for field in sheet.fields
    ]
    return dataclasses.replace(sheet, fields=fields)


def _label(field: Field, row: int) -> str:
    return tidy("".join(field.cells[row : row + 1]))


def _subtotal_rows(sheet: Sheet) -> Iterator[int]:
    for field in sheet.fields:
        if isinstance(field.cells, Texts):
            yield from field.cells.rows_holding(_SUBTOTALS)


def _is_labelled(sheet: Sheet, row: int) -> bool:
    """A word that recurs in its column is a category, and "average" is one beside other words."""
    for place, field in enumerate(sheet.fields):
        label = _label(field, row)
        if _TOTAL.fullmatch(label) or (place == 0 and _MEAN.fullmatch(label)):
            texts, which = field.distinct
            if _TOTAL.fullmatch(label) or len(texts) == len(sheet) > _FEWEST_ADDENDS:
                return bool(np.count_nonzero(which == which[row]) == 1)
    return False


def _amounts(sheet: Sheet, row: int) -> Iterator[Floats]:
    """The numeric columns that have a number in this row."""
    for field in sheet.fields:
        if not is_quantity(_label(field, row)) or not holds_quantities(field, sheet.conventions):
            continue
        try:
            values = read_quantities(field, sheet.conventions, [])
        except InputError:  # a label under numbered rows, or a fault that is reported later
            continue
        if not np.isnan(values[row]):
            yield values


def _sums_up(columns: list[tuple[float, Floats]]) -> bool:
    """Whether the cells of a row that is named like a total bear that out. Each has its column."""
    n_rough = 0
    for cell, others in columns:
        others = others[~np.isnan(others)]
        total, mean = others.sum(), others.sum() / max(len(others), 1)
        if total and np.isclose(cell, total, rtol=_CLOSE, atol=0):
            return True
        n_rough += bool(np.isclose(cell, [total, mean], rtol=_ROUGH, atol=0).any())
    return not columns or 2 * n_rough > len(columns)


def _adds_up(sheet: Sheet) -> bool:
    """Whether the last row, however labelled, is the sum of the others in each numeric column."""
    if len(sheet) <= _FEWEST_ADDENDS:
        return False
    sums = 0
    for values in _amounts(sheet, len(sheet) - 1):
        above = values[:-1]
        if not np.isclose(np.nansum(above), values[-1], rtol=1e-6, atol=0):
            return False
        sums += np.unique(above[above > 0]).size >= _FEWEST_ADDENDS
    return sums > 1
