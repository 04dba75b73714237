"""The linkages: how far a union of two clusters is from a third.

All are cases of the recurrence of Lance and Williams (1967), Computer Journal 9, 373-380.
"""

from typing import NamedTuple

import numpy as np

from dendria._errors import InputError
from dendria._hierarchy.ties import ROUNDING
from dendria._jit import compiled_methods
from dendria._jit.lanes import Lanes, maximum, minimum
from dendria._tree.recipe import Flexible, Genie, Linkage
from dendria._types import Floats

SINGLE, COMPLETE, MEAN, WARD, CENTRE, FLEXIBLE = range(6)

CEILING = 1e305
"""Where a flexible linkage's ever-growing values stop, short of overflow."""


@compiled_methods
class Rule(NamedTuple):
    """A linkage as kernels see it."""

    kind: int
    by_size: bool = True
    """Whether the larger part has the larger say in a union, or each has half."""
    beta: float = 0.0

    def needs_squares(self) -> bool:
        """Whether it works on squared distances, and so only on those of points."""
        return self.kind in (WARD, CENTRE)

    def share(self, weight: float, other_weight: float) -> float:
        """One part's say in a union."""
        return weight / (weight + other_weight) if self.by_size else 0.5

    def tie_share(self) -> float:
        """To what share two values must agree to be tied. A maximum is never rounded."""
        return 0.0 if self.kind == COMPLETE else ROUNDING

    def first_traits(self, weights: Floats) -> Floats:
        """The traits of single rows, for the linkages that follow from centres."""
        return weights.copy() if self.kind == WARD else np.zeros(len(weights))

    def union_trait(self, trait: float, other: float, other_share: float, squared: float) -> float:
        """A union's weight or spread, given the squared distance between its parts' centres."""
        if self.kind == MEAN:
            return (1 - other_share) * (trait + other_share * squared) + other_share * other
        return trait + other

    def to_union(
        self, a: Lanes, b: Lanes, between: float, a_weight: float, b_weight: float, weights: Lanes
    ) -> Lanes:
        """The values from clusters of these weights to a union, given those to its two parts."""
        if self.kind == COMPLETE:
            return maximum(a, b)
        if self.kind == WARD:
            total = (a_weight + weights) * a + (b_weight + weights) * b - weights * between
            return maximum(total / (a_weight + b_weight + weights), minimum(a, b))
        a_share, b_share = self.share(a_weight, b_weight), self.share(b_weight, a_weight)
        mean = a_share * a + b_share * b
        if self.kind == MEAN:  # rounding must not take a mean outside its parts
            return minimum(maximum(mean, minimum(a, b)), maximum(a, b))
        if self.kind == CENTRE:
            return mean - a_share * b_share * between
        return minimum((1.0 - self.beta) * mean + self.beta * between, CEILING)


RULES = {
    "single": Rule(SINGLE),
    "complete": Rule(COMPLETE),
    "average": Rule(MEAN),
    "weighted": Rule(MEAN, by_size=False),
    "centroid": Rule(CENTRE),
    "median": Rule(CENTRE, by_size=False),
    "ward": Rule(WARD),
}

TERMS = {
    "single": "最小距离",
    "complete": "最大距离",
    "average": "平均距离",
    "weighted": "加权平均",
    "centroid": "中心距离",
    "median": "中间距离",
    "ward": "离差平方和",
}
"""The Chinese names."""

_NAME_OF_TERM = {term: name for name, term in TERMS.items()}


def linkage_name(typed: object) -> str:
    """The name of a linkage that was typed in any letter case, or in Chinese."""
    name = str(typed).strip().lower()
    return _NAME_OF_TERM.get(name, name)


def checked_linkage(given: object) -> Linkage:
    """A linkage as a tree records it. An unknown name is refused."""
    if isinstance(given, Flexible | Genie):
        return given
    if (name := linkage_name(given)) == "genie":
        return Genie()
    if name not in RULES:
        raise InputError(
            f"There is no linkage named {name!r}. "
            f"Choose from {', '.join(RULES)}, genie, or pass dendria.Flexible(beta)."
        )
    return name


def find_rule(linkage: Linkage) -> Rule:
    """The rule of a linkage. Genie reorders the merges of single linkage."""
    if isinstance(linkage, Flexible):
        return Rule(FLEXIBLE, bool(linkage.by_size), float(linkage.beta))
    return RULES["single" if isinstance(linkage, Genie) else linkage]
