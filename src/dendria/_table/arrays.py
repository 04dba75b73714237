"""Arrays and lists of rows, as two-dimensional arrays."""

import os

import numpy as np

from dendria._errors import InputError
from dendria._types import Array, Data

NUMBER_DTYPES = "biuf"


def as_matrix(data: Data) -> Array:
    """Rows by columns, without a copy where `data` is an array. Cells may be of any type."""
    if isinstance(data, str | bytes | os.PathLike):
        raise InputError(
            f"{data!r:.80} is a file name or text, not data. Read a file with dendria.read_table."
        )
    if hasattr(data, "__dask_graph__"):  # np.asarray would drop the mask of a masked Dask array
        data = data.compute()
    try:
        matrix = np.asarray(data)
    except ValueError:
        raise InputError(_why_ragged(data)) from None
    if matrix.dtype.kind in "US" and not isinstance(data, np.ndarray):
        matrix = np.array(data, dtype=object)  # one text cell must not turn the numbers into text
    if isinstance(data, np.ma.MaskedArray) and np.ma.is_masked(data):
        blank = np.nan if matrix.dtype.kind in NUMBER_DTYPES + "c" else None
        matrix = np.where(data.mask, np.array(blank), matrix)

    if matrix.dtype.kind == "c":
        raise InputError(
            "Complex numbers cannot be measured. Give the real and imaginary parts as columns."
        )
    if matrix.ndim == 0:
        raise InputError(
            f"A value of type {type(data).__name__} is not a table. "
            "Give an array, a list of rows or a data frame."
        )
    if matrix.ndim > 2:
        raise InputError(
            f"The data has {matrix.ndim} dimensions, but a table has rows and columns. "
            "Flatten each row with data.reshape(len(data), -1)."
        )
    return matrix[:, np.newaxis] if matrix.ndim == 1 else matrix


def _why_ragged(rows: Data) -> str:
    widths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    for number, width in enumerate(widths):
        if width != widths[0]:
            return (
                f"Row {number} has {width} cells but row 0 has {widths[0]}. "
                "Give every row the same columns, with NaN for a missing cell."
            )
    return "Some cells hold lists. Give every row the same columns, with one value in each."
