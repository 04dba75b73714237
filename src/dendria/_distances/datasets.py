"""The one type that data has inside dendria.

A public function passes whatever it was given to `dataset_of`, once. That copies nothing which is
already an array, and leaves the work of encoding until a Space is asked for.
"""

import dataclasses
from collections.abc import Collection, Hashable

import numpy as np

from dendria._distances.results import Distances, may_be_euclidean
from dendria._distances.texts import table_of_strings, with_own_texts
from dendria._errors import InputError
from dendria._measures.catalogue import CATALOGUE, Metric, compares_texts
from dendria._measures.cells import (
    Cells,
    PackedBits,
    bit_cells,
    is_table_like,
    sparse_cells,
    table_cells,
)
from dendria._measures.encoder import Encoder
from dendria._space.space import Space
from dendria._space.stored import stored_space
from dendria._table import (
    Table,
    detached,
    looks_like_distances,
    pairs_of,
    with_rows,
    without_columns,
)
from dendria._types import Data, Ids, Ints, Sparse

_PLAIN = Encoder()


class Dataset:
    """Rows, or the distances between them. Each form is a subclass."""

    ids: Ids
    table: Table | None = None
    """The typed columns, which only `TableRows` has."""
    holds_distances = False
    metric: str | None = None
    """The name of the measure that gave stored distances, if it is known."""

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def public(self) -> Table | Distances | PackedBits | Sparse:
        """The data as users see it."""
        raise NotImplementedError

    @property
    def n_columns(self) -> int:
        """The number of columns; 0 for distances."""
        raise NotImplementedError

    @property
    def n_cells(self) -> int:
        """The number of cells that are stored."""
        return len(self) * self.n_columns

    def cells(self) -> Cells:
        """What an `Encoder` reads. Distances have none."""
        raise NotImplementedError

    def space(self, encoder: Encoder) -> Space:
        """The Space of the rows under a measure, or of the distances."""
        cells = self.read_for(encoder.metric).cells()
        return Space(*encoder.encode(cells), cells.ids)

    def read_for(self, metric: Metric) -> "Dataset":
        """The data as a measure needs it: one of texts needs them as they were typed."""
        if self.table is None or not compares_texts(metric):
            return self
        return TableRows(with_own_texts(self.table))

    def take(self, rows: Ints) -> "Dataset":
        """The listed rows. Of distances, take them from the Space."""
        raise NotImplementedError

    def without_columns(self, names: Collection[Hashable]) -> "Dataset":
        """The data without those of the named columns that it has."""
        return self

    def own_copy(self) -> "Dataset":
        """The measured cells alone, safe from later changes to the user's arrays."""
        raise NotImplementedError

    def densified(self) -> "Dataset":
        """Sparse rows as a table. Other forms stay as they are."""
        return self


class TableRows(Dataset):
    """Rows in typed columns."""

    table: Table

    def __init__(self, table: Table) -> None:
        self.table = table
        self.ids = table.ids

    @property
    def public(self) -> Table:
        return self.table

    @property
    def n_columns(self) -> int:
        return int(self.table.values.shape[1])

    def cells(self) -> Cells:
        return table_cells(self.table)

    def take(self, rows: Ints) -> Dataset:
        return TableRows(with_rows(self.table, rows))

    def without_columns(self, names: Collection[Hashable]) -> Dataset:
        return TableRows(without_columns(self.table, names)) if names else self

    def own_copy(self) -> Dataset:
        return TableRows(detached(self.table))


class SparseRows(Dataset):
    """The rows of a SciPy sparse matrix."""

    def __init__(self, matrix: Sparse) -> None:
        self.matrix = matrix
        self.ids = range(matrix.shape[0])

    @property
    def public(self) -> Sparse:
        return self.matrix

    @property
    def n_columns(self) -> int:
        return int(self.matrix.shape[1])

    @property
    def n_cells(self) -> int:
        return int(self.matrix.nnz)

    def cells(self) -> Cells:
        return sparse_cells(self.matrix)

    def take(self, rows: Ints) -> Dataset:
        return SparseRows(self.cells().values[rows])

    def own_copy(self) -> Dataset:
        return SparseRows(self.cells().values)

    def densified(self) -> Dataset:
        return TableRows(Table(self.matrix.toarray()))


class BitRows(Dataset):
    """Fingerprints."""

    def __init__(self, bits: PackedBits) -> None:
        self.bits = bits
        self.ids = bits.ids

    @property
    def public(self) -> PackedBits:
        return self.bits

    @property
    def n_columns(self) -> int:
        return int(self.bits.n_bits)

    def cells(self) -> Cells:
        return bit_cells(self.bits)

    def take(self, rows: Ints) -> Dataset:
        return BitRows(self.cells().take(rows).values)

    def own_copy(self) -> Dataset:
        return BitRows(PackedBits(self.bits.packed.copy(), self.bits.n_bits, ids=self.ids))

    def unpacked(self) -> Table:
        """A table with a column for each bit."""
        return Table(np.unpackbits(self.bits.packed, axis=1, count=self.bits.n_bits), ids=self.ids)


class StoredDistances(Dataset):
    """Distances, whether they came as such or as the table of a file that holds them."""

    holds_distances = True

    def __init__(self, given: Distances | Table) -> None:
        self._given = given
        self.ids = given.ids
        described = given if isinstance(given, Distances) else pairs_of(given)
        self.metric = None if described is None else described.metric

    @property
    def public(self) -> Distances:
        # Checking a table takes a pass over all pairs, so it waits until they are needed.
        if isinstance(self._given, Table):
            self._given = Distances.from_square(self._given)
        return self._given

    @property
    def n_columns(self) -> int:
        return 0

    def space(self, encoder: Encoder) -> Space:
        distances = self.public
        if encoder != _PLAIN:
            raise InputError(
                "options_for_stored_distances",
                "These are distances already, so metric, scale and missing do not apply.",
                shell="These are distances already, so --metric, --scale and --missing do not "
                "apply.",
            )
        space = stored_space(distances.condensed, self.ids, may_be_euclidean(distances))
        if (measure := CATALOGUE.get(self.metric or "")) is None or not measure.gives_squares:
            return space
        comparison = dataclasses.replace(space.comparison, gives_squares=True)
        return Space(space.rows, comparison, space.ids)

    def own_copy(self) -> Dataset:
        return StoredDistances(self.public)  # which is read-only


def dataset_of(data: Data, metric: Metric = "euclidean") -> Dataset:
    """Data in any form that a user may give. To a measure of texts, no string is a number."""
    if isinstance(data, Dataset):
        return data
    if compares_texts(metric) and (strings := table_of_strings(data)) is not None:
        return TableRows(strings)
    if isinstance(data, Distances):
        return StoredDistances(data)
    if not is_table_like(data):
        return BitRows(data) if isinstance(data, PackedBits) else SparseRows(data)
    table = data if isinstance(data, Table) else Table(data)
    return StoredDistances(table) if table.holds_distances else TableRows(table)


def unambiguous_dataset(data: Data, metric: Metric = "euclidean") -> Dataset:
    """As `dataset_of`, but bare cells that look like a matrix of distances are refused."""
    dataset = dataset_of(data, metric)
    table = dataset.table
    is_bare = dataset is not data and table is not data
    if is_bare and table is not None and looks_like_distances(table.values):
        raise InputError(
            "looks_like_distances",
            "This looks like a matrix of distances, not like rows. If it is, pass "
            "dendria.Distances.from_square(data); if they are rows, pass dendria.Table(data).",
        )
    return dataset
