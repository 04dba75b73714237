"""Which cluster a new row belongs to: the one that the tree's linkage would merge it with."""

import dataclasses

import numpy as np

from dendria._errors import InputError
from dendria._measures.cells import is_table_like
from dendria._measures.packed import PackedBits
from dendria._results.compute import cross_spaces, holds_distances
from dendria._results.recipe import Recipe
from dendria._space.groups import FARTHEST, NEAREST, SUM, grouped
from dendria._table import Table, as_table
from dendria._types import Data, Ints


def assign_rows(rows: Data, known: Data, labels: Ints, recipe: Recipe) -> Ints:
    """Label each new row by itself, against the known rows and their labels."""
    if recipe.encoder is None or holds_distances(rows):
        raise InputError("Assigning compares rows, and stored distances hold none. Analyse rows.")
    if labels.max() < 0:
        raise InputError("This analysis has no clusters to assign to. Lower min_size.")
    if not isinstance(known, Table) or isinstance(rows, PackedBits):
        return _nearest_clusters(rows, known, labels, recipe)
    table = as_table(rows if is_table_like(rows) else rows.toarray())
    values = table.aligned_to(known.columns, known.has_names)
    # Rows with missing cells take another formula, whose rounding must not touch the others.
    assigned, complete = np.empty(len(table), np.int64), (values == values).all(axis=1)
    for numbers in (np.flatnonzero(complete), np.flatnonzero(~complete)):
        if len(numbers):
            ids = tuple(table.ids[row] for row in numbers.tolist())
            some = Table.of_columns(values[numbers], known.columns, ids, has_names=False)
            assigned[numbers] = _nearest_clusters(some, known, labels, recipe)
    return assigned


def _nearest_clusters(rows: Data, known: Data, labels: Ints, recipe: Recipe) -> Ints:
    assert recipe.encoder is not None
    new, old = cross_spaces(rows, known, dataclasses.replace(recipe.encoder, missing="pairwise"))
    new.require_defined(old)
    groups, statistic = grouped(old, labels), SUM
    factors = 1 / groups.sizes
    if recipe.rule in ("ward", "centroid", "median") and isinstance(known, Table):
        sizes = groups.sizes
        factors = np.sqrt(sizes / (sizes + 1)) if recipe.rule == "ward" else np.ones(len(sizes))
        groups = grouped(groups.means(), np.arange(len(sizes)))
    elif recipe.rule in ("single", "gap", "complete"):
        statistic, factors = (
            FARTHEST if recipe.rule == "complete" else NEAREST,
            np.ones_like(factors),
        )
    return groups.for_each_query(
        lambda lines: (lines[..., statistic] * factors).argmin(axis=1), new
    )
