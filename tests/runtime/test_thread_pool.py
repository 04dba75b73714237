import threading

import numpy as np
import pytest

import dendria as dn
from dendria._runtime.resources import run_tasks, thread_count


def test_results_keep_their_order_and_all_threads_work():
    meeting = threading.Barrier(3, timeout=30)

    def work(task):
        meeting.wait()
        return task * 2

    with dn.resources(threads=3):
        assert run_tasks(work, range(9)) == list(range(0, 18, 2))


def test_a_failure_stops_the_other_tasks_and_the_next_call_works():
    started = []

    def work(task):
        started.append(task)
        raise KeyError(task)

    with dn.resources(threads=2):
        with pytest.raises(KeyError):
            run_tasks(work, range(100))
        assert len(started) <= 2
        assert run_tasks(abs, [-1, -2]) == [1, 2]


def test_limits_nest_and_end(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    with dn.resources(threads=4), dn.resources(memory=100):
        assert thread_count() == 4
        with pytest.raises(dn.ResourceError, match="agnes"):
            dn.distances(np.arange(50))
    assert thread_count() == 1


@pytest.mark.parametrize("limit", [{"threads": 0}, {"memory": -1}, {"memory": "2GB"}])
def test_senseless_limits_are_refused(limit):
    with pytest.raises(dn.InputError, match=next(iter(limit))), dn.resources(**limit):
        pass


def test_an_error_in_a_users_function_reaches_them_from_compiled_code():
    def broken(x, y):
        raise ZeroDivisionError

    for build in (dn.distances, dn.agnes, dn.diana):
        with pytest.raises(ZeroDivisionError):
            build(np.arange(100), metric=broken)
