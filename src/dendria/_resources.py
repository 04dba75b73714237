"""How many threads and how much memory a job may use, and the one thread pool."""

import contextlib
import contextvars
import dataclasses
import functools
import numbers
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any, TypeVar

from dendria import _progress
from dendria._errors import InputError, ResourceError

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

_MOST_THREADS = 256
_NEGLIGIBLE_BYTES = 2**26


@dataclasses.dataclass(frozen=True)
class _Limits:
    threads: int | None = None
    memory: int | None = None


_limits = contextvars.ContextVar("limits", default=_Limits())  # noqa: B039 (it is frozen)


@contextlib.contextmanager
def resources(
    *, threads: int | None = None, memory: int | None = None, progress: bool | None = None
) -> Iterator[None]:
    """Limit what the calls inside a ``with`` block may use. Results are the same under any limit.

    Parameters
    ----------
    threads : int, optional
        The number of threads. By default one for each core that this process may run on, or
        ``OMP_NUM_THREADS`` if that is lower.
    memory : int, optional
        The most bytes for stored distances. By default what the system has available. A job that
        needs more raises `ResourceError`.
    progress : bool, optional
        Whether work that lasts over two seconds shows a bar on standard error. By default it does
        on a terminal and in a notebook.

    Examples
    --------
    >>> import dendria as dn
    >>> with dn.resources(threads=1):
    ...     dn.distances([0, 2, 7]).condensed
    array([2., 7., 5.])
    """
    given: dict[str, int] = {}
    for name, limit in {"threads": threads, "memory": memory}.items():
        if limit is not None:
            if not isinstance(limit, numbers.Real) or not 1 <= limit < 2**63:
                raise InputError(f"{name} must be a number from 1 up, not {limit!r}.")
            given[name] = int(limit)
    token = _limits.set(dataclasses.replace(_limits.get(), **given))
    shown = _progress.wanted.set(_progress.wanted.get() if progress is None else bool(progress))
    try:
        yield
    finally:
        _progress.wanted.reset(shown)
        _limits.reset(token)


def thread_count() -> int:
    """The number of threads that the current job may use."""
    if (limit := _limits.get().threads) is not None:
        return min(limit, _MOST_THREADS)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    wanted = os.environ.get("OMP_NUM_THREADS", "").split(",")[0]
    return max(1, min(cores or 1, int(wanted) if wanted.isdecimal() else _MOST_THREADS))


def memory_for(wanted: int) -> int:
    """How many of `wanted` bytes the current job can have."""
    if (limit := _limits.get().memory) is not None:
        return min(wanted, limit)
    if wanted <= _NEGLIGIBLE_BYTES:
        return wanted
    from dendria._memory import available_memory  # small jobs start faster without psutil

    return min(wanted, available_memory())


def require_memory(needed: int, purpose: str, remedy: str) -> None:
    """Refuse a job that needs more bytes than it can have."""
    if (granted := memory_for(needed)) < needed:
        raise ResourceError(
            f"{purpose} would take {needed / 1e6:,.1f} MB, but only {granted / 1e6:,.1f} MB is "
            f"available. {remedy}"
        )


@functools.cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix="dendria")  # started on demand


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # threads do not survive a fork


def run_tasks(work: Callable[[_Task], _Result], tasks: Sequence[_Task]) -> list[_Result]:
    """Apply `work` to each task on all allowed threads, and return the results in order.

    The calling thread takes part, so a single task costs nothing extra. Compiled code ignores
    Ctrl-C, which therefore acts between tasks: keep each under about 0.1 s.
    """
    if len(tasks) < 2:
        return [work(task) for task in tasks]
    results: list[Any] = [None] * len(tasks)
    waiting = list(reversed(range(len(tasks))))
    lock = threading.Lock()

    def claim() -> int | None:
        with lock:
            return waiting.pop() if waiting else None

    def drain(report: Callable[[float], None]) -> None:
        try:
            while (index := claim()) is not None:
                results[index] = work(tasks[index])
                report(index + 1)
        finally:
            with lock:
                waiting.clear()  # after a failure, the other threads stop too

    with _progress.stage("Comparing rows", len(tasks)) as report:
        n_helpers = min(thread_count(), len(tasks)) - 1
        helpers = [_pool().submit(drain, report) for _ in range(n_helpers)]
        try:
            drain(report)
        finally:
            started = [helper for helper in helpers if not helper.cancel()]
            if started:
                wait(started)
    for helper in started:
        helper.result()
    return results


def spans(start: int, stop: int, length: int) -> list[tuple[int, int]]:
    """Cut a range into consecutive pieces of at most `length`."""
    return [(first, min(first + length, stop)) for first in range(start, stop, length)]
