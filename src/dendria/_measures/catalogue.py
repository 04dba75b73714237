"""Every measure by name. The entries themselves stand beside their formulas, in `families`."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

from dendria._errors import InputError, suggestion
from dendria._measures.families import (
    angles,
    balanced,
    compositional,
    gower,
    haversine,
    levenshtein,
    minkowski,
    quadratic,
    yes_no,
)
from dendria._measures.measure import Measure
from dendria._messages import Argument, message
from dendria._types import Floats

Parametric: TypeAlias = (
    minkowski.Minkowski
    | quadratic.Mahalanobis
    | quadratic.Quadratic
    | gower.Gower
    | balanced.Balanced
)
"""The measures that take parameters."""

Metric: TypeAlias = str | Parametric | Callable[[Floats, Floats], Any] | Measure

_FAMILIES = (
    minkowski,
    quadratic,
    angles,
    compositional,
    haversine,
    levenshtein,
    gower,
    balanced,
    yes_no,
)

CATALOGUE: dict[str, Measure] = {
    measure.name: measure for family in _FAMILIES for measure in family.MEASURES
}

OTHER_TERMS = {
    "euclidean": ("欧几里得", "欧式"),
    "sqeuclidean": ("欧氏平方", "平方欧式"),
    "manhattan": ("绝对值", "绝对", "街区", "城市街区"),
    "mahalanobis": ("马哈拉诺比斯",),
    "cosine": ("夹角余弦",),
    "correlation": ("皮尔逊", "皮尔逊相关"),
    "spearman": ("斯皮尔曼",),
    "canberra": ("堪培拉",),
    "jaccard": ("雅卡尔",),
    "haversine": ("球面", "半正矢"),
    "levenshtein": ("莱文斯坦",),
    "minkowski": ("闵可夫斯基", "闵氏", "明氏", "明考斯基"),
    "quadratic": ("统计",),
    "seuclidean": ("标准化", "标准化欧氏"),
}
"""Chinese names beside the entries' own. The last three need parameters, and so get advice."""


@functools.lru_cache
def _stem(name: str) -> str:
    """A name in one spelling, and without the Chinese for "distance" or "coefficient"."""
    spelled = name.strip().lower().replace("-", "_").replace(" ", "_")
    return spelled.removesuffix("距离").removesuffix("系数").removesuffix("_")


_MAIN_NAMES = {
    _stem(name): measure.name
    for measure in CATALOGUE.values()
    for name in (measure.name, *measure.aliases, measure.term)
} | {term: name for name, terms in OTHER_TERMS.items() for term in terms}
_ADVICE = {
    "minkowski": message(
        "minkowski_advice",
        "It needs a power: pass metric=dendria.Minkowski(p).",
        shell="It needs a power, as in --metric minkowski --p 3.",
    ),
    "quadratic": message(
        "quadratic_advice",
        "It needs a matrix: pass metric=dendria.Quadratic(A).",
        shell="It needs a matrix, which the command cannot take. Try --metric mahalanobis.",
    ),
    "seuclidean": message(
        "seuclidean_advice",
        "Pass {metric} with {scale}.",
        metric=Argument("metric", "euclidean"),
        scale=Argument("scale", "zscore"),
    ),
    "nan_euclidean": message(
        "nan_euclidean_advice",
        "Give dendria.agnes metric='euclidean' with missing='pairwise'.",
        shell="Pass --metric euclidean with --missing pairwise.",
    ),
    "precomputed": message(
        "precomputed_advice",
        "Pass dendria.Distances.from_square(matrix) as the data.",
        shell="Give the matrix as the file, with --distances and without --metric.",
    ),
    "sokalsneath": message(
        "sokalsneath_advice",
        "SciPy's sokalsneath is 'anderberg' here; 'sokal_sneath' is different.",
    ),
}


def find_measure(metric: Metric) -> Measure:
    """The entry for a name, an alias or a measure with parameters."""
    if isinstance(metric, Measure):
        return metric
    if isinstance(metric, Parametric):
        return metric.measure()
    name = _MAIN_NAMES.get(stem := _stem(str(metric)), stem)
    if name in CATALOGUE:
        return CATALOGUE[name]
    advice = _ADVICE.get(name) or suggestion(metric, CATALOGUE, _MAIN_NAMES)
    raise InputError(
        "unknown_measure",
        "There is no measure named {given!r}. {advice}",
        given=metric,
        advice=advice,
    )


def compares_texts(metric: Metric) -> bool:
    """Whether this names a measure of texts. Any other name may be given, known or not."""
    measure = CATALOGUE.get(_MAIN_NAMES.get(_stem(metric), "")) if isinstance(metric, str) else None
    return measure is not None and measure.takes == "text"


def measure_of(metric: Metric) -> Measure | None:
    """Do as `find_measure`; but a user's function has no entry."""
    return None if callable(metric) else find_measure(metric)
