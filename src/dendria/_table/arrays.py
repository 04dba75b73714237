"""Arrays, tensors and lists of rows, as two-dimensional arrays.

PyTorch is never imported: whoever has a tensor has loaded it.
"""

import os
import sys
from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._messages import message
from dendria._runtime.memory import require_available
from dendria._table.limits import FEWER_CELLS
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


def on_host(given: Any) -> Any:
    """An array in place of a tensor, and in place of each of a list. Anything else stays."""
    if "torch" not in sys.modules:
        return given
    tensor = getattr(sys.modules["torch"], "Tensor", ())  # an entry of None bars its import
    if isinstance(given, tensor):
        return _as_array(given)
    if isinstance(given, list | tuple) and given and isinstance(given[0], tensor):
        return [on_host(row) for row in given]
    return given


def _as_array(tensor: Any) -> Array:
    """A tensor on the CPU is not copied, unless NumPy lacks its type."""
    torch = sys.modules["torch"]
    if tensor.is_meta or tensor.is_nested:
        raise InputError(
            "tensor_without_cells",
            "A meta tensor or a nested tensor is not a table. Give one with values, in rows of one "
            "length.",
        )
    if tensor.device.type != "cpu" or tensor.layout != torch.strided:
        needed = tensor.numel() * tensor.element_size()
        require_available(needed, message("copy_of_tensor", "A copy of the tensor"), FEWER_CELLS)
    tensor = tensor.detach().cpu()
    if tensor.is_quantized:
        tensor = tensor.dequantize()
    if tensor.is_floating_point() and tensor.dtype not in (torch.float16, torch.float64):
        tensor = tensor.float()  # which holds every bfloat16 and float8 exactly
    array: Array = tensor.to_dense().numpy(force=True)
    return array
