"""The dynamic hybrid cut, against R's cutreeDynamic."""

import numpy as np
import pandas as pd
import pytest
from judges import reference
from numpy.testing import assert_array_equal

import dendria as dn

QUAKES = pd.read_csv(reference.FOLDER.parent / "branches" / "quakes.csv")
ROWS = QUAKES.iloc[:, :5].to_numpy()


def by_appearance(labels_of_r):
    return pd.factorize(pd.Series(labels_of_r).replace(0, np.nan))[0]


@pytest.mark.parametrize("case", QUAKES.columns[5:])
def test_the_labels_are_rs(case):
    linkage, min_size, depth = case.split("_")
    tree = dn.agnes(ROWS, linkage=linkage, scale="zscore")
    clusters = dn.dynamic_cut(tree, ROWS, min_size=int(min_size), depth=int(depth))
    assert_array_equal(clusters.labels, by_appearance(QUAKES[case]))


def test_distances_units_leaf_order_and_rows_set_aside_change_nothing():
    rows = dn.standardize(ROWS)
    tree, expected = dn.agnes(rows), by_appearance(QUAKES["average_20_2"])
    assert_array_equal(dn.dynamic_cut(tree, dn.distances(rows)).labels, expected)
    assert_array_equal(dn.dynamic_cut(dn.order_leaves(tree, rows), rows).labels, expected)
    assert_array_equal(dn.dynamic_cut(dn.agnes(rows * 2.0**600), rows * 2.0**600).labels, expected)
    padded = np.vstack([np.full(5, np.nan), rows])
    found = dn.dynamic_cut(dn.agnes(padded, set_aside=[0]), padded)
    assert_array_equal(found.labels, [-1, *expected])


@pytest.mark.parametrize("values", [[1], [1, 2, 3], [4] * 50])
def test_too_few_or_equal_rows_have_no_cluster(values):
    assert dn.dynamic_cut(dn.agnes(values), values).labels.tolist() == [-1] * len(values)


def test_unusable_arguments_are_refused():
    tree = dn.agnes(ROWS)
    with pytest.raises(dn.InputError, match="depth must be a whole number from 0 to 4"):
        dn.dynamic_cut(tree, ROWS, depth=5)
    with pytest.raises(dn.InputError, match="min_size must be"):
        dn.dynamic_cut(tree, ROWS, min_size=0)
    with pytest.raises(dn.InputError, match="the data has 499"):
        dn.dynamic_cut(tree, ROWS[1:])
    with pytest.raises(dn.InputError, match="needs more of the tree"):
        dn.dynamic_cut(dn.agnes(ROWS, max_height=5), ROWS)
