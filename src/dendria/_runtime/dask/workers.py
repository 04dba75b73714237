"""The driver's side of a job on a Dask cluster.

Parts are plain tasks that depend on nothing, so Dask places them freely, and repeats those of a
worker that dies. Before them, each worker gets a parcel with what it lacks. A worker that came
later says so in place of a result, and is then sent the subject as it now stands. The driver is
thus the only holder that counts.
"""

import collections
import contextlib
import functools
import itertools
import operator
import pickle
import uuid
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any, NamedTuple, TypeVar, cast

from distributed import KilledWorker

from dendria._errors import InputError, ResourceError
from dendria._messages import message
from dendria._runtime.dask.parcels import Job, Parcel, Refusal, Reply
from dendria._runtime.dask.readiness import outcome_at, outcome_of, ready_workers, while_connected
from dendria._runtime.dask.replicas import installed_release, perform, receive
from dendria._runtime.jobs import Executor, Versioned
from dendria._runtime.resources import Cluster, spans

_Part = TypeVar("_Part")
_Result = TypeVar("_Result")

_PARTS_PER_THREAD = 4
_MOST_ENCLOSED = 2**23  # bytes in all parts together; Dask warns of graphs beyond 10 MB
_PIECES_AT_ONCE = 8  # they pass through the scheduler's memory
_MOST_SETBACKS = 4  # for one part; Dask's own count starts afresh when it is submitted again

_KEPT_DYING = message(
    "workers_keep_dying",
    "The Dask workers keep dying, most likely for lack of memory: each needs room for about "
    "three times the rows as 64-bit floats. See their logs.",
)


class _Sent:
    """What the workers hold of one subject. They let go of it when this object goes."""

    def __init__(self) -> None:
        self.name, self.job_numbers = uuid.uuid4().hex, itertools.count()
        self.versions: dict[str, int | None] = {}
        self.leases: list[Any] = []


class Workers(Executor):
    """A cluster as it stands at the start of a job, whose `size` is 1 if barely worth sending."""

    shares_memory = False

    def __init__(self, cluster: Cluster, size: float) -> None:
        self.cluster, self.size = cluster, size
        with while_connected(cluster.client):
            self.threads = ready_workers(cluster)

    @property
    def n_threads(self) -> int:
        """How many parts run at once."""
        return sum(self.threads.values())

    def count_parts(self, least_size: float = 2) -> int:
        """How many parts to cut the job into. A thread gets several only if they are this large."""
        each = min(max(1, int(self.size / least_size / self.n_threads)), _PARTS_PER_THREAD)
        return min(each * self.n_threads, int(2 * self.size))

    def part_limits(self) -> tuple[float, float]:
        """See `Executor`. No part gets over half of what falls to one thread."""
        return 1 / self.size, 1 / (2 * self.n_threads)

    def results(
        self,
        subject: Any,
        setup: Callable[[Any], Callable[[_Part], _Result]],
        parts: Sequence[_Part],
    ) -> Generator[_Result, None, None]:
        """What ``setup(subject)`` gives for each part, in order. Only a few are computed ahead."""
        run = _Run(self.cluster, subject, setup, self.cluster.sent.setdefault(subject, _Sent()))
        with while_connected(self.cluster.client):
            try:
                run.prepare(list(self.threads), len(parts))
                yield from run.results(parts, self.n_threads * _PARTS_PER_THREAD)
            except BaseException as failure:  # Ctrl-C too
                self.cluster.sent.pop(subject, None)
                run.cancel()
                if isinstance(failure, KilledWorker):
                    raise ResourceError(_KEPT_DYING) from failure
                raise


class _Submitted(NamedTuple):
    part: Any
    future: Any
    n_deliveries: int
    """How many had been made by then."""


