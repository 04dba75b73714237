"""The command keeps text inert, and refuses what would lose a result or fill a disk."""

import csv
import io
import shutil
import subprocess
import sys

import pytest

ROWS = "name,x\n=1+1,0\n\x1b[2Jb,1\n\x9b1mc,10\n-5,11\n"
PRINTED = ["'=1+1", r"\x1b[2Jb", r"\x9b1mc", "-5"]


def cells(result):
    return list(csv.reader(io.StringIO(result.stdout)))


def test_printed_names_stay_text(dendria, tmp_path):
    read = ("-", "--id-column", "name")
    assert cells(dendria("distances", *read, stdin=ROWS))[0][1:] == PRINTED
    assert cells(dendria("distances", *read, "--pairs", stdin=ROWS))[1][:2] == PRINTED[:2]
    dendria("cluster", *read, "--k", 2, "--save", tmp_path / "m.dendria", stdin=ROWS)
    assigned = dendria("assign", tmp_path / "m.dendria", *read, stdin=ROWS)
    assert [line[0] for line in cells(assigned)[1:]] == PRINTED


@pytest.mark.parametrize(
    "flags", ["--k 2 --k 5", "-k 2 --k=5", "--height 1 --threshold 2", "--scale none --scale range"]
)
def test_an_option_takes_one_value(dendria, flags):
    result = dendria("cluster", "--example", "usarrests", *flags.split(), status=2)
    assert "more than once" in result.stderr


@pytest.mark.parametrize("flags", [(), ("--pairs",)])
def test_text_that_the_disk_cannot_take(dendria, tmp_path, monkeypatch, flags):
    out = tmp_path / "d.csv"
    arguments = ("distances", "--example", "usarrests", *flags, "--out", out)
    dendria(*arguments)
    size, usage = out.stat().st_size, shutil.disk_usage(tmp_path)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=int(1.1 * size)))
    dendria(*arguments)
    out.unlink()
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=int(0.9 * size)))
    assert "its disk has only" in dendria(*arguments, status=2).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="it takes a POSIX shell")
@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("distances --example usarrests >&-", "Standard output is closed"),
        ("measures >&-", "Standard output is closed"),
        ("distances - <&-", "Error: "),
    ],
)
def test_a_closed_stream(command, said):
    line = ["sh", "-c", f'"$0" -m dendria {command}', sys.executable]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 2
    assert said in done.stderr


@pytest.mark.parametrize("flags", ["--weight Rape=1 --weight Rape=2", "--log Rape --no-log Rape"])
def test_a_column_takes_one_setting(dendria, flags):
    result = dendria("cluster", "--example", "usarrests", *flags.split(), status=2)
    assert "more than once for 'Rape'" in result.stderr
