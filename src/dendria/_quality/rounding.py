"""Undoing the rounding of cells, so that the steps between their values do not pass for gaps."""

import numpy as np

from dendria._types import Floats

_UNPOPULAR = 0.2  # of the number of rows that share a typical row's value


def step_of(cells: Floats) -> float:
    """The usual step between the values of a column; 0 if it has only one."""
    values, counts = np.unique(cells[cells == cells], return_counts=True)
    if len(values) < 2:
        return 0.0
    # A few finer values, or cells that were filled in, do not make the others finer.
    popular = values[counts >= _UNPOPULAR * np.median(np.repeat(counts, counts))]
    return float(np.quantile(np.diff(popular if len(popular) > 1 else values), 0.5, method="lower"))


def unrounded(columns: Floats) -> Floats:
    """Each cell moved to anywhere within its step, in the same way every time."""
    steps = np.array([step_of(cells) for cells in columns.T])
    # A column's draws do not depend on how many columns follow it.
    draws = np.random.default_rng(0).random(columns.shape[::-1]).T
    return np.asarray(columns + steps * (draws - 0.5))
