"""SciPy's metric names and keywords, as dendria's measures."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from dendria._errors import InputError, suggestion
from dendria._measures.catalogue import CATALOGUE, Metric
from dendria._measures.encoder import Encoder
from dendria._measures.families import yes_no
from dendria._measures.families.minkowski import Minkowski
from dendria._measures.weights import weights_for
from dendria._messages import message
from dendria._types import Array, Sparse
from dendria.compat import _variants as variants

Rows: TypeAlias = Array | Sparse
"""Rows as SciPy and scikit-learn take them: without names, and in columns by position."""

_ALIASES = {
    "braycurtis": (),
    "canberra": (),
    "chebyshev": ("chebychev", "cheby", "cheb", "ch"),
    "cityblock": ("cblock", "cb", "c"),
    "correlation": ("co",),
    "cosine": ("cos",),
    "dice": (),
    "euclidean": ("euclid", "eu", "e"),
    "hamming": ("matching", "hamm", "ha", "h"),
    "jaccard": ("jacc", "ja", "j"),
    "jensenshannon": ("js",),
    "mahalanobis": ("mahal", "mah"),
    "minkowski": ("mi", "m", "pnorm"),
    "rogerstanimoto": (),
    "russellrao": (),
    "seuclidean": ("se", "s"),
    "sokalsneath": (),
    "sqeuclidean": ("sqe", "sqeuclid"),
    "yule": (),
}
NAMES = {alias: name for name, aliases in _ALIASES.items() for alias in (name, *aliases)}
"""The main name for each of SciPy's names."""

_IN_PYTHON = "test_"  # before a name, it makes SciPy call its own function for each pair
_KEYWORDS = {name: {"w"} for name in _ALIASES} | {
    "jensenshannon": set(),
    "mahalanobis": {"VI"},
    "minkowski": {"p", "w"},
    "seuclidean": {"V"},
}
_POWERS = {"cityblock": 1, "euclidean": 2, "chebyshev": math.inf, "minkowski": 2}
_COEFFICIENTS = {
    "dice": yes_no.dice,
    "jaccard": yes_no.jaccard,
    "rogerstanimoto": yes_no.rogers_tanimoto,
    "russellrao": yes_no.russell_rao,
    "sokalsneath": yes_no.anderberg,
    "yule": yes_no.lenient_yule,
}


def given(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords without the arrays that are None, which stands for their default."""
    return {k: v for k, v in keywords.items() if v is not None or k not in ("w", "V", "VI")}


def name_of(metric: Any, keywords: Mapping[str, Any]) -> str | None:
    """The main name of a metric. None for a function that has to be called for each pair."""
    if callable(metric):
        is_scipys = getattr(metric, "__module__", None) == "scipy.spatial.distance"
        name = NAMES.get(metric.__name__) if is_scipys else None
        return name if name and given(keywords).keys() <= _KEYWORDS[name] else None
    if not isinstance(metric, str):
        raise TypeError(
            message(
                "scipy_metric_type",
                "metric must be a name or a function, not {given!r}.",
                given=metric,
            )
        )
    if (name := NAMES.get(metric.lower().removeprefix(_IN_PYTHON))) is None:
        raise InputError(
            "scipy_unknown_metric",
            "SciPy has no metric named {given!r}. {remedy}",
            given=metric,
            remedy=suggestion(metric, _ALIASES),
        )
    if unknown := given(keywords).keys() - _KEYWORDS[name]:
        raise TypeError(
            message(
                "scipy_unknown_keyword",
                "The metric {name} takes no keyword {keyword!r}.",
                name=name,
                keyword=min(unknown),
            )
        )
    return name


def means_function(metric: Any) -> bool:
    """Whether SciPy would call a Python function for each pair, and not its compiled loop."""
    return callable(metric) or metric.lower().startswith(_IN_PYTHON)


def translate(
    name: str, keywords: Mapping[str, Any], *sets: Rows
) -> tuple[Encoder, tuple[Rows, ...]]:
    """The Encoder that does what SciPy does to these sets of rows, and the rows to give it."""
    if name == "seuclidean" and keywords.get("V") is None:
        return Encoder("euclidean", "zscore"), sets
    if name in _COEFFICIENTS or name == "hamming":
        # Other cells stay as they are, for a wider formula or to be refused.
        reads_as_yes_no = _is_yes_no if name in ("dice", "hamming") else _is_finite
        if all(reads_as_yes_no(_cells(rows)) for rows in sets):
            sets = tuple(rows.astype(bool, copy=False) for rows in sets)
    return Encoder(_metric(name, keywords, sets)), sets


def _metric(name: str, keywords: Mapping[str, Any], sets: Sequence[Rows]) -> Metric:
    n_columns, w = sets[0].shape[1], keywords.get("w")
    if name in _POWERS:
        return Minkowski(keywords.get("p", _POWERS[name]), w)
    if name == "seuclidean":
        return variants.standardised_euclidean(keywords["V"], n_columns)
    if name == "mahalanobis" and keywords.get("VI") is not None:
        return variants.mahalanobis(keywords["VI"])
    plain = _COEFFICIENTS.get(name) or CATALOGUE[name]
    is_wider = (plain.takes == "yes/no" and any(rows.dtype != bool for rows in sets)) or (
        name == "braycurtis" and any(rows.min() < 0 for rows in sets)
    )
    if w is None and not is_wider:
        return plain
    if name == "dice" and w is not None and is_wider:
        # There SciPy counts a column with two unequal amounts both as a match and as a mismatch.
        raise InputError(
            "scipy_weighted_dice",
            "With weights, dice takes only the cells 0 and 1. Pass rows != 0.",
        )
    weights = weights_for(w, range(n_columns))
    if name in _COEFFICIENTS:
        return variants.coefficient(_COEFFICIENTS[name], weights)
    if name in ("cosine", "correlation"):
        return variants.angle(plain, weights)
    return {
        "braycurtis": variants.bray_curtis,
        "canberra": variants.canberra,
        "hamming": variants.hamming,
        "sqeuclidean": variants.squared_euclidean,
    }[name](weights)


def _cells(rows: Rows) -> Any:
    return rows if isinstance(rows, np.ndarray) else rows.data


def _is_yes_no(cells: Any) -> bool:
    return cells.dtype == bool or bool(((cells == 0) | (cells == 1)).all())


def _is_finite(cells: Any) -> bool:
    return cells.dtype.kind != "f" or bool(np.isfinite(cells).all())
