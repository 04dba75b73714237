"""New rows: the cluster of each, or why it belongs to none."""

import dataclasses
from typing import Any

import numpy as np

from dendria._analysis.assigning.nearest import nearest_clusters, take_rows
from dendria._analysis.placing import (
    Reason,
    reasons_in_words,
    telling_weights,
    unplaceable,
    without_shared_column,
)
from dendria._distances.spaces import holds_distances, placed_rows
from dendria._errors import InputError
from dendria._measures.catalogue import measure_of
from dendria._measures.cells import PackedBits, cells_of, is_table_like
from dendria._table import Table, as_table, without_columns
from dendria._text.display import counted, excerpt_of_columns, html_of, summary_of
from dendria._text.results import ReadOnlyArrays, data_frame, describe_rows
from dendria._tree.recipe import Recipe
from dendria._types import Data, Floats, Ids, Ints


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
        found = {"cluster": self.labels, "nearest": self.nearest, "distance": self.distances}
        return found | {"reason": list(self.reasons)}

    def _repr_html_(self) -> str:
        return html_of([summary_of(self), *excerpt_of_columns("", self.ids, self._columns())])

    def __repr__(self) -> str:
        declined = counted(int(np.count_nonzero(self.labels < 0)), "row")
        return f"<Assignment of {describe_rows(self.ids)}: {declined} in no cluster>"


def like_known(rows: Data, data: Data, recipe: Recipe) -> Data:
    """New rows, with the columns that were measured of the analysis's data."""
    if recipe.encoder is None or holds_distances(rows):
        raise InputError(
            "assigning_needs_rows",
            "Assigning compares rows, and stored distances hold none. Analyse rows.",
        )
    if not isinstance(data, Table) or isinstance(rows, PackedBits):
        return as_table(rows) if is_table_like(rows) else rows
    table = as_table(rows if is_table_like(rows) else rows.toarray())
    # By position, the columns that were not measured may be there too.
    by_name = data.has_names and table.has_names
    if by_name or len(table.names) < len(data.names):
        data = without_columns(data, recipe.unmeasured)
    values = table.aligned_to(data.columns, data.has_names)
    aligned = Table.of_columns(values, data.columns, table.ids, has_names=data.has_names)
    return without_columns(aligned, recipe.unmeasured)


def assign_rows(
    rows: Data, known: Data, labels: Ints, recipe: Recipe, limits: Floats, if_beyond: Reason
) -> Assignment:
    """Label each new row by itself. `limits` says how far from each cluster a row may be."""
    ids, reasons = cells_of(rows).ids, _unmeasurable(rows, known, recipe)
    nearest, distances = np.full(len(ids), -1), np.full(len(ids), np.nan)
    if len(measured := placed_rows(tuple(reasons), len(ids))):
        rows = take_rows(rows, measured) if reasons else rows
        nearest[measured], distances[measured] = nearest_clusters(rows, known, labels, recipe)
    is_beyond = distances > limits[nearest]
    reasons |= dict.fromkeys(np.flatnonzero(is_beyond).tolist(), if_beyond)
    worded = reasons_in_words(reasons)
    words = tuple(worded.get(row, "") for row in range(len(ids)))
    return Assignment(ids, np.where(is_beyond, -1, nearest), nearest, distances, words)


def _unmeasurable(rows: Data, known: Data, recipe: Recipe) -> dict[int, Reason]:
    assert recipe.encoder is not None
    reasons = unplaceable(rows, known, recipe.encoder)
    if isinstance(rows, Table) and isinstance(known, Table):
        metric = recipe.encoder.metric
        measure = measure_of(metric)
        if measure and not measure.allows_missing:
            for row in np.flatnonzero((rows.values != rows.values).any(axis=1)).tolist():
                reasons.setdefault(row, "incomplete")
        elif not (measure and measure.to_points):
            telling = telling_weights(known, metric) > 0
            new, old = (table.values == table.values for table in (rows, known))
            others = old[:, telling]
            reasons = without_shared_column(new[:, telling], others[others.any(axis=1)]) | reasons
    return reasons
