"""Genie against its definition, which needs no spanning tree."""

import itertools

import judges
import numpy as np
import pytest
from judges import samples
from numpy.testing import assert_allclose, assert_array_equal

import dendria as dn


def naive_genie(square, threshold):
    """Each merge's rows and height."""
    clusters = [frozenset([row]) for row in range(len(square))]
    while len(clusters) > 1:
        sizes, pairs = [len(each) for each in clusters], list(itertools.combinations(clusters, 2))
        gini = sum(abs(len(a) - len(b)) for a, b in pairs) / ((len(sizes) - 1) * sum(sizes))
        if gini > threshold:
            pairs = [pair for pair in pairs if min(map(len, pair)) == min(sizes)]
        heights = [square[np.ix_(list(a), list(b))].min() for a, b in pairs]
        first, second = pairs[np.argmin(heights)]
        clusters = [each for each in clusters if each not in (first, second)] + [first | second]
        yield first | second, min(heights)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize("threshold", [0, 0.1, 0.3, 0.6])
def test_each_merge_is_that_of_the_definition(threshold, metric):
    rows = samples.scattered(45, 3, seed=int(10 * threshold)) ** 3
    linkage = dn.agnes(rows, linkage=dn.Genie(threshold), metric=metric).linkage_matrix
    members = [frozenset([row]) for row in range(len(rows))]
    for first, second in linkage[:, :2].astype(int):
        members.append(members[first] | members[second])
    unions, heights = zip(*naive_genie(judges.square(rows, metric), threshold), strict=True)
    assert tuple(members[len(rows) :]) == unions
    assert_allclose(linkage[:, 2], heights, rtol=1e-9, atol=1e-14)


def test_a_threshold_of_one_is_single_linkage():
    rows = samples.tied(200)
    genie, single = (dn.agnes(rows, linkage=linkage) for linkage in (dn.Genie(1), "single"))
    assert_array_equal(genie.linkage_matrix, single.linkage_matrix)


@pytest.mark.parametrize("columns", [2, 30])
def test_many_rows_and_their_stored_distances_give_one_tree(columns):
    rows = samples.scattered(2500, columns)
    trees = [dn.agnes(data, linkage="Genie") for data in (rows, dn.distances(rows))]
    assert_array_equal(*(tree.linkage_matrix[:, [0, 1, 3]] for tree in trees))


def test_the_order_of_tied_rows_changes_nothing():
    rows, order = samples.tied(300, levels=6), np.random.default_rng(0).permutation(300)
    labels = dn.agnes(rows, linkage="genie").cut(k=5).labels
    shuffled = dn.agnes(rows[order], linkage="genie").cut(k=5).labels
    assert len(set(zip(labels[order], shuffled, strict=True))) == 5


def test_what_it_does_not_take():
    with pytest.raises(dn.InputError, match="from 0 to 1"):
        dn.Genie(1.5)
    with pytest.raises(dn.InputError, match="row_weights"):
        dn.agnes([0, 1, 5], linkage="genie", row_weights=[1, 2, 1])
    with pytest.raises(dn.InputError, match="linkage='single'"):
        dn.explain([0, 1, 5], linkage="genie")
