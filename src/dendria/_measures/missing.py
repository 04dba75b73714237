"""What formulas do about missing cells. On complete rows all of this compiles to nothing.

A pair uses the columns that both rows have, and a sum over those is scaled up to all columns, as
in R. A pair for which a formula is undefined gives NaN, which callers refuse.
"""

import math

from dendria._jit import inline
from dendria._jit.lanes import Lanes, where
from dendria._measures.blocks import Pairs, fold, raw_cells


@inline
def both_present(pairs: Pairs, column: int) -> Lanes:
    """Whether both rows have a cell in this column."""
    x, y = raw_cells(pairs, column)
    return (x == x) & (y == y)


@inline
def _usable(pairs: Pairs, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """The cells; but 0 and 0, which add nothing to any formula, where either is missing."""
    if pairs.pairwise:
        present = (x == x) & (y == y)
        return where(present, x, 0.0), where(present, y, 0.0)
    return x, y


@inline
def usable_cells(pairs: Pairs, column: int) -> tuple[Lanes, Lanes]:
    """Both sides' usable cells in one column."""
    return _usable(pairs, *raw_cells(pairs, column))


@inline
def usable_difference(pairs: Pairs, x: Lanes, y: Lanes) -> Lanes:
    """The difference of the usable cells."""
    x, y = _usable(pairs, x, y)
    return x - y


@inline
def _count_shared(pairs: Pairs, count: Lanes, x: Lanes, y: Lanes) -> Lanes:
    return count + where((x == x) & (y == y), 1.0, 0.0)


@inline
def shared_columns(pairs: Pairs) -> Lanes:
    """How many columns both rows have."""
    return fold(pairs, _count_shared)


@inline
def for_all_columns(pairs: Pairs, total: Lanes) -> Lanes:
    """Scale a sum over the shared columns up to all columns."""
    return total * (pairs.width / shared_columns(pairs)) if pairs.pairwise else total


@inline
def if_any_shared(pairs: Pairs, value: Lanes) -> Lanes:
    """The value, or NaN where the rows share no column."""
    return where(shared_columns(pairs) > 0.0, value, math.nan) if pairs.pairwise else value
