"""Coefficients of yes/no rows, all from the same four counts.

For a pair of rows, a counts the columns with 1 and 1, b with 1 and 0, c with 0 and 1, and d with
0 and 0. A coefficient is a similarity, and its distance is 1 minus that.
"""

import dataclasses
import math
from collections.abc import Callable
from typing import Any, TypeAlias

from dendria._jit import inline
from dendria._jit.lanes import Lanes, sqrt, true_lanes, where
from dendria._measures.bits import N_BITS, WANTS_SIMILARITY, counts
from dendria._measures.blocks import Formula, Pairs
from dendria._measures.measure import METRIC_AXIOMS, Measure
from dendria._measures.weights import weighted_cells
from dendria._messages import message

_Ratio: TypeAlias = Callable[[Lanes, Lanes, Lanes, Lanes], tuple[Lanes, Lanes]]
_Counter: TypeAlias = Callable[[Pairs], tuple[Lanes, Lanes, Lanes, Lanes]]

ZERO_OVER_ZERO = message(
    "zero_over_zero_note", "At 0/0 the similarity is 1 for equal rows, and otherwise 0."
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Coefficient(Measure):
    """A measure that follows from the four counts."""

    compare_weighted: Formula
    """The formula for rows that are not packed, in which each column counts by its weight."""


@inline
def _weighted_counts(pairs: Pairs) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    a: Lanes = 0.0
    b: Lanes = 0.0
    c: Lanes = 0.0
    d: Lanes = 0.0
    for column in range(pairs.width):
        x, y, weight = weighted_cells(pairs, column)
        a += weight * (x * y)
        b += weight * (x * (1.0 - y))
        c += weight * ((1.0 - x) * y)
        d += weight * ((1.0 - x) * (1.0 - y))
    return a, b, c, d


def _formula_of(ratio: _Ratio, count: _Counter, field: str) -> Formula:
    """The formula whose similarity is the numerator and denominator that `ratio` returns."""

    def formula(pairs: Pairs) -> Lanes:
        a, b, c, d = count(pairs)
        numerator, denominator = ratio(a, b, c, d)
        if true_lanes(denominator <= 0.0):
            numerator = where(denominator > 0.0, numerator, where(b + c == 0.0, 1.0, 0.0))
            denominator = where(denominator > 0.0, denominator, 1.0)
        # Dividing last rounds once, so that a distance of 3/10 equals a threshold of 0.3.
        if not pairs.constants[WANTS_SIMILARITY]:
            numerator = denominator - numerator
        value = numerator / denominator
        return where(a + b + c + d > 0.0, value, math.nan) if pairs.pairwise else value

    formula.__name__ = f"{ratio.__name__}_{field}"
    # Under this path pickle finds it by name, as a worker must.
    formula.__module__, formula.__qualname__ = ratio.__module__, f"{ratio.__name__}.{field}"
    return inline(formula)


def _coefficient(similarity: str, term: str, **details: Any) -> Callable[[_Ratio], Coefficient]:
    """Turn a function of the four counts into the catalogue entry of its name."""

    def entry(ratio: _Ratio) -> Coefficient:
        inline(ratio)
        return Coefficient(
            ratio.__name__,
            _formula_of(ratio, counts, "compare"),
            compare_weighted=_formula_of(ratio, _weighted_counts, "compare_weighted"),
            **{"formula": f"1 - {similarity}", "range": (0.0, 1.0), **details},
            term=term,
            takes="yes/no",
            similarity=similarity,
        )

    return entry


@_coefficient(
    "(a+d)/T",
    "简单匹配系数",
    cited=message("simple_matching_cited", "the simple matching distance"),
    aliases=("matching",),
    axioms=METRIC_AXIOMS,
)
def simple_matching(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes]:
    """The share of columns that agree."""
    return a + d, a + b + c + d


@_coefficient(
    "a/T",
    "罗素-拉奥系数",
    cited=message("russell_rao_cited", "Russell–Rao distance"),
    aliases=("russellrao",),
    axioms=frozenset({"triangle"}),
    note=message("russell_rao_note", "Equal rows are at 0 only if they are all 1."),
)
def russell_rao(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes]:
    """Only shared presence counts."""
    return a, a + b + c + d


@_coefficient(
    "2(a+d)/(2(a+d)+b+c)",
    "索卡尔-斯尼思系数",
    cited=message("sokal_sneath_cited", "Sokal–Sneath distance"),
    note=message("sokal_sneath_note", "SciPy's sokalsneath is anderberg."),
)
def sokal_sneath(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes]:
    """Matches count double."""
    return 2.0 * (a + d), 2.0 * (a + d) + b + c


@_coefficient(
    "(a+d)/(a+d+2(b+c))",
    "罗杰斯-谷本系数",
    cited=message("rogers_tanimoto_cited", "Rogers–Tanimoto distance"),
    aliases=("rogerstanimoto",),
    axioms=METRIC_AXIOMS,
)
def rogers_tanimoto(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes]:
    """Mismatches count double."""
    return a + d, a + d + 2.0 * (b + c)


@_coefficient(
    "a/(a+b+c)",
    "杰卡德系数",
    cited=message("jaccard_cited", "Jaccard distance"),
    aliases=("tanimoto",),
    axioms=METRIC_AXIOMS,
    note=ZERO_OVER_ZERO,
)
def jaccard(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes]:
    """A shared absence says nothing."""
    return a, a + b + c


@_coefficient(
    "2a/(2a+b+c)",
    "戴斯系数",
    cited=message("dice_cited", "Dice distance"),
    aliases=("sorensen",),
    note=ZERO_OVER_ZERO,
)
def dice(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes]:
    """Jaccard with shared presence counting double."""
    return 2.0 * a, 2.0 * a + b + c


@_coefficient(
    "a/(a+2(b+c))",
    "安德伯格系数",
    cited=message("anderberg_cited", "Anderberg distance"),
    axioms=METRIC_AXIOMS,
    note=ZERO_OVER_ZERO,
)
def anderberg(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes]:
    """Jaccard with mismatches counting double."""
    return a, a + 2.0 * (b + c)


@_coefficient(
    "a/√((a+b)(a+c))",
    "落合系数",
    cited=message("ochiai_cited", "Ochiai distance"),
    note=ZERO_OVER_ZERO,
)
def ochiai(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes]:
    """The cosine of yes/no rows."""
    return a, sqrt((a + b) * (a + c))


@_coefficient(
    "(a/(a+b) + a/(a+c))/2",
    "库尔钦斯基系数",
    cited=message("kulczynski2_cited", "Kulczynski's second distance"),
    note=ZERO_OVER_ZERO,
)
def kulczynski2(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes]:
    """The mean share of each row's presences that the other has too."""
    return a * (2.0 * a + b + c), 2.0 * (a + b) * (a + c)


@_coefficient(
    "(ad-bc)/(ad+bc)",
    "尤尔系数",
    cited=message("yule_cited", "Yule distance"),
    range=(0.0, 2.0),
    note=ZERO_OVER_ZERO,
)
def yule(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes]:
    """The odds ratio, mapped to -1..1."""
    return a * d - b * c, a * d + b * c


@_coefficient("(ad-bc)/(ad+bc)", "尤尔系数", range=(0.0, 2.0))
def lenient_yule(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes]:
    """Yule's with SciPy's rule, that the similarity at 0/0 is always 1. Not in the catalogue."""
    agreeing = where(b * c == 0.0, 1.0, a * d)
    return agreeing - b * c, agreeing + b * c


@_coefficient(
    "(a+d-b-c)/T",
    "哈曼系数",
    cited=message("hamann_cited", "Hamann distance"),
    range=(0.0, 2.0),
    axioms=METRIC_AXIOMS,
)
def hamann(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes]:
    """Matches less mismatches."""
    return a + d - b - c, a + b + c + d


@_coefficient(
    "(ad-bc)/√((a+b)(c+d)(a+c)(b+d))",
    "φ系数",
    cited=message("phi_cited", "the phi coefficient's distance"),
    range=(0.0, 2.0),
    note=ZERO_OVER_ZERO,
)
def phi(a: Lanes, b: Lanes, c: Lanes, d: Lanes) -> tuple[Lanes, Lanes]:
    """Pearson's correlation of yes/no rows."""
    return a * d - b * c, sqrt(((a + b) * (c + d)) * ((a + c) * (b + d)))


@inline
def _mismatches(pairs: Pairs) -> Lanes:
    a, b, c, d = counts(pairs)
    return (b + c) * pairs.constants[N_BITS] / (a + b + c + d) if pairs.pairwise else b + c


MEASURES = (
    Measure(
        "mismatches",
        _mismatches,
        formula="b+c",
        term="不匹配数",
        cited=message("mismatches_cited", "the number of mismatches"),
        takes="yes/no",
        axioms=METRIC_AXIOMS,
    ),
    dataclasses.replace(
        simple_matching,
        name="hamming",
        formula="(b+c)/T",
        term="汉明距离",
        cited=message("hamming_cited", "Hamming distance"),
        aliases=(),
    ),
    simple_matching,
    russell_rao,
    sokal_sneath,
    rogers_tanimoto,
    jaccard,
    dice,
    anderberg,
    ochiai,
    kulczynski2,
    yule,
    hamann,
    phi,
)
