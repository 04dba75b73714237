"""Gower's distance for mixed columns: the weighted mean of each usable column's term.

Gower (1971), Biometrics 27, 857-871; with the conventions of `daisy` in R's cluster package.
"""

import dataclasses
import math

import numpy as np

from dendria._jit import inline
from dendria._jit.lanes import Lanes, minimum, multiply_add, true_lanes, where
from dendria._measures.blocks import Pairs, block_function, raw_cells
from dendria._measures.cells import Cells, checked_numbers, no_shared_column
from dendria._measures.measure import ONE_MINUS_DISTANCE, Comparison, Encoded, Measure
from dendria._measures.missing import shared_columns
from dendria._measures.weights import Weights, weights_for
from dendria._messages import message
from dendria._types import Floats

# Four constants for each column make one expression serve every kind.
_WEIGHT, _INVERSE_RANGE, _LARGEST_TERM, _USABLE_ABOVE = range(4)
_UNLIMITED = 1e300
_COLUMN_COST = 4


@inline
def gower(pairs: Pairs) -> Lanes:
    """The weighted mean term; 0 where the rows have nothing but shared absences."""
    total: Lanes = 0.0
    weights: Lanes = 0.0
    for column in range(pairs.width):
        constants = pairs.constants[4 * column :]
        x, y = raw_cells(pairs, column)
        # A missing cell fails the comparison, and `minimum` turns its NaN into a number.
        weight = where(x + y > constants[_USABLE_ABOVE], constants[_WEIGHT], 0.0)
        term = minimum(abs(x - y) * constants[_INVERSE_RANGE], constants[_LARGEST_TERM])
        total = multiply_add(term, weight, total)
        weights += weight
    if true_lanes(weights == 0.0):
        otherwise = where(shared_columns(pairs) > 0.0, 0.0, math.nan)
        return where(weights > 0.0, total / weights, otherwise)
    return total / weights


GOWER = Measure(
    "gower",
    gower,
    formula=message("gower_formula", "Σ w·term / Σ w"),
    term="高尔距离",
    cited=message("gower_cited", "Gower's distance (Gower, 1971)"),
    takes="mixed",
    range=(0.0, 1.0),
    similarity=ONE_MINUS_DISTANCE,
    note=message(
        "gower_note",
        "A term is difference/range for numeric and ordinal columns, else 0 or 1. Missing cells "
        "and asymmetric 0-0 are skipped; rows with only those 0-0 in common are at 0.",
    ),
)
MEASURES = (GOWER,)


@dataclasses.dataclass(frozen=True, eq=False)
class Gower:
    """Gower's distance with column weights, to pass as ``metric``.

    Parameters
    ----------
    weights : sequence or mapping, optional
        A weight for each column, or a mapping from column names in which the others weigh 1.

    Examples
    --------
    >>> import dendria as dn
    >>> rows = [[1, "red"], [5, "red"], [5, "blue"]]
    >>> dn.distances(rows, metric=dn.Gower([3, 1])).condensed
    array([0.75, 1.  , 0.25])
    """

    weights: Weights = None

    def measure(self) -> Measure:
        """The catalogue entry for these parameters."""
        return dataclasses.replace(GOWER, column_weights=self.weights)


def _column_constants(values: Floats, kinds: list[str], weights: Floats) -> Floats:
    constants = np.empty((len(kinds), 4))
    ranges = np.fmax.reduce(values, axis=0) - np.fmin.reduce(values, axis=0)
    graded = np.isin(kinds, ["numeric", "ordinal"])
    constants[:, _WEIGHT] = weights / weights.max()
    # Any difference in a category, or in a column that was constant, is a full mismatch.
    has_range = graded & (ranges > 0)
    constants[:, _INVERSE_RANGE] = np.where(
        has_range, 1 / np.where(has_range, ranges, 1), _UNLIMITED
    )
    constants[:, _LARGEST_TERM] = np.where(has_range, _UNLIMITED, 1)
    constants[:, _USABLE_ABOVE] = np.where(np.equal(kinds, "asymmetric_binary"), 0, -np.inf)
    return constants


def encode_mixed(cells: Cells, reference: Cells, measure: Measure) -> Encoded:
    """Encode rows for Gower's distance, with the ranges of the reference."""
    weights = weights_for(measure.column_weights, cells.names)
    kept = np.flatnonzero(weights)
    rows = np.take(checked_numbers(cells, missing_remedy=None)[0], kept, axis=1)
    known = np.take(reference.values, kept, axis=1).astype(float)
    # Scaling by a power of two is exact, and keeps every range and its inverse finite.
    _, exponents = np.frexp(np.fmax.reduce(np.abs(known), axis=0, initial=0))
    rows, known = np.ldexp(rows, -exponents), np.ldexp(known, -exponents)
    comparison = Comparison(
        measure.name,
        block_function(measure.compare),
        _column_constants(known, [cells.kinds[column] for column in kept.tolist()], weights[kept]),
        _COLUMN_COST * (len(kept) + 2),
        undefined=no_shared_column(rows == rows),
    )
    return Encoded(rows, comparison)
