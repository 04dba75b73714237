"""The measure and the method that suit the form of some data, where the user has not named them.

What depends on the rows themselves is in `learning`.
"""

import dataclasses
import functools
import math
import re
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from dendria._analysis.advice import has_missing, wild_cell
from dendria._distances.spaces import holds_distances
from dendria._errors import InputError
from dendria._measures.catalogue import find_measure
from dendria._measures.families.balanced import Balanced
from dendria._measures.families.gower import Gower
from dendria._measures.families.minkowski import Minkowski
from dendria._measures.packed import PackedBits
from dendria._measures.scaling import without_wild_cells
from dendria._table import Table
from dendria._tree.linkages import Flexible
from dendria._types import Data

AUTO: Any = "auto"

_EMBEDDING_COLUMNS = 32
_MOSTLY = 0.9
_SAMPLE = 2000
_NUMBER = re.compile(r"\d+")
_TAKING_WEIGHTS: dict[str, Callable[[Any], Any]] = {
    "euclidean": functools.partial(Minkowski, 2),
    "manhattan": functools.partial(Minkowski, 1),
    "chebyshev": functools.partial(Minkowski, math.inf),
    "gower": Gower,
    "balanced": Balanced,
}


class Choice(NamedTuple):
    """A setting, and why it has this value."""

    value: Any
    reason: str


def asked(value: Any) -> Choice:
    """What the user said."""
    return Choice(value, "as asked")


def choose_measure(data: Data, metric: Any, scale: Any, missing: Any) -> dict[str, Choice]:
    """Settle `metric`, `scale` and `missing`; none of them if the data is distances already."""
    if holds_distances(data):
        if not (metric == missing == AUTO and scale in (AUTO, None)):
            raise InputError(
                "The data holds distances already, so there is nothing to measure or scale. "
                "Leave those options out, or read it as ordinary rows."
            )
        return {}
    chosen = _metric_for(data, scale) if metric == AUTO else asked(metric)
    takes = None if callable(chosen.value) else find_measure(chosen.value).takes
    if takes == "mixed" and find_measure(chosen.value).to_points:
        scaling = Choice(None, "the balanced distance divides each column by its range")
        gaps = Choice("pairwise", "a missing cell is filled in from the rows most alike")
    elif takes == "mixed":
        scaling = Choice(None, "Gower divides each column by its range")
        gaps = Choice("pairwise", "Gower uses the columns that both rows have")
    else:
        scaling = _scale_for(data, chosen.value, takes)
        gaps = Choice("raise", "no cell is missing")
        if has_missing(data) and chosen.value == "chord":
            gaps = Choice("raise", "rows with a missing cell are set aside")
        elif has_missing(data):
            gaps = Choice(
                "pairwise", "some cells are missing, so a pair uses the columns it shares"
            )
    return {
        "metric": chosen,
        "scale": scaling if scale == AUTO else asked(scale),
        "missing": gaps if missing == AUTO else asked(missing),
    }


def _metric_for(data: Data, scale: Any) -> Choice:
    if isinstance(data, PackedBits):
        return Choice("jaccard", "these are fingerprints, in which a shared 0 says little")
    if not isinstance(data, Table):
        return Choice("cosine", "the rows are sparse, like word weights, so their direction counts")
    for name, kind in zip(data.names, data.kinds, strict=True):
        if kind != "numeric":
            return Choice("gower", f"column {name!r} is not numeric")
    if scale in (AUTO, None) and is_embedding(data):
        return Choice("cosine", "the columns look like an embedding, in which direction counts")
    return Choice("euclidean", "every column is numeric")


