"""The disk cache of compiled code, seen from fresh processes."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import dendria

PROGRAM = """
import logging, dendria as dn
logging.basicConfig(level=logging.INFO)
print(dn.distances([[0, 0], [3, 4]], metric="manhattan").condensed[0])
"""


def run(source, cache):
    environment = {**os.environ, "PYTHONPATH": str(source), "DENDRIA_CACHE_DIR": str(cache)}
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], env=environment, capture_output=True, text=True, check=True
    )
    return float(done.stdout), "Compiling" in done.stderr


def test_code_is_compiled_once_and_again_after_an_edit_to_a_callee(tmp_path):
    package = shutil.copytree(Path(dendria.__file__).parent, tmp_path / "src" / "dendria")
    assert run(package.parent, tmp_path / "cache") == (7, True)
    assert run(package.parent, tmp_path / "cache") == (7, False)
    callee = package / "_measures" / "missing.py"
    callee.write_text(
        callee.read_text("utf-8").replace("return x - y", "return x - y - y"), "utf-8"
    )
    assert run(package.parent, tmp_path / "cache") == (14, True)


def test_it_runs_where_the_cache_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert run(Path(dendria.__file__).parent.parent, tmp_path / "file" / "cache") == (7, True)
