import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import dendria
import dendria._hierarchy.threshold  # loaded while a test forces a route, it would keep that route


@pytest.fixture
def start_python(tmp_path):
    """Start a program in a fresh interpreter, in the test's folder, with the same dendria."""
    started = []

    def start(program, **variables):
        script = tmp_path / f"program{len(started)}.py"
        script.write_text(textwrap.dedent(program), "utf-8")
        environment = {**os.environ, "PYTHONPATH": str(Path(dendria.__file__).parents[1])}
        environment |= variables
        process = subprocess.Popen(
            [sys.executable, script],
            cwd=tmp_path,
            env={name: str(value) for name, value in environment.items() if value is not None},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def run_python(start_python):
    """Run such a program to its end, and return the lines that it printed."""

    def run(program, **options):
        process = start_python(program, **options)
        printed, errors = process.communicate(timeout=600)
        assert process.returncode == 0, errors
        return printed.splitlines()

    return run


@pytest.fixture
def memory_left(monkeypatch):
    """Pretend that the system has only so many bytes, and that no need is too small to check."""

    def pretend(n_bytes):
        monkeypatch.setattr("dendria._runtime.memory.available_memory", lambda: n_bytes)
        monkeypatch.setattr("dendria._runtime.memory._NEGLIGIBLE_BYTES", 0)

    return pretend


@pytest.fixture
def large_from_256_rows(monkeypatch):
    """Jobs that are quick to test then take the routes, and the devices, of large ones."""
    monkeypatch.setattr("dendria._hierarchy.routes.MOST_SMALL_ROWS", 255)
