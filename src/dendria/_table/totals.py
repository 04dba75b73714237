"""Rows that add up the others, and so are not observations."""

import dataclasses
import re
from collections.abc import Sequence

import numpy as np

from dendria._errors import InputError
from dendria._messages import Message
from dendria._table.cells import tidy
from dendria._table.notes import TOTALS_LEFT_OUT
from dendria._table.quantities import holds_quantities, read_quantities
from dendria._table.sheet import Sheet, quoted

_TOTAL = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|合 ?计|总 ?计|总和|汇总):?")
_MEAN = re.compile(r"(?i)(mean|average|平均值?|均值):?")
_SUBTOTALS = {"Subtotal", "subtotal", "SUBTOTAL", "小计"}
_FEWEST_ADDENDS = 4  # different ones; fewer may add up by chance


def names_a_total(text: str) -> bool:
    """Whether a cell could mark its row as one that sums up the others."""
    return bool(_TOTAL.fullmatch(text) or _MEAN.fullmatch(text) or text in _SUBTOTALS)


def without_totals(sheet: Sheet, notes: list[Message]) -> Sheet:
    """`sheet` without its rows of totals, subtotals and means."""
    texts = [field for field in sheet.fields if not isinstance(field.cells, np.ndarray)]
    labels = [field.texts() for field in texts]
    end = len(sheet)
    while end > 1 and _is_labelled(labels, end - 1):
        end -= 1
    if end == len(sheet) and _adds_up(sheet):
        end -= 1
    dropped = set(range(end, len(sheet)))
    if end > 1 and labels and _TOTAL.fullmatch(tidy(labels[0][0])) and _is_labelled(labels, 0):
        dropped.add(0)
    for field, cells in zip(texts, labels, strict=True):
        if field.plain is None and not _SUBTOTALS.isdisjoint(cells):
            dropped.update(row for row, cell in enumerate(cells) if cell in _SUBTOTALS)
    if not dropped or len(dropped) == len(sheet):
        return sheet

    numbers = sheet.fields[0].row_numbers
    rows = quoted(numbers[row] for row in sorted(dropped))
    notes.append(TOTALS_LEFT_OUT(rows=rows, count=len(dropped)))
    kept = [row for row in range(len(sheet)) if row not in dropped]
    kept_numbers = [numbers[row] for row in kept]
    fields = [
        dataclasses.replace(
            field,
            cells=field.cells[kept]
            if isinstance(field.cells, np.ndarray)
            else [field.cells[row] for row in kept],
            row_numbers=kept_numbers,
        )
        for field in sheet.fields
    ]
    return dataclasses.replace(sheet, fields=fields)


def _is_labelled(labels: Sequence[Sequence[str]], row: int) -> bool:
    """A word that recurs in its column is a category, and "average" is one beside other words."""
    for place, cells in enumerate(labels):
        label = tidy(cells[row])
        if _TOTAL.fullmatch(label) or (
            place == 0 and _MEAN.fullmatch(label) and _names_rows(cells)
        ):
            return cells.count(cells[row]) == 1
    return False


def _names_rows(cells: Sequence[str]) -> bool:
    return len(cells) > _FEWEST_ADDENDS and len(set(cells)) == len(cells)


def _adds_up(sheet: Sheet) -> bool:
    """Whether the last row, however labelled, is the sum of the others in each numeric column."""
    if len(sheet) <= _FEWEST_ADDENDS:
        return False
    sums = 0
    for field in sheet.fields:
        if not holds_quantities(field, sheet.conventions):
            continue
        try:
            values = read_quantities(field, sheet.conventions, [])
        except InputError:  # a label under numbered rows, or a fault that is reported later
            continue
        above, last = values[:-1], values[-1]
        if np.isnan(last):
            continue
        if not np.isclose(np.nansum(above), last, rtol=1e-6, atol=0):
            return False
        sums += np.unique(above[above > 0]).size >= _FEWEST_ADDENDS
    return sums > 1
