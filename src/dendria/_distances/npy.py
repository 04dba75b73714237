"""Writing a matrix that may not fit in memory to a .npy file, a block at a time."""

import math
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._messages import message
from dendria._runtime.files import require_disk_space, write_whole
from dendria._runtime.progress import stage
from dendria._runtime.resources import memory_for
from dendria._space.space import Space
from dendria._space.tiles import TILE_ROWS
from dendria._types import Array, FilePath

_BLOCK_BYTES = 2**25
_REMEDY = message(
    "choose_another_disk",
    "Choose another disk, or float32, which takes half. agnes and diana need only the rows.",
    shell="Choose another disk, or --float32, which takes half. 'dendria cluster' needs only the "
    "rows.",
)
_WRITING = message("writing_array", "Writing")


def condensed_blocks(space: Space, dtype: Any) -> Iterator[Array]:
    """The condensed distances in consecutive pieces."""
    # The next block is made while the last is still held.
    start, cells = 0, memory_for(2 * _BLOCK_BYTES) // (2 * np.dtype(dtype).itemsize)
    while start < len(space):
        n_rows = max(1, cells // (len(space) - start))
        stop = min(start + (n_rows // TILE_ROWS * TILE_ROWS or n_rows), len(space))
        yield space.condensed(dtype, (start, stop))
        start = stop


def check_npy_destination(path: FilePath, shape: tuple[int, ...], dtype: Any) -> None:
    """Refuse a wrong name, or a disk that has no room for such an array."""
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            "npy_name_not_text",
            "out needs the name of a .npy file, not a {type} object.",
            type=type(path).__name__,
        )
    target = Path(path).expanduser()
    is_special = target.exists() and not target.is_file()
    if target.suffix.lower() != ".npy" or not target.parent.is_dir() or is_special:
        raise InputError(
            "bad_npy_name",
            "out needs the name of a .npy file in an existing folder, not {path}.",
            shell="--out needs the name of a .npy file in an existing folder, not {path}.",
            path=path,
        )
    require_disk_space(path, math.prod(shape) * np.dtype(dtype).itemsize, _REMEDY)


def write_npy(
    path: FilePath, shape: tuple[int, ...], dtype: Any, blocks: Iterable[Array], after: bytes = b""
) -> None:
    """Write the array that the blocks make up, and `after` it some more bytes.

    These are plain writes: a full disk under a writable memory map would kill the process.
    """
    check_npy_destination(path, shape, dtype)
    dtype = np.dtype(dtype)
    header = {"descr": dtype.str, "fortran_order": False, "shape": shape}
    with write_whole(path) as stream, stage(_WRITING, math.prod(shape)) as report:
        np.lib.format.write_array_header_1_0(stream, header)
        done = 0
        for block in blocks:
            stream.write(block.astype(dtype, copy=False).data)
            done += block.size
            report(done)
        stream.write(after)
