"""The finding in words, and numbers as a reader wants them."""

import math
from collections.abc import Hashable
from typing import TYPE_CHECKING

from dendria._quality.choosing.k_choice import KChoice
from dendria._text.display import counted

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
    if cut.k == k_choice.k or cut.assessment is None:
        return k_choice.verdict
    scores = dict(zip(k_choice.ks.tolist(), k_choice.silhouette.tolist(), strict=True))
    score = scores.get(cut.k, cut.assessment.silhouette)
    sentences = [k_choice.verdict]
    if scores and cut.k not in scores:
        sentences.append(f"That comparison went only up to {k_choice.ks[-1]} clusters.")
    sentences.append(f"The division shown has a silhouette of {score:.2f}.")
    if cut.k in scores and score > scores.get(k_choice.k, math.inf):
        sentences.append("That is higher, but the choice does not rest on the silhouette alone.")
    return " ".join(sentences)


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
