"""The decorators that compile code, each on first use.

Compiled code releases the GIL and leaves allocation to its Python caller. Without allocation Numba
needs no reference counts, which threads that share an array would otherwise fight over.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import register_jitable

from dendria._errors import DendriaError
from dendria._jit.numba_private import c_function, keep_on_disk, overload_method_of

if numba.config.DISABLE_JIT:
    raise DendriaError(
        "jit_disabled",
        "NUMBA_DISABLE_JIT is set, but dendria's kernels use vector types that exist only in "
        "compiled code. Unset it.",
    )

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Class = TypeVar("_Class", bound=type)

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_CALLEE_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True}

_methods: dict[str, dict[type, Callable[..., Any]]] = {}


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, and keep the result on disk."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    keep_on_disk(dispatcher, function)
    return cast(_Function, dispatcher)


def subroutine(function: _Function) -> _Function:
    """Let compiled code call a function."""
    return cast(_Function, register_jitable(forceinline=False, **_CALLEE_OPTIONS)(function))


def inline(function: _Function) -> _Function:
    """Let compiled code call a function at no cost, so that its values stay in registers."""
    return cast(_Function, register_jitable(forceinline=True, **_CALLEE_OPTIONS)(function))


def allocating(function: _Function) -> _Function:
    """Let a `callback` that `allocates` call a function that makes arrays of its own."""
    return cast(_Function, register_jitable(**{**_CALLEE_OPTIONS, "_nrt": True})(function))


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Define a function by its machine code, given ``definition(context, *argument types)``."""

    @functools.wraps(definition)
    def attempt(*arguments: Any) -> Any:
        # Type inference proposes a plain number for a variable before it has seen it become lanes.
        try:
            return definition(*arguments)
        except AttributeError as error:
            if isinstance(error.obj, numba.types.Type):
                return None
            raise

    return cast(Callable[..., Any], numba.extending.intrinsic(attempt))


def callback(function: Callable[..., None], signature: Any, *, allocates: bool = False) -> Any:
    """Compile a function to a C entry point, which kernels call through its ``address``."""
    return c_function(function, signature, {"_nrt": allocates, "error_model": "numpy"})


def compiled_methods(record: _Class) -> _Class:
    """Let compiled code call the methods of a named tuple of arrays.

    A kernel that takes such a tuple is compiled once for each class that it is given, which is how
    one algorithm serves several data structures. Methods of one name must take the same number of
    arguments in every class.
    """
    for name, method in vars(record).items():
        if inspect.isfunction(method) and method.__module__ == record.__module__:
            if name not in _methods:
                _overload_method(name, inspect.signature(method))
            _methods[name][record] = method
    return record


def _overload_method(name: str, signature: inspect.Signature) -> None:
    """Numba allows one overload for each method name, so that overload looks up the class."""
    by_class = _methods[name] = {}

    def select(*argument_types: Any) -> Callable[..., Any] | None:
        return by_class.get(argument_types[0].instance_class)

    select.__signature__ = signature  # type: ignore[attr-defined]
    overload_method_of(by_class, name, select, {**_CALLEE_OPTIONS, "forceinline": True})
