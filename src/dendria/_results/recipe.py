"""How a tree was built, in enough detail to build it again."""

import dataclasses
import numbers

from dendria._errors import InputError
from dendria._measures.encoder import Encoder
from dendria._types import Floats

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


def require_split_rule(split: str) -> None:
    """Refuse a name that is none of DIANA's rules."""
    if split not in _SPLIT_RULES:
        raise InputError(f"split must be 'splinter' or 'gap', not {split!r}.")


@dataclasses.dataclass(frozen=True, eq=False)
class Recipe:
    """The arguments of `agnes` or `diana`."""

    rule: str | Flexible
    """A linkage, or a split rule."""
    measure: str
    """The name of the measure, even if the tree was built from stored distances."""
    encoder: Encoder | None
    """None if it was."""
    row_weights: Floats | None = None
    max_height: float | None = None
    is_linked: bool = False
    """Whether `connectivity` was given. The links are data, so they are not kept."""

    @property
    def is_divisive(self) -> bool:
        """Whether this is for `diana`."""
        return self.rule in _SPLIT_RULES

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
        method = "splits" if self.is_divisive else "linkage"
        links = " with connectivity" if self.is_linked else ""
        return f"{rule} {method} on {self.measure} distances{links}"
