"""What in a table may call for another measure than the one in use."""

import numpy as np

from dendria._measures.cells import LARGEST_CELL
from dendria._measures.scaling import without_wild_cells
from dendria._table import Table
from dendria._types import Data

_STRONG_CORRELATION = 0.8
_RARE = 0.15
_MOST_COLUMNS = 200
_SAMPLE = 20_000
_NAMED = 4


def advice_for(data: Data, measure: str) -> tuple[str, ...]:
    """Sentences on wild cells, strongly correlated columns and rare events."""
    if not isinstance(data, Table) or data.holds_distances:
        return ()
    found: list[str | None] = []
    if measure == "gower" and (wild := wild_cell(data)):
        found.append(
            f"{wild}, far from the rest, which leaves the others little of Gower's range. "
            "Correct it or leave the row out."
        )
    if measure in ("euclidean", "sqeuclidean", "manhattan", "minkowski", "gower"):
        found.append(_correlated(data))
    if measure in ("euclidean", "manhattan", "gower", "simple_matching", "hamming", "mismatches"):
        found.append(_rare_events(data))
    return tuple(sentence for sentence in found if sentence)


def wild_cell(table: Table) -> str | None:
    """The numeric cell that stretches its column's range most, in words; None if none is wild."""
    found, most = None, 1.0
    for name, kind, column in zip(table.names, table.kinds, table.values.T, strict=True):
        cells = column.astype(float)
        ascending = np.sort(cells[np.abs(cells) <= LARGEST_CELL])
        if kind == "numeric" and len(tame := without_wild_cells(ascending)) < len(ascending):
            stretch = float(np.ptp(ascending)) / float(np.ptp(tame))
            if stretch > most:
                row = int(np.nanargmax(np.abs(cells - tame[len(tame) // 2])))
                found, most = (
                    f"Row {table.ids[row]!r} has {cells[row]:g} in column {name!r}",
                    stretch,
                )
    return found


def _correlated(table: Table) -> str | None:
    numeric = [place for place, kind in enumerate(table.kinds) if kind == "numeric"]
    if not 2 <= len(numeric) <= _MOST_COLUMNS:
        return None
    values = table.values[:: 1 + len(table) // _SAMPLE, numeric].astype(float)
    values = values[~np.isnan(values).any(axis=1)]
    if len(values) < max(10, 2 * len(numeric)):
        return None
    with np.errstate(all="ignore"):  # a constant column has no correlation
        correlations = np.triu(np.nan_to_num(np.corrcoef(values.T)), 1)
    strong = np.count_nonzero(np.abs(correlations) >= _STRONG_CORRELATION)
    if not strong:
        return None
    pair = np.unravel_index(np.abs(correlations).argmax(), correlations.shape)
    first, second = (table.names[numeric[place]] for place in pair)
    others = (
        f", as are {strong - 1} other pairs"
        if strong > 2
        else ", as is one other pair" * (strong - 1)
    )
    remedy = "metric='mahalanobis' corrects for that"
    if len(numeric) < len(table.kinds):
        remedy = "Leave one out, or use metric='mahalanobis' on the numeric columns"
    return (
        f"Columns {first!r} and {second!r} are strongly correlated (r = {correlations[pair]:.2f})"
        f"{others}, so what they share counts twice. {remedy}."
    )


def _rare_events(table: Table) -> str | None:
    values = table.values[:: 1 + len(table) // _SAMPLE]
    ones, present = (values == 1).sum(axis=0), (values == values).sum(axis=0)
    is_yes_no = (ones + (values == 0).sum(axis=0) == present) & np.isin(
        table.kinds, ["numeric", "symmetric_binary"]
    )
    rare = np.flatnonzero(is_yes_no & (ones > 0) & (ones <= _RARE * present)).tolist()
    if not rare:
        return None
    names = ", ".join(repr(table.names[place]) for place in rare[:_NAMED])
    more = f" and {len(rare) - _NAMED} more" if len(rare) > _NAMED else ""
    remedy = "declare the type asymmetric_binary, which skips it as Jaccard does"
    if is_yes_no.all():
        remedy = "use metric='jaccard', which skips it"
    return f"Yes is rare in {names}{more}. If a shared no says nothing about two rows, {remedy}."
