"""The container of saved results: a ZIP file of one JSON manifest and some arrays. No pickle."""

import contextlib
import json
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from dendria._errors import InputError, ResourceError
from dendria._messages import message
from dendria._runtime.files import write_whole
from dendria._runtime.memory import require_available
from dendria._types import FilePath

_FORMAT, _VERSION = "dendria", 4
_MANIFEST = "manifest.json"


def write_archive(path: FilePath, contents: dict[str, Any]) -> None:
    """Save nested dictionaries, lists and arrays. Each array becomes a member of its own."""
    with write_whole(path) as stream, zipfile.ZipFile(stream, "w") as archive:

        def set_aside(value: Any) -> Any:
            if not isinstance(value, np.ndarray):
                return value.item()
            name = f"{len(archive.namelist())}.npy"
            with archive.open(name, "w", force_zip64=True) as member:
                np.lib.format.write_array(member, value, allow_pickle=False)
            return {"$array": name}

        manifest = {"format": _FORMAT, "version": _VERSION, **contents}
        text = json.dumps(manifest, default=set_aside, allow_nan=False)
        archive.writestr(zipfile.ZipInfo(_MANIFEST), text)


@contextlib.contextmanager
def open_archive(path: FilePath) -> Iterator[dict[str, Any]]:
    """What was saved. A fault in reading it, or in the block that interprets it, is bad input."""
    with Path(path).expanduser().open("rb") as stream:
        try:
            with zipfile.ZipFile(stream) as archive:
                # Nothing is saved compressed, so nothing can unpack to more than the file's size.
                require(not any(member.compress_type for member in archive.infolist()))
                size = os.fstat(stream.fileno()).st_size
                purpose = message("loading_saved_file", "Loading {path}", path=path)
                remedy = message("load_elsewhere", "Load it where there is more.")
                require_available(size, purpose, remedy)
                text = archive.read(_MANIFEST)
                _check_version(json.loads(text), path)
                yield json.loads(text, object_hook=lambda item: _resolve(archive, item))
        except (_NewerFormatError, ResourceError):
            raise
        except Exception as error:  # damage can surface as almost any error
            raise InputError(
                "not_a_saved_file",
                "{path} is not a file that dendria saved, or it is cut short or damaged. "
                "Give a file from Tree.save or Analysis.save.",
                shell="{path} is not a file that dendria saved, or it is cut short or damaged. "
                "Give a file from 'dendria cluster --save'.",
                path=path,
            ) from error


def require(condition: Any) -> None:
    """Reject the open file unless this holds."""
    if not condition:
        raise ValueError("the contents are inconsistent")


class _NewerFormatError(InputError):
    pass


def _check_version(manifest: dict[str, Any], path: FilePath) -> None:
    require(manifest["format"] == _FORMAT and manifest["version"] >= 1)
    if manifest["version"] > _VERSION:
        raise _NewerFormatError(
            "saved_by_newer_release",
            "{path} was saved by a newer dendria, in format version {version}; this one reads up "
            "to version {newest}. Upgrade dendria.",
            path=path,
            version=manifest["version"],
            newest=_VERSION,
        )


def _resolve(archive: zipfile.ZipFile, item: dict[str, Any]) -> Any:
    if "$array" not in item:
        return item
    with archive.open(item["$array"]) as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        require(not member.read(1))  # reading to the end also checks the checksum
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")
