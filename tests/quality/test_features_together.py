"""Imported trees, squared distances and the generalized Ward linkage, in the other features."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from typer.testing import CliRunner

import dendria as dn
from dendria._cli import app

RANDOM = np.random.default_rng(3)
ROWS = RANDOM.normal(size=(60, 4)) + 3 * RANDOM.normal(size=(4, 4)).repeat(15, axis=0)
ROWS = RANDOM.permutation(ROWS)


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def file(tmp_path):
    rows = np.vstack([ROWS, [[60, 0, 0, 0]]])
    np.savetxt(tmp_path / "rows.csv", rows, delimiter=",", header="a,b,c,d", comments="")
    return tmp_path / "rows.csv"


def test_numbered_leaves_are_rows_in_the_order_of_their_numbers():
    tree = dn.Tree.from_newick("((1:1,10:1):1,2:2);")
    assert tree.ids == ("1", "2", "10")
    assert dn.compare(tree, dn.agnes([0, 10, 1])).robinson_foulds == 0


def test_named_leaves_are_not_matched_with_unnamed_rows():
    tree, values = dn.Tree.from_newick("((a:1,c:1):1,b:2);"), [0, 10, 1]
    for call in (
        lambda: dn.compare(dn.agnes(values), tree),
        lambda: dn.plot.tanglegram(dn.agnes(values), tree),
        lambda: dn.evaluate(values, tree.cut(k=2)),
        lambda: dn.dynamic_cut(tree, dn.distances(values)),
    ):
        with pytest.raises(dn.InputError, match="unknown which is which"):
            call()
    with pytest.raises(dn.InputError, match="ids="):
        dn.dynamic_cut(tree, dn.distances(dn.Table(values, ids=list("abc"))))


def test_the_outputs_of_one_run_agree(file):
    out, newick, saved = (file.with_suffix(ending) for ending in (".xlsx", ".nwk", ".dendria"))
    run("cluster", file, "--k", 3, "--linkage", "ward", "--newick", newick, "--out", out)
    assert json.loads(run("compare", newick, out, "--k", 3, "--json").stdout)["adjusted_rand"] == 1
    run("cluster", file, "--k", 3, "--metric", "euclidean", "--save", saved, "--out", out)
    assert (dn.load(saved).clusters.labels == -1).any()
    assert json.loads(run("compare", saved, out, "--k", 3, "--json").stdout)["adjusted_rand"] == 1


def test_stored_squares_are_scored_as_the_rows_are():
    squares = dn.distances(ROWS, metric="sqeuclidean")
    stored, plain = dn.agnes(squares, linkage="ward"), dn.agnes(ROWS, linkage="ward")
    assert_allclose(dn.choose_k(stored, squares).silhouette, dn.choose_k(plain, ROWS).silhouette)
    assert_array_equal(
        dn.dynamic_cut(stored, squares, min_size=5).labels,
        dn.dynamic_cut(plain, ROWS, min_size=5).labels,
    )


def test_a_file_of_squares_is_not_squared_again(file):
    squares = file.with_name("squares.csv")
    run("distances", file, "--metric", "sqeuclidean", "--scale", "zscore", "--out", squares)
    with pytest.raises(dn.InputError, match="metric='sqeuclidean'"):
        dn.analyze(squares, linkage="ward", k=3)
    declared = dn.analyze(squares, linkage="ward", metric="sqeuclidean", k=3).tree
    expected = dn.agnes(dn.read_table(file), linkage="ward", scale="zscore")
    assert_allclose(declared.linkage_matrix, expected.linkage_matrix)


def test_distances_of_points_are_not_taken_for_squares():
    for metric in ("euclidean", "chord"):
        rounded = dn.Distances.from_square(dn.distances(ROWS, metric=metric).square().round(2))
        assert dn.analyze(rounded, linkage="ward", k=3).clusters.k == 3


def test_generalized_ward_on_points_is_ward_throughout():
    plain, general = (
        dn.analyze(ROWS, metric="euclidean", scale=None, linkage=linkage, k=4)
        for linkage in ("ward", "generalized_ward")
    )
    new = 4 * RANDOM.normal(size=(40, 4))
    expected, found = plain.assign_in_detail(new), general.assign_in_detail(new)
    assert_array_equal(found.nearest, expected.nearest)
    assert_allclose(found.distances, expected.distances)
    assert_allclose(general.tree.schedule().coefficient, plain.tree.schedule().coefficient)


@pytest.mark.parametrize("linkage", ["generalized_ward", "flexible"])
def test_heights_beyond_the_range_are_no_similarities(linkage):
    assert dn.agnes(ROWS, linkage=linkage, metric="correlation").schedule().coefficient.min() >= 0


def test_the_commands_take_the_columns_as_rows(file):
    printed = run("distances", file, "--transpose", "--similarity").stdout.splitlines()
    found = np.loadtxt(printed, delimiter=",", skiprows=1, usecols=range(1, 5))
    assert_allclose(found, np.corrcoef(dn.read_table(file).values.T), atol=1e-12)
    steps = run("explain", file, "--transpose", "--linkage", "average").stdout
    assert f"merge at {1 - found[np.triu_indices(4, 1)].max():.4f}" in steps


def test_the_turn_of_two_separate_pairs_can_decide_a_centroid_cut():
    rows = [[0, 5], [2, 5], [3, 0], [3, 2], [4, 4], [4, 6], [6, 2]]
    for options in ({}, {"row_weights": np.ones(7)}):
        assert not dn.agnes(rows, linkage="centroid", **options).cut(k=4).unique


def test_another_trees_bootstrap_labels_no_branch():
    support = dn.bootstrap(dn.agnes(ROWS), ROWS, seed=0, resamples=2)
    with pytest.raises(dn.InputError, match="another tree"):
        dn.agnes(ROWS, linkage="single").to_newick(support)
