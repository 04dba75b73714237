"""Rows that are set aside change nothing for the others."""

import numpy as np
import pytest
from judges import samples
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal
from scipy.cluster.hierarchy import is_valid_linkage

import dendria as dn

ASIDE = [0, 17, 39]
ROWS = samples.scattered(40)
ROWS[ASIDE] = np.nan
OTHERS = np.delete(ROWS, ASIDE, axis=0)


@pytest.mark.parametrize("build", [dn.agnes, dn.diana])
@pytest.mark.parametrize("cut", [{"k": 1}, {"k": 4}, {"height": 1.5}, {"k": 3, "min_size": 4}])
def test_every_cut_is_that_of_the_others(build, cut):
    tree = build(ROWS, scale="zscore", set_aside=ASIDE)
    labels = tree.cut(**cut).labels
    assert is_valid_linkage(tree.linkage_matrix.copy())
    assert_array_equal(labels[ASIDE], -1)
    assert_array_equal(np.delete(labels, ASIDE), build(OTHERS, scale="zscore").cut(**cut).labels)


def test_so_is_whatever_judges_the_tree(tmp_path):
    dn.agnes(ROWS, set_aside=ASIDE).save(tmp_path / "tree")
    tree, plain = dn.load(tmp_path / "tree"), dn.agnes(OTHERS)
    assert dn.cophenetic_correlation(tree, ROWS) == dn.cophenetic_correlation(plain, OTHERS)
    assert dn.choose_k(tree, ROWS).to_frame().equals(dn.choose_k(plain, OTHERS).to_frame())
    found, expected = (
        dn.stability(*pair, k=3, seed=0, resamples=5) for pair in ((tree, ROWS), (plain, OTHERS))
    )
    assert_array_equal(found.support, [*expected.support, 0, 0, 0])
    assert_array_equal(dn.order_leaves(tree, ROWS).cut(k=3).labels, tree.cut(k=3).labels)


def test_pictures_give_them_no_place_and_no_distances():
    analysis = dn.analyze(ROWS, k=2, min_size=1)
    panels = {ax.get_title("left"): ax for ax in dn.plot.overview(analysis, figure=Figure()).axes}
    lines = panels["The rows in two dimensions"].lines
    assert sum(len(line.get_xdata()) for line in lines) == len(OTHERS)
    image = dn.plot.distance_matrix(analysis.tree, ROWS, ax=Figure().subplots()).images[0]
    assert np.ma.getmaskarray(image.get_array()).all(axis=0).sum() == len(ASIDE)


def test_a_partial_tree():
    tree = dn.agnes(ROWS, max_height=3, set_aside=ASIDE)
    expected = dn.agnes(OTHERS).cut(height=3).labels
    assert_array_equal(np.delete(tree.cut(height=3).labels, ASIDE), expected)


@pytest.mark.parametrize("rows", [[3], [-1], [0.5], [0, 1, 2]])
def test_impossible_rows_are_refused(rows):
    with pytest.raises(dn.InputError, match=r"set.aside"):
        dn.agnes([0, 1, 5], set_aside=rows)
