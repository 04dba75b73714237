"""A write that cannot finish leaves the old file whole.

A limit on the size of files stands in for a full disk: the system refuses the rest of a write.
"""

import contextlib
import signal

import pytest
from typer.testing import CliRunner

import dendria as dn
from dendria._cli import app

resource = pytest.importorskip("resource")


@contextlib.contextmanager
def little_room():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    ("command", "flag", "name"),
    [
        ("distances", "--out", "d.npy"),
        ("distances", "--out", "d.csv"),
        ("cluster", "--out", "rows.csv"),
        ("cluster", "--save", "model.dendria"),
        ("cluster", "--report", "report.html"),
        ("cluster", "--plot", "plot.svg"),
    ],
)
def test_a_full_disk(tmp_path, command, flag, name):
    arguments = [command, "--example", "usarrests", flag, str(tmp_path / name)]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    old = (tmp_path / name).read_bytes()
    with little_room():
        result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 2
    assert f"{name}: File too large" in result.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [old]


def test_a_full_disk_under_a_workbook(tmp_path, start_python):
    # XlsxWriter leaves its temporary files open then, so this gets a process of its own.
    (tmp_path / "rows.xlsx").write_bytes(b"old")
    program = """
        import resource
        from dendria._cli import app

        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
        app(["cluster", "--example", "usarrests", "-k", "2", "--out", "rows.xlsx"])
    """
    process = start_python(program, PYTHONDONTWRITEBYTECODE=1)
    errors = process.communicate(timeout=600)[1]
    assert process.returncode == 2
    assert "File too large" in errors
    assert "Traceback" not in errors
    assert [path.read_bytes() for path in tmp_path.glob("rows*")] == [b"old"]


def test_a_kill(tmp_path, start_python):
    dn.distances([0.0, 2, 7], out=tmp_path / "d.npy")
    program = """
        import resource, signal, numpy as np, dendria as dn

        dn.distances([0.0, 1])
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # the system now kills it in mid-write
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, 2_000_000))
        dn.distances(np.arange(1000.0), out="d.npy")
    """
    assert start_python(program).wait(600) == -signal.SIGXFSZ
    assert [path.stat().st_size for path in tmp_path.glob("d.npy.*.part")] == [2_000_000]
    assert dn.Distances.from_condensed(tmp_path / "d.npy").condensed.tolist() == [2, 7, 5]
