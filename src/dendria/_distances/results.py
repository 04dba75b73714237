"""The distances between all pairs of rows, and the matrix between two sets of rows."""

import dataclasses
import math
import os
from pathlib import Path
from typing import Any, Self

import numpy as np

from dendria._distances.validation import checked_condensed, own_copy, upper_triangle
from dendria._errors import InputError
from dendria._messages import message
from dendria._runtime.memory import require_available
from dendria._space.space import require_matrix
from dendria._space.stored import stored_space
from dendria._space.tiles import row_offset
from dendria._table import Table, on_host, pairs_of
from dendria._table.pair_file import Pairs, most_rows_for, open_pairs
from dendria._text.display import excerpt, html_of, summary_of
from dendria._text.results import ReadOnlyArrays, data_frame, describe_rows
from dendria._types import Array, Data, Floats, Ids

_USE_CONDENSED = message("use_condensed", "Use condensed.")


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Distances(ReadOnlyArrays):
    """The distance between every two rows. Get one from `distances` or the ``from_`` methods.

    Attributes
    ----------
    condensed : numpy.ndarray
        Read-only, in SciPy's order: row 0 with each later row, then row 1, and so on.
        It may be a file that is mapped into memory.
    ids : tuple or range
        The row names.
    metric : str or None
        The name of the measure, if dendria computed these.
    file : pathlib.Path or None
        The file that they were read from, which `write_clusters` will not overwrite.

    Examples
    --------
    >>> import dendria as dn
    >>> dn.distances([0, 2, 7])
    <Distances: euclidean, between 3 rows>
    """

    condensed: Array
    ids: Ids
    metric: str | None = None
    _euclidean: bool = True
    """False if these are known not to be distances between points."""
    file: Path | None = None

    @classmethod
    def from_square(cls, m: Data, ids: Ids | None = None) -> Self:
        """Take a square matrix as distances.

        Parameters
        ----------
        m : array, list of rows, frame or Table
            Symmetric and not negative, with zeros on the diagonal, all up to rounding.
        ids : sequence, optional
            The row names. By default those of the frame or table.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.Distances.from_square([[0, 2, 7], [2, 0, 5], [7, 5, 0]]).condensed
        array([2., 7., 5.])
        """
        if isinstance(m, Table) and (pairs := pairs_of(m)) is not None:
            return cls._from_pairs(pairs, ids, m.file)
        table = m if isinstance(m, Table) and ids is None else Table(m, ids=ids)
        n_rows, n_columns = table.values.shape
        if n_rows != n_columns or {"nominal", "ordinal"}.intersection(table.kinds):
            raise InputError(
                "distances_not_square",
                "A distance matrix must be square and numeric, but this has {n_rows} rows and "
                "{n_columns} columns. For one value a pair, use Distances.from_condensed.",
                shell="A distance matrix must be square and numeric, but this has {n_rows} rows "
                "and {n_columns} columns.",
                n_rows=n_rows,
                n_columns=n_columns,
            )
        condensed = checked_condensed(upper_triangle(table.values, table.ids), table.ids)
        return cls(condensed, table.ids, file=table.file)

    @classmethod
    def from_condensed(cls, v: Any, ids: Ids | None = None) -> Self:
        """Take one value for each pair, in SciPy's order, as distances.

        Parameters
        ----------
        v : one-dimensional array, or the path of a .npy file
            n(n-1)/2 numbers that are not negative. An array is copied. A file, or a read-only
            memory map, stays on disk and may be larger than memory; do not change it meanwhile.
        ids : sequence, optional
            The row names. By default those in a file that `distances` wrote.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.Distances.from_condensed([2, 7, 5], ids=["a", "b", "c"])
        <Distances between 3 rows (a, b, c)>
        """
        if isinstance(v, str | os.PathLike):
            if (pairs := open_pairs(Path(v).expanduser())) is None:
                raise InputError(
                    "not_a_pair_file",
                    "{path} is not a .npy file with one number for each pair of rows. "
                    "For a matrix, use Distances.from_square(dendria.read_table(path)).",
                    path=v,
                )
            return cls._from_pairs(pairs, ids, Path(v).expanduser().resolve())
        values = np.asarray(on_host(v))
        if values.ndim != 1 or values.dtype.kind not in "biuf":
            raise InputError(
                "condensed_not_flat",
                "Condensed distances are a flat list of numbers. "
                "For a matrix, use Distances.from_square.",
            )
        n_rows = most_rows_for(len(values))
        if math.comb(n_rows, 2) != len(values):
            raise InputError(
                "wrong_number_of_pairs",
                "{count} values are not one for each pair: {fewer_rows} rows have {fewer_pairs} "
                "pairs, and {more_rows} have {more_pairs}.",
                count=len(values),
                fewer_rows=n_rows,
                fewer_pairs=math.comb(n_rows, 2),
                more_rows=n_rows + 1,
                more_pairs=math.comb(n_rows + 1, 2),
            )
        return cls._from_pairs(Pairs(values, range(n_rows)), ids)

    @classmethod
    def _from_pairs(cls, pairs: Pairs, ids: Ids | None, file: Path | None = None) -> Self:
        ids = pairs.ids if ids is None else Table(np.empty(len(pairs.ids)), ids=ids).ids
        condensed = checked_condensed(own_copy(pairs.condensed), ids)
        return cls(condensed, ids, pairs.metric, pairs.euclidean, file)

    def square(self) -> Array:
        """The distances as a new symmetric matrix.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.distances([0, 2, 7]).square()
        array([[0., 2., 7.],
               [2., 0., 5.],
               [7., 5., 0.]])
        """
        require_matrix((len(self), len(self)), _USE_CONDENSED, self.condensed.dtype)
        space = stored_space(self.condensed, self.ids)
        return space.against(space, (0, len(self)), self.condensed.dtype)

    def to_frame(self) -> Any:
        """The square matrix as a pandas frame, labelled with the ids.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.Distances.from_condensed([2], ids=["a", "b"]).to_frame()
             a    b
        a  0.0  2.0
        b  2.0  0.0
        """
        needed = 2 * len(self) ** 2 * self.condensed.itemsize  # the square, and the frame's copy
        purpose = message(
            "frame_of_distances", "A frame of {n_rows:,} rows and columns", n_rows=len(self)
        )
        require_available(needed, purpose, _USE_CONDENSED)
        return data_frame(self.square(), self.ids, self.ids)

    def __len__(self) -> int:
        return len(self.ids)

    def _between(self, first: int, second: int) -> float:
        low, high = sorted((first, second))
        return 0.0 if low == high else float(self.condensed[row_offset(low, len(self)) + high])

    def _repr_html_(self) -> str:
        return html_of([summary_of(self), *excerpt("", self.ids, self.ids, self._between)])

    def __repr__(self) -> str:
        rows = describe_rows(self.ids)
        if not self.metric:
            return message("repr_given_distances", "<Distances between {rows}>", rows=rows).words()
        return message(
            "repr_distances",
            "<Distances: {measure}, between {rows}>",
            measure=self.metric,
            rows=rows,
        ).words()


