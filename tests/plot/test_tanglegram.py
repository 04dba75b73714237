"""Two trees face to face, and the flips that untangle them."""

import itertools

import numpy as np
import pytest
from scipy.cluster import hierarchy

import dendria as dn
from dendria.plot._untangling import as_given, untangled


def two_trees(seed, n_rows):
    rows = np.random.default_rng(seed).normal(size=(2, n_rows, 2))
    return hierarchy.linkage(rows[0], "single"), hierarchy.linkage(rows[0] + rows[1], "average")


def crossings(first, second):
    places = {row: place for place, row in enumerate(second)}
    return sum(places[a] > places[b] for a, b in itertools.combinations(first, 2))


def every_order(node):
    if node.is_leaf():
        return [[node.id]]
    pairs = itertools.product(every_order(node.left), every_order(node.right))
    return [order for a, b in pairs for order in (a + b, b + a)]


def names(ax, side):
    texts = sorted((t for t in ax.texts if t.get_gid() == side), key=lambda t: t.get_position()[1])
    return [text.get_text() for text in texts]


@pytest.mark.parametrize("seed", range(10))
def test_flips_keep_the_trees_and_crossings_are_counted(seed):
    given = two_trees(seed, 3 + 7 * seed)
    for found in (as_given(*given), untangled(*given)):
        assert found.crossings == crossings(*map(hierarchy.leaves_list, found[:2]))
        for before, after in zip(given, found[:2], strict=True):
            np.testing.assert_array_equal(hierarchy.cophenet(before), hierarchy.cophenet(after))
    assert found.crossings <= as_given(*given).crossings


@pytest.mark.parametrize("seed", range(15))
def test_small_trees_get_the_fewest_crossings(seed):
    given = two_trees(seed, 7)
    orders = itertools.product(*(every_order(hierarchy.to_tree(linkage)) for linkage in given))
    assert untangled(*given).crossings == min(itertools.starmap(crossings, orders))


def test_rows_are_matched_by_name():
    random = np.random.default_rng(0)
    values, ids, shuffled = random.normal(size=(25, 3)), np.arange(100, 125), random.permutation(25)
    left = dn.agnes(dn.Table(values, ids=ids.tolist()))
    right = dn.agnes(dn.Table(values[shuffled], ids=ids[shuffled].astype(str).tolist()))
    ax = dn.plot.tanglegram(left, right)
    assert names(ax, "left") == names(ax, "right")
    assert ax.get_xlabel() == "25 rows, 0 crossings"

    ax = dn.plot.tanglegram(left, right, k=3, untangle=False)
    sides = names(ax, "left"), names(ax, "right")
    assert sides == tuple([str(tree.ids[row]) for row in tree.order] for tree in (left, right))
    assert ax.get_xlabel() == f"25 rows, {crossings(*sides)} crossings"
    drawn = {
        (sides[0][int(start)], sides[1][int(stop)], line.get_color())
        for line in ax.lines
        for start, stop, _ in line.get_ydata().reshape(-1, 3)
    }
    labels = zip(map(str, ids), left.cut(k=3).labels, strict=True)
    assert drawn == {(name, name, dn.plot.cluster_colour(label)) for name, label in labels}


def test_trees_of_other_rows_are_refused(tree):
    with pytest.raises(dn.InputError, match="Only in the first: 'e'"):
        dn.plot.tanglegram(tree, dn.Tree.from_newick("((a,b),(c,(d,f)));"))
    with pytest.raises(dn.InputError, match="two texts"):
        dn.plot.tanglegram(tree, tree, headings="ab")
