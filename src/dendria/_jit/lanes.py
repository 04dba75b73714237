"""Lanes: a fixed number of values that compiled code treats as one, on any processor.

Arithmetic, comparisons and the functions below act on every lane at once, and a plain number
stands for itself in every lane. Each lane is rounded exactly as a lone float64 would be, so results
do not depend on the width of the machine's vector registers.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import (
    lower_builtin,
    lower_cast,
    models,
    overload,
    register_model,
    type_callable,
)

from dendria._jit.decorators import intrinsic
from dendria._jit.numba_private import cgutils

Lanes: TypeAlias = Any
"""Floats, integers or truth values, one in each lane. They exist in compiled code only."""

LANES = 8
"""How many values `load` and `store` move."""

_Emit: TypeAlias = Callable[..., Any]


class LanesType(types.Type):  # type: ignore[misc]
    """Numba's name for `count` values of type `element`."""

    def __init__(self, element: Any, count: int) -> None:
        self.element, self.count = element, count
        super().__init__(f"Lanes({element}, {count})")

    def unify(self, context: Any, other: Any) -> "LanesType | None":
        """Let a variable start as a number and go on as lanes."""
        return self if isinstance(other, (types.Number, types.Boolean)) else None


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        element = manager.lookup(lanes.element).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    """Emit the vector made of the listed lanes of `first` followed by `second`."""
    order = ir.Constant(ir.VectorType(ir.IntType(32), len(picks)), picks)
    return builder.shuffle_vector(first, second, order)


@lower_cast(types.Number, LanesType)  # type: ignore[untyped-decorator]
@lower_cast(types.Boolean, LanesType)  # type: ignore[untyped-decorator]
def _broadcast(context: Any, builder: Any, source: Any, lanes: LanesType, value: Any) -> Any:
    empty = ir.Constant(context.get_value_type(lanes), None)
    value = context.cast(builder, value, source, lanes.element)
    single = builder.insert_element(empty, value, ir.IntType(32)(0))
    return shuffle(builder, single, empty, [0] * lanes.count)


def _llvm(name: str) -> _Emit:
    """Emit a call of one of LLVM's own vector functions."""

    def emit(builder: Any, *operands: Any) -> Any:
        vector = operands[0].type
        signature = ir.FunctionType(vector, [vector] * len(operands))
        full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
        function = cgutils.get_or_insert_function(builder.module, signature, full_name)
        return builder.call(function, operands)

    return emit


def _instruction(name: str, *leading: str) -> _Emit:
    return lambda builder, *operands: getattr(builder, name)(*leading, *operands)


def _elementwise(
    function: Any,
    arity: int,
    on_floats: _Emit | None,
    on_integers: _Emit | None = None,
    gives: Any = None,
) -> None:
    """Teach Numba `function` on lanes. `gives` is the result's element type where it differs."""

    def lanes_among(arguments: Any) -> LanesType | None:
        return next((argument for argument in arguments if isinstance(argument, LanesType)), None)

    def result_type(*arguments: Any) -> LanesType | None:
        lanes = lanes_among(arguments)
        return lanes and LanesType(gives or lanes.element, lanes.count)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = lanes_among(signature.args)
        assert lanes is not None
        emit = on_floats if lanes.element == types.float64 else on_integers
        assert emit is not None, f"{function.__name__} is not defined on {lanes}"
        typed = zip(values, signature.args, strict=True)
        return emit(builder, *(context.cast(builder, *operand, lanes) for operand in typed))

    # Numba reads the arity from the signature of the typing function.
    typers = {
        1: lambda a: result_type(a),
        2: lambda a, b: result_type(a, b),
        3: lambda a, b, c: result_type(a, b, c),
    }
    type_callable(function)(lambda context: typers[arity])
    for position in range(arity):
        before, after = [types.Number] * position, [types.Any] * (arity - position - 1)
        lower_builtin(function, *before, LanesType, *after)(lower)


def _declare(name: str) -> Callable[..., Lanes]:
    def on_arrays(*arrays: Any) -> Lanes:
        """Outside compiled code, those that NumPy has too work on its arrays."""
        return getattr(np, name)(*arrays)

    on_arrays.__name__ = on_arrays.__qualname__ = name
    return on_arrays


def _function(
    name: str,
    arity: int,
    on_floats: _Emit | None,
    on_integers: _Emit | None = None,
    gives: Any = None,
) -> _Emit:
    function = _declare(name)
    _elementwise(function, arity, on_floats, on_integers, gives)
    return function


def _also_on_floats(function: _Emit, on_floats: Callable[[float, float], float]) -> None:
    """Let a formula that is written for lanes take two lone floats as well."""
    overload(function)(lambda a, b: on_floats if a == b == types.float64 else None)


def _pick(comparison: str, name: str) -> _Emit:
    # One instruction on x86, where LLVM's minimum and maximum take three to handle NaN.
    return lambda builder, a, b: builder.select(getattr(builder, name)(comparison, a, b), a, b)


