"""Rows that hold too little to be put in any cluster."""

from collections.abc import Hashable, Mapping
from typing import Literal, TypeAlias

import numpy as np

from dendria._distances.datasets import BitRows, Dataset
from dendria._distances.spaces import placed_rows
from dendria._measures.catalogue import Metric, measure_of
from dendria._measures.cells import Cells
from dendria._measures.encoder import Encoder
from dendria._measures.measure import Measure
from dendria._measures.rowwise import to_centred_ranks, to_centred_unit_length
from dendria._measures.weights import weights_for
from dendria._messages import Listing, Message, Wording, message
from dendria._table import Table, with_rows
from dendria._types import Flags, Floats, Ids

Reason: TypeAlias = Literal[
    "empty", "too_few_cells", "incomplete", "no_direction", "unshared", "outlier", "far", "too_high"
]

_WORDS: dict[Reason, Wording] = {
    "empty": Wording("unplaced_empty", "no measured cell is filled in"),
    "too_few_cells": Wording(
        "unplaced_too_few_cells", "too few known values in the columns that tell the clusters apart"
    ),
    "incomplete": Wording(
        "unplaced_incomplete", "this measure needs every cell, and one is missing"
    ),
    "no_direction": Wording(
        "unplaced_no_direction", "no direction, since the cells are all 0 or all alike"
    ),
    "unshared": Wording("unplaced_unshared", "no column in common with some other rows"),
    "outlier": Wording("unplaced_outlier", "in a group too small to count as a cluster"),
    "far": Wording("unplaced_far", "far outside every cluster"),
    "too_high": Wording(
        "unplaced_too_high", "farther from every cluster than the height of the cut"
    ),
}

_NAMED = 8
_TOO_FEW = 0.25  # of the weight of the cells that a typical row has


def varying_columns(table: Table) -> Flags:
    """Flag the columns that have two values or more."""
    return np.asarray(np.fmin.reduce(table.values) < np.fmax.reduce(table.values))


def without_rows(table: Table, set_aside: Mapping[int, Reason]) -> Table:
    """The table without the rows that are set aside."""
    return with_rows(table, placed_rows(tuple(set_aside), len(table))) if set_aside else table


def telling_weights(table: Table, metric: Metric, *, constants_too: bool = False) -> Floats:
    """The measure's weight of each column; but 0 for a constant one, which tells no rows apart."""
    weights = weights_for(getattr(metric, "weights", None), table.names)
    if constants_too:
        return weights
    telling = weights * varying_columns(table)
    return telling if telling.any() else weights


def needs_every_cell(measure: Measure) -> bool:
    """Whether a row with a missing cell is better set aside than compared on the rest."""
    return measure.name == "chord" or (not measure.allows_missing and measure.fit is None)


def unplaceable(
    rows: Dataset, known: Dataset, encoder: Encoder, *, constants_too: bool = False
) -> dict[int, Reason]:
    """The reason for each row that cannot be compared with the known ones, by its number."""
    measure = measure_of(encoder.metric)
    faults: dict[Reason, Flags] = {}
    new, old = rows.table, known.table
    if new is not None and old is not None:
        present = new.values == new.values
        faults["empty"] = ~present.any(axis=1)
        if measure and measure.to_points:  # to which a new category says as little as a blank
            n_levels = [len(column.levels) or np.inf for column in old.columns]
            present &= new.values < n_levels
        if not present.all():
            weights = telling_weights(old, encoder.metric, constants_too=constants_too)
            least = 0
            if measure and measure.to_points:
                totals = (old.values == old.values) @ weights
                least = _TOO_FEW * np.quantile(totals, 0.5, method="higher") * (1 - 1e-9)
            faults["too_few_cells"] = present @ weights <= least
            if measure and needs_every_cell(measure) and encoder.missing == "raise":
                faults["incomplete"] = ~present.all(axis=1)
    if measure and measure.prepare is not None and not isinstance(rows, BitRows):
        faults["no_direction"] = _lacks_direction(rows.cells(), measure)
    found: dict[int, Reason] = {}
    for reason, flags in reversed(faults.items()):
        found |= dict.fromkeys(np.flatnonzero(flags).tolist(), reason)
    return found


def without_shared_column(present: Flags, others: Flags | None = None) -> dict[int, Reason]:
    """Rows to set aside so that each two have a column in common. The emptiest go first.

    `present` flags their cells. Given the flags of `others`, each row is compared with those.
    """
    if (present if others is None else np.vstack([present, others])).all(axis=0).any():
        return {}
    patterns, which, counts = np.unique(present, axis=0, return_inverse=True, return_counts=True)
    rivals = patterns if others is None else np.unique(others, axis=0)
    fewest = rivals.sum(axis=1).min()
    is_kept = np.ones(len(patterns), bool)
    for place in np.lexsort((counts, patterns.sum(axis=1))).tolist():
        if patterns[place].sum() + fewest > patterns.shape[1]:
            break
        overlaps = np.asarray(rivals[:, patterns[place]].any(axis=1))
        is_kept[place] = (overlaps[is_kept] if others is None else overlaps).all()
    return dict.fromkeys(np.flatnonzero(~is_kept[which.ravel()]).tolist(), "unshared")


def reasons_in_words(reasons: Mapping[int, Reason]) -> dict[int, Message]:
    """The message for each row's reason. Rows are many, so those of one reason have the same."""
    words = {reason: _WORDS[reason]() for reason in set(reasons.values())}
    return {row: words[reason] for row, reason in reasons.items()}


def sentences_on(reasons: Mapping[int, str], ids: Ids) -> list[Message]:
    """For each reason, a sentence that names the rows which it keeps out of every cluster."""
    names: dict[str, list[Hashable]] = {}
    for row, reason in reasons.items():
        names.setdefault(reason, []).append(ids[row])
    return [
        message(
            "rows_in_no_cluster",
            "In no cluster, labelled -1: {rows} ({reason}).",
            rows=Listing.of(rows, _NAMED),
            reason=reason,
        )
        for reason, rows in names.items()
    ]


def _lacks_direction(cells: Cells, measure: Measure) -> Flags:
    if not cells.is_dense:
        return np.asarray(np.diff(cells.values.indptr) == 0)
    low, high = np.fmin.reduce(cells.values, axis=1), np.fmax.reduce(cells.values, axis=1)
    is_centred = measure.prepare in (to_centred_unit_length, to_centred_ranks)
    return np.asarray((low == high) & (is_centred | (high == 0)))
