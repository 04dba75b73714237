"""Getting the numbers out of whatever was passed, and refusing those that cannot be measured.

That is the data, in any of its forms, and the arrays that come beside it, such as weights.
"""

import dataclasses
import math
import sys
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, NoReturn, Self

import numpy as np

from dendria._errors import InputError
from dendria._jit import kernel
from dendria._messages import Argument, Message, message, sentences
from dendria._runtime.memory import available_of, require_available
from dendria._runtime.resources import run_tasks, spans
from dendria._table import Table, as_table, on_host
from dendria._table.limits import FEWER_CELLS, require_cells
from dendria._table.sheet import quoted
from dendria._types import Array, Data, Flags, Floats, Ids, Ints, Sparse

# Between these, squares of differences neither overflow when summed nor lose digits to underflow.
_SMALLEST_ORDINARY, _LARGEST_ORDINARY = 2.0**-440, 2.0**440

LARGEST_CELL = 1e300
"""Sums of differences between smaller cells stay finite."""

_CELLS_AT_ONCE = 2**18  # a piece is surveyed while it is still in the cache
_BYTES_A_CELL = 10  # the least that any job takes
_CATEGORIES = frozenset({"nominal", "ordinal"})

MISSING_REMEDY = message(
    "fill_in_or_pairwise",
    "Fill it in, drop the row, or pass {option}.",
    option=Argument("missing", "pairwise"),
)
_NO_SHARED_COLUMN = message(
    "no_shared_column",
    "they have no column in common. Fill in their missing cells, or drop one of them.",
)


class PackedBits:
    """Fingerprints with eight yes/no columns to a byte, for the yes/no measures.

    Parameters
    ----------
    packed : array of unsigned integers
        One row for each fingerprint, as from `numpy.packbits`. The order of the bits does not
        matter as long as it is the same in every row.
    n_bits : int, optional
        The number of columns, if the last byte or word is not full. Its spare bits must be 0.
    ids : sequence, optional
        The row names.

    Examples
    --------
    >>> import numpy as np
    >>> import dendria as dn
    >>> packed = np.packbits([[1, 0, 0, 1, 1], [1, 1, 0, 1, 0]], axis=1)
    >>> dn.distances(dn.PackedBits(packed, 5), metric="hamming").condensed
    array([0.4])
    """

    def __init__(self, packed: Any, n_bits: int | None = None, *, ids: Ids | None = None) -> None:
        words = np.asarray(on_host(packed))
        if words.ndim != 2 or words.dtype.kind != "u":
            raise InputError(
                "bad_packed_bits",
                "Packed bits must be a two-dimensional array of unsigned integers, such as "
                "numpy.packbits(rows, axis=1), not {ndim}-dimensional {dtype}.",
                ndim=words.ndim,
                dtype=str(words.dtype),
            )
        self.ids = Table(words, ids=ids).ids
        self.packed: Array = np.ascontiguousarray(words).view(np.uint8)
        capacity = 8 * self.packed.shape[1]
        self.n_bits = capacity if n_bits is None else n_bits
        if not isinstance(self.n_bits, int | np.integer) or not 0 < self.n_bits <= capacity:
            raise InputError(
                "bad_n_bits",
                "n_bits must be a whole number from 1 to {most}, not {given!r}.",
                most=capacity,
                given=n_bits,
            )
        used = int(np.bitwise_count(np.bitwise_or.reduce(self.packed, axis=0)).sum())
        if used > self.n_bits:
            raise InputError(
                "spare_bits_set",
                "The rows use {used} different bits, but n_bits is {given}. "
                "Raise it, or set the spare bits to 0.",
                used=used,
                given=n_bits,
            )

    def __repr__(self) -> str:
        return f"<PackedBits of {len(self.packed)} rows and {self.n_bits} bits>"


