"""Under `.ci/bounds`, a stray index in any kind of compiled code fails a test."""

import ctypes
import os
import sys

import numpy as np
import pytest

from dendria._measures.blocks import BLOCK_ARGUMENTS, fill_panels
from dendria._measures.cells import cells_of
from dendria._measures.encoder import Encoder

pytestmark = pytest.mark.skipif(
    os.environ.get("NUMBA_BOUNDSCHECK") != "1", reason="indices are not being checked"
)


def test_in_a_kernel():
    with pytest.raises(IndexError):
        fill_panels(np.zeros((2, 1)), np.array([0, 2]), np.empty((1, 1, 8)))


def test_in_the_lanes_of_a_block_function(monkeypatch):
    # A C function cannot raise. Python is told of the error, and pytest fails on that.
    errors = []
    monkeypatch.setattr(sys, "unraisablehook", errors.append)
    _, comparison = Encoder().encode(cells_of([0, 1]))
    rows, panels, narrow = np.zeros((1, 1)), np.zeros((1, 1, 8)), np.zeros(8)
    block = ctypes.CFUNCTYPE(None, *[ctypes.c_ssize_t] * BLOCK_ARGUMENTS)
    block(comparison.comparer.function)(
        comparison.comparer.constants,
        *(array.ctypes.data for array in (rows, panels, narrow)),
        *(1, 1, 1, 7),  # one query, one panel, one column, and room for 7 of the 8 results
    )
    assert [error.exc_type for error in errors] == [IndexError]
