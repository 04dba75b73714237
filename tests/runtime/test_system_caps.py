"""Quotas, a lack of threads, termination and damage that the system brings."""

import errno
import functools
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import dendria as dn
from dendria._jit import cache
from dendria._runtime import resources
from dendria._runtime.control_groups import cores_in_quota
from dendria._runtime.files import write_whole

V1 = ("3:cpu,cpuacct:/pod/job", "40 36 0:36 / /cg rw - cgroup cgroup rw,cpu,cpuacct")
V2 = ("0::/pod/job", "29 23 0:26 / /cg rw shared:4 - cgroup2 cgroup2 rw")


@pytest.mark.parametrize(
    ("system", "files", "cores"),
    [
        (V2, {"pod/job/cpu.max": "max 100000"}, None),
        (V2, {"pod/job/cpu.max": "50000 100000"}, 1),
        (V2, {"pod/job/cpu.max": "800000 100000", "pod/cpu.max": "250000 100000"}, 3),
        (V1, {"pod/cpu.cfs_quota_us": "-1", "pod/cpu.cfs_period_us": "100000"}, None),
        (V1, {"pod/cpu.cfs_quota_us": "200000", "pod/cpu.cfs_period_us": "100000"}, 2),
    ],
)
def test_a_cpu_quota(tmp_path, monkeypatch, system, files, cores):
    files = {f"cg/{name}": text for name, text in files.items()}
    files |= {"proc/self/cgroup": system[0], "proc/self/mountinfo": system[1]}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n", "utf-8")
    assert cores_in_quota(tmp_path) == cores
    monkeypatch.setattr(resources, "_ROOT", tmp_path)
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert resources.thread_count() == (cores or 64)


def test_work_goes_on_where_no_thread_can_start(tmp_path, monkeypatch):
    def refuse(_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(resources, "_pool", functools.cache(ThreadPoolExecutor))
    monkeypatch.setattr(threading.Thread, "start", refuse)
    with dn.resources(threads=4, progress=True):
        assert resources.run_tasks(abs, [-1, -2, -3]) == [1, 2, 3]
        dn.agnes([0, 1, 5]).save(tmp_path / "tree.dendria")
    assert len(dn.load(tmp_path / "tree.dendria")) == 3


@pytest.mark.skipif(sys.platform == "win32", reason="it ends a process without a signal")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_termination_leaves_only_the_old_file(tmp_path, start_python, name):
    (tmp_path / "out.csv").write_bytes(b"old")
    program = f"""
        import os, signal
        from dendria._runtime.files import write_whole
        from dendria._runtime.interrupts import removed_on_termination

        signal.signal(signal.{name}, signal.SIG_DFL)
        os.makedirs("out.scratch/rows")
        with removed_on_termination("out.scratch"), write_whole("out.csv") as file:
            file.write(b"new")
            signal.raise_signal(signal.{name})
    """
    assert start_python(program).wait(600) == -getattr(signal, name)
    assert [path.read_bytes() for path in tmp_path.glob("out*")] == [b"old"]


@pytest.mark.parametrize("handler", [signal.SIG_DFL, signal.SIG_IGN, print])
def test_a_programs_own_handler_stays(tmp_path, handler):
    before = signal.signal(signal.SIGTERM, handler)
    try:
        with write_whole(tmp_path / "out"):
            assert handler == signal.SIG_DFL or signal.getsignal(signal.SIGTERM) == handler
        assert signal.getsignal(signal.SIGTERM) == handler
    finally:
        signal.signal(signal.SIGTERM, before)


@pytest.mark.parametrize("refusal", ["ENOSYS", "ENOLCK", "EOPNOTSUPP"])
def test_the_cache_is_locked_where_there_is_no_flock(tmp_path, monkeypatch, refusal):
    def refuse(*_):
        raise OSError(getattr(errno, refusal), "no locks here")

    monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", refuse)
    monkeypatch.setattr(cache, "folder", lambda: tmp_path)
    monkeypatch.setattr(cache, "_LOCK_TIMEOUT", 0)
    with cache.locked(), pytest.raises(TimeoutError), cache.locked():
        pass
    with cache.locked():
        pass


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce it")
def test_threads_leave_the_room_under_ulimit_to_the_job(run_python):
    program = """
        import resource, time, psutil, dendria as dn
        from dendria._runtime.resources import run_tasks

        with dn.resources(threads=64):
            cap = psutil.Process().memory_info().vms + 700_000_000
            resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
            run_tasks(time.sleep, [0.002] * 64)
            print(len(bytearray(400_000_000)))
    """
    assert run_python(program) == ["400000000"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce it")
def test_no_compiling_close_to_a_ulimit(tmp_path, run_python):
    program = """
        import resource, psutil, dendria as dn

        measure = dn.distances
        cap = psutil.Process().memory_info().vms + 100_000_000
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        try:
            measure([0, 1, 5])
        except dn.ResourceError as error:
            print(error.code)
    """
    assert run_python(program, DENDRIA_CACHE_DIR=tmp_path) == ["too_little_memory_to_compile"]


@pytest.mark.skipif(sys.platform == "win32", reason="it ends a process without a signal")
def test_termination_leaves_no_rows_of_a_workbook(tmp_path, start_python):
    (scratch := tmp_path / "scratch").mkdir()
    program = """
        import pathlib, signal
        from dendria._export import workbook

        workbook._write_text = lambda *_: signal.raise_signal(signal.SIGTERM)
        workbook.write_workbook(["name"], [[workbook.Cell("Ann")]], pathlib.Path("out.xlsx"))
    """
    assert start_python(program, TMPDIR=scratch).wait(600) == -signal.SIGTERM
    assert not [*scratch.iterdir(), *tmp_path.glob("out*")]