class _Run:
    """One job under way."""

    def __init__(self, cluster: Cluster, subject: Any, setup: Any, sent: _Sent) -> None:
        self.cluster, self.client = cluster, cluster.client
        self.subject, self.setup, self.sent = subject, setup, sent
        version = subject.version if isinstance(subject, Versioned) else 0
        self.job = Job(sent.name, version, next(sent.job_numbers))
        self.enclosed: Parcel | None = None
        self.supplied: set[str] = set()
        self.n_deliveries = 0
        self.delivering: list[Any] = []
        self.running: collections.deque[_Submitted] = collections.deque()

    def prepare(self, addresses: list[str], n_parts: int) -> None:
        """Deliver the parcels. A small one goes with each part instead, to save round trips."""
        for parcel, receivers in self._parcels_for(addresses):
            if parcel.since is not None and parcel.n_bytes * n_parts <= _MOST_ENCLOSED:
                self.enclosed = parcel
                self.supplied.update(receivers)
            else:
                self._deliver(parcel, receivers)

    def results(self, parts: Sequence[Any], window: int) -> Iterator[Any]:
        self.running += self._submit(parts[:window])
        for number in range(len(parts)):
            self.running += self._submit(parts[number + window : number + window + 1])
            reply = self._first_reply()
            self.sent.versions[reply.address] = self.job.version
            self.running.popleft()
            yield reply.result

    def cancel(self) -> None:
        """Stop the tasks, and make the workers let go of the subject."""
        futures = [*(each.future for each in self.running), *self.delivering, *self.sent.leases]
        if self.client.status == "running":
            self.client.cancel(futures)

    def _submit(self, parts: Sequence[Any]) -> list[_Submitted]:
        if len(parts) == 0:
            return []
        # As arguments, Dask would search every item of every part for futures.
        calls = [functools.partial(perform, self.job, self.enclosed, part) for part in parts]
        futures = self.client.map(operator.call, calls, key="dendria-part", pure=False)
        return [_Submitted(*pair, self.n_deliveries) for pair in zip(parts, futures, strict=True)]

    def _first_reply(self) -> Reply:
        n_setbacks = most_workers = 0
        while isinstance(reply := outcome_of(self.client, self.running[0].future), Refusal):
            addresses = set(ready_workers(self.cluster))
            n_setbacks += len(addresses) <= most_workers  # a growing cluster refuses often
            most_workers = max(most_workers, len(addresses))
            if n_setbacks == _MOST_SETBACKS:
                raise ResourceError(_KEPT_DYING)
            self._catch_up(reply, addresses)
        return cast(Reply, reply)

    def _catch_up(self, refusal: Refusal, addresses: set[str]) -> None:
        """Supply the workers that are not ready, and submit again all that has been refused."""
        if self.running[0].n_deliveries == self.n_deliveries:  # or else the refusal is out of date
            self.sent.versions[refusal.address] = refusal.version
            self.supplied.discard(refusal.address)
        for parcel, receivers in self._parcels_for(sorted(addresses - self.supplied)):
            self._deliver(parcel, receivers)
        for place, submitted in enumerate(list(self.running)):
            if place == 0 or submitted.future.type is Refusal:
                [self.running[place]] = self._submit([submitted.part])

    def _parcels_for(self, addresses: list[str]) -> Iterator[tuple[Parcel, list[str]]]:
        """The changes for workers that have a copy of the subject, and all of it for the others."""
        versions = self.sent.versions
        known = {at: version for at in addresses if (version := versions.get(at)) is not None}
        if known:
            since = min(known.values())
            changes = self.subject.changes_since(since) if since < self.job.version else None
            yield self._parcel(changes, since), list(known)
        if newcomers := [address for address in addresses if address not in known]:
            yield self._parcel(self.subject, None), newcomers

    def _parcel(self, news: Any, since: int | None) -> Parcel:
        try:
            return Parcel.of((news, self.setup), since)
        except (pickle.PicklingError, TypeError) as error:
            raise InputError(
                "cannot_pickle",
                "The metric or the row ids cannot be sent to the Dask workers: {cause}. Use ones "
                "that can be pickled, or leave out the client.",
                cause=str(error),
            ) from error

    def _deliver(self, parcel: Parcel, addresses: list[str]) -> None:
        """Spread the pieces over the workers, who fetch the rest from each other.

        If a worker dies meanwhile, some go without. Their refusals bring another delivery.
        """
        self.n_deliveries += 1
        try:
            scattered = self._scatter(parcel)
        except OSError:
            return
        call = (functools.partial(receive, installed_release(), self.job), scattered)
        receipts = {
            address: self.client.submit(
                *call, key=f"dendria-parcel-{uuid.uuid4()}", workers=[address]
            )
            for address in addresses
        }
        self.delivering += receipts.values()
        for address, receipt in receipts.items():
            with contextlib.suppress(CancelledError, KilledWorker):
                if isinstance(reply := outcome_at(self.client, receipt, address), Refusal):
                    self.sent.versions[address] = reply.version
                    continue
                self.sent.versions[address] = self.job.version
                self.supplied.add(address)
                if parcel.since is None:
                    self.sent.leases.append(receipt)
        self.delivering.clear()

    def _scatter(self, parcel: Parcel) -> Parcel:
        """The parcel with futures for its pieces."""
        pieces = list(itertools.chain(*parcel.buffers))
        for start, stop in spans(0, len(pieces), _PIECES_AT_ONCE):
            self.delivering += self.client.scatter(pieces[start:stop], hash=False)
        futures = iter(self.delivering[-len(pieces) :])
        return Parcel(parcel.since, [[next(futures) for _ in buffer] for buffer in parcel.buffers])
