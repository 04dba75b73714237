"""Distances that are written to a .npy file and used from there."""

import io
import json
import pickle
import shutil
import types

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist, squareform
from typer.testing import CliRunner

import dendria as dn
from dendria._cli import app

ROWS = np.random.default_rng(0).normal(size=(150, 3))


def is_mapped(array):
    return isinstance(array, np.memmap) or (array.base is not None and is_mapped(array.base))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "d.npy"


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("memory", [1_200, 30_000, 100_000, None])
def test_the_file_is_scipys_vector_for_any_size_of_block(path, dtype, memory):
    with dn.resources(memory=memory):
        written = dn.distances(ROWS, dtype=dtype, out=path)
    assert is_mapped(written.condensed)
    assert np.load(path).dtype == dtype
    assert_array_equal(np.load(path), dn.distances(ROWS, dtype=dtype).condensed)
    assert_allclose(written.condensed, pdist(ROWS), rtol=2 * np.finfo(dtype).eps)


@pytest.mark.parametrize("n_rows", [1, 2])
def test_the_fewest_rows(path, n_rows):
    dn.distances(ROWS[:n_rows], out=path)
    assert len(dn.agnes(dn.Distances.from_condensed(path))) == n_rows


def test_the_file_remembers_the_names_and_the_measure(path):
    ids = ["北京", 7, ("a", 1)]
    dn.distances(dn.Table([0, 2, 7], ids=ids), metric="manhattan", out=str(path))
    opened = dn.Distances.from_condensed(str(path))
    assert (opened.ids, opened.metric) == (tuple(ids), "manhattan")
    with pytest.raises(dn.InputError, match="Ward"):
        dn.agnes(opened, linkage="ward")
    assert dn.Distances.from_condensed(path, ids=["x", "y", "z"]).ids == ("x", "y", "z")
    assert pickle.loads(pickle.dumps(opened)).condensed.tolist() == [2, 7, 5]


@pytest.mark.parametrize(
    "open_file",
    [
        dn.Distances.from_condensed,
        lambda path: dn.Distances.from_condensed(np.load(path, mmap_mode="r")),
        lambda path: dn.Distances.from_condensed(np.asarray(np.load(path, mmap_mode="r"))),
        lambda path: dn.Distances.from_square(dn.read_table(path)),
    ],
)
def test_opening_needs_no_memory(path, memory_left, open_file):
    dn.distances(ROWS, out=path)
    memory_left(100)
    assert is_mapped(open_file(path).condensed)


def test_trees_and_scores_from_the_file_equal_those_from_memory(path):
    held, mapped = dn.distances(ROWS), dn.distances(ROWS, out=path)
    for build in (dn.agnes, dn.diana):
        assert_array_equal(build(mapped).linkage_matrix, build(held).linkage_matrix)
    labels = np.arange(len(ROWS)) % 3
    assert_array_equal(dn.evaluate(mapped, labels).silhouette, dn.evaluate(held, labels).silhouette)
    assert_array_equal(dn.read_table(path).values, held.square())
    assert_array_equal(dn.read_table(io.BytesIO(path.read_bytes())).values, held.square())


@pytest.mark.parametrize("values", [[2, 7, 0], np.array([2, 7, 0], ">f8"), [2, 7, -1e-16]])
def test_a_file_that_needs_changing_is_copied_and_left_alone(path, values):
    np.save(path, values)
    assert dn.Distances.from_condensed(path).condensed.tolist() == [2, 7, 0]
    assert_array_equal(np.load(path), values)


def test_a_writable_map_is_copied(path):
    np.save(path, [2.0, 7, 5])
    mapped = np.load(path, mmap_mode="r+")
    distances = dn.Distances.from_condensed(mapped)
    mapped[0] = -1
    assert distances.condensed[0] == 2


