"""Measures that relate each difference to the size of the amounts, for counts and compositions.

The last three are Euclidean distances between transformed rows, so Ward's linkage applies to them:
Legendre and Gallagher (2001), Oecologia 129, 271-280; Aitchison (1982), JRSS B 44, 139-177.
"""

import dataclasses
import functools
import math

import numpy as np

from dendria._jit import inline
from dendria._jit.lanes import Lanes, minimum, sqrt, where
from dendria._jit.powers import log2, polynomial
from dendria._measures.blocks import Pairs
from dendria._measures.families.minkowski import EUCLIDEAN, euclidean
from dendria._measures.measure import METRIC_AXIOMS, ONE_MINUS_DISTANCE, Measure
from dendria._measures.missing import for_all_columns, if_any_shared, usable_cells
from dendria._measures.rowwise import to_centred_logs, to_root_shares, to_unit_sum
from dendria._messages import message
from dendria._types import Floats

_SERIES_LIMIT = 1 / 32
_DIVERGENCE_SERIES = tuple(1 / (k * (2 * k - 1)) for k in range(6, 0, -1))


@inline
def relative_difference(x: Lanes, y: Lanes) -> Lanes:
    """|x-y| / (|x|+|y|), where 0/0 counts as 0."""
    return where(x == y, 0.0, abs(x - y) / (abs(x) + abs(y)))


@inline
def canberra(pairs: Pairs) -> Lanes:
    """The sum of the relative differences."""
    total: Lanes = 0.0
    for column in range(pairs.width):
        total += relative_difference(*usable_cells(pairs, column))
    return for_all_columns(pairs, total)


@inline
def bray_curtis(pairs: Pairs) -> Lanes:
    """Σ|x-y| / Σ(x+y), where 0/0 counts as 0."""
    differences: Lanes = 0.0
    amounts: Lanes = 0.0
    for column in range(pairs.width):
        x, y = usable_cells(pairs, column)
        differences += abs(x - y)
        amounts += x + y
    return if_any_shared(pairs, where(amounts > 0.0, differences / amounts, 0.0))


@inline
def jensen_shannon(pairs: Pairs) -> Lanes:
    """The root of the mean divergence of two distributions from their mixture."""
    x_total: Lanes = 0.0
    y_total: Lanes = 0.0
    if pairs.pairwise:
        for column in range(pairs.width):
            x, y = usable_cells(pairs, column)
            x_total += x
            y_total += y
    divergence: Lanes = 0.0
    for column in range(pairs.width):
        x, y = usable_cells(pairs, column)
        if pairs.pairwise:  # whole rows already add up to 1, but their shared parts do not
            x, y = x / x_total, y / y_total
        lean = where(x == y, 0.0, abs(x - y) / (x + y))
        more, less = 1.0 + lean, 1.0 - lean
        by_logs = (more * log2(more) + less * log2(less)) * math.log(2)
        # For nearly equal shares the logarithms cancel, and their series does not.
        by_series = lean * lean * polynomial(lean * lean, _DIVERGENCE_SERIES)
        divergence += (x + y) * where(lean < _SERIES_LIMIT, by_series, by_logs)
    return sqrt(divergence * 0.25)


@inline
def hellinger(pairs: Pairs) -> Lanes:
    """The straight line between the roots of two rows' shares."""
    return minimum(math.sqrt(2), euclidean(pairs))


def _inverse_root_masses(amounts: Floats) -> Floats:
    """1/√(a column's share of the grand total); 0 for an empty column."""
    totals = np.sort(amounts.T.copy()).sum(axis=1)  # sorted, so that row order changes no bit
    masses = totals / totals.sum() if totals.any() else totals
    return np.where(masses > 0, masses, np.inf) ** -0.5


_transformed = functools.partial(
    dataclasses.replace,
    EUCLIDEAN,
    aliases=(),
    takes="amounts",
    allows_missing=False,
    keeps_zeros=False,
)

MEASURES = (
    Measure(
        "canberra",
        canberra,
        formula="Σ|x-y| / (|x|+|y|)",
        term="兰氏距离",
        cited=message("canberra_cited", "Canberra distance"),
        axioms=METRIC_AXIOMS,
        column_cost=8,
        note=message("canberra_note", "A 0/0 term counts as 0."),
    ),
    Measure(
        "braycurtis",
        bray_curtis,
        formula="Σ|x-y| / Σ(x+y)",
        term="布雷-柯蒂斯距离",
        cited=message("braycurtis_cited", "Bray–Curtis distance"),
        aliases=("bray_curtis", "bray"),
        takes="amounts",
        range=(0.0, 1.0),
        similarity=ONE_MINUS_DISTANCE,
        note=message("braycurtis_note", "Two rows of zeros are at 0."),
    ),
    Measure(
        "jensenshannon",
        jensen_shannon,
        formula="√(½KL(x‖m) + ½KL(y‖m)), m = (x+y)/2",
        term="JS距离",
        cited=message("jensenshannon_cited", "Jensen–Shannon distance"),
        aliases=("jensen_shannon",),
        takes="amounts",
        range=(0.0, math.sqrt(math.log(2))),
        axioms=METRIC_AXIOMS,
        prepare=to_unit_sum,
        column_cost=80,
        note=message(
            "jensenshannon_note",
            "Rows are scaled to add up to 1, and logarithms are natural. A zero row is refused.",
        ),
    ),
    _transformed(
        name="hellinger",
        compare=hellinger,
        formula="√Σ(√p-√q)²",
        term="海林格距离",
        cited=message("hellinger_cited", "Hellinger distance"),
        range=(0.0, math.sqrt(2)),
        prepare=to_root_shares,
        note=message(
            "hellinger_note", "p and q are the rows' shares of their totals. A zero row is refused."
        ),
    ),
    _transformed(
        name="chi_square",
        formula="√Σ(p-q)²/c",
        term="卡方距离",
        cited=message("chi_square_cited", "chi-square distance"),
        aliases=("chisq",),
        prepare=to_unit_sum,
        column_factors=_inverse_root_masses,
        note=message(
            "chi_square_note",
            "p and q are the rows' shares, and c is the column's share of the whole table. An "
            "empty column adds nothing. A zero row is refused.",
        ),
    ),
    _transformed(
        name="aitchison",
        formula="√Σ(ln(x/g(x)) - ln(y/g(y)))²",
        term="艾奇逊距离",
        cited=message("aitchison_cited", "Aitchison distance"),
        takes="positive",
        prepare=to_centred_logs,
        note=message("aitchison_note", "g is a row's geometric mean. A cell of 0 is refused."),
    ),
)
