"""Seeded rows for the tests."""

import numpy as np


def scattered(n, columns=4, *, seed=0):
    """Correlated columns in different units, with no tied distances."""
    rng = np.random.default_rng(seed)
    mixing = np.eye(columns) + rng.uniform(-0.3, 0.3, (columns, columns))
    return rng.normal(size=(n, columns)) @ mixing * rng.uniform(0.5, 5, columns)


def tied(n, columns=3, *, levels=4, seed=0):
    """Small whole numbers, so that most distances are tied and many rows are equal."""
    return np.random.default_rng(seed).integers(levels, size=(n, columns)).astype(float)


def suited_to(takes, n, columns=7, *, seed=0):
    """Rows that a measure accepts, given what its catalogue entry says it takes."""
    rng = np.random.default_rng(seed)
    if takes == "yes/no":
        return rng.random((n, columns)) < 0.4
    if takes == "positive":
        return rng.exponential(size=(n, columns))
    if takes == "places":
        return rng.uniform([-90, -180], [90, 180], (n, 2))
    if takes == "text":
        return np.array(
            [["".join(rng.choice(list("abé字"), rng.integers(1, 6)))] for _ in range(n)]
        )
    if takes == "amounts":
        present = rng.random((n, columns)) < 0.7
        present[:, :2] = True
        return rng.exponential(size=(n, columns)) * present
    return scattered(n, columns, seed=seed)


def with_missing_cells(rows, *, seed=0):
    """A copy with a fifth of the cells missing, apart from three columns that all rows keep."""
    missing = np.random.default_rng(seed).random(rows.shape) < 0.2
    missing[:, :3] = False
    return np.where(missing, np.nan, rows)


def column(*values):
    """One column of numbers."""
    return np.array(values, dtype=float)[:, None]
