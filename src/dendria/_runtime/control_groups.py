"""The caps that Linux's control groups put on this process, as Docker and Slurm set them."""

import contextlib
import functools
import math
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple


class _MemoryFiles(NamedTuple):
    """What one version of control groups calls the figures of a group."""

    cap: str
    used: str
    cache: tuple[str, str]
    """The lines of memory.stat for cached files, which give way before the cap is reached."""


_MEMORY_FILES = {
    "cgroup": _MemoryFiles(
        "memory.limit_in_bytes",
        "memory.usage_in_bytes",
        ("total_active_file", "total_inactive_file"),
    ),
    "cgroup2": _MemoryFiles("memory.max", "memory.current", ("active_file", "inactive_file")),
}
_QUOTA_FILES = {"cgroup": ("cpu.cfs_quota_us", "cpu.cfs_period_us"), "cgroup2": ("cpu.max",)}


def room_in_groups(root: Path) -> Iterator[int]:
    """The bytes left under each cap on this process's group and on the groups around it."""
    for folder, version in _group_folders(root, "memory"):
        files = _MEMORY_FILES[version]
        with contextlib.suppress(OSError, ValueError):  # no such file, or "max": there is no cap
            cap, used = (int(_text_of(folder / name)) for name in (files.cap, files.used))
            figures = dict(line.split() for line in _text_of(folder / "memory.stat").splitlines())
            # Version 1 also gives the caps of outer groups that a container cannot see.
            cap = min(cap, int(figures.get("hierarchical_memory_limit", cap)))
            yield cap - max(used - sum(int(figures.get(name, 0)) for name in files.cache), 0)


@functools.cache
def cores_in_quota(root: Path) -> int | None:
    """How many cores the tightest CPU quota pays for, rounded up. None if there is no quota."""
    cores = []
    for folder, version in _group_folders(root, "cpu"):
        figures = " ".join(_text_of(folder / name) for name in _QUOTA_FILES[version])
        with contextlib.suppress(ValueError):  # no such file, or "max"
            quota, period = map(int, figures.split())
            if quota > 0 and period > 0:  # version 1 writes -1 for none
                cores.append(math.ceil(quota / period))
    return min(cores, default=None)


@functools.cache  # finding them takes longer than many a job
def _group_folders(root: Path, controller: str) -> list[tuple[Path, str]]:
    """The folder and the version of each group that this process is in."""
    groups, folders = {}, []
    for line in _text_of(root / "proc/self/cgroup").splitlines():
        _, controllers, group = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            groups["cgroup" if controllers else "cgroup2"] = PurePosixPath(group)
    for line in _text_of(root / "proc/self/mountinfo").splitlines():
        mount, _, system = (part.split(" ") for part in line.partition(" - "))
        version = system[0]
        if version in groups and (version == "cgroup2" or controller in system[-1].split(",")):
            # A container sees only its own branch, which is mounted as if it were the whole tree.
            branch, top, own = mount[3], root / mount[4].lstrip("/"), groups[version]
            below = own.relative_to(branch).parts if own.is_relative_to(branch) else ()
            folders += [(top.joinpath(*below[:depth]), version) for depth in range(len(below) + 1)]
    return folders


def _text_of(path: Path) -> str:
    """Nothing, on a system that has no such file."""
    try:
        return path.read_text("utf-8", "surrogateescape")
    except OSError:
        return ""
