"""What --out keeps of a .npy file."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal


@pytest.mark.parametrize("width", [100, 101])
def test_only_a_narrow_array_keeps_its_columns(dendria, tmp_path, monkeypatch, width):
    monkeypatch.setattr("dendria._export.tables._ROWS_AT_ONCE", 4)
    rows = np.random.default_rng(0).normal(size=(10, width))
    np.save(tmp_path / "rows.npy", rows)
    options = ("--k", 2, "--metric", "euclidean", "--out", tmp_path / "out.csv")
    dendria("cluster", tmp_path / "rows.npy", *options)
    written = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1, encoding="utf-8")[:, :-1]
    assert_array_equal(written, rows if width == 100 else np.arange(10)[:, None])
