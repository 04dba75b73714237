"""Every measure by name. The entries themselves stand beside their formulas, in `families`."""

from collections.abc import Callable
from typing import Any, TypeAlias

from dendria._errors import InputError, suggestion
from dendria._measures.families import (
    angles,
    balanced,
    compositional,
    gower,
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

CATALOGUE: dict[str, Measure] = {
    measure.name: measure
    for family in (minkowski, quadratic, angles, compositional, gower, balanced, yes_no)
    for measure in family.MEASURES
}

_BY_ANY_NAME = {
    name: measure
    for measure in CATALOGUE.values()
    for name in (measure.name, *measure.aliases, measure.term.lower())
}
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
    name = str(metric).strip().lower().replace("-", "_").replace(" ", "_")
    if name in _BY_ANY_NAME:
        return _BY_ANY_NAME[name]
    advice = _ADVICE.get(name) or suggestion(metric, CATALOGUE, _BY_ANY_NAME)
    raise InputError(
        "unknown_measure",
        "There is no measure named {given!r}. {advice}",
        given=metric,
        advice=advice,
    )


def measure_of(metric: Metric) -> Measure | None:
    """Do as `find_measure`; but a user's function has no entry."""
    return None if callable(metric) else find_measure(metric)
