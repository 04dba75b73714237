"""Where blocks of work run: on this process's threads, or on the workers of a Dask cluster.

A job has a *subject*, such as a Space, which a worker gets once and keeps. Its *setup* is a
function of the subject that each process calls once. That returns the block function, which may
hold whatever cannot travel, such as addresses and panels.
"""

import abc
import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeVar

from dendria._runtime.progress import stage
from dendria._runtime.resources import current_cluster, run_tasks, spans

if TYPE_CHECKING:
    from dendria._runtime.dask.workers import Workers

_Task = TypeVar("_Task")
_Result = TypeVar("_Result")

LEAST_JOB = 2**27
"""The least work that goes to a cluster, in columns of a Euclidean distance: about a round trip."""


class Changing(abc.ABC):
    """A subject that changes between jobs. Workers are then sent only the changes."""

    version = 0

    @abc.abstractmethod
    def changes_since(self, version: int) -> Callable[[Self], None]:
        """What brings a copy up to date, if that is of this version or a later one."""


def workers_for(cost: float) -> "Workers | None":
    """The cluster's workers, if there is a cluster and work of this cost is worth sending."""
    if cost < LEAST_JOB or (cluster := current_cluster()) is None:
        return None
    from dendria._runtime.dask.workers import Workers  # Dask is an extra

    return Workers(cluster, cost / LEAST_JOB)


def run_blocks(
    workers: "Workers | None",
    subject: Any,
    setup: Callable[[Any], Callable[[_Task], _Result]],
    tasks: Sequence[_Task],
    collect: Callable[[_Result], None],
    description: str,
    wave: int | None,
) -> None:
    """Collect each task's result in order. Threads hold at most `wave` results at a time."""
    if workers is not None:
        length = -(-len(tasks) // workers.count_parts())
        batches = [tasks[slice(*span)] for span in spans(0, len(tasks), length)]
        batched = functools.partial(_batch_runner, setup)
        workers.run(subject, batched, batches, lambda _, some: _each(collect, some), description)
    elif wave is None:
        _each(collect, run_tasks(setup(subject), tasks))
    else:
        work = setup(subject)
        with stage(description, len(tasks)) as report:
            for start, stop in spans(0, len(tasks), wave):
                _each(collect, run_tasks(work, tasks[start:stop]))
                report(stop)


def _batch_runner(setup: Callable[[Any], Any], subject: Any) -> Callable[[Any], list[Any]]:
    return functools.partial(run_tasks, setup(subject))


def _each(collect: Callable[[_Result], None], results: list[_Result]) -> None:
    for result in results:
        collect(result)
