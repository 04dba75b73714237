"""Keeping Ctrl-C prompt during a library's long call, and leaving nothing behind on SIGTERM."""

import contextlib
import math
import os
import shutil
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

_Result = TypeVar("_Result")

_QUICK_PRODUCTS = 2**24
_GLANCE = 0.1  # seconds; on Windows an endless wait ignores Ctrl-C
_TERMINATIONS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

_unfinished: list[Path] = []

if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_unfinished.clear)  # they are the parent's


def interruptibly(call: Callable[[], _Result], n_products: float = math.inf) -> _Result:
    """Wait for a call that releases the GIL. After Ctrl-C it runs on, and its result is dropped.

    A call that takes few multiplications is not worth a thread.
    """
    if n_products < _QUICK_PRODUCTS:
        return call()
    outcome: Future[_Result] = Future()
    # Python would wait for a pool's thread before it exits.
    thread = threading.Thread(target=fulfil, args=(outcome, call), daemon=True)
    try:
        thread.start()
    except RuntimeError:  # the system allows no more threads
        return call()
    while not outcome.done():
        thread.join(_GLANCE)
    return outcome.result()


def fulfil(outcome: Future[_Result], call: Callable[[], _Result]) -> None:
    """Make a call and report how it ended, unless it has been cancelled."""
    if outcome.set_running_or_notify_cancel():
        try:
            outcome.set_result(call())
        except BaseException as error:
            outcome.set_exception(error)


@contextlib.contextmanager
def removed_on_termination(path: str | os.PathLike[str]) -> Iterator[None]:
    """Remove a file or a folder if SIGTERM or SIGHUP ends the process during the block.

    By default these signals skip every ``finally``. A program's own handlers are left alone, and
    Python lets only the main thread set one.
    """
    is_main = threading.current_thread() is threading.main_thread()
    taken = [each for each in _TERMINATIONS if is_main and signal.getsignal(each) == signal.SIG_DFL]
    _unfinished.append(Path(path))
    try:
        for each in taken:
            signal.signal(each, _remove_and_terminate)
        yield
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)
        with contextlib.suppress(ValueError):  # in a forked child
            _unfinished.remove(Path(path))


def _remove_and_terminate(number: int, _: object) -> None:
    for path in list(_unfinished):
        shutil.rmtree(path, ignore_errors=True)
        with contextlib.suppress(OSError):
            path.unlink()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # a container's first process outlives the signal
