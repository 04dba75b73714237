"""Limiting the threads of NumPy's matrix routines.

Their number is one setting for the whole process. So while several of our calls overlap, the
lowest of their limits holds, and the last call to end puts back what the first one found.
"""

import contextlib
import functools
import os
import threading
from collections.abc import Iterator
from typing import Any


class _Limits:
    """The limits in force, and each library's setting from before them."""

    def __init__(self) -> None:
        self.wanted: list[int] = []
        self.original: list[int] = []
        self.renew_lock()

    def renew_lock(self) -> None:
        self.lock = threading.Lock()

    def apply(self) -> None:
        for library, original in zip(_libraries(), self.original, strict=True):
            library.set_num_threads(min([original, *self.wanted]))


_limits = _Limits()

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_limits.renew_lock)  # its holder does not survive a fork


@functools.cache
def _libraries() -> list[Any]:
    import numpy  # noqa: F401 (only libraries that are loaded can be found)
    import threadpoolctl

    return list(threadpoolctl.ThreadpoolController().select(user_api="blas").lib_controllers)


@contextlib.contextmanager
def blas_threads(most: int) -> Iterator[None]:
    """Let matrix routines use at most this many threads inside the block."""
    with _limits.lock:
        if not _limits.wanted:
            _limits.original = [library.num_threads for library in _libraries()]
        _limits.wanted.append(most)
        _limits.apply()
    try:
        yield
    finally:
        with _limits.lock:
            _limits.wanted.remove(most)
            _limits.apply()
