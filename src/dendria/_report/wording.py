"""The finding in words, and numbers as a reader wants them."""

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING

from dendria._quality.k_choice import KChoice

if TYPE_CHECKING:
    from dendria._report.cuts import Cut


def headline(cut: "Cut", k_choice: KChoice) -> str:
    """The finding in a line, which claims no more than the scores support."""
    rows = counted(len(cut.clusters), "row")
    if cut.k == 0:
        return f"No cluster among the {rows} is large enough to count"
    if cut.k == 1:
        return f"{rows} in one cluster"
    if len(k_choice.ks) and not k_choice.has_structure:
        return f"{rows} divided into {cut.k:,} clusters, with no clear natural grouping"
    return f"{rows} {'fall' if cut.k == k_choice.k else 'divided'} into {cut.k:,} clusters"


def verdict(cut: "Cut", k_choice: KChoice) -> str:
    """How good this cut is, and how it compares with the best."""
    if cut.k == k_choice.k or cut.k not in k_choice.ks or cut.quality is None:
        prefix = f"Of 2 to {k_choice.ks[-1]} clusters: " if _is_untried(cut, k_choice) else ""
        return prefix + k_choice.verdict
    score = k_choice.silhouette[k_choice.ks == cut.k].item()
    return f"This division has a silhouette of {score:.2f}. {k_choice.verdict}"


def _is_untried(cut: "Cut", k_choice: KChoice) -> bool:
    return len(k_choice.ks) > 1 and cut.k not in k_choice.ks


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    Examples
    --------
    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """A share that is never rounded to none or all.

    Examples
    --------
    >>> [percent(share) for share in (0, 0.001, 0.25, 0.999, 1)]
    ['0%', '<1%', '25%', '>99%', '100%']
    """
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def figure(value: float) -> str:
    """A score or a distance, to about three digits.

    Examples
    --------
    >>> [figure(value) for value in (0.012345, 12345.6, math.inf)]
    ['0.0123', '12,346', '∞']
    """
    if math.isinf(value):
        return "∞"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"


def column_name(name: Hashable) -> str:
    """A column's heading; a bare position would read as a value."""
    return f"Column {name}" if isinstance(name, int) else str(name)
