"""PyTorch tensors, as arrays. PyTorch is never imported: whoever has a tensor has loaded it."""

import sys
from typing import Any

from dendria._errors import InputError
from dendria._messages import message
from dendria._runtime.memory import require_available
from dendria._table.limits import FEWER_CELLS
from dendria._types import Array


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
