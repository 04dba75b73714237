"""A cluster that cannot do the work says why."""

import sys

import dask
import numpy as np
import pytest
from distributed import Client, LocalCluster

import dendria as dn
from dendria._runtime import executor
from dendria._runtime.dask import readiness


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setattr(executor, "LEAST_JOB", 2**10)
    monkeypatch.setattr(readiness, "PATIENCE", 0.05)
    return lambda n_workers, processes: LocalCluster(
        n_workers=n_workers,
        processes=processes,
        threads_per_worker=1,
        host="127.0.0.1",
        protocol="tcp",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=50,
    )


def test_a_worker_without_dendria_is_named_and_lives_on(start):
    with start(1, True) as cluster, Client(cluster, set_as_default=False) as client:
        client.run(lambda: sys.modules.update(dendria=None))
        before = client.nthreads()
        with dn.resources(client=client), pytest.raises(dn.InputError, match="pip install"):
            dn.distances(np.arange(80))
        assert client.nthreads() == before


def test_waiting_for_workers_is_said_and_ends(start, caplog):
    with (
        start(0, False) as cluster,
        Client(cluster, set_as_default=False) as client,
        dask.config.set({"dendria.worker-timeout": "100ms"}),
        dn.resources(client=client),
        pytest.raises(dn.ResourceError, match=r"no workers for 0\.1 seconds"),
    ):
        dn.distances(np.arange(80))
    assert caplog.text.count("Waiting up to 0.1 seconds") == 1


def test_a_scheduler_that_closes_in_a_job(start):
    with (
        start(1, False) as cluster,
        Client(cluster.scheduler_address, set_as_default=False, timeout=1) as client,
        dn.resources(client=client),
        pytest.raises(dn.ResourceError, match="scheduler closed"),
    ):
        executor.executor_for(2**20).run(
            dn.Table, lambda _: abs, range(50), lambda *_: cluster.close()
        )


def test_a_result_that_went_with_the_last_worker(start, monkeypatch):
    with start(1, False) as cluster, Client(cluster, set_as_default=False) as client:
        future = client.submit(abs, -1)
        future.exception()
        fetch = future.result

        def lose_and_fetch(timeout=None):
            cluster.sync(cluster.workers[0].close)
            return fetch(timeout)

        monkeypatch.setattr(future, "result", lose_and_fetch)
        with dask.config.set({"dendria.worker-timeout": 0}), pytest.raises(dn.ResourceError):
            readiness.outcome_of(client, future)


def test_a_tasks_own_timeout_is_passed_on(start):
    def fail():
        raise TimeoutError("mine")

    with (
        start(1, False) as cluster,
        Client(cluster, set_as_default=False) as client,
        pytest.raises(TimeoutError, match="mine"),
    ):
        readiness.outcome_of(client, client.submit(fail))
