"""New rows: the cluster of each, or why it belongs to none."""

import dataclasses
from typing import Any

import numpy as np

from dendria._analysis.assigning.nearest import nearest_clusters
from dendria._analysis.placing import (
    Reason,
    reasons_in_words,
    telling_weights,
    unplaceable,
    without_shared_column,
)
from dendria._distances.datasets import Dataset, TableRows
from dendria._distances.spaces import aligned_rows, placed_rows
from dendria._errors import InputError
from dendria._measures.catalogue import measure_of
from dendria._messages import message
from dendria._table import without_columns
from dendria._text.display import excerpt_of_columns, html_of, summary_of
from dendria._text.remarks import row_count
from dendria._text.results import ReadOnlyArrays, data_frame, describe_rows
from dendria._tree.clusters import name_column
from dendria._tree.recipe import Recipe
from dendria._types import Floats, Ids, Ints


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Assignment(ReadOnlyArrays):
    """Where some new rows belong. Get one from `Analysis.assign_in_detail`.

    Attributes
    ----------
    ids : tuple or range
        The row names.
    labels : numpy.ndarray
        Each row's cluster, or -1 if it belongs to none.
    nearest : numpy.ndarray
        The nearest cluster, however far; -1 for a row that could not be measured.
    distances : numpy.ndarray
        The linkage's distance to that cluster; NaN for a row that could not be measured.
    reasons : tuple of str
        Why a row belongs to no cluster; empty for the others.
    names : tuple of str or None
        The name of each cluster, by its number, if they were given names.

    Examples
    --------
    >>> import dendria as dn
    >>> dn.analyze([0, 1, 2, 3, 50, 51, 52, 53]).assign_in_detail([2, 500]).reasons
    ('', 'far outside every cluster')
    """

    ids: Ids
    labels: Ints
    nearest: Ints
    distances: Floats
    reasons: tuple[str, ...]
    names: tuple[str, ...] | None = None

    def to_frame(self) -> Any:
        """A pandas frame with a line for each row.

        Examples
        --------
        >>> import dendria as dn
        >>> found = dn.analyze([0, 1, 2, 3, 50, 51, 52, 53]).assign_in_detail([2, 500])
        >>> found.to_frame()[["cluster", "nearest"]]
           cluster  nearest
        0        0        0
        1       -1        1
        """
        columns = self._columns()
        return data_frame(columns, self.ids, list(columns))

    def _columns(self) -> dict[str, Any]:
        found = {"cluster": self.labels, **name_column(self.labels, self.names)}
        return found | {
            "nearest": self.nearest,
            "distance": self.distances,
            "reason": list(self.reasons),
        }

    def _repr_html_(self) -> str:
        return html_of([summary_of(self), *excerpt_of_columns("", self.ids, self._columns())])

    def __repr__(self) -> str:
        return message(
            "repr_assignment",
            "<Assignment of {rows}: {declined} in no cluster>",
            rows=describe_rows(self.ids),
            declined=row_count(int(np.count_nonzero(self.labels < 0))),
        ).words()


def like_known(rows: Dataset, data: Dataset, recipe: Recipe) -> Dataset:
    """New rows, with the columns that were measured of the analysis's data."""
    if recipe.encoder is None or rows.holds_distances:
        raise InputError(
            "assigning_needs_rows",
            "Assigning compares rows, and stored distances hold none. Analyse rows.",
        )
    known = data.table
    if known is None or (table := rows.densified().table) is None:
        return rows
    # By position, the columns that were not measured may be there too.
    by_name = known.has_names and table.has_names
    if by_name or len(table.names) < len(known.names):
        known = without_columns(known, recipe.unmeasured)
    aligned = aligned_rows(table, known, recipe.encoder.metric)
    return TableRows(without_columns(aligned, recipe.unmeasured))


def assign_rows(
    rows: Dataset, known: Dataset, labels: Ints, recipe: Recipe, limits: Floats, if_beyond: Reason
) -> Assignment:
    """Label each new row by itself. `limits` says how far from each cluster a row may be."""
    ids = rows.ids
    reasons = _unmeasurable(rows, known, recipe)
    nearest, distances = np.full(len(ids), -1), np.full(len(ids), np.nan)
    if len(measured := placed_rows(tuple(reasons), len(ids))):
        rows = rows.take(measured) if reasons else rows
        nearest[measured], distances[measured] = nearest_clusters(rows, known, labels, recipe)
    is_beyond = distances > limits[nearest]
    reasons |= dict.fromkeys(np.flatnonzero(is_beyond).tolist(), if_beyond)
    worded = reasons_in_words(reasons)
    words = tuple(worded.get(row, "") for row in range(len(ids)))
    return Assignment(ids, np.where(is_beyond, -1, nearest), nearest, distances, words)


def _unmeasurable(rows: Dataset, known: Dataset, recipe: Recipe) -> dict[int, Reason]:
    assert recipe.encoder is not None
    reasons = unplaceable(rows, known, recipe.encoder)
    if rows.table is not None and known.table is not None:
        metric = recipe.encoder.metric
        measure = measure_of(metric)
        new = rows.table.values == rows.table.values
        if measure and not measure.allows_missing:
            for row in np.flatnonzero(~new.all(axis=1)).tolist():
                reasons.setdefault(row, "incomplete")
        elif not (measure and measure.to_points):
            telling = telling_weights(known.table, metric) > 0
            others = (known.table.values == known.table.values)[:, telling]
            reasons = without_shared_column(new[:, telling], others[others.any(axis=1)]) | reasons
    return reasons
