"""The judges agree with SciPy and R, and the checkers reject wrong trees."""

from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import judges
from judges import reference, samples
from judges.formulas import COEFFICIENTS

SCIPY_NAMES = {
    "numbers": {
        "euclidean": "euclidean",
        "sqeuclidean": "sqeuclidean",
        "manhattan": "cityblock",
        "chebyshev": "chebyshev",
        "mahalanobis": "mahalanobis",
        "cosine": "cosine",
        "correlation": "correlation",
    },
    "amounts": {name: name for name in ["canberra", "braycurtis", "jensenshannon"]},
    "yes/no": {"hamming": "hamming"},
}
TREES_WITH_ALL_DISTANCES = [
    (data_set, name)
    for data_set, name in reference.entries("trees")
    if reference.expected(data_set)["pairs"] is None
]


@pytest.mark.parametrize("takes", SCIPY_NAMES)
def test_formulas_agree_with_scipy(takes):
    rows = samples.suited_to(takes, 20)
    for ours, theirs in SCIPY_NAMES[takes].items():
        actual = judges.condense(judges.square(rows, ours))
        assert_allclose(actual, pdist(rows, theirs), rtol=1e-9, err_msg=ours)


def test_anderberg_is_scipys_sokalsneath():
    rows = reference.frame("sipoo").to_numpy(bool)
    assert_allclose(judges.condense(judges.square(rows, "anderberg")), pdist(rows, "sokalsneath"))


@pytest.mark.parametrize("name", sorted(COEFFICIENTS.keys() - {"anderberg"}))
def test_coefficients_agree_with_r(name):
    actual = 1 - judges.condense(judges.square(reference.frame("sipoo"), name))
    assert_allclose(actual, reference.values("sipoo", "similarities", name), atol=1e-14)


@pytest.mark.parametrize("name", ["gower", "gower_weighted"])
def test_gower_agrees_with_r(name):
    params = reference.expected("flower")["distances"][name]["params"]
    square = judges.gower(reference.frame("flower"), params["types"], params.get("weights", 1.0))
    assert_allclose(judges.condense(square), reference.values("flower", "distances", name))


@pytest.mark.parametrize(("data_set", "name"), TREES_WITH_ALL_DISTANCES)
def test_tree_judges_agree_with_r(data_set, name):
    stored = reference.expected(data_set)["trees"][name]
    merges, params = np.array(stored["linkage"]), stored["params"]
    square = squareform(reference.values(data_set, "distances", params["distance"]))
    linkage = params["method"]
    if "beta" in params:
        linkage = SimpleNamespace(beta=params["beta"], by_size=linkage == "gaverage")

    if linkage == "diana":
        naive = judges.naive_diana(square)
        judges.check_diameters(naive, square)
        judges.assert_same_tree(naive, merges)
    else:
        judges.check_merges(merges, square, linkage)
        if stored["robust"]:
            judges.assert_same_tree(judges.naive_agnes(square, linkage), merges)
    if stored["coefficient"] is not None:
        assert judges.coefficient(merges) == pytest.approx(stored["coefficient"], rel=1e-9)
    for k, labels in stored["cuts"].items():
        assert judges.cut(merges, int(k)).tolist() == labels


@pytest.mark.parametrize("linkage", judges.LINKAGES)
class TestAgainstSciPy:
    def test_naive_agnes_builds_the_same_tree(self, linkage):
        rows = samples.scattered(40)
        merges = judges.naive_agnes(judges.square(rows), linkage)
        assert_allclose(merges, hierarchy.linkage(rows, linkage), rtol=1e-9)
        assert_allclose(judges.cophenetic(merges), hierarchy.cophenet(merges))

    def test_weights_act_as_repeated_rows(self, linkage):
        rows, weights = samples.scattered(12), np.arange(12) % 3 + 1
        merges = judges.naive_agnes(judges.square(rows), linkage, weights)
        repeated = hierarchy.linkage(rows.repeat(weights, axis=0), linkage)
        assert_allclose(merges[:, 2], repeated[-11:, 2], rtol=1e-9)

    def test_replay_accepts_another_way_of_breaking_ties(self, linkage):
        rows = samples.tied(100)
        judges.check_merges(hierarchy.linkage(rows, linkage), judges.square(rows), linkage)

    def test_replay_rejects_the_tree_of_any_other_linkage(self, linkage):
        rows = samples.scattered(30)
        for other in set(judges.LINKAGES) - {linkage}:
            with pytest.raises(AssertionError, match="merge"):
                judges.check_merges(hierarchy.linkage(rows, other), judges.square(rows), linkage)


@pytest.mark.parametrize(
    ("merges", "complaint"),
    [
        ([[0, 1, 1, 2], [2, 3, 2.000001, 2], [4, 5, 4, 4]], "apart"),
        ([[0, 1, np.nan, 2], [2, 3, 2, 2], [4, 5, 4, 4]], "apart"),
        ([[2, 3, 2, 2], [0, 1, 1, 2], [4, 5, 4, 4]], "passed over"),
        ([[0, 1, 1, 2], [2, 4, 4, 3], [3, 5, 2, 4]], "passed over"),
        ([[0, 1, 1, 2], [1, 2, 4, 2], [4, 5, 4, 4]], "not there"),
        ([[0, 0, 0, 2], [2, 3, 2, 2], [4, 5, 4, 4]], "to itself"),
        ([[0, 1, 1, 2], [2, 3, 2, 3], [4, 5, 4, 4]], "has 2 rows"),
        ([[0, 1, 1, 2], [2, 3, 2, 2]], "need 3 merges"),
    ],
)
def test_replay_names_the_fault(merges, complaint):
    square = judges.square(samples.column(0, 1, 5, 7))
    with pytest.raises(AssertionError, match=complaint):
        judges.check_merges(np.array(merges, dtype=float), square, "single")


def test_diameter_check_rejects_other_heights():
    rows = samples.scattered(20)
    with pytest.raises(AssertionError, match="Not equal"):
        judges.check_diameters(hierarchy.linkage(rows, "average"), judges.square(rows))


def test_trees_with_equal_heights_but_other_members_differ():
    rows = samples.scattered(20)
    with pytest.raises(AssertionError, match="Not equal"):
        judges.assert_same_tree(hierarchy.linkage(rows), hierarchy.linkage(rows[::-1]))
