"""The distances under many resamples at once, for measures that are sums over the columns.

A resample only says how often each column counts. So a sum over the columns, for all pairs and a
batch of resamples, is one matrix product.
"""

import functools
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from dendria._runtime.resources import run_tasks, spans
from dendria._types import Flags, Floats, Ints

_BLOCK_PAIRS, _BLOCK_COLUMNS = 128, 1024
_MOST_TERMS = 2**26
_VANISHING = 1e-12  # of a row's sum of squares; what is less than that is left over from rounding

_Part: TypeAlias = Callable[[Ints, Ints], Floats]
"""Given the two rows of some pairs, a line of values for each pair, with one for each resample."""


def _summed(term: Callable[[Floats, Floats], Floats], rows: Floats, counts: Floats) -> _Part:
    """The sum of a term of two cells, from blocks of columns that stay in the cache."""
    blocks = [slice(*span) for span in spans(0, len(counts), _BLOCK_COLUMNS)]
    return lambda first, second: functools.reduce(
        np.add, (term(rows[first, block], rows[second, block]) @ counts[block] for block in blocks)
    )


def _over_shared(
    values: Floats, counts: Floats, present: Flags, digest: Callable[[Floats], Floats]
) -> Floats:
    """Entry (i, j) is a digest of the sums of row j's values over the columns that row i has."""
    whole = values @ counts
    complete = digest(whole)
    if present.all():
        return np.broadcast_to(complete, (len(present), *complete.shape))
    found = np.empty((len(present), *complete.shape))
    for row, gaps in enumerate(~present):
        found[row] = digest(whole - values[..., gaps] @ counts[gaps]) if gaps.any() else complete
    return found


def _differences(term: Callable[[Floats], Floats], rows: Floats, counts: Floats) -> _Part:
    """The sum of a term of the differences, scaled up for columns that either row lacks."""
    present, total = rows == rows, counts[:, 0].sum()
    if present.all():
        return _summed(lambda x, y: term(x - y), rows, counts)
    sums = _summed(lambda x, y: np.fmax(term(x - y), 0), rows, counts)
    factors = _over_shared(present.astype(float), counts, present, lambda shared: total / shared)
    return lambda first, second: sums(first, second) * factors[first, second]


def _cosines(is_centred: bool, rows: Floats, counts: Floats) -> _Part:
    """The cosine, or Pearson's r, over the columns that both rows have."""
    present = rows == rows
    cells = np.nan_to_num(rows - np.nanmean(rows, axis=1, keepdims=True) if is_centred else rows)
    noise = _VANISHING * (cells**2).sum(axis=1, keepdims=True)

    def centre_and_length(sums: Floats) -> Floats:
        centre = is_centred * sums[1] / np.sqrt(sums[0])  # the mean, times the root of the count
        squares = sums[2] - centre**2
        return np.stack([centre, np.sqrt(np.where(squares > noise, squares, np.nan))], axis=1)

    moments = _over_shared(np.stack([present, cells, cells**2]), counts, present, centre_and_length)
    products = _summed(np.multiply, cells, counts)

    def part(first: Ints, second: Ints) -> Floats:
        both = moments[first, second] * moments[second, first]
        return np.asarray((products(first, second) - both[:, 0]) / both[:, 1])

    return part


_squares = functools.partial(_differences, np.square)

SUMMED: dict[str, tuple[Callable[[Floats, Floats], _Part], Callable[[Floats], Floats]]] = {
    "euclidean": (_squares, np.sqrt),
    "sqeuclidean": (_squares, np.asarray),
    "manhattan": (functools.partial(_differences, np.abs), np.asarray),
    "cosine": (functools.partial(_cosines, False), lambda cosine: 1 - cosine),
    "correlation": (functools.partial(_cosines, True), lambda r: 1 - r),
    "abs_correlation": (functools.partial(_cosines, True), lambda r: 1 - np.abs(r)),
}
"""For each such measure, its sums, and the distance that follows from them."""


def is_long(rows: Floats) -> bool:
    """Whether one batch is work for all threads. As one task, it would keep Ctrl-C waiting."""
    return len(rows) * rows.size > _MOST_TERMS


def resampled_distances(measure: str, rows: Floats, counts: Floats) -> Floats:
    """A line of condensed distances for each column of counts; NaN for a pair that has none."""
    sums_of, to_distance = SUMMED[measure]
    first, second = np.triu_indices(len(rows), 1)
    distances = np.empty((counts.shape[1], len(first)))
    quietly = np.errstate(invalid="ignore", divide="ignore")
    part = quietly(sums_of)(rows, counts)

    @quietly
    def fill(pairs: slice) -> None:
        distances[:, pairs] = to_distance(part(first[pairs], second[pairs])).T

    blocks = [slice(*span) for span in spans(0, len(first), _BLOCK_PAIRS)]
    if is_long(rows):
        run_tasks(fill, blocks)
    else:
        for block in blocks:
            fill(block)
    return distances
