"""Measures as SciPy widens them: with a weight for each column, or on cells of any value.

They are not in the catalogue. They take complete, dense rows and checked weights, which their
formulas find among the constants.
"""

import dataclasses
import functools
import math
from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._jit import inline
from dendria._jit.lanes import Lanes, where
from dendria._measures.blocks import Formula, Pairs
from dendria._measures.cells import as_numbers
from dendria._measures.families.compositional import relative_difference
from dendria._measures.families.minkowski import SQUARED_EUCLIDEAN, Minkowski
from dendria._measures.families.quadratic import Quadratic
from dendria._measures.families.yes_no import Coefficient
from dendria._measures.measure import Measure
from dendria._measures.rowwise import to_weighted_unit_length
from dendria._measures.weights import as_constants, weighted_cells
from dendria._messages import message
from dendria._types import Array, Floats, Ids

_LARGEST_SAFE_WEIGHT = 1e280


def _weighted(name: str, compare: Formula, weights: Floats, **details: Any) -> Measure:
    return Measure(
        name,
        compare,
        formula="",
        term="",
        constants=as_constants(weights),
        allows_missing=False,
        keeps_zeros=False,
        **details,
    )


def _at_most_one(weights: Floats) -> Floats:
    """For measures that only the weights' ratios affect. Scaling by a power of two is exact."""
    return np.ldexp(weights, -math.frexp(weights.max())[1])


@inline
def _weighted_canberra(pairs: Pairs) -> Lanes:
    total: Lanes = 0.0
    for column in range(pairs.width):
        x, y, weight = weighted_cells(pairs, column)
        total += weight * relative_difference(x, y)
    return total


def canberra(weights: Floats) -> Measure:
    """Σ w·|x-y| / (|x|+|y|)."""
    huge = bool(weights.max() > _LARGEST_SAFE_WEIGHT)
    return _weighted("canberra", _weighted_canberra, weights, column_cost=8, may_overflow=huge)


@inline
def _signed_bray_curtis(pairs: Pairs) -> Lanes:
    differences: Lanes = 0.0
    amounts: Lanes = 0.0
    for column in range(pairs.width):
        x, y, weight = weighted_cells(pairs, column)
        differences += weight * abs(x - y)
        amounts += weight * abs(x + y)
    return where(amounts > 0.0, differences / amounts, where(differences == 0.0, 0.0, math.nan))


def bray_curtis(weights: Floats) -> Measure:
    """Σ w·|x-y| / Σ w·|x+y|, for cells of either sign."""
    undefined = message(
        "scipy_opposite_rows",
        "one is the negative of the other. Drop one of them, or use another measure.",
    )
    return _weighted(
        "braycurtis",
        _signed_bray_curtis,
        _at_most_one(weights),
        column_cost=2,
        undefined=undefined,
    )


@inline
def _share_unequal(pairs: Pairs) -> Lanes:
    unequal: Lanes = 0.0
    total = 0.0
    for column in range(pairs.width):
        x, y, weight = weighted_cells(pairs, column)
        unequal += where(x == y, 0.0, weight)
        total += weight
    return unequal / total


def hamming(weights: Floats) -> Measure:
    """The weighted share of the columns in which two rows differ, whatever the cells."""
    return _weighted("hamming", _share_unequal, _at_most_one(weights))


def _require_fractions(cells: Floats, starts: Array, ids: Ids) -> None:
    if (outside := (cells < 0) | (cells > 1)).any():
        row, column = divmod(int(outside.argmax()), int(starts[1]))
        raise InputError(
            "scipy_not_a_fraction",
            "Row {row!r}, column {column} is not between 0 and 1, so distances could be "
            "negative. To compare which cells are not 0, pass rows != 0.",
            row=ids[row],
            column=column,
        )


def coefficient(plain: Coefficient, weights: Floats) -> Measure:
    """A yes/no coefficient of weighted counts. A cell between 0 and 1 is the chance of a yes."""
    return _weighted(
        plain.name,
        plain.compare_weighted,
        _at_most_one(weights),
        axioms=frozenset(),
        prepare=_require_fractions,
        column_cost=4,
    )


def angle(plain: Measure, weights: Floats) -> Measure:
    """The cosine or the correlation with weighted sums and means."""
    prepare = functools.partial(
        to_weighted_unit_length, weights=_at_most_one(weights), centred=plain.name == "correlation"
    )
    return dataclasses.replace(
        plain,
        name=f"weighted {plain.name}",
        prepare=prepare,
        allows_missing=False,
        keeps_zeros=False,
    )


def squared_euclidean(weights: Floats) -> Measure:
    """Σ w·(x-y)²."""
    return dataclasses.replace(SQUARED_EUCLIDEAN, fit=Minkowski(2, weights).measure().fit)


def standardised_euclidean(variances: Any, n_columns: int) -> Minkowski:
    """√Σ(x-y)²/V."""
    variances = as_numbers(variances, "V")
    if variances.shape != (n_columns,):
        raise InputError(
            "scipy_variances_shape",
            "V must be a flat list of {count} variances, one for each column.",
            count=n_columns,
        )
    if not (valid := variances >= np.finfo(float).tiny).all():
        column = int(valid.argmin())
        raise InputError(
            "scipy_bad_variance",
            "Column {column} has the variance {variance}. "
            "Give a number above 0, or leave the column out.",
            column=column,
            variance=variances[column],
        )
    return Minkowski(2, 1 / variances)


def mahalanobis(inverse: Any) -> Quadratic:
    """√((x-y)ᵀ·VI·(x-y)). Only VI's symmetric part counts, and an inverse is rarely exactly so."""
    matrix = np.atleast_2d(as_numbers(inverse, "VI"))
    return Quadratic((matrix + matrix.T) / 2 if matrix.shape == matrix.T.shape else matrix)
