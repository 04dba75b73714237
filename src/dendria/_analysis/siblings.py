"""Telling apart clusters that differ from the other rows in the same ways.

Two parts of one branch may both be "high in spend", and differ from each other only in a column
that is among the strongest features of neither. Each then gets that column, with the other's value.
"""

from collections.abc import Sequence

import numpy as np

from dendria._analysis.features import Feature, worded
from dendria._analysis.statistics import Statistics, statistics_of
from dendria._messages import Wording, message
from dendria._table import Table
from dendria._table.units import Units
from dendria._text.display import percent
from dendria._types import Floats, Ints

MOST_TOLD_APART = 60  # clusters
_MOST_STATISTICS = 300  # columns and categories
_CLEAR = 0.5  # the correlation that a difference of 1.15 standard deviations gives
_WELL_TOLD = 0.75  # of the best correlation

_HIGHER = Wording("sibling_higher", "higher than {sibling}, mean {mean} against {other}")
_LOWER = Wording("sibling_lower", "lower than {sibling}, mean {mean} against {other}")
_LATER = Wording("sibling_later", "later than {sibling}, mean {mean} against {other}")
_EARLIER = Wording("sibling_earlier", "earlier than {sibling}, mean {mean} against {other}")


def with_siblings_told_apart(
    features: Sequence[tuple[Feature, ...]],
    table: Table,
    labels: Ints,
    units: Units,
    names: Sequence[str],
    n_features: int,
) -> list[tuple[Feature, ...]]:
    """The features, of which one gives way wherever they would fit another cluster as well."""
    told = list(features)
    size = sum(len(column.levels) or 1 for column in table.columns)
    if n_features < 2 or len(told) <= 2 or not 0 < size <= _MOST_STATISTICS:
        return told
    statistics = list(statistics_of(table, labels, units))
    columns = [each.terms.column.name for each in statistics]
    for cluster, listed in enumerate(features):
        differences = _differences(statistics, cluster)
        is_listed = np.array([any(f.column == name for f in listed) for name in columns])
        best, shown = differences.max(axis=0), differences[is_listed].max(axis=0, initial=0)
        reads_alike = np.array([_gist(other) == _gist(listed) for other in features])
        is_confused = (best >= _CLEAR) & (reads_alike | (shown < _WELL_TOLD * best))
        if is_confused.any():
            sibling = int(np.where(is_confused, shown, np.inf).argmin())
            telling = statistics[differences[:, sibling].argmax()]
            contrast = _contrast(telling, cluster, sibling, names[sibling])
            others = [feature for feature in listed if feature.column != contrast.column]
            chosen = [*others[: n_features - 1], contrast]
            told[cluster] = tuple(sorted(chosen, key=lambda feature: -abs(feature.strength)))
    return told


def _gist(features: tuple[Feature, ...]) -> set[object]:
    return {(feature.column, feature.level, feature.strength > 0) for feature in features}


def _differences(statistics: Sequence[Statistics], cluster: int) -> Floats:
    """For each statistic and each other cluster, its correlation with being in this one instead.

    The two count as equally large. Of categories, only those that are commoner here have a say.
    """
    means = np.array([each.means[:-1] for each in statistics])
    # A single row has no spread of its own, and would look sharply apart in every column.
    spreads = np.array([np.nan_to_num(s.deviations[:-1], nan=s.deviations[-1]) for s in statistics])
    differences = np.nan_to_num(means[:, [cluster]] - means)
    lengths = np.hypot(differences, np.sqrt(2) * np.hypot(spreads[:, [cluster]], spreads))
    is_category = np.array([[each.terms.column.kind != "numeric"] for each in statistics])
    sizes = np.where(is_category, differences.clip(0), np.abs(differences))
    return np.asarray(np.divide(sizes, lengths, out=np.zeros_like(sizes), where=lengths > 0))


def _contrast(statistics: Statistics, cluster: int, sibling: int, name: str) -> Feature:
    terms, level, counts, means, deviations, _ = statistics
    value, other, overall = means[[cluster, sibling, -1]].tolist()
    if level is None:
        falling, rising = (_EARLIER, _LATER) if terms.column.is_date else (_LOWER, _HIGHER)
        detail = (rising if value > other else falling)(
            sibling=name,
            mean=terms.amount(value, value - other),
            other=terms.amount(other, value - other),
        )
    else:
        detail = message(
            "sibling_share",
            "{level} in {share}, against {other} in {sibling}",
            level=terms.level(level),
            share=percent(value),
            other=percent(other),
            sibling=name,
        )
    inside, total = counts[cluster], counts[-1]
    weight = np.sqrt(inside / (total - inside) * total / (total - 1))
    strength = float((value - overall) / deviations[-1] * weight)
    return worded(terms, level or 0, value, overall, strength, detail)
