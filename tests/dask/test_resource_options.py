"""What `resources` and the commands accept, and Dask's arrays as data."""

import sys

import dask.array as da
import numpy as np
import pytest
from judges import samples
from numpy.testing import assert_array_equal
from typer.testing import CliRunner

import dendria as dn
from dendria._cli import app


def command(*options, name="distances"):
    return CliRunner().invoke(
        app, [name, "--example", "usarrests", *options], catch_exceptions=False
    )


def test_dask_arrays_are_computed_once():
    rows, reads = samples.scattered(40), []

    def read(block):
        reads.append(len(block))
        return block

    lazy = da.from_array(rows, chunks=(15, 4)).map_blocks(read, meta=rows[:0])
    labels, tree = np.arange(40) % 3, dn.agnes(rows)
    calls = [
        lambda data: dn.distances(data).condensed,
        lambda data: dn.cross_distances(data, rows).values,
        lambda data: dn.cross_distances(rows, data).values,
        lambda data: dn.agnes(data).linkage_matrix,
        lambda data: dn.diana(data).linkage_matrix,
        lambda data: dn.evaluate(data, labels).silhouette,
        lambda data: dn.choose_k(tree, data).silhouette,
        lambda data: dn.project(data).points,
        lambda data: dn.analyze(data, k=2).clusters.labels,
    ]
    for call in calls:
        reads.clear()
        assert_array_equal(call(lazy), call(rows))
        assert sum(reads) == 40


def test_dask_arrays_of_unknown_length_and_as_labels_and_weights():
    rows, labels = samples.scattered(40), np.arange(40) % 3
    lazy = da.from_array(rows, chunks=15)
    kept = dn.distances(lazy[lazy[:, 0] > 0]).condensed
    assert_array_equal(kept, dn.distances(rows[rows[:, 0] > 0]).condensed)
    assert dn.evaluate(lazy, da.from_array(labels)).dunn == dn.evaluate(rows, labels).dunn
    weighted = dn.agnes(lazy, row_weights=da.from_array(labels + 1))
    assert_array_equal(
        weighted.linkage_matrix, dn.agnes(rows, row_weights=labels + 1).linkage_matrix
    )


def test_a_client_must_be_a_client():
    with pytest.raises(dn.InputError, match="Client"), dn.resources(client="tcp://127.0.0.1:1"):
        pass


@pytest.mark.parametrize(
    ("size", "n_bytes"),
    [("2GB", 2 * 10**9), ("1.5 gib", 3 * 2**29), ("500m", 5 * 10**8), ("4096000", 4096000)],
)
def test_the_options_reach_resources(monkeypatch, size, n_bytes):
    given, resources = [], dn.resources
    monkeypatch.setattr(
        dn, "resources", lambda **limits: given.append(limits) or resources(**limits)
    )
    assert command("--memory", size, "--threads", "3").exit_code == 0
    assert given[0] == {"threads": 3, "memory": n_bytes, "client": None, "device": None}


@pytest.mark.parametrize("name", ["cluster", "distances", "explain"])
@pytest.mark.parametrize(
    "option",
    [("--memory", "lots"), ("--memory", "0"), ("--threads", "0"), ("--scheduler", "x://y")],
)
def test_senseless_options_are_refused(name, option):
    result = command(*option, name=name)
    assert result.exit_code == 2
    assert option[0].lstrip("-") in result.stderr


def test_a_scheduler_without_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "dendria[dask]" in command("--scheduler", "x://y").stderr
