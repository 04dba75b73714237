"""What in the data deserves a second look, in sentences."""

from collections.abc import Callable, Collection, Hashable, Iterator

import numpy as np

from dendria._measures.catalogue import find_measure
from dendria._measures.cells import LARGEST_CELL
from dendria._measures.coordinates import tame_cells
from dendria._measures.encoder import Encoder
from dendria._measures.families.balanced import Balanced
from dendria._quality.scores import purity
from dendria._quality.structure.association import association_of
from dendria._quality.structure.evidence import on_log_scale
from dendria._table import Table
from dendria._text.display import counted, first_few
from dendria._types import Data, Floats, Ints

_MOST_COLUMNS = 200
_SAMPLE = 20_000
_NAMED = 4
_FEWEST_ROWS = 12
_NEARLY_ALL = 0.98
_SLIGHT = 0.3
_MOST_CODES = 6
_IF_WILD = {
    "gower": ", which leaves the others little of Gower's range. Correct it or leave the row out.",
    "balanced": ". Check it: if it means missing, say so (missing_marks= or --missing-mark).",
}


def advice_for(table: Table, encoder: Encoder, labels: Ints) -> tuple[str, ...]:
    """Sentences on clusters that repeat a column, numbers that may be codes, and wild cells."""
    found, metric = [], encoder.metric
    if 1 < len(table.names) <= _MOST_COLUMNS and len(table) >= _FEWEST_ROWS:
        rows = slice(None, None, 1 + len(table) // _SAMPLE)
        found += [_repeated_column(table, rows, labels), _codes(table, rows)]
    name = None if callable(metric) else find_measure(metric).name
    logs = (metric.logs or ()) if isinstance(metric, Balanced) else ()
    if name in _IF_WILD and (wild := wild_cell(table, tame_cells, logs)):
        found.append(f"{wild}, far from the rest{_IF_WILD[name]}")
    return tuple(sentence for sentence in found if sentence)


def advice_on_new_rows(new: Table, known: Table) -> Iterator[str]:
    """Cells unlike any that the clusters were found from. Both tables have the same columns."""
    values = new.values.astype(float)
    for column, cells, seen in zip(known.columns, values.T, known.values.T, strict=True):
        if column.kind == "numeric":
            low, high = float(np.fmin.reduce(seen)), float(np.fmax.reduce(seen))
            is_odd = (cells < 2 * low - high) | (cells > 2 * high - low)
            span = " to ".join(column.format(end, high - low) for end in (low, high))
            oddity = f"a value far outside the known {span}. Check it: it may decide the cluster"
        else:
            is_odd = cells >= len(column.levels)
            oddity = "a category that was not seen before, which favours no cluster"
        if names := [new.ids[row] for row in np.flatnonzero(is_odd).tolist()]:
            rows = f"{counted(len(names), 'row')} ({first_few(names, _NAMED)})"
            yield f"In {rows}, {column.name!r} has {oddity}."


def has_missing(data: Data) -> bool:
    """Whether the data is a table with a missing cell."""
    return (
        isinstance(data, Table)
        and data.values.dtype.kind == "f"
        and bool(np.isnan(data.values).any())
    )


def wild_cell(
    table: Table, without_wild: Callable[[Floats], Floats], logs: Collection[Hashable] = ()
) -> str | None:
    """The numeric cell that stretches its column's range most, in words; None if none is wild."""
    found, most = None, 1.0
    for name, kind, column in zip(table.names, table.kinds, table.values.T, strict=True):
        cells = on_log_scale(column.astype(float)) if name in logs else column.astype(float)
        ascending = np.sort(cells[np.abs(cells) <= LARGEST_CELL])
        if kind != "numeric" or len(ascending) == 0:
            continue
        if len(tame := without_wild(ascending)) < len(ascending):
            stretch = float(np.ptp(ascending)) / float(np.ptp(tame))
            if stretch > most:
                row = int(np.nanargmax(np.abs(cells - tame[len(tame) // 2])))
                found = f"Row {table.ids[row]!r} has {column[row]:g} in column {name!r}"
                most = stretch
    return found


def _repeated_column(table: Table, rows: slice, labels: Ints) -> str | None:
    """A column whose values are the clusters, and that has little to do with the others."""
    labels, values = labels[rows], table.values[rows].astype(float)
    labels, values = labels[labels >= 0], values[labels >= 0]
    if labels.max(initial=0) == 0:
        return None
    repeated = [_is_repeated(cells, labels) for cells in values.T]
    if sum(repeated) != 1:
        return None
    place = repeated.index(True)
    if association_of(values, np.equal(table.kinds, "nominal")).strength[place] > _SLIGHT:
        return None
    return (
        f"The clusters only repeat the column {table.names[place]!r}. To see what the other "
        "columns say, let it describe the clusters (describe= or --describe)."
    )


def _is_repeated(cells: Floats, labels: Ints) -> bool:
    """Whether nearly each cluster has one value, and nearly each value one cluster."""
    present = cells == cells
    values, which = np.unique(cells[present], return_inverse=True)
    if not 1 < len(values) <= 2 * (labels.max() + 1):
        return False
    return purity(labels[present], which) * len(which) >= _NEARLY_ALL * len(cells)


def _codes(table: Table, rows: slice) -> str | None:
    """Columns of 1, 2, 3, ... among columns of other numbers. A table of them all is a survey."""
    numeric = [place for place, kind in enumerate(table.kinds) if kind == "numeric"]
    codes, n_amounts = [], 0
    for place in numeric:
        cells = table.values[rows, place]
        values = np.unique(cells[cells == cells]).tolist()
        if len(values) < 2:
            continue
        counts_up = values[0] in (0, 1) and (np.diff(values) == 1).all()
        n_amounts += len(values) > _MOST_CODES and not counts_up
        if counts_up and 2 <= values[-1] <= _MOST_CODES:
            codes.append(repr(table.names[place]))
    if not codes or not n_amounts:
        return None
    return (
        f"The whole numbers in {first_few(codes, _NAMED)} look like codes. They are read as "
        "amounts, in that order, unless they are declared nominal (types= or --type)."
    )
