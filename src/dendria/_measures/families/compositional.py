"""Measures that relate each difference to the size of the amounts, for counts and compositions."""

import math

from dendria._jit import inline
from dendria._jit.lanes import Lanes, sqrt, where
from dendria._jit.powers import log2, polynomial
from dendria._measures.blocks import Pairs
from dendria._measures.measure import METRIC_AXIOMS, ONE_MINUS_DISTANCE, Measure
from dendria._measures.missing import for_all_columns, if_any_shared, usable_cells
from dendria._measures.rowwise import to_unit_sum
from dendria._messages import message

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
)
