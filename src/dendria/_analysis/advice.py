"""What in the data deserves a second look, in sentences."""

from collections.abc import Iterator

import numpy as np

from dendria._display import counted, first_few
from dendria._measures.cells import LARGEST_CELL
from dendria._measures.scaling import without_wild_cells
from dendria._quality.k_choice import KChoice
from dendria._table import Table
from dendria._types import Data

_STRONG_CORRELATION = 0.8
_RARE = 0.15
_MOST_COLUMNS = 200
_SAMPLE = 20_000
_NAMED = 4
_MANY_CLUSTERS = 10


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


def advice_on_k(choice: KChoice) -> tuple[str, ...]:
    """Where many clusters were chosen, the best peak of the silhouette at half as many or fewer.

    Categories in particular can score best with a cluster for each of their combinations.
    """
    if choice.k < _MANY_CLUSTERS or not choice.has_structure:
        return ()
    scores = np.pad(choice.silhouette, 1, constant_values=-1)
    is_peak = (scores[1:-1] >= scores[:-2]) & (scores[1:-1] > scores[2:])
    peaks = np.flatnonzero(is_peak & (choice.ks <= choice.k // 2))
    if len(peaks) == 0:
        return ()
    best = peaks[choice.silhouette[peaks].argmax()]
    return (
        f"If {choice.k} clusters are too many to use, set k to {choice.ks[best]}, which stands "
        f"out among the coarser cuts (silhouette {choice.silhouette[best]:.2f}).",
    )


def advice_on_new_rows(new: Table, known: Table) -> Iterator[str]:
    """Cells unlike any that the clusters were found from, whose rows are assigned all the same."""
    values = new.aligned_to(known.columns, known.has_names).astype(float)
    for column, cells, seen in zip(known.columns, values.T, known.values.T, strict=True):
        if column.kind == "numeric":
            low, high = float(np.fmin.reduce(seen)), float(np.fmax.reduce(seen))
            is_odd = (cells < 2 * low - high) | (cells > 2 * high - low)
            span = " to ".join(column.format(end, high - low) for end in (low, high))
            oddity = f"a value far outside the known {span}. Check it: it may decide the cluster"
        else:
            is_odd = cells >= len(column.levels)
            oddity = "a category that was not seen before, which counts as unlike all others"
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
                found = f"Row {table.ids[row]!r} has {cells[row]:g} in column {name!r}"
                most = stretch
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
    others = f", like {counted(int(strong) - 1, 'other pair')}" if strong > 1 else ""
    remedy = "Leave one out (types= or --exclude)"
    if len(numeric) == len(table.kinds) and not has_missing(table):
        remedy = "metric='mahalanobis' corrects for that"
    return (
        f"Columns {first!r} and {second!r} are strongly correlated (r = {correlations[pair]:.2f})"
        f"{others}, so what they share counts twice. {remedy}."
    )


def _rare_events(table: Table) -> str | None:
    values = table.values[:: 1 + len(table) // _SAMPLE]
    ones, present = (values == 1).sum(axis=0), (values == values).sum(axis=0)
    is_yes_no = np.isin(table.kinds, ["numeric", "symmetric_binary"])
    is_yes_no &= ones + (values == 0).sum(axis=0) == present
    rare = np.flatnonzero(is_yes_no & (ones > 0) & (ones <= _RARE * present)).tolist()
    if not rare:
        return None
    names = first_few([repr(table.names[place]) for place in rare], _NAMED)
    remedy = "declare the type asymmetric_binary, which skips it as Jaccard does"
    if is_yes_no.all():
        remedy = "use metric='jaccard', which skips it"
    return f"Yes is rare in {names}. If a shared no says nothing about two rows, {remedy}."
