"""The columns that set each cluster apart, in the user's own units.

A feature's strength is the correlation of a column, or of having one category, with being in the
cluster. That follows from sums over the clusters, which are taken for a block of columns at a time.
"""

import functools
from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np

from dendria._analysis.terms import Terms
from dendria._distances.datasets import BitRows, Dataset
from dendria._messages import Message, Wording, message
from dendria._runtime.resources import spans
from dendria._table import Column
from dendria._table.units import Units
from dendria._text.display import percent
from dendria._types import Array, Floats, Ints

_NEGLIGIBLE = 0.25  # of the strength of a cluster's first feature
_ROUNDING = 1e-9
_CELLS_AT_ONCE = 2**19

_HIGH = Wording("feature_high", "high, mean {mean} (overall {overall})")
_LOW = Wording("feature_low", "low, mean {mean} (overall {overall})")
_LATE = Wording("feature_late", "later, mean {mean} (overall {overall})")
_EARLY = Wording("feature_early", "earlier, mean {mean} (overall {overall})")
_FEATURE = Wording("feature", "{column}: {detail}")

_STRENGTH, _VALUE, _OVERALL, _LEVEL, _PLACE = range(5)
"""The layers of a block of contrasts, each with a line for each cluster and an entry per column."""


class Feature(NamedTuple):
    """One way in which a cluster differs from the other rows.

    Attributes
    ----------
    column
        The column's name.
    level : str or None
        The category in question; None for a numeric column.
    value, overall : float
        The mean in the cluster and in all rows; or the share of rows with that category.
    strength : float
        The correlation with being in the cluster, from -1 to 1, which compares across kinds.
    text : str
        All this in a few words.
    """

    column: Hashable
    level: str | None
    value: float
    overall: float
    strength: float
    text: Message

    @property
    def detail(self) -> Message:
        """The text without the column's name."""
        detail: Message = self.text.values["detail"]
        return detail


def features_of(
    data: Dataset, labels: Ints, n_features: int, units: Units
) -> list[tuple[Feature, ...]]:
    """Each cluster's strongest features. Stored distances have no columns, and so give none."""
    k = int(labels.max()) + 1
    if k == 0 or n_features == 0 or data.n_columns == 0:
        return [()] * k
    best = np.empty((5, k, 0))
    for block in _contrasts(data, labels + 1, k + 1):
        best = _strongest(np.concatenate([best, block], axis=2), n_features)
    features, terms_at = [], functools.cache(functools.partial(_terms, data, units))
    for found in best.transpose(1, 2, 0):
        strengths = np.abs(found[:, _STRENGTH])
        telling = found[strengths > max(_NEGLIGIBLE * strengths[0], _ROUNDING)].tolist()
        features.append(tuple(_feature(terms_at(int(place)), *facts) for *facts, place in telling))
    return features


def _strongest(contrasts: Floats, count: int) -> Floats:
    """Each cluster's strongest contrasts, in order. Of equals, the earlier column comes first."""
    strengths = np.abs(contrasts[_STRENGTH])
    if strengths.shape[1] > count:  # most columns are among no cluster's best, and need no sorting
        matters = (strengths >= np.partition(strengths, -count)[:, -count, None]).any(axis=0)
        contrasts, strengths = contrasts[..., matters], strengths[:, matters]
    order = np.lexsort((contrasts[_PLACE], -strengths))[:, :count]
    return np.take_along_axis(contrasts, order[None], axis=2)