@dataclasses.dataclass(frozen=True)
class Cells:
    """The cells of some rows, with names for error messages."""

    values: Any
    """A two-dimensional array, a SciPy sparse matrix or `PackedBits`."""
    ids: Ids
    names: Sequence[Hashable]
    kinds: Sequence[str] = ()
    """The kind of each column, where a table declared them."""
    texts: Sequence[str] = ()
    """What the numbers stand for, if the only column is one of categories."""

    @property
    def is_dense(self) -> bool:
        """Whether the values are an ordinary array."""
        return isinstance(self.values, np.ndarray)

    def take(self, rows: Ints) -> Self:
        """The listed rows."""
        ids = tuple(self.ids[row] for row in rows.tolist())
        if isinstance(self.values, PackedBits):
            bits = PackedBits(self.values.packed[rows], self.values.n_bits, ids=ids)
            return dataclasses.replace(self, values=bits, ids=ids)
        return dataclasses.replace(self, values=self.values[rows], ids=ids)

    def locate(self, faulty: Flags) -> dict[str, Hashable]:
        """The `row` and `column` of the first faulty cell. Of sparse rows, flag stored cells."""
        first = int(np.argmax(faulty))
        if self.is_dense:
            row, column = divmod(first, faulty.shape[1])
        else:
            row = int(np.searchsorted(self.values.indptr, first, side="right")) - 1
            column = self.values.indices[first]
        return {"row": self.ids[row], "column": self.names[column]}

    def refuse_missing(self, missing: Flags, remedy: Message) -> NoReturn:
        """Raise an error about the first missing cell."""
        raise InputError(
            "missing_cell",
            "Row {row!r}, column {column!r} is missing. {remedy}",
            **self.locate(missing),
            remedy=remedy,
        )

    def refuse_categories(self, user: str, remedy: Message) -> None:
        """Refuse nominal and ordinal columns, whose level numbers are not quantities."""
        if _CATEGORIES.isdisjoint(self.kinds):
            return
        first, *others = (place for place, kind in enumerate(self.kinds) if kind in _CATEGORIES)
        if others:
            names = quoted(self.names[place] for place in others)
            remedy = sentences(
                remedy, message("same_goes_for", "The same goes for {names}.", names=names)
            )
        raise InputError(
            "categories_refused",
            "Column {column!r} is {kind}, which {user} cannot use. {remedy}",
            column=self.names[first],
            kind=self.kinds[first],
            user=user,
            remedy=remedy,
        )


def cells_of(data: Data) -> Cells:
    """The cells of an array, a frame, a table, a sparse matrix or packed bits."""
    if is_table_like(data):
        return table_cells(as_table(data))
    return bit_cells(data) if isinstance(data, PackedBits) else sparse_cells(data)


def table_cells(table: Table) -> Cells:
    """The cells of a table's measured columns."""
    texts = table.columns[0].levels if table.kinds == ("nominal",) else ()
    return Cells(table.values, table.ids, table.names, table.kinds, texts)


def bit_cells(bits: PackedBits) -> Cells:
    """The cells of fingerprints, which stay packed."""
    return Cells(bits, bits.ids, range(bits.n_bits))


