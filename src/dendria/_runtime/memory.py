"""How much more memory this process can really have, and refusing what needs more."""

import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dendria._errors import ResourceError
from dendria._messages import message

_NEGLIGIBLE_BYTES = 2**24
_RESERVE = 2**27  # for threads' stacks, compiled code and small arrays, which nobody counts


class _GroupFiles(NamedTuple):
    """What one version of Linux's control groups calls the figures of a group."""

    cap: str
    used: str
    cache: tuple[str, str]
    """The lines of memory.stat for cached files, which give way before the cap is reached."""


_GROUP_FILES = {
    "cgroup": _GroupFiles(
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
    "cgroup2": _GroupFiles("memory.max", "memory.current", ("active_file", "inactive_file")),
}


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


def _room_under_ulimits() -> Iterator[int]:
    import psutil

    if hasattr(psutil.Process, "rlimit"):  # Linux and FreeBSD, the systems that enforce them
        process = psutil.Process()
        held = process.memory_info()
        for kind, used in ((psutil.RLIMIT_AS, held.vms), (psutil.RLIMIT_DATA, held.data)):
            if (cap := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield cap - used


def room_in_groups(root: Path) -> Iterator[int]:
    """The room under each cap on this process's control group and on the groups around it."""
    for folder, files in _group_folders(root):
        with contextlib.suppress(OSError, ValueError):  # no such file, or "max": there is no cap
            cap, used = (int(_text_of(folder / name)) for name in (files.cap, files.used))
            figures = dict(line.split() for line in _text_of(folder / "memory.stat").splitlines())
            yield cap - max(used - sum(int(figures.get(name, 0)) for name in files.cache), 0)


@functools.cache  # finding them takes longer than many a job
def _group_folders(root: Path) -> list[tuple[Path, _GroupFiles]]:
    groups, folders = {}, []
    for line in _text_of(root / "proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            groups["cgroup" if controllers else "cgroup2"] = PurePosixPath(group)
    for line in _text_of(root / "proc/self/mountinfo").splitlines():
        mount, _, system = (part.split(" ") for part in line.partition(" - "))
        if (version := system[0]) in groups:
            # A container sees only its own branch, which is mounted as if it were the whole tree.
            branch, top, own = mount[3], root / mount[4].lstrip("/"), groups[version]
            below = own.relative_to(branch).parts if own.is_relative_to(branch) else ()
            for depth in range(len(below) + 1):
                folders.append((top.joinpath(*below[:depth]), _GROUP_FILES[version]))
    return [(folder, files) for folder, files in folders if (folder / files.cap).exists()]


def _text_of(path: Path) -> str:
    """Nothing, on a system that has no such file."""
    try:
        return path.read_text("utf-8", "surrogateescape")
    except OSError:
        return ""
