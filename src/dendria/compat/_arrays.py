"""Arguments as SciPy takes them: bare arrays, whose columns go by position."""

import math
from typing import Any

import numpy as np

from dendria._distances.results import Distances
from dendria._errors import InputError
from dendria._measures.cells import is_table_like
from dendria._space.space import LARGEST_DISTANCE
from dendria._table import on_host
from dendria._table.arrays import NUMBER_DTYPES, as_matrix
from dendria._table.pair_file import most_rows_for
from dendria._types import Array, Data
from dendria.compat._metrics import Rows


def as_distances(values: Array) -> Distances:
    """Distances that need no mending are used where they lie."""
    values, n_rows = as_reals(as_matrix(values)[:, 0]), most_rows_for(len(values))
    if values.dtype == np.float64 and values.flags.c_contiguous and values.flags.aligned:
        # As unsigned integers, negative numbers and NaN are above every valid distance.
        limit = np.float64(LARGEST_DISTANCE).view(np.uint64)
        if len(values) == math.comb(n_rows, 2) and values.view(np.uint64).max(initial=0) <= limit:
            return Distances(values, range(n_rows))
    return Distances.from_condensed(values)


def as_rows(data: Data, name: str) -> Rows:
    """Columns go by position, so a frame loses its names."""
    data = np.asanyarray(on_host(data)) if is_table_like(data) else data.tocsr()
    if data.ndim != 2:
        raise InputError(
            "scipy_not_a_matrix",
            "{name} must have rows and columns, but its shape is {shape}. "
            "Give one row as [[1, 2, 3]], or one column as [[1], [2], [3]].",
            name=name,
            shape=data.shape,
        )
    return as_matrix(data) if isinstance(data, np.ma.MaskedArray | np.matrix) else data


def are_numbers(rows: Rows) -> bool:
    try:
        as_reals(rows)
    except InputError:
        return False
    return True


def as_reals(rows: Array) -> Array:
    if rows.dtype.kind in NUMBER_DTYPES:
        return rows
    try:
        return as_matrix(rows).astype(np.float64).reshape(rows.shape)
    except (TypeError, ValueError) as error:
        raise InputError(
            "scipy_not_numbers", "Every cell must be a real number: {reason}", reason=str(error)
        ) from None


def check_out(out: Any, shape: tuple[int, ...]) -> None:
    if out is None:
        return
    if not (isinstance(out, np.ndarray) and out.flags.carray and out.dtype == np.float64):
        raise InputError("scipy_out_type", "out must be a writable, C-contiguous array of float64.")
    if out.shape != shape:
        raise InputError(
            "scipy_out_shape",
            "out must have the shape {shape}, not {given}.",
            shape=shape,
            given=out.shape,
        )
