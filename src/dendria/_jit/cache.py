"""A disk cache of compiled kernels that never returns stale code.

Numba's own cache checks only the file that defines a function, so it misses an edit to a callee in
another file. Here the cache folder is named after a hash of every module that holds compiled code.
A constant that a kernel reads must therefore live in such a module too.
"""

import contextlib
import functools
import hashlib
import logging
import os
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, config
from numba.core.runtime import rtsys

_PACKAGE = Path(__file__).parent.parent


def fingerprint(package: Path) -> str:
    """Hash the modules under `package` that define or use the compiler's tools."""
    digest = hashlib.sha256()
    for module in sorted(package.rglob("*.py")):
        source = module.read_bytes()
        if module.parent.name == "_jit" or b"dendria._jit" in source:
            digest.update(source)
    return digest.hexdigest()[:16]


@functools.cache
def _folder() -> Path:
    try:
        root = os.environ.get("DENDRIA_CACHE_DIR") or platformdirs.user_cache_dir("dendria")
    except RuntimeError:  # a user without a home, as in some containers
        root = os.devnull
    # Two releases of Numba would overwrite each other's files, even as the other reads them.
    return Path(root, f"{fingerprint(_PACKAGE)}-{numba.__version__}")


@functools.cache
def _announce_compilation() -> None:
    logging.getLogger("dendria").info(
        "Compiling for this machine. Each kind of job does this only once."
    )


class _Locator(caching.UserProvidedCacheLocator):  # type: ignore[misc]
    @classmethod
    def from_function(cls, py_func: Callable[..., Any], py_file: str) -> "_Locator":
        return cls(py_func, py_file)

    def get_cache_path(self) -> str:
        return str(_folder())


class _Files(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """The cache of one function. Where nothing is writable, it compiles in every process."""

    _impl_class = _Files

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        # Numba adds a pickle of the closure, which differs between processes. The folder stands
        # for the code, also where NUMBA_CACHE_LOCATOR_CLASSES moves the files elsewhere, and a
        # closure is given a name that stands for its variables.
        return _folder().name, signature, codegen.magic_tuple(), bool(config.BOUNDSCHECK)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Return the stored code for these argument types, or None."""
        # Numba's own method first readies the whole compiler, which imports SciPy and takes longer
        # than a small job. Stored code needs only the allocator.
        rtsys.initialize(context)
        with contextlib.suppress(OSError):
            try:
                if (compiled := self._load_overload(signature, context)) is not None:
                    return compiled
            except (EOFError, pickle.UnpicklingError):  # cut short, as by a power failure
                for file in _folder().glob(f"{self._impl.filename_base}.*"):
                    file.unlink()
        _announce_compilation()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        """Store freshly compiled code."""
        import filelock  # slow to import, and a warm start never gets here

        # Unlocked, two processes could file different signatures under the same number.
        with contextlib.suppress(OSError), filelock.FileLock(_folder() / "lock"):
            super().save_overload(signature, compiled)
