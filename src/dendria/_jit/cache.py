"""Where compiled kernels are kept, so that stale code is never run.

Numba's own cache checks only the file that defines a function, so it misses an edit to a callee in
another file. Here the cache folder is named after a hash of the whole package.
"""

import contextlib
import functools
import hashlib
import logging
import os
from collections.abc import Iterator
from pathlib import Path

import numba
import platformdirs

from dendria._messages import message

_PACKAGE = Path(__file__).parent.parent
_LOCK_TIMEOUT = 10  # seconds; a kernel that is not stored is only compiled again


def fingerprint(package: Path) -> str:
    """Hash every module under `package`, since a kernel may read a constant from any."""
    digest = hashlib.sha256()
    for module in sorted(package.rglob("*.py")):
        digest.update(module.read_bytes())
    return digest.hexdigest()[:16]


@functools.cache
def folder() -> Path:
    """The folder of this source's compiled code."""
    try:
        root = os.environ.get("DENDRIA_CACHE_DIR") or platformdirs.user_cache_dir("dendria")
    except RuntimeError:  # a user without a home, as in some containers
        root = os.devnull
    # Two releases of Numba would overwrite each other's files, even as the other reads them.
    return Path(root, f"{fingerprint(_PACKAGE)}-{numba.__version__}")


@contextlib.contextmanager
def locked() -> Iterator[None]:
    """Keep other processes from writing to the folder, or else raise an `OSError`."""
    import filelock  # slow to import, and a warm start never gets here

    with contextlib.ExitStack() as held:
        try:
            # Its own fallback warns, and knows only one of the ways to refuse a lock.
            lock = filelock.FileLock(folder() / "lock", _LOCK_TIMEOUT, fallback_to_soft=False)
            held.enter_context(lock)
        except filelock.Timeout:
            raise
        except OSError:  # Lustre and NFS may have no flock
            held.enter_context(filelock.SoftFileLock(folder() / "soft-lock", _LOCK_TIMEOUT))
        yield


@functools.cache
def announce_compilation() -> None:
    """Say, once, why there will be a wait."""
    logging.getLogger("dendria").info(
        message("compiling", "Compiling for this machine. Each kind of job does this only once.")
    )
