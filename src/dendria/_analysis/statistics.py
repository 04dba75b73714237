"""Each cluster's mean and standard deviation in every column, or its share of each category.

There are effect sizes but no tests. The clusters were made to differ, so a p-value would be small
even in noise.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dendria._analysis.terms import Terms
from dendria._table import Table
from dendria._table.units import Units
from dendria._types import Floats, Ints


class Statistics(NamedTuple):
    """Of a numeric column, or of one category. An array has each cluster, and last all rows."""

    terms: Terms
    level: int | None
    """The category, whose shares the means then are."""
    counts: Ints
    """The cells that are not missing. Without any, the mean is NaN."""
    means: Floats
    deviations: Floats
    """With n - 1, and so NaN for a single cell."""
    effect: float
    """For the whole column, over the rows in clusters: η², or for categories Cramér's V."""


def statistics_of(table: Table, labels: Ints, units: Units) -> Iterator[Statistics]:
    """The statistics of each column in turn."""
    k = int(labels.max()) + 1
    groups = np.where(labels < 0, k, labels)
    for place, column in enumerate(table.values.T):
        terms, present = Terms.of(table, place, units), column == column
        if not present.any():
            continue
        with np.errstate(invalid="ignore", divide="ignore"):  # NaN stands for what does not exist
            summarise = _of_amounts if terms.is_amount else _of_categories
            found = summarise(terms, column[present].astype(float), groups[present], k)
        yield from found


def _of_amounts(terms: Terms, cells: Floats, groups: Ints, k: int) -> list[Statistics]:
    origin, unit = cells.min(), np.ptp(cells) or 1
    cells = (cells - origin) / unit  # so that squares neither overflow nor lose digits
    counts = np.bincount(groups, minlength=k + 1)
    means = np.bincount(groups, cells, k + 1) / counts
    squares = np.bincount(groups, (cells - means[groups]) ** 2, k + 1)
    clustered = cells[groups < k]
    total = len(clustered) * clustered.var() if len(clustered) and np.ptp(clustered) else math.nan
    counts[k], means[k], squares[k] = len(cells), cells.mean(), len(cells) * cells.var()
    deviations = np.where(counts > 1, np.sqrt(squares / (counts - 1)), np.nan)
    effect = float(np.maximum(1 - squares[:k].sum() / total, 0))
    return [Statistics(terms, None, counts, origin + unit * means, unit * deviations, effect)]


def _of_categories(terms: Terms, cells: Floats, groups: Ints, k: int) -> list[Statistics]:
    n_levels = 2 if terms.is_flag else len(terms.column.levels)
    bins = cells.astype(np.int64) * (k + 1) + groups
    crossed = np.bincount(bins, minlength=n_levels * (k + 1)).reshape(n_levels, k + 1)
    effect = _cramers_v(crossed[:, :k])
    crossed[:, k] = crossed.sum(axis=1)
    counts = crossed.sum(axis=0)
    shares = crossed / counts
    deviations = np.sqrt(shares * (1 - shares) * counts / (counts - 1))
    levels = [1] if terms.is_flag else range(n_levels)
    return [Statistics(terms, at, counts, shares[at], deviations[at], effect) for at in levels]


def _cramers_v(crossed: Ints) -> float:
    crossed = crossed[np.ix_(crossed.any(axis=1), crossed.any(axis=0))]
    if min(crossed.shape) < 2:
        return math.nan
    phi_squared = (crossed**2 / np.outer(crossed.sum(axis=1), crossed.sum(axis=0))).sum() - 1
    return math.sqrt(max(phi_squared, 0) / (min(crossed.shape) - 1))