def is_embedding(table: Table) -> bool:
    """Many numbered columns of signed fractions, nearly all of one spread."""
    stems = {_NUMBER.sub("", str(name)) for name in table.names}
    if len(table.names) < _EMBEDDING_COLUMNS or len(stems) > 1 or table.values.dtype.kind != "f":
        return False
    sample = table.values[:: 1 + len(table) // _SAMPLE].astype(float)
    sample = sample[(np.abs(sample) > 0).any(axis=1)]  # empty rows and rows of zeros say nothing
    is_complete = np.isfinite(sample).all(axis=1)
    if (
        is_complete.sum() <= _MOSTLY * len(sample)
        or not 0.2 < ((sample := sample[is_complete]) < 0).mean() < 0.8
    ):
        return False
    narrow, wide = np.quantile(np.ptp(sample, axis=0), [0.1, 0.9])
    return bool((sample % 1 != 0).mean() > _MOSTLY and wide <= 4 * narrow)


def _scale_for(data: Data, metric: Any, takes: str | None) -> Choice:
    name = None if callable(metric) else find_measure(metric).name
    if name in ("euclidean", "sqeuclidean", "manhattan", "chebyshev", "minkowski"):
        if not isinstance(data, Table):
            return Choice(None, "sparse rows stay as they are")
        if is_embedding(data):
            return Choice(None, "the columns of an embedding share one unit")
        if wild := wild_cell(data, without_wild_cells):
            return Choice("trimmed_range", f"so that neither units nor wild cells decide. {wild}")
        return Choice("range", "so that no column's unit decides")
    if takes == "yes/no" or name == "mahalanobis":
        return Choice(None, f"{name} does not depend on units")
    return Choice(None, f"{name or 'a function'} takes the values as they are")


def asks_for_diana(method: str | None, has_linkage: bool, has_split: bool) -> bool:
    """Whether these arguments call for DIANA. Those that contradict each other are refused."""
    if method not in (None, "agnes", "diana"):
        raise InputError(f"method must be 'agnes' or 'diana', not {method!r}.")
    wants_diana = method == "diana" or has_split
    if wants_diana and (method == "agnes" or has_linkage):
        raise InputError("A linkage belongs to method='agnes', and a split to method='diana'.")
    return wants_diana


def choose_method(usual_linkage: Choice, given: dict[str, Any]) -> dict[str, Choice]:
    """Settle `method`, and `linkage` or `split`. `given` holds those that the user gave."""
    if asks_for_diana(given.get("method"), "linkage" in given, "split" in given):
        chosen = {
            "method": asked("diana"),
            "split": Choice("splinter", "Kaufman and Rousseeuw's rule"),
        }
    else:
        usual = Choice("agnes", "the usual method: it merges from the rows up")
        chosen = {"method": usual, "linkage": usual_linkage}
    return chosen | {name: asked(value) for name, value in given.items()}


def linkage_for(data: Data, metric: Any, by_height: bool) -> Choice:
    """The linkage that suits a measure, or stored distances if that is None."""
    if by_height:
        return Choice("average", "its heights are distances, so a threshold has a plain meaning")
    if isinstance(data, Table) and metric is not None and not callable(metric):
        measure = find_measure(metric)
        if measure.to_points or not has_missing(data):
            if "euclidean" in measure.axioms:
                return Choice("ward", "it finds compact clusters, and did best on labelled data")
            if measure.geometry is not None and not measure.geometry.rooted:
                return Choice("average", "it suits this measure, and needs no matrix")
    reason = "close to average, but less given to peeling off stray rows"
    return Choice(Flexible(-0.05, by_size=True), reason)


def weighted(metric: Any, weights: dict[Hashable, float]) -> Any:
    """A measure with these weights for its columns."""
    if isinstance(metric, Minkowski | Gower | Balanced) and metric.weights is None:
        return dataclasses.replace(metric, weights=weights)
    name = find_measure(metric).name if isinstance(metric, str) else None
    if name not in _TAKING_WEIGHTS:
        raise InputError(
            f"This measure takes no further weights. Leave them out, or use one of "
            f"{', '.join(_TAKING_WEIGHTS)}."
        )
    return _TAKING_WEIGHTS[name](weights)