def may_be_euclidean(distances: Distances) -> bool:
    """False if these are known not to be distances between points."""
    return distances._euclidean


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Matrix(ReadOnlyArrays):
    """Distances or similarities of some rows to some others.

    Attributes
    ----------
    values : numpy.ndarray
        Read-only, with one row for each of `ids` and one column for each of `column_ids`.
    ids, column_ids : tuple or range
        The names of the rows and of the columns.

    Examples
    --------
    >>> import dendria as dn
    >>> matrix = dn.cross_distances([5], [1, 11])
    >>> matrix
    <Matrix of 1 row against 2 rows>
    >>> matrix.values
    array([[4., 6.]])
    """

    values: Floats
    ids: Ids
    column_ids: Ids

    def to_frame(self) -> Any:
        """The values as a pandas frame, labelled with the ids.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.cross_distances([5], [1, 11]).to_frame()
             0    1
        0  4.0  6.0
        """
        return data_frame(self.values, self.ids, self.column_ids)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype, copy=copy)

    def _repr_html_(self) -> str:
        values = excerpt("", self.ids, self.column_ids, self.values.item)
        return html_of([summary_of(self), *values])

    def __repr__(self) -> str:
        return message(
            "repr_matrix",
            "<Matrix of {rows} against {others}>",
            rows=describe_rows(self.ids),
            others=describe_rows(self.column_ids),
        ).words()
