"""Ctrl-C ends a job part of the way through, and the next call is right."""

import gc
import signal
import threading
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import dendria as dn
from dendria._runtime.interrupts import interruptibly

ROWS = np.random.default_rng(0).normal(size=(6000, 40))
FLAT = np.random.default_rng(1).normal(size=(40_000, 2))


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    """A shell starts background programs deaf to it."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


def press_ctrl_c(*_):
    signal.raise_signal(signal.SIGINT)


def merges(rows, **options):
    return lambda: dn.agnes(rows, **options).linkage_matrix


def with_tree(rows, job):
    tree = dn.agnes(rows, linkage="ward")
    return lambda: job(tree, rows)


JOBS = {
    "distances": lambda: lambda: dn.distances(ROWS[:2000]).condensed,
    "single in a plane": lambda: merges(FLAT, linkage="single"),
    "single": lambda: merges(ROWS, linkage="single", metric="manhattan"),
    "ward in a plane": lambda: merges(FLAT, linkage="ward"),
    "ward": lambda: merges(ROWS[:4000], linkage="ward"),
    "centroid": lambda: merges(ROWS[:3000], linkage="centroid"),
    "average": lambda: merges(ROWS[:3000], metric="manhattan"),
    "diana": lambda: lambda: dn.diana(ROWS[:2000]).linkage_matrix,
    "evaluate": lambda: lambda: dn.evaluate(ROWS[:2000], np.arange(2000) % 3).silhouette,
    "choose_k": lambda: with_tree(ROWS[:2000], lambda *both: dn.choose_k(*both).k),
    "order_leaves": lambda: with_tree(ROWS[:1000], lambda *both: dn.order_leaves(*both).order),
    "stability": lambda: with_tree(
        FLAT[:100], lambda *both: repr(dn.stability(*both, k=2, seed=0))
    ),
}


@pytest.mark.parametrize("prepare", JOBS.values(), ids=JOBS)
def test_at_the_first_sign_of_progress(monkeypatch, prepare):
    job, steps, pressed = prepare(), [], threading.Event()

    def interrupt(_):
        if threading.current_thread() is not threading.main_thread():
            pressed.wait(60)  # so that it leaves some work to the main thread
        elif not pressed.is_set():
            pressed.set()
            press_ctrl_c()

    with dn.resources(threads=2, progress=False):
        monkeypatch.setattr("dendria._runtime.progress._ignore", steps.append)
        expected = job()
        assert len(steps) > 1
        monkeypatch.setattr("dendria._runtime.progress._ignore", interrupt)
        with pytest.raises(KeyboardInterrupt):
            job()
        assert_array_equal(job(), expected)


@pytest.mark.parametrize("job", [dn.distances, dn.agnes, dn.diana])
def test_inside_a_users_function(job):
    calls = []

    def gap(x, y):
        calls.append(x)
        if len(calls) == 10:
            press_ctrl_c()
        return abs(x[0] - y[0])

    with dn.resources(threads=1), pytest.raises(KeyboardInterrupt):
        job(np.arange(100), metric=gap)
    assert len(calls) == 10
    assert dn.distances([0, 2, 7], metric=gap).condensed.tolist() == [2, 7, 5]


@pytest.mark.parametrize(("name", "module"), [("clean.csv", "text"), ("workbook.xlsx", "workbook")])
def test_while_reading(monkeypatch, name, module):
    path = Path(__file__).parents[1] / "data" / "files" / name
    with monkeypatch.context() as patch:
        patch.setattr(f"dendria._table.{module}.grid_of", press_ctrl_c)
        with pytest.raises(KeyboardInterrupt):
            dn.read_table(path)
    assert gc.isenabled()
    assert len(dn.read_table(path)) == 24


def test_while_writing(monkeypatch, tmp_path):
    monkeypatch.setattr("dendria._runtime.progress._ignore", press_ctrl_c)
    with dn.resources(threads=1, progress=False), pytest.raises(KeyboardInterrupt):
        dn.distances(FLAT[:100], out=tmp_path / "d.npy")
    assert not list(tmp_path.iterdir())


def test_during_a_call_that_does_not_return():
    released, ended = threading.Event(), threading.Event()

    def long_call():
        press_ctrl_c()
        released.wait(60)
        ended.set()

    with pytest.raises(KeyboardInterrupt):
        interruptibly(long_call)
    assert not ended.is_set()
    released.set()
