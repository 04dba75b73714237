"""What travels between the driver and the workers."""

import pickle
from typing import Any, NamedTuple, Self

import cloudpickle  # type: ignore[import-untyped]
import numpy as np

from dendria._runtime.resources import spans

_PIECE_BYTES = 2**26


class Job(NamedTuple):
    """Names a job, and the state of the subject that it needs."""

    subject: str
    version: int
    number: int


class Parcel(NamedTuple):
    """A pickle in pieces. Its arrays are not copied, and no message gets too large."""

    since: int | None
    """The version that its changes apply to, or None if it holds the whole subject."""
    buffers: list[list[Any]]

    @classmethod
    def of(cls, contents: Any, since: int | None) -> Self:
        """Wrap up anything that Dask could send."""
        arrays: list[pickle.PickleBuffer] = []
        rest = cloudpickle.dumps(contents, protocol=5, buffer_callback=arrays.append)
        buffers = [np.frombuffer(raw, np.uint8) for raw in (rest, *(a.raw() for a in arrays))]
        return cls(since, [_in_pieces(buffer) for buffer in buffers])

    @property
    def n_bytes(self) -> int:
        """Its size."""
        return sum(len(piece) for pieces in self.buffers for piece in pieces)

    def opened(self) -> Any:
        """The contents, in memory of their own."""
        rest, *arrays = map(np.concatenate, self.buffers)
        return pickle.loads(rest.data, buffers=arrays)


def _in_pieces(buffer: Any) -> list[Any]:
    return [buffer[slice(*span)] for span in spans(0, max(len(buffer), 1), _PIECE_BYTES)]


class Reply(NamedTuple):
    """A worker's answer to a task."""

    address: str
    result: Any = None


class Refusal(NamedTuple):
    """The answer of a worker that lacks the subject or the setup."""

    address: str
    version: int | None
    """Of its copy of the subject, if it has one."""
