"""With connectivity, only linked clusters merge."""

import judges
import numpy as np
import pandas as pd
import pytest
from judges import samples
from judges.linked import check_linked_merges
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.sparse.csgraph import connected_components

import dendria as dn
from dendria._hierarchy.agglomeration import linked as linked_module

LINKAGES = [*judges.LINKAGES, dn.Flexible(-0.25), dn.Flexible(0.3, by_size=True)]
every_linkage = pytest.mark.parametrize("linkage", LINKAGES, ids=str)


def path(n):
    return np.eye(n, k=1, dtype=bool)


def random_links(n, share, seed=0):
    return np.random.default_rng(seed).random((n, n)) < share


def star(n):
    return np.outer(np.arange(n) == 3, np.ones(n, bool))


@every_linkage
@pytest.mark.parametrize("links", [path(70), star(70), path(70) | random_links(70, 0.05)])
@pytest.mark.parametrize("rows", [samples.scattered(70), samples.tied(70)], ids=["apart", "tied"])
@pytest.mark.parametrize("weights", [None, np.random.default_rng(0).uniform(0.2, 9, 70)])
def test_each_merge_joins_a_closest_linked_pair(linkage, links, rows, weights):
    tree = dn.agnes(rows, linkage=linkage, connectivity=links, row_weights=weights)
    check_linked_merges(tree.linkage_matrix, judges.square(rows), links, linkage, weights)


@every_linkage
def test_linking_everything_changes_nothing(linkage):
    rows = samples.scattered(50)
    linked = dn.agnes(rows, linkage=linkage, connectivity=np.ones((50, 50)))
    assert_allclose(linked.linkage_matrix, judges.naive_agnes(judges.square(rows), linkage))


@pytest.mark.parametrize(
    ("linkage", "heights"),
    [("single", [9, 10]), ("average", [9, 10]), ("centroid", [9, 5.5]), ("ward", [9, 6.350853])],
)
def test_worked_path(linkage, heights):
    tree = dn.agnes([0, 10, 1], linkage=linkage, connectivity=path(3))
    assert_allclose(tree.linkage_matrix[:, 2], heights, rtol=1e-7)
    assert_array_equal(tree.cut(k=2).labels, [0, 1, 1])


@every_linkage
@pytest.mark.parametrize("share", [0, 0.02])
def test_unlinked_groups_are_never_joined(linkage, share):
    rows, links = samples.scattered(40), random_links(40, share)
    n_groups, groups = connected_components(links, directed=False)
    with pytest.warns(dn.DendriaWarning, match=f"leaves {n_groups} groups") as caught:
        tree = dn.agnes(rows, linkage=linkage, connectivity=links)
    assert caught[0].filename == __file__
    check_linked_merges(tree.linkage_matrix, judges.square(rows), links, linkage)
    assert_array_equal(tree.cut(k=n_groups).labels, groups)
    assert_array_equal(tree.cut(height=1e9).labels, groups)
    with pytest.raises(dn.InputError, match="connectivity"):
        tree.cut(k=n_groups - 1)


def test_one_row():
    assert dn.agnes([[1, 2]], connectivity=[[1]]).linkage_matrix.shape == (0, 4)


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.coo_matrix, sparse.lil_array, list])
def test_forms_of_connectivity(form):
    rows, links = samples.scattered(30), path(30) | random_links(30, 0.05)
    expected = dn.agnes(rows, connectivity=links).linkage_matrix
    assert_array_equal(dn.agnes(rows, connectivity=form(0.5 * links.T)).linkage_matrix, expected)


def test_a_stored_zero_is_no_link():
    links = sparse.coo_array(([1, 1, 0], ([0, 1, 0], [1, 2, 2])), shape=(3, 3))
    assert_array_equal(dn.agnes([0, 10, 1], connectivity=links).linkage_matrix[:, 2], [9, 10])


def test_forms_of_data():
    rows, links = samples.suited_to("amounts", 40), path(40) | star(40)
    square, measured = judges.square(rows, "manhattan"), []

    def manhattan(x, y):
        measured.append(1)
        return np.abs(x - y).sum()

    for data, options in [
        (dn.Distances.from_square(square), {}),
        (sparse.csr_array(rows), {"metric": "manhattan"}),
        (rows, {"metric": manhattan}),
    ]:
        tree = dn.agnes(data, connectivity=links, **options)
        check_linked_merges(tree.linkage_matrix, square, links, "average")
    assert len(measured) == np.triu(links | links.T, 1).sum()


@pytest.mark.parametrize("linkage", ["average", "ward"])
def test_row_order_and_pauses_change_nothing(linkage, monkeypatch):
    rows, links = np.unique(samples.tied(90, levels=5), axis=0), random_links(90, 0.1)
    links, order = links[: len(rows), : len(rows)], np.random.default_rng(1).permutation(len(rows))
    expected = dn.agnes(rows, linkage=linkage, connectivity=links).cophenetic().square()
    monkeypatch.setattr(linked_module, "_WORK_PER_CALL", 100)
    tree = dn.agnes(rows[order], linkage=linkage, connectivity=links[order][:, order])
    assert_array_equal(tree.cophenetic().square(), expected[order][:, order])


@pytest.mark.parametrize(("offset", "unit"), [(1.7e9, 1), (0, 2.0**600), (0, 2.0**-600)])
def test_centres_keep_their_digits(offset, unit):
    rows = samples.tied(40)
    rows[1] = rows[0]
    plain, moved = (
        dn.agnes(each, linkage="ward", connectivity=path(40)).linkage_matrix[:, 2]
        for each in (rows, rows * unit + offset)
    )
    assert_allclose(moved / unit, plain, rtol=1e-12)


def test_max_height_leaves_off_the_top():
    rows = samples.scattered(40)
    whole = dn.agnes(rows, connectivity=path(40)).linkage_matrix
    tree = dn.agnes(rows, connectivity=path(40), max_height=whole[19:21, 2].mean())
    assert_array_equal(tree.linkage_matrix, whole[:20])


def test_resampling_does_not_ignore_the_links(tmp_path):
    rows = samples.scattered(20)
    dn.agnes(rows, connectivity=path(20)).save(tmp_path / "tree")
    tree = dn.load(tmp_path / "tree")
    assert "with connectivity" in repr(tree)
    with pytest.raises(dn.InputError, match="breaks the links"):
        dn.stability(tree, rows, k=2, seed=0)


@pytest.mark.parametrize(
    ("links", "message"),
    [
        (np.ones((2, 2)), "3×3"),
        (sparse.eye_array(4), "3×3"),
        ("knn", "3×3"),
        ([[1], [1, 1], [1]], "square"),
        ([[0, 1, 0], [0, 0, np.nan], [0, 0, 0]], "between rows 'b' and 'c'"),
        (pd.DataFrame(path(3), list("cab"), list("cab")), "another order"),
    ],
)
def test_bad_connectivity_is_refused(links, message):
    with pytest.raises(dn.InputError, match=message):
        dn.agnes(dn.Table([0, 2, 7], ids=list("abc")), connectivity=links)


def test_centres_need_rows():
    with pytest.raises(dn.InputError, match="dense rows"):
        dn.agnes(dn.distances([0, 2, 7]), linkage="ward", connectivity=path(3))
