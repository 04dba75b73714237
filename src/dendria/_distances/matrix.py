"""A table of values between two sets of rows."""

import dataclasses
from typing import Any

import numpy as np

from dendria._text.display import excerpt, html_of, summary_of
from dendria._text.results import ReadOnlyArrays, data_frame, describe_rows
from dendria._types import Array, Floats, Ids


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
        return f"<Matrix of {describe_rows(self.ids)} against {describe_rows(self.column_ids)}>"
