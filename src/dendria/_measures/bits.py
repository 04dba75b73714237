"""Yes/no rows as bits, 64 columns to a word, and the one kernel that counts them.

A complete row is its number of ones followed by its words. Only the ones that two rows share are
counted: the other three counts follow. A row with missing cells is its words followed by words
that flag the cells that it has.
"""

from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._jit import inline
from dendria._jit.lanes import Lanes, bits_of, count_bits, from_bits, to_float
from dendria._measures.bit_slices import count_shared_ones, slicing_pays
from dendria._measures.blocks import (
    HeadStart,
    Pairs,
    block_function,
    fold,
    head_start_of,
    no_head_start,
    raw_cells,
)
from dendria._measures.cells import MISSING_REMEDY, Cells, PackedBits, no_shared_column
from dendria._measures.measure import Comparison, Encoded, Measure
from dendria._measures.sparse import encode_sparse
from dendria._messages import Argument, message
from dendria._table.column import DECLARING, EXCLUDING
from dendria._types import Array, Floats

N_BITS, WANTS_SIMILARITY = range(2)
"""Places in the constants."""

_WORD_COST = 3
_NOT_YES_NO_REMEDY = message(
    "declare_yes_no",
    "Declare it symmetric_binary or asymmetric_binary ({declaring}), leave it out ({excluding}), "
    "or use {gower}.",
    declaring=DECLARING,
    excluding=EXCLUDING,
    gower=Argument("metric", "gower"),
)


@inline
def _shared_ones(x: Lanes, y: Lanes) -> Lanes:
    return count_bits(bits_of(x) & bits_of(y))


@inline
def _add_shared_ones(pairs: Pairs, total: Lanes, x: Lanes, y: Lanes) -> Lanes:
    return from_bits(bits_of(total) + _shared_ones(x, y))  # the total's bits hold an integer


@inline
def _count(pairs: Pairs, x_start: int, y_start: int) -> Lanes:
    """The ones shared by one half of the first row and one half of the second."""
    total: Lanes = 0
    for word in range(pairs.width // 2):
        x, y = raw_cells(pairs, x_start + word)[0], raw_cells(pairs, y_start + word)[1]
        total += _shared_ones(x, y)
    return to_float(total)


@inline
def counts(pairs: Pairs) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """How many columns hold 1-1, 1-0, 0-1 and 0-0."""
    if pairs.pairwise:
        flags = pairs.width // 2
        both, columns = _count(pairs, 0, 0), _count(pairs, flags, flags)
        x_ones, y_ones = _count(pairs, 0, flags), _count(pairs, flags, 0)
    else:
        if pairs.has_head_start:
            both = head_start_of(pairs)
        else:
            both = to_float(bits_of(fold(pairs, _add_shared_ones, 1)))
        columns, (x_ones, y_ones) = pairs.constants[N_BITS], raw_cells(pairs, 0)
    return both, x_ones - both, y_ones - both, columns - x_ones - y_ones + both


def _words(packed: Array, spare_columns: int = 0) -> Floats:
    """Bytes as whole words, after some columns of zeros."""
    n_bytes = packed.shape[1]
    words = np.zeros((len(packed), spare_columns + -(-n_bytes // 8)))
    words.view(np.uint8)[:, 8 * spare_columns :][:, :n_bytes] = packed
    return words


def _counted_words(packed: Array) -> Floats:
    rows = _words(packed, spare_columns=1)
    rows[:, 0] = np.bitwise_count(rows.view(np.uint64)).sum(axis=1)
    return rows


def _sparse_words(matrix: Any) -> tuple[Array, Array, Floats]:
    """Each row's count and its words that are not 0, as a sparse matrix's three arrays."""
    n_rows, ones = matrix.shape[0], np.diff(matrix.indptr)
    bits = np.uint64(1) << (matrix.indices % 64).astype(np.uint64)
    starts = matrix.indptr[:-1]
    words = type(matrix)(
        (
            np.insert(bits, starts, ones.astype(float).view(np.uint64)),
            np.insert(1 + matrix.indices // 64, starts, 0),
            matrix.indptr + np.arange(n_rows + 1),
        )
    )
    words.sum_duplicates()
    return words.indptr, words.indices, words.data.view(float)


def encode_bits(cells: Cells, measure: Measure, pairwise: bool, similarity: bool) -> Encoded:
    """Pack yes/no cells, refusing any that are neither 0 nor 1."""
    cells.refuse_categories(measure.name, _NOT_YES_NO_REMEDY)
    constants = np.array([len(cells.names), similarity], float)

    def comparison(
        n_words: int,
        has_missing: bool = False,
        head_start: HeadStart = no_head_start,
        **details: Any,
    ) -> Comparison:
        block = block_function(measure.compare, has_missing, head_start)
        cost, identity = _WORD_COST * (n_words + 4), "identity" in measure.axioms
        return Comparison(
            measure.name,
            block,
            constants,
            cost,
            zero_on_equal_rows=identity,
            is_similarity=similarity,
            **details,
        )

    def complete(packed: Array) -> Encoded:
        rows = _counted_words(packed)
        head_start = count_shared_ones if slicing_pays(rows) else no_head_start
        return Encoded(rows, comparison(rows.shape[1], head_start=head_start))

    if isinstance(cells.values, PackedBits):
        return complete(cells.values.packed)
    ones = values = cells.values if cells.is_dense else cells.values.data
    if values.dtype != bool:
        ones, present = values == 1, values == values
        if (neither := present & ~ones & (values != 0)).any():
            raise InputError(
                "neither_yes_nor_no",
                "Row {row!r}, column {column!r} is neither 0 nor 1. {measure} takes yes/no "
                "columns: recode it, or use a numeric measure.",
                **cells.locate(neither),
                measure=measure.name,
            )
        if not present.all():
            if not (pairwise and cells.is_dense):
                cells.refuse_missing(~present, MISSING_REMEDY)
            rows = np.hstack([_words(np.packbits(flags, axis=1)) for flags in (ones, present)])
            undefined = no_shared_column(present)
            return Encoded(rows, comparison(2 * rows.shape[1], True, undefined=undefined))
    if not cells.is_dense:
        return encode_sparse(*_sparse_words(cells.values), comparison(0), is_rounded=False)
    return complete(np.packbits(ones, axis=1))
