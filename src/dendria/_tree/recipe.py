"""How a tree was built, in enough detail to build it again."""

import dataclasses
import numbers
from collections.abc import Hashable
from typing import Self, TypeAlias

from dendria._errors import InputError
from dendria._measures.encoder import Encoder
from dendria._types import Floats, Ints

_SPLIT_RULES = ("splinter", "gap")
_LAST_DIGIT = 2.0**-48


@dataclasses.dataclass(frozen=True)
class Flexible:
    """Lance and Williams's flexible linkage, to pass as ``linkage``.

    The distance from the union of A and B to Q is (1-β)·(w·d(A,Q) + (1-w)·d(B,Q)) + β·d(A,B).

    Parameters
    ----------
    beta : float
        From -1 up to, but not including, 1. Lower gives more compact clusters; -0.25 is usual.
    by_size : bool
        Whether w is A's share of the rows, as in R's "gaverage", and not ½.

    Examples
    --------
    >>> import dendria as dn
    >>> dn.agnes([0, 2, 7], linkage=dn.Flexible(-0.25)).linkage_matrix[:, 2]
    array([2., 7.])
    """

    beta: float
    by_size: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.beta, numbers.Real) or not -1 <= self.beta < 1:
            raise InputError(f"beta must be at least -1 and below 1, not {self.beta!r}.")


@dataclasses.dataclass(frozen=True)
class Genie:
    """Genie, to pass as ``linkage``: single linkage that does not leave stray rows for last.

    It follows shapes of any form. Whenever the Gini index of the clusters' sizes is above the
    threshold, a smallest cluster has to join its nearest. A height is the distance between the
    closest rows of the two parts, so a merge can be lower than one before it.

    Parameters
    ----------
    threshold : float
        From 0 to 1. Lower gives clusters of more even size, and 1 gives single linkage.

    Examples
    --------
    >>> import dendria as dn
    >>> values = [0, 1, 2, 3, 10, 11, 12, 13, 25]
    >>> dn.agnes(values, linkage=dn.Genie(threshold=0.3)).cut(k=2).labels
    array([0, 0, 0, 0, 1, 1, 1, 1, 1])
    """

    threshold: float = 0.3

    def __post_init__(self) -> None:
        if not isinstance(self.threshold, numbers.Real) or not 0 <= self.threshold <= 1:
            raise InputError(f"Genie's threshold must be from 0 to 1, not {self.threshold!r}.")


Linkage: TypeAlias = str | Flexible | Genie


def joins_nearest_rows(rule: Linkage) -> bool:
    """Whether clusters are as far apart as their closest rows, and so may have any shape."""
    return isinstance(rule, Genie) or rule in ("single", "gap")


def require_split_rule(split: str) -> None:
    """Refuse a name that is none of DIANA's rules."""
    if split not in _SPLIT_RULES:
        raise InputError(f"split must be 'splinter' or 'gap', not {split!r}.")


@dataclasses.dataclass(frozen=True, eq=False)
class Recipe:
    """The arguments of `agnes` or `diana`."""

    rule: Linkage
    """A linkage, or a split rule."""
    measure: str
    """The name of the measure, even if the tree was built from stored distances."""
    encoder: Encoder | None
    """None if it was."""
    row_weights: Floats | None = None
    max_height: float | None = None
    is_linked: bool = False
    """Whether `connectivity` was given. The links are data, so they are not kept."""
    set_aside: tuple[int, ...] = ()
    """The rows that took no part."""
    unmeasured: tuple[Hashable, ...] = ()
    """Columns that the data of an analysis has, and that took no part."""

    @property
    def is_divisive(self) -> bool:
        """Whether this is for `diana`."""
        return self.rule in _SPLIT_RULES

    def for_rows(self, rows: Ints) -> Self:
        """The recipe for a tree of just these rows, none of which is set aside."""
        weights = None if self.row_weights is None else self.row_weights[rows]
        return dataclasses.replace(self, row_weights=weights, set_aside=())

    def with_rounding(self, height: float) -> float:
        """The greatest height that counts as this one in a tree that ends at `max_height`.

        Such a tree sums in another order than the whole one, so its means can round the other way.
        """
        is_mean = self.rule in ("average", "weighted", "ward")
        return height * (1 + _LAST_DIGIT) if is_mean else height

    def __str__(self) -> str:
        rule = self.rule
        if isinstance(rule, Flexible):
            rule = f"flexible (beta={rule.beta:g}{', by size' if rule.by_size else ''})"
        elif isinstance(rule, Genie):
            rule = f"Genie (threshold={rule.threshold:g})"
        method = "splits" if self.is_divisive else "linkage"
        links = " with connectivity" if self.is_linked else ""
        return f"{rule} {method} on {self.measure} distances{links}"
