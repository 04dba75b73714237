"""A tree that ends at a height is the lower part of the whole tree, ties included."""

import json

import judges
import numpy as np
import pytest
from judges import samples
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster import hierarchy
from typer.testing import CliRunner

import dendria as dn
from dendria._cli import app
from dendria._hierarchy import threshold


def families(n, columns, noise, seed=0):
    """Near copies of a few hundred originals, some with dozens of them."""
    rng = np.random.default_rng(seed)
    originals = (n // 3 * rng.random(n) ** 2).astype(int)
    return rng.normal(size=(n // 3, columns))[originals] + noise * rng.normal(size=(n, columns))


def fingerprints(n, bits=128):
    return families(n, bits, 0.1) > 1


def tied_families(n, columns):
    rng = np.random.default_rng(1)
    return 9.0 * rng.integers(40, size=(n // 25, columns)).repeat(25, axis=0) + (
        rng.random((n, columns)) < 3 / columns
    )


@pytest.fixture
def shortcuts(monkeypatch):
    """For each call, whether it did without the whole tree."""
    taken, attempt = [], threshold._merges_of_groups

    def spy(*arguments):
        merges = attempt(*arguments)
        taken.append(merges is not None)
        return merges

    monkeypatch.setattr(threshold, "_merges_of_groups", spy)
    return taken


def assert_same_lower_part(data, height, **options):
    whole, lower = dn.agnes(data, **options), dn.agnes(data, max_height=height, **options)
    heights = lower.linkage_matrix[:, 2]
    assert 0 < len(heights) == len(whole) - whole.cut(height=height).k < len(whole) - 1
    assert_allclose(heights, whole.linkage_matrix[: len(heights), 2], rtol=1e-12, atol=1e-15)
    own_heights = whole.linkage_matrix[: len(heights) : 1 + len(heights) // 40, 2]
    for cut in [0, height / 2, height, *own_heights]:
        assert_array_equal(lower.cut(height=cut).labels, whole.cut(height=cut).labels)


@pytest.mark.parametrize("linkage", ["complete", "average", "weighted"])
@pytest.mark.parametrize(
    ("data", "metric", "height"),
    [
        (fingerprints(1500), "jaccard", 0.3),
        (fingerprints(1500), "hamming", 6 / 128),
        (tied_families(1500, 12), "manhattan", 4),
        (tied_families(1500, 12) / 10, "manhattan", 0.4),
        (tied_families(1500, 12), "euclidean", 2),
        (families(1500, 6, 0.05), "chebyshev", 0.2),
    ],
    ids=["jaccard", "hamming", "whole numbers", "tenths", "roots", "untied"],
)
def test_groups_give_the_cuts_of_the_whole_tree(shortcuts, data, metric, height, linkage):
    assert_same_lower_part(data, height, metric=metric, linkage=linkage)
    assert shortcuts == [True]


@pytest.mark.parametrize(
    ("linkage", "metric", "height"),
    [
        ("single", "cosine", 0.01),
        ("complete", "cosine", 0.01),
        ("average", "cosine", 0.01),
        ("average", "euclidean", 1.5),
        ("ward", "euclidean", 1.6),
    ],
)
def test_embeddings_are_screened(shortcuts, linkage, metric, height):
    assert_same_lower_part(families(3000, 100, 0.1), height, metric=metric, linkage=linkage)
    assert shortcuts == [True]


def test_light_rows_merge_from_afar_under_ward(shortcuts):
    rows, weights = families(3000, 100, 0.1), np.random.default_rng(0).uniform(0.01, 0.2, 3000)
    assert_same_lower_part(rows, 0.5, linkage="ward", row_weights=weights)
    assert shortcuts == [True]


def test_ties_that_only_the_whole_tree_can_settle(shortcuts):
    assert_same_lower_part(tied_families(3000, 100), 2.5, linkage="ward")
    assert shortcuts == [False]


def test_stored_distances(shortcuts):
    assert_same_lower_part(dn.distances(fingerprints(1200), metric="jaccard"), 0.3)
    assert shortcuts == [True]


@pytest.mark.parametrize("linkage", [*judges.LINKAGES, dn.Flexible(0.3)])
@pytest.mark.parametrize("rows", [samples.tied(60, levels=6), 9 * families(1200, 2, 0.02)])
def test_every_linkage(rows, linkage):
    assert_same_lower_part(rows, 1.5, linkage=linkage)


def test_against_scipy():
    rows = families(1500, 6, 0.05)
    theirs = hierarchy.fcluster(hierarchy.linkage(rows, "average"), 0.2, "distance")
    ours = dn.agnes(rows, max_height=0.2).cut(height=0.2)
    assert len(set(zip(ours.labels, theirs, strict=True))) == ours.k == theirs.max()


@pytest.mark.parametrize("n", [5, 1200])
def test_no_pair_within_the_height(n):
    tree = dn.agnes(np.arange(n), metric="manhattan", max_height=0.5)
    assert tree.linkage_matrix.shape == (0, 4)
    assert_array_equal(tree.cut(height=0.5).labels, np.arange(n))
    assert sorted(tree.order) == list(range(n))


class TestPartialTree:
    @pytest.fixture
    def tree(self):
        return dn.agnes([0, 1, 3, 10, 12, 50], max_height=2.5)

    def test_what_it_knows(self, tree):
        assert_array_equal(tree.linkage_matrix, [[0, 1, 1, 2], [3, 4, 2, 2], [2, 6, 2.5, 3]])
        assert_array_equal(tree.cut(k=3).labels, [0, 0, 0, 1, 1, 2])
        assert_array_equal(tree.cut(height=2, min_size=2).labels, [0, 0, -1, 1, 1, -1])
        assert repr(tree).endswith("6 rows, 3 clusters at height 2.5>")
        assert "2 + 1" in tree._repr_html_()

    @pytest.mark.parametrize(
        "ask",
        [
            lambda tree: tree.cut(height=2.6),
            lambda tree: tree.cut(k=2),
            lambda tree: tree.cut(k=2, min_size=2),
            lambda tree: tree.coefficient,
            lambda tree: tree.cophenetic(),
            lambda tree: tree.to_newick(),
        ],
    )
    def test_what_it_refuses(self, tree, ask):
        with pytest.raises(dn.InputError, match=r"max_height=2\.5"):
            ask(tree)

    def test_saving(self, tree, tmp_path):
        tree.save(tmp_path / "tree")
        loaded = dn.load(tmp_path / "tree")
        assert_array_equal(loaded.cut(height=2.5).labels, [0, 0, 0, 1, 1, 2])
        with pytest.raises(dn.InputError, match="max_height"):
            loaded.cut(height=3)


@pytest.mark.parametrize("height", [-1, float("nan"), "1"])
def test_senseless_heights_are_refused(height):
    with pytest.raises(dn.InputError, match="max_height"):
        dn.agnes([0, 1], max_height=height)


def test_a_mean_that_is_a_round_number_is_cut_there():
    tree = dn.agnes(samples.tied(600, 6) / 10, metric="manhattan")
    heights = tree.linkage_matrix[:, 2]
    for height in (0.2, 0.3, 0.4, 0.5):
        assert tree.cut(height=height).k == len(tree) - np.sum(heights < height + 1e-9)


def test_the_command_stops_at_the_height(shortcuts, tmp_path):
    rows, model = families(5000, 6, 0.02), tmp_path / "model.dendria"
    np.save(tmp_path / "rows.npy", rows)
    flags = ["--height", "0.1", "--metric", "manhattan", "--scale", "none", "--save", str(model)]
    result = CliRunner().invoke(app, ["cluster", str(tmp_path / "rows.npy"), *flags, "--json"])
    labels = dn.agnes(rows, metric="manhattan").cut(height=0.1).labels
    assert shortcuts == [True]
    assert_array_equal(json.loads(result.stdout)["labels"], labels)
    assert_array_equal(dn.load(model).clusters.labels, labels)
