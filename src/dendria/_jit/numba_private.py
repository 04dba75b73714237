"""Everything that dendria takes from Numba and that Numba does not promise to keep.

A new release of Numba needs checking here, and nowhere else. If it has changed what the disk cache
relies on, kernels are compiled afresh in each process.
"""

import contextlib
import functools
import pickle
import zlib
from collections.abc import Callable, Container
from pathlib import Path
from typing import Any

import numba
from numba.core import cgutils, config
from numba.core.ccallback import CFunc
from numba.core.typing.templates import infer_getattr, make_overload_method_template
from numba.np.arrayobj import populate_array

from dendria._jit import cache
from dendria._runtime.memory import require_room_to_compile

__all__ = ["array_value", "c_function", "cgutils", "keep_on_disk", "overload_method_of"]


def array_value(array: Any, data: Any, shape: Any, strides: Any, item_size: int) -> Any:
    """The machine value of an array that does not own its data."""
    populate_array(array, data, shape, strides, item_size, meminfo=None)
    return array._getvalue()


def c_function(function: Callable[..., None], signature: Any, options: dict[str, Any]) -> Any:
    """Compile a C entry point. Unlike with `numba.cfunc`, its cache can be set first."""
    compiled = CFunc(function, (signature.args, signature.return_type), {}, options)
    keep_on_disk(compiled, function)
    compiled.compile()
    return compiled


def overload_method_of(
    classes: Container[type], name: str, select: Callable[..., Any], options: dict[str, Any]
) -> None:
    """Do as `overload_method`, for the named tuples of these classes alone.

    Numba's own would claim the name on every named tuple in the process, and so hide the fields of
    that name from other people's compiled code.
    """
    arguments = {"jit_options": options, "strict": False}
    template = make_overload_method_template(
        numba.types.BaseNamedTuple, name, select, inline="never", **arguments
    )

    class OnOurClasses(template):  # type: ignore[misc, valid-type]
        def _resolve(self, tuple_type: Any, attribute: str) -> Any:
            is_ours = tuple_type.instance_class in classes
            return super()._resolve(tuple_type, attribute) if is_ours else None

    infer_getattr(OnOurClasses)
    numba.extending.overload(select, **arguments)(select)


def keep_on_disk(compiler: Any, function: Callable[..., Any]) -> None:
    """Give a dispatcher or a C function dendria's disk cache, if this Numba allows it."""
    if (cache_class := _cache_class()) is not None and hasattr(compiler, "_cache"):
        compiler._cache = cache_class(function)


@functools.cache
def _cache_class() -> type | None:
    try:
        from numba.core.caching import CompileResultCacheImpl, FunctionCache
        from numba.core.caching import UserProvidedCacheLocator as BaseLocator
        from numba.core.runtime import rtsys
        from numba.core.serialize import dumps
    except ImportError:
        return None
    # An override of a name that is gone would do nothing, and old code might then be run.
    hooks = [(CompileResultCacheImpl, name) for name in ("_locator_classes", "reduce", "rebuild")]
    hooks += [(FunctionCache, name) for name in ("_impl_class", "_index_key", "_load_overload")]
    if not all(hasattr(owner, name) for owner, name in hooks):
        return None

    class Locator(BaseLocator):  # type: ignore[misc]
        @classmethod
        def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "Locator":
            return cls(py_func, py_file)

        def get_cache_path(self) -> str:
            return str(cache.folder())

    class Files(CompileResultCacheImpl):  # type: ignore[misc]
        _locator_classes = (Locator,)

        # Numba would run damaged machine code as it finds it.
        def reduce(self, compiled: Any) -> tuple[int, bytes]:
            stored = dumps(super().reduce(compiled))
            return zlib.crc32(stored), stored

        def rebuild(self, context: Any, payload: tuple[int, bytes]) -> Any:
            checksum, stored = payload
            if zlib.crc32(stored) != checksum:
                raise pickle.UnpicklingError
            return super().rebuild(context, pickle.loads(stored))

    class KernelCache(FunctionCache):  # type: ignore[misc]
        """The cache of one function. Where nothing is writable, it compiles in every process."""

        _impl_class = Files

        def _index_key(self, signature: Any, codegen: Any) -> Any:
            # Numba adds a pickle of the closure, which differs between processes. The folder stands
            # for the code, also where NUMBA_CACHE_LOCATOR_CLASSES moves the files elsewhere, and a
            # closure is given a name that stands for its variables.
            return cache.folder().name, signature, codegen.magic_tuple(), bool(config.BOUNDSCHECK)

        def load_overload(self, signature: Any, context: Any) -> Any:
            # Numba's own method first readies the whole compiler, which imports SciPy and takes
            # longer than a small job. Stored code needs only the allocator.
            rtsys.initialize(context)
            with contextlib.suppress(OSError):
                try:
                    if (compiled := self._load_overload(signature, context)) is not None:
                        return compiled
                except OSError:
                    raise  # the files may well be sound
                except Exception:  # a damaged pickle can raise anything
                    for file in Path(self.cache_path).glob(f"{self._impl.filename_base}.*"):
                        file.unlink()
            require_room_to_compile()
            cache.announce_compilation()
            return None

        def save_overload(self, signature: Any, compiled: Any) -> None:
            # Unlocked, two processes could file different signatures under the same number.
            with contextlib.suppress(OSError), cache.locked():
                super().save_overload(signature, compiled)

    return KernelCache
