"""How much more memory this process can really have, and refusing what needs more."""

import functools
import sys
from collections.abc import Iterator
from pathlib import Path

from dendria._errors import ResourceError
from dendria._messages import message
from dendria._runtime.control_groups import room_in_groups

_NEGLIGIBLE_BYTES = 2**24
_RESERVE = 2**27  # for threads' stacks, compiled code and small arrays, which nobody counts
_COMPILER_BYTES = 160_000_000  # its libraries
_COMPILING_BYTES = 50_000_000
_THREAD_ADDRESSES = 72 * 2**20  # a stack, and the arena that glibc reserves for each thread
_THREADS_SHARE = 0.25  # of the room under ulimit


def available_memory() -> int:
    """The bytes that can still be allocated, under a container's cap and ``ulimit`` too."""
    import psutil  # small jobs start faster without it

    rooms = [psutil.virtual_memory().available, *_room_under_ulimits(), *room_in_groups(Path("/"))]
    room = max(int(min(rooms)), 0)
    return room - min(_RESERVE, room // 2)


def available_of(wanted: int) -> int:
    """How many of `wanted` bytes can be allocated."""
    return wanted if wanted <= _NEGLIGIBLE_BYTES else min(wanted, available_memory())


def require_available(needed: int, purpose: str, remedy: str, limit: int | None = None) -> None:
    """Refuse work that needs more bytes than can be allocated, or than a `limit` allows."""
    granted = available_of(needed if limit is None else min(needed, limit))
    if granted < needed:
        raise ResourceError(
            "too_little_memory",
            "{purpose} would take {needed}, but only {granted} of memory is available. {remedy}",
            purpose=purpose,
            needed=size_text(needed),
            granted=size_text(granted),
            remedy=remedy,
        )


def size_text(n_bytes: int) -> str:
    """Such as ``14.4 GB``."""
    for unit, size in (("TB", 1e12), ("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if n_bytes >= size:
            return f"{n_bytes / size:,.1f} {unit}"
    return message("bytes", "{count} byte", plural="{count} bytes", count=n_bytes)


def require_room_to_compile() -> None:
    """Refuse to compile close to a ``ulimit``, where LLVM aborts and SciPy's BLAS may hang."""
    is_loaded = "numba.np.arraymath" in sys.modules  # it comes with the first compilation
    needed = _COMPILING_BYTES if is_loaded else _COMPILING_BYTES + _COMPILER_BYTES
    if (room := min(_room_under_ulimits(), default=needed)) < needed:
        raise ResourceError(
            "too_little_memory_to_compile",
            "Compiling for this machine takes {needed}, but ulimit leaves only {room}. Raise the "
            "limit, or run the job once without it: the compiled code is kept.",
            needed=size_text(needed),
            room=size_text(max(room, 0)),
        )


def threads_under_ulimit() -> int | None:
    """How many more threads leave most of the room under ``ulimit -v`` to the job, if it is set."""
    if sys.platform != "linux":
        return None
    import resource

    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if cap == resource.RLIM_INFINITY else _threads_under(cap)


@functools.cache  # the threads are kept, and must not be counted against the room again
def _threads_under(cap: int) -> int:
    room = min(_room_under_ulimits(), default=cap)
    return max(int(room * _THREADS_SHARE / _THREAD_ADDRESSES), 0)


def _room_under_ulimits() -> Iterator[int]:
    import psutil

    if hasattr(psutil.Process, "rlimit"):  # Linux and FreeBSD, the systems that enforce them
        process = psutil.Process()
        held = process.memory_info()
        for kind, used in ((psutil.RLIMIT_AS, held.vms), (psutil.RLIMIT_DATA, held.data)):
            if (cap := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield cap - used
