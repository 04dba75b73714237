"""The cluster nearest to a new row: the one that the tree's linkage would merge it with."""

import dataclasses

import numpy as np

from dendria._distances.datasets import Dataset, SparseRows, TableRows
from dendria._distances.spaces import aligned_rows, cross_spaces
from dendria._distances.validation import float_type
from dendria._errors import InputError
from dendria._quality.inner_sums import inner_sums
from dendria._space.groups import FARTHEST, NEAREST, SQUARES, SUM, Groups, grouped
from dendria._space.neighbours.nearest import nearest_labels, tree_pays
from dendria._space.space import Space
from dendria._space.squares import squared, taken_as_euclidean
from dendria._tree.linkages import Linkage, entry_of
from dendria._tree.recipe import Recipe
from dendria._types import Floats, Ints


def _statistic(rule: Linkage) -> int:
    """What a rule takes from a row's distances to a cluster."""
    return {"nearest": NEAREST, "farthest": FARTHEST}.get(entry_of(rule).reach, SUM)


def nearest_clusters(
    rows: Dataset, known: Dataset, labels: Ints, recipe: Recipe
) -> tuple[Ints, Floats]:
    """For each new row by itself, the nearest cluster of the known rows and its distance."""
    if known.table is None or (table := rows.densified().table) is None:
        return _nearest_clusters(rows, known, labels, recipe)
    assert recipe.encoder is not None
    aligned = TableRows(aligned_rows(table, known.table, recipe.encoder.metric))
    values = aligned.table.values
    nearest, distances = np.empty(len(table), np.int64), np.empty(len(table))
    # Rows with missing cells take another formula, whose rounding must not touch the others.
    complete = (values == values).all(axis=1)
    for some in (np.flatnonzero(complete), np.flatnonzero(~complete)):
        if len(some):
            part = aligned.take(some)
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


def _nearest_clusters(
    rows: Dataset, known: Dataset, labels: Ints, recipe: Recipe
) -> tuple[Ints, Floats]:
    assert recipe.encoder is not None
    sizes = np.bincount(labels[labels >= 0])
    statistic, entry = _statistic(recipe.rule), entry_of(recipe.rule)
    factors, reach = 1 / sizes if statistic == SUM else np.ones(len(sizes)), entry.reach
    if by_centres := entry.needs_points:
        factors = np.sqrt(2 * sizes / (sizes + 1)) if reach == "ward" else np.ones(len(sizes))
        if isinstance(known, SparseRows):  # encoded sparse rows are no points to take means of
            known, labels = _sparse_means(known, labels, sizes), np.arange(len(sizes))
    new, old = cross_spaces(rows, known, dataclasses.replace(recipe.encoder, missing="pairwise"))
    new.require_defined(old)
    groups = grouped(old, labels)
    if entry.takes_any_measure:
        return _least_ward_values(new, groups)
    if statistic == NEAREST and tree_pays(new, groups.space):
        return nearest_labels(new, groups.space, groups.labels)
    if by_centres and known.table is not None:
        groups = grouped(groups.means(), np.arange(len(sizes)))

    def least(lines: Floats) -> Floats:
        distances = lines[..., statistic] * factors
        return np.column_stack([distances.argmin(axis=1), distances.min(axis=1)])

    nearest, distances = groups.for_each_query(least, new).T
    return nearest.astype(np.int64), distances * groups.unit


def _least_ward_values(new: Space, groups: Groups) -> tuple[Ints, Floats]:
    """Ward's value without a centre: from the squares to a cluster's rows, and those among them."""
    squares, unit = squared(taken_as_euclidean(groups.space))
    sizes, inner = groups.sizes, inner_sums(groups._replace(space=squares))
    spreads = np.add.reduceat(inner, groups.starts[:-1]) * (unit / groups.unit) ** 2 / sizes

    def least(lines: Floats) -> Floats:
        values = (2 * lines[..., SQUARES] - spreads) / (sizes + 1)
        return np.column_stack([values.argmin(axis=1), values.min(axis=1)])

    nearest, values = groups.for_each_query(least, new).T
    return nearest.astype(np.int64), np.sqrt(values.clip(0)) * groups.unit


def _sparse_means(known: SparseRows, labels: Ints, sizes: Ints) -> SparseRows:
    matrix, members = known.matrix.tocsr(), np.flatnonzero(labels >= 0)
    weights = 1 / sizes[labels[members]], (labels[members], members)
    return SparseRows(type(matrix)(weights, shape=(len(sizes), len(labels))) @ matrix)
