"""The cluster nearest to a new row: the one that the tree's linkage would merge it with."""

import dataclasses

import numpy as np

from dendria._distances.spaces import cross_spaces
from dendria._distances.validation import float_type
from dendria._errors import InputError
from dendria._measures.cells import PackedBits, cells_of, is_table_like
from dendria._space.groups import FARTHEST, NEAREST, SUM, grouped
from dendria._space.neighbours.nearest import nearest_labels, tree_pays
from dendria._table import Table, as_table, with_rows
from dendria._tree.linkages import Linkage, entry_of
from dendria._tree.recipe import Recipe
from dendria._types import Data, Floats, Ints


def _statistic(rule: Linkage) -> int:
    """What a rule takes from a row's distances to a cluster."""
    return {"nearest": NEAREST, "farthest": FARTHEST}.get(entry_of(rule).reach, SUM)


def take_rows(data: Data, rows: Ints) -> Data:
    """The listed rows of a table, a sparse matrix or packed bits."""
    return with_rows(data, rows) if isinstance(data, Table) else cells_of(data).take(rows).values


def nearest_clusters(rows: Data, known: Data, labels: Ints, recipe: Recipe) -> tuple[Ints, Floats]:
    """For each new row by itself, the nearest cluster of the known rows and its distance."""
    if not isinstance(known, Table) or isinstance(rows, PackedBits):
        return _nearest_clusters(rows, known, labels, recipe)
    table = as_table(rows if is_table_like(rows) else rows.toarray())
    values = table.aligned_to(known.columns, known.has_names)
    aligned = Table.of_columns(values, known.columns, table.ids, has_names=False)
    nearest, distances = np.empty(len(table), np.int64), np.empty(len(table))
    # Rows with missing cells take another formula, whose rounding must not touch the others.
    complete = (values == values).all(axis=1)
    for some in (np.flatnonzero(complete), np.flatnonzero(~complete)):
        if len(some):
            part = with_rows(aligned, some)
            nearest[some], distances[some] = _nearest_clusters(part, known, labels, recipe)
    return nearest, distances


def assign_by_distances(distances: Floats, labels: Ints, rule: Linkage) -> Ints:
    """Label each new row, given its distance to each known row. The rule must need no centres."""
    rounding = 256 * np.finfo(float_type(distances)).eps * max(1.0, np.nanmax(distances))
    if not (valid := distances >= -rounding).all():
        row, known = np.argwhere(~valid)[0]
        raise InputError(
            "bad_distance_to_new_row",
            "The distance from new row {row} to row {other_row} is {value}. "
            "Give a number from 0 up for every pair.",
            row=int(row),
            other_row=int(known),
            value=distances[row, known],
        )
    statistic, sizes = _statistic(rule), np.bincount(labels)
    pool = {NEAREST: np.minimum, FARTHEST: np.maximum, SUM: np.add}[statistic]
    arranged = distances[:, np.argsort(labels, kind="stable")]
    pooled = pool.reduceat(arranged, np.cumsum(sizes) - sizes, axis=1, dtype=np.float64)
    return np.asarray((pooled / sizes if statistic == SUM else pooled).argmin(axis=1))


def _nearest_clusters(rows: Data, known: Data, labels: Ints, recipe: Recipe) -> tuple[Ints, Floats]:
    assert recipe.encoder is not None
    sizes = np.bincount(labels[labels >= 0])
    statistic, reach = _statistic(recipe.rule), entry_of(recipe.rule).reach
    factors = 1 / sizes if statistic == SUM else np.ones(len(sizes))
    if by_centres := reach in ("centre", "ward"):
        factors = np.sqrt(2 * sizes / (sizes + 1)) if reach == "ward" else np.ones(len(sizes))
        if not isinstance(known, Table):  # encoded sparse rows are no points to take means of
            known, labels = _sparse_means(known, labels, sizes), np.arange(len(sizes))
    new, old = cross_spaces(rows, known, dataclasses.replace(recipe.encoder, missing="pairwise"))
    new.require_defined(old)
    groups = grouped(old, labels)
    if statistic == NEAREST and tree_pays(new, groups.space):
        return nearest_labels(new, groups.space, groups.labels)
    if by_centres and isinstance(known, Table):
        groups = grouped(groups.means(), np.arange(len(sizes)))

    def least(lines: Floats) -> Floats:
        distances = lines[..., statistic] * factors
        return np.column_stack([distances.argmin(axis=1), distances.min(axis=1)])

    nearest, distances = groups.for_each_query(least, new).T
    return nearest.astype(np.int64), distances * groups.unit


def _sparse_means(known: Data, labels: Ints, sizes: Ints) -> Data:
    matrix, members = known.tocsr(), np.flatnonzero(labels >= 0)
    weights = 1 / sizes[labels[members]], (labels[members], members)
    return type(matrix)(weights, shape=(len(sizes), len(labels))) @ matrix
