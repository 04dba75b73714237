"""Calls from several threads and from child processes, and the limits on our own threads."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import threadpoolctl
from numpy.testing import assert_array_equal

import dendria as dn
from dendria._runtime.blas import _libraries, blas_threads

ROWS = np.random.default_rng(0).normal(size=(1500, 40))


def blas_setting():
    return {library.num_threads for library in _libraries()}


@pytest.fixture
def blas_of_three():
    if not _libraries():
        pytest.skip("this NumPy's matrix routines have no setting")
    with threadpoolctl.threadpool_limits(3, "blas"):
        yield


def test_calls_from_several_threads():
    stored, start = dn.distances(ROWS), threading.Barrier(6, timeout=600)
    jobs = [
        lambda: dn.distances(ROWS).condensed,
        lambda: dn.agnes(ROWS, linkage="ward").linkage_matrix,
        lambda: dn.agnes(ROWS, linkage="single").linkage_matrix,
        lambda: dn.agnes(stored).linkage_matrix,
        lambda: dn.diana(stored).linkage_matrix,
        lambda: dn.evaluate(ROWS, np.arange(len(ROWS)) % 4).silhouette,
    ]

    def together(job):
        start.wait()
        with dn.resources(threads=2):
            return job()

    with ThreadPoolExecutor(len(jobs)) as pool:
        results = list(pool.map(together, jobs))
    for job, result in zip(jobs, results, strict=True):
        assert_array_equal(result, job())


def test_forked_and_spawned_children_and_joblib_workers(run_python):
    program = """
        import multiprocessing, joblib, numpy as np, dendria as dn

        def total(rows):
            with dn.resources(threads=2):
                return float(dn.distances(rows).condensed.sum())

        if __name__ == "__main__":
            rows = np.arange(3000.0)
            print(total(rows))  # the pool's threads exist before the fork
            for method in {"fork", "spawn"}.intersection(multiprocessing.get_all_start_methods()):
                with multiprocessing.get_context(method).Pool(1) as pool:
                    print(pool.apply(total, [rows]))
            # With max_nbytes=0 the worker gets the rows as a read-only memory map.
            print(*joblib.Parallel(2, max_nbytes=0)([joblib.delayed(total)(rows)]))
    """
    printed = run_python(program)
    assert len(printed) >= 3
    assert set(map(float, printed)) == {2999 * 3000 * 3001 / 6}


@pytest.mark.parametrize("limit", ["affinity", "variable"])
def test_one_core_means_one_thread(run_python, limit):
    if limit == "affinity" and not hasattr(os, "sched_setaffinity"):
        pytest.skip("this system has no affinity")
    program = f"""
        import os, threading
        if {limit == "affinity"}:
            os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        import numpy as np, threadpoolctl, dendria as dn

        dn.distances(np.arange(3000))
        print(threading.active_count())
        print(max((found["num_threads"] for found in threadpoolctl.threadpool_info()), default=1))
    """
    variable = 1 if limit == "variable" else None
    assert run_python(program, OMP_NUM_THREADS=variable, OPENBLAS_NUM_THREADS=None) == ["1", "1"]


@pytest.mark.usefixtures("blas_of_three")
def test_resources_limits_the_matrix_routines():
    with dn.resources(threads=1):
        assert blas_setting() == {1}
    assert blas_setting() == {3}


@pytest.mark.usefixtures("blas_of_three")
def test_limits_that_overlap_leave_the_setting_as_it_was():
    first, second = blas_threads(1), blas_threads(2)
    first.__enter__()
    second.__enter__()
    assert blas_setting() == {1}
    first.__exit__(None, None, None)
    assert blas_setting() == {2}
    second.__exit__(None, None, None)
    assert blas_setting() == {3}
