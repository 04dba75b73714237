"""The linkages and the names that users of SPSS and R look for."""

import itertools

import judges
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

import dendria as dn

ROWS = np.random.default_rng(0).lognormal(size=(70, 4))


def check_within_groups(merges, square):
    """Each merge makes a union whose mean distance is the least, by adding up all its pairs."""
    clusters = {row: [row] for row in range(len(square))}

    def mean_in(first, second):
        rows = clusters[first] + clusters[second]
        return square[np.ix_(rows, rows)].sum() / (len(rows) * (len(rows) - 1))

    for step, (first, second, height, _) in enumerate(merges.tolist()):
        least = min(itertools.starmap(mean_in, itertools.combinations(clusters, 2)))
        assert_allclose([height, mean_in(first, second)], least, rtol=1e-12)
        clusters[len(square) + step] = clusters.pop(first) + clusters.pop(second)


@pytest.mark.parametrize("metric", ["sqeuclidean", "cityblock"])
@pytest.mark.parametrize("rows", [ROWS[:45], ROWS[:45, :2].round()], ids=["distinct", "tied"])
def test_within_groups_makes_the_tightest_union(rows, metric):
    tree = dn.agnes(rows, linkage="within", metric=metric)
    check_within_groups(tree.linkage_matrix, squareform(pdist(rows, metric)))


def test_within_groups_is_the_same_with_little_memory():
    rows = np.random.default_rng(1).normal(size=(900, 3))
    whole = dn.agnes(rows, linkage="within").linkage_matrix
    with dn.resources(memory=150_000):
        assert_array_equal(dn.agnes(rows, linkage="within").linkage_matrix, whole)
    assert whole[-1, 2] == pytest.approx(pdist(rows).mean(), rel=1e-12)


def test_within_groups_refuses_weights():
    with pytest.raises(dn.InputError, match="Within takes neither row_weights"):
        dn.agnes(ROWS, linkage="within", row_weights=np.ones(70))


@pytest.mark.parametrize("linkage", ["ward", "centroid", "median"])
def test_squared_distances_give_the_euclidean_tree(linkage):
    expected = judges.naive_agnes(squareform(pdist(ROWS)), linkage)
    trees = [
        dn.agnes(ROWS, linkage=linkage, metric="平方欧氏距离"),
        dn.agnes(sparse.csr_array(ROWS), linkage=linkage, metric="sqeuclidean"),
        dn.agnes(dn.distances(ROWS, metric="sqeuclidean"), linkage=linkage),
    ]
    for tree in trees:
        assert tree.recipe.measure == "sqeuclidean"
        assert_allclose(tree.linkage_matrix, expected, rtol=1e-10)


@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
@pytest.mark.parametrize("metric", ["cityblock", "braycurtis", "cosine", "sqeuclidean"])
def test_generalized_ward_squares_any_distances(metric, unit):
    unit = unit**0.5 if metric == "sqeuclidean" else unit
    expected = judges.naive_agnes(squareform(pdist(ROWS, metric)), "ward")
    expected[:, 2] *= unit ** {"cityblock": 1, "sqeuclidean": 2}.get(metric, 0)
    tree = dn.agnes(ROWS * unit, linkage="generalized_ward", metric=metric)
    assert_allclose(tree.linkage_matrix, expected, rtol=1e-9)


def test_the_refusal_of_ward_names_the_choice():
    with pytest.raises(dn.InputError, match="linkage='generalized_ward'"):
        dn.agnes(ROWS, linkage="ward", metric="braycurtis")


def test_the_way_to_reproduce_ward_d_gives_its_heights():
    with pytest.raises(dn.InputError, match="square roots of the distances"):
        dn.agnes(ROWS, linkage="ward.D")
    roots = dn.Distances.from_condensed(np.sqrt(pdist([[0], [1], [4], [9], [16]])))
    heights = dn.agnes(roots, linkage="generalized_ward").linkage_matrix[:, 2] ** 2
    # From R: hclust(dist(c(0, 1, 4, 9, 16)), "ward.D")$height
    assert_allclose(heights, [1, 4.333333, 7, 19.66667], rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "linkage"),
    [
        ("ward.D2", "ward"),
        ("Ward法", "ward"),
        ("离差平方和法", "ward"),
        ("mcquitty", "weighted"),
        ("UPGMA", "average"),
        ("类平均法", "average"),
        ("Between-groups", "average"),
        ("组内联接", "within"),
        ("最短距离法", "single"),
        ("Nearest neighbor", "single"),
        ("最长距离法", "complete"),
        ("重心法", "centroid"),
        ("中间距离法", "median"),
        ("可变法", dn.Flexible(-0.25)),
        ("可变类平均法", dn.Flexible(-0.25, by_size=True)),
    ],
)
def test_other_names(name, linkage):
    assert dn.agnes(ROWS[:5], linkage=name).recipe.rule == linkage
