"""The worker's side of a job: its own copy of the subject, and the tasks that it runs.

The copy is kept outside Dask's store. There it could not be updated in place, and Dask's memory
manager would drop it between two rounds as a spare replica. It still belongs to a Dask key, that of
the task which brought it, and goes when that is released. So even a killed driver leaves nothing.
"""

import functools
import gc
import importlib.metadata
import threading
import time
from collections.abc import Callable
from typing import Any

from distributed import Status, get_worker

from dendria._errors import InputError
from dendria._messages import Wording
from dendria._runtime.dask.parcels import Job, Parcel, Refusal, Reply
from dendria._runtime.jobs import Versioned
from dendria._runtime.resources import as_worker

_WATCH_INTERVAL = 0.1  # seconds

OTHER_VERSION = Wording(
    "worker_version",
    "The worker at {address} has dendria {found}, not {wanted}. "
    "Install the same version on every machine.",
)


class _Replica:
    """A subject, and the block function of the job that it was last set up for."""

    work: Callable[[Any], Any]

    def __init__(self) -> None:
        self.subject: Any = None
        self.job: Job | None = None
        self.abandoned = threading.Event()

    @property
    def version(self) -> int | None:
        return None if self.job is None else self.job.version

    def accept(self, job: Job, parcel: Parcel) -> None:
        """Set up for a job, unless the parcel's changes do not apply to this copy."""
        version = self.version
        if parcel.since is None or (version is not None and parcel.since <= version <= job.version):
            news, setup = parcel.opened()
            if parcel.since is None:
                self.subject = news
            elif version != job.version:
                news(self.subject)
            with as_worker(self.abandoned):
                self.work, self.job = setup(self.subject), job


held: dict[tuple[str, str], _Replica] = {}
"""By the worker's address, since several can share a process, and the subject's name."""

_lock = threading.Lock()


@functools.cache
def installed_release() -> str:
    """The version of dendria in this process."""
    return importlib.metadata.version("dendria")


def receive(release: str, job: Job, parcel: Parcel) -> Reply | Refusal:
    """Get ready for a job. A copy that starts here lasts as long as this task's key."""
    worker = get_worker()
    if release != installed_release():
        raise InputError(
            OTHER_VERSION(address=worker.address, found=installed_release(), wanted=release)
        )
    with _lock:
        if parcel.since is None and (name := (worker.address, job.subject)) not in held:
            held[name] = _Replica()
            watched = (worker, worker.get_current_task(), name)
            threading.Thread(target=_keep_while_wanted, args=watched, daemon=True).start()
    return perform(job, parcel)


def perform(job: Job, parcel: Parcel | None, *part: Any) -> Reply | Refusal:
    """Take in the parcel if it is news, and do the part if there is one."""
    address = get_worker().address
    with _lock:
        if (replica := held.get((address, job.subject))) is None:
            return Refusal(address, None)
        if parcel is not None and replica.job != job:
            replica.accept(job, parcel)
        if replica.job != job:
            return Refusal(address, replica.version)
        work = replica.work
    with as_worker(replica.abandoned):
        return Reply(address, *map(work, part))


def _keep_while_wanted(worker: Any, key: str, name: tuple[str, str]) -> None:
    while key in worker.state.tasks and worker.status != Status.closed:
        time.sleep(_WATCH_INTERVAL)
    with _lock:
        replica = held.pop(name)
    replica.abandoned.set()
    if isinstance(replica.subject, Versioned):  # a device may hold much for it
        del replica
        gc.collect()  # compiling leaves cycles of frames, which refer to it
