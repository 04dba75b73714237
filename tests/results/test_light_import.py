"""Importing the package costs next to nothing."""

import subprocess
import sys


def test_import_loads_no_heavy_library():
    script = "import sys, dendria; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, check=True, text=True
    )
    loaded = set(done.stdout.split())
    assert "dendria" in loaded
    assert not loaded & {"numba", "matplotlib", "pandas", "scipy"}
