"""Moving lanes to and from arrays, and the other raw memory operations that kernels need.

An index here is a number or a tuple and never counts from the end. With ``NUMBA_BOUNDSCHECK=1``
every access is checked like ordinary indexing.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from dendria._jit.decorators import inline, intrinsic
from dendria._jit.lanes import LANES, LanesType, shuffle
from dendria._jit.numba_private import array_value, cgutils

signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Makes an integer an ordinary one, so that a function is not compiled again for its type."""
unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]
"""Makes an index unsigned, which spares Numba's test for counting from the end."""


def _pointer(context: Any, builder: Any, signature: Any, values: Any, count: int) -> Any:
    """Point at `count` neighbouring items, given a call whose arguments start ``array, index``."""
    array_type, index_type = signature.args[:2]
    assert array_type.layout == "C"
    array = context.make_array(array_type)(context, builder, values[0])
    if isinstance(index_type, types.BaseTuple):
        typed = list(zip(cgutils.unpack_tuple(builder, values[1]), index_type, strict=True))
    else:
        typed = [(values[1], index_type)]
    first = [context.cast(builder, *index, types.intp) for index in typed]
    if context.enable_boundscheck:
        last = [*first[:-1], builder.add(first[-1], first[-1].type(count - 1))]
        for index in (first, last):
            cgutils.get_item_pointer(context, builder, array_type, array, index, boundscheck=True)
    return cgutils.get_item_pointer(context, builder, array_type, array, first)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The `LANES` items of `array` that start at `index`. float32 items become float64."""
    widens = array.dtype == types.float32
    lanes = LanesType(types.float64 if widens else array.dtype, LANES)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        stored = context.get_value_type(LanesType(array.dtype, LANES))
        pointer = _pointer(context, builder, signature, values, LANES)
        vector = builder.load(builder.bitcast(pointer, stored.as_pointer()), align=1)
        return builder.fpext(vector, context.get_value_type(lanes)) if widens else vector

    return lanes(array, index), lower


@intrinsic
def repeat(_: Any, array: Any, index: Any) -> Any:
    """The item of `array` at `index`, in every lane."""
    lanes = LanesType(array.dtype, LANES)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        item = builder.load(_pointer(context, builder, signature, values, 1))
        return context.cast(builder, item, array.dtype, lanes)

    return lanes(array, index), lower


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write `lanes`, or one number `LANES` times, to `array` from `index` on."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = context.cast(builder, values[2], lanes, LanesType(array.dtype, LANES))
        pointer = _pointer(context, builder, signature, values, LANES)
        builder.store(vector, builder.bitcast(pointer, vector.type.as_pointer()), align=1)

    return types.void(array, index, lanes), lower


@intrinsic
def spread(_: Any, number: Any) -> Any:
    """One number in every lane."""
    lanes = LanesType(types.unliteral(number), LANES)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.cast(builder, values[0], number, lanes)

    return lanes(number), lower


@intrinsic
def positions_from(_: Any, start: Any) -> Any:
    """The integers ``start, start + 1, ...``, one in each lane."""
    lanes = LanesType(types.int64, LANES)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        steps = ir.Constant(context.get_value_type(lanes), list(range(LANES)))
        return builder.add(context.cast(builder, values[0], start, lanes), steps)

    return lanes(start), lower


@intrinsic
def join(_: Any, first: Any, second: Any) -> Any:
    """The lanes of `first` followed by those of `second`."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return shuffle(builder, values[0], values[1], list(range(2 * first.count)))

    return LanesType(first.element, 2 * first.count)(first, second), lower


@intrinsic
def halves(_: Any, lanes: Any) -> Any:
    """Undo `join`."""
    half = lanes.count // 2
    result = types.UniTuple(LanesType(lanes.element, half), 2)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = [list(range(start, start + half)) for start in (0, half)]
        vectors = [shuffle(builder, values[0], values[0], picks) for picks in parts]
        return context.make_tuple(builder, result, vectors)

    return result(lanes), lower


@inline
def copy_items(source: Any, target: Any) -> None:
    """Copy an array to the start of another. Numba's own assignment of slices would allocate."""
    for index in range(len(source)):
        target[index] = source[index]


def _borrowed_array(context: Any, builder: Any, array_type: Any, data: Any, shape: Any) -> Any:
    item_size = context.get_abi_sizeof(context.get_data_type(array_type.dtype))
    strides = [context.get_constant(types.intp, item_size)]
    for length in reversed(shape[1:]):
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(array_type)(context, builder)
    return array_value(array, data, shape, strides, item_size)


@intrinsic
def stack_array(_: Any, length: Any, dtype: Any) -> Any:
    """An uninitialised array of constant length that lasts until the calling function returns."""
    if not isinstance(length, types.IntegerLiteral):
        return None
    array_type = types.Array(dtype.instance_type, 1, "C")

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        size = context.get_constant(types.intp, length.literal_value)
        item = context.get_data_type(array_type.dtype)
        data = cgutils.alloca_once(builder, item, size=length.literal_value)
        data.align = 8 * LANES  # so that no load straddles two cache lines
        return _borrowed_array(context, builder, array_type, data, [size])

    return array_type(length, dtype), lower


@intrinsic
def array_at(_: Any, address: Any, shape: Any, dtype: Any) -> Any:
    """The array of a given shape, a tuple, that starts at an address."""
    array_type = types.Array(dtype.instance_type, len(shape), "C")

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = builder.inttoptr(values[0], context.get_data_type(array_type.dtype).as_pointer())
        lengths = cgutils.unpack_tuple(builder, values[1])
        return _borrowed_array(context, builder, array_type, data, lengths)

    return array_type(types.intp, types.UniTuple(types.intp, len(shape)), dtype), lower


@intrinsic
def keep_order(_: Any) -> Any:
    """Stop the compiler from unrolling the loop or moving code across here, to spare registers."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)

    return types.void(), lower


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching the item at `index` into the processor's cache."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer = builder.bitcast(
            _pointer(context, builder, signature, values, 1), cgutils.voidptr_t
        )
        option = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, option, option, option])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, option(0), option(3), option(1)])

    return types.void(array, index), lower


@intrinsic
def call(_: Any, address: Any, arguments: Any) -> Any:
    """Call the C function at `address` with a tuple of integers and arrays, each as one word."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        word = context.get_value_type(types.intp)
        words = []
        for value, kind in zip(cgutils.unpack_tuple(builder, values[1]), arguments, strict=True):
            if isinstance(kind, types.Array):
                data = context.make_array(kind)(context, builder, value).data
                words.append(builder.ptrtoint(data, word))
            else:
                words.append(context.cast(builder, value, kind, types.intp))
        function = ir.FunctionType(ir.VoidType(), [word] * len(words))
        builder.call(builder.inttoptr(values[0], function.as_pointer()), words)

    return types.void(types.intp, arguments), lower