def _retyped(name: str, element: Any) -> _Emit:
    return lambda builder, a: getattr(builder, name)(a, ir.VectorType(element, a.type.count))


_low_half = _retyped("trunc", ir.IntType(32))


def _small_integers_to_floats(builder: Any, integers: Any) -> Any:
    # AVX2 converts 32-bit integers only.
    return _retyped("sitofp", ir.DoubleType())(builder, _low_half(builder, integers))


for _names, _on_floats, _on_integers in [
    ("add iadd", "fadd", "add"),
    ("sub isub", "fsub", "sub"),
    ("mul imul", "fmul", "mul"),
    ("truediv itruediv", "fdiv", "sdiv"),
    ("and_ iand", "and_", "and_"),
    ("or_ ior", "or_", "or_"),
    ("xor", "xor", "xor"),
    ("lshift", "shl", "shl"),
    ("rshift", "ashr", "ashr"),
]:
    for _name in _names.split():
        _elementwise(
            getattr(operator, _name), 2, _instruction(_on_floats), _instruction(_on_integers)
        )

for _name, _sign in {"lt": "<", "le": "<=", "eq": "==", "ne": "!=", "ge": ">=", "gt": ">"}.items():
    _elementwise(
        getattr(operator, _name),
        2,
        _instruction("fcmp_unordered" if _sign == "!=" else "fcmp_ordered", _sign),
        _instruction("icmp_signed", _sign),
        gives=types.boolean,
    )

_elementwise(abs, 1, _llvm("fabs"))

sqrt = _function("sqrt", 1, _llvm("sqrt"))
multiply_add = _function("multiply_add", 3, _llvm("fmuladd"))
"""``a * b + c``, rounded once where the processor can."""
minimum = _function("minimum", 2, _pick("<", "fcmp_ordered"), _pick("<", "icmp_signed"))
"""The smaller in each lane; the second argument where either is NaN."""
maximum = _function("maximum", 2, _pick(">", "fcmp_ordered"), _pick(">", "icmp_signed"))
"""The larger in each lane; the second argument where either is NaN."""
_also_on_floats(minimum, lambda a, b: a if a < b else b)
_also_on_floats(maximum, lambda a, b: a if a > b else b)
count_bits = _function("count_bits", 1, None, _llvm("ctpop"))
low_half = _function("low_half", 1, None, _low_half, gives=types.int32)
"""The lower 32 bits of each integer."""
to_float = _function("to_float", 1, None, _small_integers_to_floats, gives=types.float64)
"""Integers of up to 31 bits as floats of the same value."""
bits_of = _function("bits_of", 1, _retyped("bitcast", ir.IntType(64)), gives=types.int64)
from_bits = _function(
    "from_bits", 1, None, _retyped("bitcast", ir.DoubleType()), gives=types.float64
)


@intrinsic
def where(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """Choose lane by lane. Two plain numbers give floats."""
    given = [choice for choice in (if_true, if_false) if isinstance(choice, LanesType)]
    lanes = given[0] if given else LanesType(types.float64, condition.count)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        choices = zip(values[1:], signature.args[1:], strict=True)
        return builder.select(values[0], *(context.cast(builder, *one, lanes) for one in choices))

    return lanes(condition, if_true, if_false), lower


@intrinsic
def true_lanes(_: Any, condition: Any) -> Any:
    """An integer whose bit k is set where lane k is true; so 0 if none is."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        packed = builder.bitcast(values[0], ir.IntType(condition.count))
        return builder.zext(packed, ir.IntType(64))

    return types.int64(condition), lower


@intrinsic
def first_lane(_: Any, bits: Any) -> Any:
    """The lowest bit of an integer that is set, and so the lowest lane that `true_lanes` found."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.cttz(values[0], ir.IntType(1)(0))

    return types.int64(types.int64), lower


@intrinsic
def count_ones(_: Any, bits: Any) -> Any:
    """How many bits of one integer are set."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.ctpop(values[0])

    return types.int64(types.int64), lower


def _reduction(on_floats: _Emit, on_integers: _Emit) -> Callable[[Lanes], Any]:
    """Combine the lanes pairwise, in a fixed order."""

    def reduce(_: Any, lanes: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            combine = on_floats if lanes.element == types.float64 else on_integers
            vector = values[0]
            while (half := vector.type.count // 2) > 0:
                low = shuffle(builder, vector, vector, list(range(half)))
                high = shuffle(builder, vector, vector, list(range(half, 2 * half)))
                vector = combine(builder, low, high)
            return builder.extract_element(vector, ir.IntType(32)(0))

        return lanes.element(lanes), lower

    return intrinsic(reduce)


lowest = _reduction(_pick("<", "fcmp_ordered"), _pick("<", "icmp_signed"))
highest = _reduction(_pick(">", "fcmp_ordered"), _pick(">", "icmp_signed"))
lane_sum = _reduction(_instruction("fadd"), _instruction("add"))
