"""The measure and the linkage that a table's own rows call for.

`python -m benchmarks.defaults` scores the outcome on data with known groups.
"""

import dataclasses
from collections.abc import Hashable, Mapping
from typing import NamedTuple

import numpy as np

from dendria._analysis.defaults import Choice
from dendria._analysis.placing import unplaceable
from dendria._analysis.trial import Trial, find_shapes
from dendria._analysis.weighing import column_weights
from dendria._blas import blas_threads
from dendria._measures.cells import cells_of, checked_numbers
from dendria._measures.encoder import Encoder
from dendria._measures.families.balanced import Balanced
from dendria._quality import bottlenecks
from dendria._quality.evidence import evidence_of_table
from dendria._quality.structure import has_structure
from dendria._results.set_aside import placed_rows
from dendria._results.spaces import space_of
from dendria._table import Table, with_rows

_FEWEST_ROWS_FOR_AXES = 50
_MOST_COORDINATES_FOR_AXES = 200
_MOST_DIMENSIONS_OF_SHAPES = 6


class Learned(NamedTuple):
    """What the rows showed."""

    metric: Balanced
    linkage: Choice | None
    """Genie, if the clusters are shapes."""
    has_structure: bool


def learn(
    table: Table, weights: Mapping[Hashable, float], logs: Mapping[Hashable, bool], any_linkage: bool
) -> Learned:
    """Learn all but the `weights` and `logs` that the user gave."""
    checked_numbers(cells_of(table), missing_remedy=None)  # refuses what cannot be measured
    with blas_threads(1):  # which also keeps the rounding the same
        evidence = evidence_of_table(table)
        is_clustered = has_structure(evidence)
        learned = dict(zip(table.names, column_weights(evidence).tolist(), strict=True)) | {**weights}
        long_tails = evidence.has_long_tail & np.equal(table.kinds, "numeric")
        takes_log = dict(zip(table.names, long_tails.tolist(), strict=True)) | {**logs}
        metric = Balanced(
            {name: weight for name, weight in learned.items() if weight != 1} or None,
            [name for name in table.names if takes_log[name]] or None,
        )
        if not is_clustered or len(table) < _FEWEST_ROWS_FOR_AXES:
            return Learned(metric, None, is_clustered)

        if set_aside := tuple(unplaceable(table, table, Encoder(metric))):
            table = with_rows(table, placed_rows(set_aside, len(table)))
        space = space_of(table, Encoder(metric))
        width = space.rows.shape[1]
        if not 1 < width <= _MOST_COORDINATES_FOR_AXES or (trial := Trial.of(space)) is None:
            return Learned(metric, None, is_clustered)
        counts = np.array([weight > 0 for weight in learned.values()])
        if (
            any_linkage
            and len(table) >= bottlenecks.FEWEST_ROWS
            and width <= _MOST_DIMENSIONS_OF_SHAPES
            and not evidence.is_discrete[counts].any()
            and (shapes := find_shapes(space, trial))
        ):
            reason = "the clusters are shapes, not balls: it parts far fewer neighbours than Ward"
            return Learned(metric, Choice(shapes.linkage, reason), is_clustered)
        if not any(weights.values()):  # axes would undo the user's weights
            metric = dataclasses.replace(metric, axes=trial.axes(metric, table))
        return Learned(metric, None, is_clustered)
