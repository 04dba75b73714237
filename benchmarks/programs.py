"""Contenders that are other programs: R's cluster package, and the dendria command."""

import compileall
import os
import shutil
import subprocess
import sysconfig
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np

import dendria

from .checks import condensed_digest, edges_digest
from .job import Contender, Outcome

R_SCRIPT = Path(__file__).with_name("cluster.R")
EXAMPLE = ["cluster", "--example", "usarrests", "--k", "4"]


@cache
def has_r():
    if shutil.which("Rscript") is None:
        return False
    probe = subprocess.run(["Rscript", "-e", "library(cluster)"], capture_output=True, check=False)
    return probe.returncode == 0


def r_daisy(kinds):
    return _r("daisy", condensed_digest, kinds)


def r_diana():
    def digest(answer):
        left, right, heights = answer.reshape(3, -1)
        # R numbers the rows -1, -2, ... and the merges 1, 2, ...
        pairs = np.column_stack([left, right])
        return edges_digest(np.where(pairs < 0, -pairs - 1, pairs + len(heights)), heights)

    return _r("diana", digest)


def _r(function, digest, arguments=()):
    """A tuple of one contender, or of none where R is not installed."""

    def run(rows):
        with tempfile.TemporaryDirectory() as folder:
            rows.tofile(Path(folder, "rows"))
            command = ["Rscript", R_SCRIPT, function, *map(str, rows.shape), *arguments]
            subprocess.run(command, cwd=folder, check=True)
            reply = np.fromfile(Path(folder, "reply"))
        return Outcome(reply[2:], seconds=float(reply[0]), memory=int(reply[1]))

    return (Contender(f"R {function}", run, digest, is_other_program=True),) if has_r() else ()


def as_installed(data):
    """Give dendria's modules bytecode, as installing does. A checkout may have none."""
    compileall.compile_dir(Path(dendria.__file__).parent, quiet=1)
    return data


def example_command(*, cold):
    """The README's example, with the usual compile cache or an empty one. It answers its stderr."""

    def run(_):
        command = [shutil.which("dendria", path=sysconfig.get_path("scripts")), *EXAMPLE]
        with tempfile.TemporaryDirectory() as empty:
            environment = os.environ | ({"DENDRIA_CACHE_DIR": empty} if cold else {})
            start = time.perf_counter()
            done = subprocess.run(command, env=environment, capture_output=True, check=True)
            return Outcome(done.stderr.decode(), time.perf_counter() - start)

    def fill_cache(data):
        as_installed(data)
        if not cold:
            run(data)

    return Contender("dendria", run, None, convert=fill_cache, is_other_program=True)
