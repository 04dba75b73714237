"""Writing a file whole or not at all."""

import functools
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from dendria._errors import ResourceError
from dendria._runtime.interrupts import interruptibly, removed_on_termination
from dendria._runtime.memory import size_text

_NAME_KEPT = 40  # characters, so that the draft's name is not too long for the file system


@contextmanager
def write_whole(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a file that appears at `path` only once the block has ended without an error.

    Until then any earlier file of that name stays as it was.
    """
    target = Path(path).expanduser()
    if target.exists() and not target.is_file():  # a pipe or a device cannot be replaced
        with target.open("wb") as stream:
            yield stream
        return
    target = target.resolve()  # write through a link, and leave it a link
    # Not hidden, since a killed process leaves it behind and it may be huge.
    draft = target.with_name(f"{target.name[:_NAME_KEPT]}.{uuid.uuid4().hex[:12]}.part")
    with removed_on_termination(draft):
        try:
            with draft.open("xb") as stream:
                if target.exists():
                    shutil.copymode(target, draft)
                yield stream
                stream.flush()
                # Some file systems report a full disk only now, and gigabytes take seconds.
                interruptibly(functools.partial(os.fsync, stream.fileno()))
            draft.replace(target)
        except OSError as error:
            if error.errno and error.filename in (None, str(draft)):
                error.filename = os.fspath(path)
            raise
        finally:
            draft.unlink(missing_ok=True)


def require_disk_space(path: str | os.PathLike[str], needed: int, remedy: str) -> None:
    """Refuse a file that its disk cannot take, beside any earlier file of that name."""
    target = Path(path).expanduser()
    if target.exists() and not target.is_file():  # a pipe or a device
        return
    free = shutil.disk_usage(target.resolve().parent).free
    if free < needed:
        raise ResourceError(
            "too_little_disk",
            "{path} would take {needed}, but its disk has only {free} free. {remedy}",
            path=os.fspath(path),
            needed=size_text(needed),
            free=size_text(free),
            remedy=remedy,
        )