def sparse_cells(data: Sparse) -> Cells:
    """A copy of the stored cells, by rows and without zeros."""
    if data.ndim != 2 or 0 in data.shape or data.dtype.kind not in "biuf":
        raise InputError(
            "bad_sparse_matrix",
            "A sparse matrix must have rows and columns, and hold real numbers.",
        )
    require_cells(data.shape[0], 1)  # columns without a cell cost nothing
    matrix = sys.modules["scipy.sparse"].csr_array(data, dtype=np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return Cells(matrix, range(data.shape[0]), range(data.shape[1]))


def stacked_cells(new: Cells, known: Cells) -> Cells:
    """Two sets of cells with the same columns as one, the known rows last."""
    top = new.values
    is_packed = isinstance(top, PackedBits)
    if is_packed != isinstance(known.values, PackedBits) or len(new.names) != len(known.names):
        raise InputError(
            "rows_unlike_reference",
            "The rows ({n_new} columns) and the reference ({n_known}) must have the same "
            "columns, and be both packed or both not.",
            n_new=len(new.names),
            n_known=len(known.names),
        )
    if is_packed:
        both: Any = PackedBits(np.vstack([top.packed, known.values.packed]), top.n_bits)
    elif known.is_dense and isinstance(top, np.ndarray):
        size = top.size + known.values.size
        purpose = message("joining_cells", "Joining {n_cells:,} cells", n_cells=size)
        require_available(top.nbytes + known.values.nbytes, purpose, FEWER_CELLS)
        both = np.vstack([top, known.values])
    else:
        sparse = sys.modules["scipy.sparse"]
        parts = [sparse.csr_array(part, dtype=np.float64) for part in (top, known.values)]
        both = sparse.vstack(parts, format="csr")
    return Cells(both, (*new.ids, *known.ids), known.names, known.kinds, new.texts)


def is_table_like(data: Data) -> bool:
    """Whether the data is for `Table` to read: neither packed bits nor a sparse matrix."""
    sparse = sys.modules.get("scipy.sparse")  # if it is not loaded, this is not one of its matrices
    return not isinstance(data, PackedBits) and not (sparse and sparse.issparse(data))


class Survey(NamedTuple):
    """What one pass over some numbers found."""

    has_missing: bool
    largest: float
    smallest: float
    """The smallest magnitude above 0."""

    @property
    def extreme(self) -> bool:
        """Whether squares of differences between these numbers may overflow or underflow."""
        return self.largest > _LARGEST_ORDINARY or self.smallest < _SMALLEST_ORDINARY


@kernel
def _tidy_and_survey(numbers: Floats) -> tuple[bool, Any, Any]:
    # Magnitudes order like their bit patterns, and on integers this loop vectorises.
    infinity, quiet_nan, magnitude_bits = 0x7FF0 << 48, 0x7FF8 << 48, 2**63 - 1
    bits, missing, largest, smallest = numbers.view(np.int64), 0, 0, infinity
    for index in range(len(bits)):
        magnitude = bits[index] & magnitude_bits
        is_nan = magnitude > infinity
        bits[index] = quiet_nan if is_nan else bits[index] if magnitude else 0
        missing |= is_nan
        largest = max(largest, 0 if is_nan else magnitude)
        smallest = min(smallest, magnitude if magnitude else infinity)
    return missing != 0, np.int64(largest).view(np.float64), np.int64(smallest).view(np.float64)


def survey(numbers: Floats) -> Survey:
    """Scan the numbers. Zeros and NaNs get one bit pattern each, so equal rows are identical."""
    return Survey(*_tidy_and_survey(numbers.reshape(-1)))


def require_room_for_copy(n_cells: int, bytes_a_cell: int = 8) -> None:
    """Refuse one more copy of so many cells, if it does not fit."""
    if available_of(needed := bytes_a_cell * n_cells) < needed:  # spares small jobs the message
        purpose = message("working_on_cells", "Working on {n_cells:,} cells", n_cells=n_cells)
        require_available(needed, purpose, FEWER_CELLS)


def _surveyed_copy(stored: Array) -> tuple[Floats, Survey]:
    if stored.size <= _CELLS_AT_ONCE and stored.itemsize <= 8:
        numbers = stored.astype(np.float64, order="C")
        return numbers, survey(numbers)
    numbers = np.empty(stored.shape)

    def copy(span: tuple[int, int]) -> Survey:
        with np.errstate(over="ignore"):  # a long double may not fit
            numbers[slice(*span)] = stored[slice(*span)]
        return survey(numbers[slice(*span)])

    pieces = spans(0, len(stored) or 1, 1 + _CELLS_AT_ONCE // (stored[:1].size or 1))
    missing, largest, smallest = zip(*run_tasks(copy, pieces), strict=True)
    return numbers, Survey(any(missing), max(largest), min(smallest))


def checked_numbers(cells: Cells, missing_remedy: Message | None) -> tuple[Floats, Survey]:
    """A float64 copy of the (stored) cells. Missing ones are refused if a remedy is given."""
    stored = cells.values if cells.is_dense else cells.values.data
    require_room_for_copy(stored.size, _BYTES_A_CELL)
    numbers, found = _surveyed_copy(stored)
    if found.largest == math.inf:
        raise InputError(
            "infinite_cell",
            "Row {row!r}, column {column!r} is infinite. Give a finite number, or drop the row.",
            **cells.locate(np.isinf(numbers)),
        )
    if found.largest > LARGEST_CELL:
        raise InputError(
            "huge_cell",
            "Row {row!r}, column {column!r} is beyond ±1e300. If it marks a missing cell, leave it "
            "empty; otherwise rescale the column.",
            **cells.locate(np.abs(numbers) > LARGEST_CELL),
        )
    if found.has_missing and missing_remedy is not None:
        cells.refuse_missing(np.isnan(numbers), missing_remedy)
    return numbers, found


def no_shared_column(present: Flags) -> Message | None:
    """The reason to give if two rows may have no column in common; None if they cannot."""
    if present.all(axis=0).any() or 2 * present.sum(axis=1).min() > present.shape[1]:
        return None
    return _NO_SHARED_COLUMN


def as_numbers(given: Any, description: str) -> Floats:
    """An argument as a new float64 array."""
    try:
        return np.array(on_host(given), dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(
            "not_only_numbers",
            "{subject} must hold numbers only, in rows of one length.",
            subject=description,
        ) from None


class NamesInNoOrder(tuple[Hashable, ...]):
    """The names of a Newick tree's leaves. Their order is that of the drawing, not of any rows."""


def require_matchable(ids: Any, others: Ids) -> None:
    """Refuse to pair such leaves with rows by place."""
    if isinstance(ids, NamesInNoOrder) and others == range(len(others)):
        raise InputError(
            "leaves_need_named_rows",
            "The Newick tree's leaves have names but the rows have none, so it is unknown which is "
            "which. Name the rows, or give from_newick their names in order (ids=).",
            shell="The Newick tree's leaves have names but the rows have none, so it is unknown "
            "which is which. Give the table a column of those names.",
        )


def require_same_order(labelled: Any, names: Sequence[Hashable], description: str) -> None:
    """Refuse a pandas object or a result whose labels are these names in another order."""
    require_matchable(getattr(labelled, "ids", None), names)
    for axis in ("ids", "index", "columns"):
        labels = getattr(labelled, axis, None)
        if labels is None or callable(labels) or len(labels) != len(names):
            continue
        if isinstance(labels, range) and labels == names:
            continue
        if (given := tuple(labels)) != tuple(names) and set(given) == set(names):
            raise InputError(
                "names_in_other_order",
                "{subject} has the same names as the data in another order. "
                "Put both in the same order.",
                subject=description,
            )
