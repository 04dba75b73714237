"""How far each column goes with the others, whatever their kinds.

Numbers are sorted into a few bins of equal count. Each two columns then make a contingency table,
which is judged by the G-test with Williams's correction. Unlike Pearson's χ², that makes little of
two rare values that happen to meet.
"""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from dendria._runtime.resources import spans
from dendria._types import Flags, Floats, Ints

_MOST_BINS = 6
_ROWS_PER_CELL = 8
_MOST_LEVELS = 24
_MOST_PARTNERS = 200
_BY_CHANCE = 0.001


class Association(NamedTuple):
    """An entry for each column."""

    strength: Floats
    """The root of its summed squared correlations with the others; 0 if they may be chance."""
    is_certain: Flags
    """Whether it is beyond chance even among so many columns."""


def association_of(values: Floats, is_nominal: Flags) -> Association:
    """Hold each column against all others or, if there are very many, against some."""
    n_rows, n_columns = values.shape
    n_bins = int(np.clip(math.sqrt(n_rows / _ROWS_PER_CELL), 2, _MOST_BINS))
    levels = [_levels(*column, n_bins) for column in zip(values.T, is_nominal, strict=True)]
    partners = np.arange(0, n_columns, 1 + (n_columns - 1) // _MOST_PARTNERS)
    theirs = _indicators([levels[column] for column in partners])
    parts = [
        _compared(_indicators(levels[slice(*span)]), theirs)
        for span in spans(0, n_columns, _MOST_PARTNERS)
    ]
    scores, squares = map(np.vstack, zip(*parts, strict=True))
    scores[partners, range(len(partners))] = squares[partners, range(len(partners))] = 0

    best, n_tests = scores.max(axis=1), max(len(partners) - 1, 1)
    is_real = best > _score_beyond_chance(n_tests)
    strength = np.sqrt(squares[:, is_real[partners]].sum(axis=1)) * is_real
    return Association(strength, best > _score_beyond_chance(n_tests * n_columns))


def _score_beyond_chance(n_tests: int) -> float:
    return -NormalDist().inv_cdf(_BY_CHANCE / n_tests)


def _levels(cells: Floats, is_nominal: bool, n_bins: int) -> Ints:
    """Each cell's bin or category, from 0; -1 where it is missing."""
    present, levels = cells == cells, np.full(len(cells), -1)
    _, which, counts = np.unique(cells[present], return_inverse=True, return_counts=True)
    if is_nominal:  # the rare ones share a level
        ranks = np.argsort(np.argsort(-counts, kind="stable"))
        bins = np.minimum(ranks, np.clip((counts >= _ROWS_PER_CELL).sum(), 2, _MOST_LEVELS))
    elif len(counts) > n_bins:
        bins = ((np.cumsum(counts) - counts / 2) / len(which) * n_bins).astype(np.int64)
    else:
        bins = np.arange(len(counts))
    levels[present] = bins[which]
    return levels


def _indicators(columns: list[Ints]) -> tuple[Floats, Ints]:
    """A 0/1 column for each level, and the number of levels of each column."""
    widths = np.array([max(levels.max(), 0) + 1 for levels in columns])
    blocks = [
        levels[:, None] == range(width) for levels, width in zip(columns, widths, strict=True)
    ]
    return np.hstack(blocks).astype(np.float32), widths


def _compared(ours: tuple[Floats, Ints], theirs: tuple[Floats, Ints]) -> tuple[Floats, Floats]:
    """For each two columns: G as a normal score, and Linfoot's squared correlation above chance."""

    def down(cells: Floats) -> Floats:
        return np.add.reduceat(cells, np.cumsum(ours[1]) - ours[1], axis=0, dtype=float)

    def across(cells: Floats) -> Floats:
        return np.add.reduceat(cells, np.cumsum(theirs[1]) - theirs[1], axis=1, dtype=float)

    def n_log_n(counts: Floats) -> Floats:
        return np.asarray(counts * np.log(np.maximum(counts, 1), dtype=float))

    def inverse(counts: Floats) -> Floats:
        return np.asarray((counts > 0) / np.maximum(counts, 1))

    # All contingency tables side by side, each over the rows that have both cells.
    cells = ours[0].T @ theirs[0]
    rows, columns = across(cells), down(cells)
    n = np.maximum(down(rows), 1)
    margins = down(n_log_n(rows)) + across(n_log_n(columns))
    g = 2 * np.maximum(down(across(n_log_n(cells))) - margins + n_log_n(n), 0)
    freedom = np.maximum((down(np.sign(rows)) - 1) * (across(np.sign(columns)) - 1), 1)
    g /= 1 + (n * down(inverse(rows)) - 1) * (n * across(inverse(columns)) - 1) / (6 * n * freedom)

    variance = 2 / (9 * freedom)  # Wilson and Hilferty's cube root makes χ² normal
    scores = (np.cbrt(g / freedom) - 1 + variance) / np.sqrt(variance)
    excess = np.maximum(g - freedom - 2 * np.sqrt(2 * freedom), 0)
    return scores, -np.expm1(-excess / n)