def _contrasts(data: Dataset, groups: Ints, n_groups: int) -> Iterator[Floats]:
    """Blocks that cover all columns. Group 0 is the rows in no cluster."""
    width = max(1, _CELLS_AT_ONCE // len(groups))
    if (table := data.table) is not None:
        is_numeric = np.array(table.kinds) == "numeric"
        numeric = np.flatnonzero(is_numeric)
        for start, stop in spans(0, len(numeric), width):
            places = numeric[start:stop]
            yield _of_numbers(table.values[:, places], places, groups, n_groups)
        for place in np.flatnonzero(~is_numeric).tolist():
            yield from _of_categories(table.values[:, place], place, groups, n_groups)
    elif isinstance(data, BitRows):
        for start, stop in spans(0, data.n_columns, width):
            places = np.arange(start, stop)
            bits = (data.bits.packed[:, places // 8] >> (7 - places % 8)) & 1
            yield _as_shares(_of_numbers(bits, places, groups, n_groups))
    else:
        yield from _of_sparse(data.cells().values.tocsc(), groups, n_groups)


def _of_numbers(cells: Array, places: Ints, groups: Ints, n_groups: int) -> Floats:
    cells, columns = np.array(cells.T, float, order="C"), np.arange(len(places))[:, None]
    present = cells == cells
    # Measured from its least cell and in units of its range, a column loses no digits.
    origins = np.nan_to_num(np.fmin.reduce(cells, axis=1))
    cells = np.where(present, cells - origins[:, None], 0)
    units = np.where(cells.any(axis=1), cells.max(axis=1), 1)
    cells /= units[:, None]
    sums, counts = (_sums(of, groups, columns, (n_groups, len(places))) for of in (cells, present))
    block = _compared(sums, counts, np.einsum("ij,ij->i", cells, cells), places)
    block[[_VALUE, _OVERALL]] = block[[_VALUE, _OVERALL]] * units + origins
    return block


def _of_categories(cells: Array, place: int, groups: Ints, n_groups: int) -> Iterator[Floats]:
    """One column, by the category that is most over-represented in each cluster."""
    present = cells == cells
    if not present.any():
        return
    levels, groups = cells[present].astype(np.int64), groups[present]
    counts, best = np.bincount(groups, minlength=n_groups)[:, None], np.zeros((5, n_groups - 1, 1))
    for start, stop in spans(0, levels.max() + 1, max(1, _CELLS_AT_ONCE // n_groups)):
        inside = (levels >= start) & (levels < stop)
        sums = _sums(None, groups[inside], levels[inside] - start, (n_groups, stop - start))
        block = _compared(sums, counts, sums.sum(axis=0), place)
        block[_LEVEL] = np.arange(start, stop)
        both = np.concatenate([best, block], axis=2)
        best = np.take_along_axis(both, both[_STRENGTH].argmax(axis=1)[None, :, None], axis=2)
    yield best


def _of_sparse(matrix: Any, groups: Ints, n_groups: int) -> Iterator[Floats]:
    counts = np.bincount(groups, minlength=n_groups)[:, None]
    for start, stop in spans(0, matrix.shape[1], max(1, _CELLS_AT_ONCE // n_groups)):
        stored, width = slice(matrix.indptr[start], matrix.indptr[stop]), stop - start
        cells = matrix.data[stored].astype(float)
        columns = np.repeat(np.arange(width), np.diff(matrix.indptr[start : stop + 1]))
        sums = _sums(cells, groups[matrix.indices[stored]], columns, (n_groups, width))
        yield _compared(sums, counts, np.bincount(columns, cells**2, width), np.arange(start, stop))


def _sums(cells: Array | None, groups: Ints, columns: Ints, shape: tuple[int, int]) -> Array:
    """The total of the cells, or without cells their number, in each group and column."""
    bins = (groups * shape[1] + columns).ravel()
    weights = None if cells is None else cells.ravel()
    return np.bincount(bins, weights, shape[0] * shape[1]).reshape(shape)


def _compared(sums: Array, counts: Array, squares: Array, places: Ints | int) -> Floats:
    """A block of contrasts, from each group's sums and counts and each column's sum of squares."""
    total = np.maximum(counts.sum(axis=0), 1)
    overall = sums.sum(axis=0) / total
    variance = squares / total - overall**2
    variance[variance <= 1e-14 * overall**2] = np.inf  # a constant column, but for rounding
    sums, counts = sums[1:], counts[1:]
    means = sums / np.maximum(counts, 1)
    strength = (means - overall) * np.sqrt(counts / np.maximum(total - counts, 1) / variance)
    return np.array(np.broadcast_arrays(strength, means, overall, 0, places), float)


def _as_shares(block: Floats) -> Floats:
    """Contrasts of bits, as those of whichever of 0 and 1 is over-represented."""
    has_ones = block[_STRENGTH] > 0
    block[[_VALUE, _OVERALL]] = np.abs(~has_ones - block[[_VALUE, _OVERALL]])
    block[_STRENGTH], block[_LEVEL] = np.abs(block[_STRENGTH]), has_ones
    return block


def _terms(data: Dataset, units: Units, place: int) -> Terms:
    if data.table is not None:
        return Terms.of(data.table, place, units)
    if isinstance(data, BitRows):
        return Terms(Column(place, "asymmetric_binary", ("0", "1")))
    return Terms(Column(place, "numeric"))


def _feature(terms: Terms, strength: float, value: float, overall: float, place: float) -> Feature:
    level = 1 if terms.is_flag else int(place)
    if terms.is_amount:
        low, high = (_EARLY, _LATE) if terms.column.is_date else (_LOW, _HIGH)
        difference = value - overall
        detail = (high if strength > 0 else low)(
            mean=terms.amount(value, difference), overall=terms.amount(overall, difference)
        )
    else:
        detail = message(
            "feature_level",
            "{level} in {share} (overall {overall})",
            level=terms.level(level),
            share=percent(value),
            overall=percent(overall),
        )
    return worded(terms, level, value, overall, strength, detail)


def worded(
    terms: Terms, level: int, value: float, overall: float, strength: float, detail: Message
) -> Feature:
    """The feature that says this of a column. A numeric one has no `level`, whatever is given."""
    name, levels = terms.column.name, terms.column.levels
    text = _FEATURE(column=name, detail=detail)
    return Feature(name, levels[level] if levels else None, value, overall, strength, text)
