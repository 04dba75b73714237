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
            "text_is_not_data",
            "{given!r:.80} is a file name or text, not data. Read a file with dendria.read_table.",
            given=data,
        )
    if hasattr(data, "__dask_graph__"):  # np.asarray would drop the mask of a masked Dask array
        data = data.compute()
    try:
        matrix = np.asarray(data)
    except ValueError:
        raise _ragged(data) from None
    if matrix.dtype.kind in "US" and not isinstance(data, np.ndarray):
        matrix = np.array(data, dtype=object)  # one text cell must not turn the numbers into text
    if isinstance(data, np.ma.MaskedArray) and np.ma.is_masked(data):
        blank = np.nan if matrix.dtype.kind in NUMBER_DTYPES + "c" else None
        matrix = np.where(data.mask, np.array(blank), matrix)

    if matrix.dtype.kind == "c":
        raise InputError(
            "complex_numbers",
            "Complex numbers cannot be measured. Give the real and imaginary parts as columns.",
        )
    if matrix.ndim == 0:
        raise InputError(
            "not_a_table",
            "A value of type {type} is not a table. Give an array, a list of rows or a data frame.",
            type=type(data).__name__,
        )
    if matrix.ndim > 2:
        raise InputError(
            "too_many_dimensions",
            "The data has {count} dimensions, but a table has rows and columns. "
            "Flatten each row with data.reshape(len(data), -1).",
            shell="The data has {count} dimensions, but a table has rows and columns. "
            "Save it with each row flattened.",
            count=matrix.ndim,
        )
    return matrix[:, np.newaxis] if matrix.ndim == 1 else matrix


def _ragged(rows: Data) -> InputError:
    widths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    for number, width in enumerate(widths):
        if width != widths[0]:
            return InputError(
                "ragged_rows",
                "Row {row} has {n_cells} cells but row 0 has {n_columns}. "
                "Give every row the same columns, with NaN for a missing cell.",
                row=number,
                n_cells=width,
                n_columns=widths[0],
            )
    return InputError(
        "cells_hold_lists",
        "Some cells hold lists. Give every row the same columns, with one value in each.",
    )