def test_a_fault_in_a_late_block_is_named(path, monkeypatch):
    monkeypatch.setattr("dendria._distances.validation._BLOCK_CELLS", 1000)
    square = squareform(pdist(ROWS))
    square[120, 131] = np.nan
    np.save(path, squareform(square, checks=False))
    with pytest.raises(dn.InputError, match="rows 120 and 131 is missing"):
        dn.Distances.from_condensed(path)


@pytest.mark.parametrize("values", [np.zeros(4), np.zeros((3, 3)), np.array(["a"])])
def test_other_arrays_are_refused(path, values):
    np.save(path, values)
    with pytest.raises(dn.InputError, match="one number for each pair"):
        dn.Distances.from_condensed(path)


def test_a_fault_late_in_the_job_leaves_the_old_file(path):
    rows = ROWS.copy()
    rows[-1, :2] = rows[-2, 2] = np.nan
    path.write_bytes(b"old")
    with dn.resources(memory=10_000), pytest.raises(dn.InputError, match="148 and 149"):
        dn.distances(rows, missing="pairwise", out=path)
    assert [file.read_bytes() for file in path.parent.iterdir()] == [b"old"]


def test_a_disk_without_room_is_refused_beforehand(path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: types.SimpleNamespace(free=50_000))
    with pytest.raises(dn.ResourceError, match=r"89\.4 kB.*only 50\.0 kB.*float32"):
        dn.distances(ROWS, out=path)
    assert not list(path.parent.iterdir())
    assert len(dn.distances(ROWS, dtype="float32", out=path)) == len(ROWS)


@pytest.mark.parametrize("name", ["d.csv", "nowhere/d.npy"])
def test_a_wrong_name_is_refused(tmp_path, name):
    with pytest.raises(dn.InputError, match="npy file in an existing folder"):
        dn.distances(ROWS, out=tmp_path / name)


class TestCommand:
    @staticmethod
    def run(*arguments, status=0):
        rows = "name,x,y\na,0,1\nb,1,1\nc,10,1\nd,11,0\n"
        result = CliRunner().invoke(app, [*map(str, arguments)], rows, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def test_from_rows_to_a_file_to_clusters(self, path):
        self.run("distances", "-", "--metric", "manhattan", "--out", path, "--float32")
        assert np.load(path).dtype == np.float32
        assert np.load(path).tolist() == [1, 10, 12, 9, 11, 2]
        found = json.loads(self.run("cluster", path, "-k", 2, "--json").stdout)
        assert (found["ids"], found["labels"]) == ([*"abcd"], [0, 0, 1, 1])

    def test_writing_the_clusters_never_makes_the_square(self, path, memory_left):
        dn.distances(np.arange(1000), out=path)
        memory_left(7_000_000)
        self.run("cluster", path, "-k", 2, "--linkage", "single", "--out", path.with_suffix(".csv"))
        assert len(path.with_suffix(".csv").read_text("utf-8-sig").splitlines()) == 1001

    def test_a_bare_vector_is_rows_unless_told(self, path):
        np.save(path, [1.0, 10, 12, 9, 11, 2])
        as_rows = self.run("cluster", path, "-k", 2, "--json")
        assert len(json.loads(as_rows.stdout)["ids"]) == 6
        assert "--distances" in as_rows.stderr
        told = self.run("cluster", path, "-k", 2, "--json", "--distances")
        assert json.loads(told.stdout)["labels"] == [0, 0, 1, 1]

    def test_similarities_are_a_square(self, path):
        self.run("distances", "-", "--metric", "cosine", "--similarity", "--out", path)
        rows = [[0, 1], [1, 1], [10, 1], [11, 0]]
        assert_allclose(np.load(path), 1 - squareform(pdist(rows, "cosine")), atol=1e-15)

    def test_flags_that_do_not_fit_the_format(self, path):
        assert ".csv" in self.run("distances", "-", "--pairs", "--out", path, status=2).stderr
        assert ".npy" in self.run("distances", "-", "--float32", status=2).stderr


def test_an_array_is_no_destination():
    with pytest.raises(dn.InputError, match="not a ndarray object"):
        dn.distances([0, 2, 7], out=np.empty(3))
