"""One pair's distance and the ranking of pairs, against values worked on paper."""

import math
import re

import numpy as np
import pytest

import dendria as dn
from dendria._measures.catalogue import CATALOGUE

TWO_ROWS = [[0, 0, 0], [10, 3, 1]]
ANSWERS = [[1, 0, 0, 1, 1], [1, 1, 0, 1, 0]]
NUMBERS = np.random.default_rng(0).uniform(1, 9, (8, 4))
NEED_EVERY_CELL = [name for name, measure in CATALOGUE.items() if not measure.allows_missing]
YES_NO = [name for name, measure in CATALOGUE.items() if measure.takes == "yes/no"]


def column(table, heading):
    return [row[table.headings.index(heading)] for row in table.rows]


def equation(steps, name):
    """The sides of the line that works out `name`."""
    lines = (line.strip().split(" = ") for line in str(steps).splitlines())
    return next(sides[1:] for sides in lines if sides[0] == name)


def value_of(formula):
    for sign, python in {"√": "sqrt", "×": "*", "^": "**"}.items():
        formula = formula.replace(sign, python)
    formula = re.sub(r"\|(.*)\|", r"abs(\1)", formula)
    return eval(formula, {"sqrt": math.sqrt})


@pytest.mark.parametrize(
    ("p", "heading", "terms", "distance"),
    [
        (1, "difference", [10, 3, 1], "14"),
        (2, "difference²", [100, 9, 1], "10.4881"),
        (3, "difference^3", [1000, 27, 1], "10.0925"),
        (math.inf, "difference", [10, 3, 1], "10"),
    ],
)
def test_a_larger_power_lets_the_largest_difference_dominate(p, heading, terms, distance):
    steps = dn.explain(TWO_ROWS, pair=(0, 1), metric=dn.Minkowski(p))
    assert column(steps.tables[0], heading) == terms
    assert equation(steps, "distance")[-1] == distance
    assert column(steps.tables[1], "distance") == pytest.approx([14, 10.4881, 10.0925, 10], 1e-5)


@pytest.mark.parametrize(
    ("times", "distances", "ranks"),
    [
        ([3.0, 3.5, 4.0], ["5.0249", "3.1623", "2.0616"], [3, 2, 1]),
        ([180, 210, 240], ["30.4138", "60.0750", "30.0666"], [2, 3, 1]),
    ],
    ids=["minutes", "seconds"],
)
def test_units_change_the_ranking(times, distances, ranks):
    viewers = dn.Table(np.column_stack([[60, 65, 63], times]), ids=list("ABC"))
    steps = dn.explain(viewers, ranking=True)
    scores, ranking = steps.tables
    assert column(scores, "z of 0")[:3] == pytest.approx([-1.0596, 0.9272, 0.1325], abs=5e-5)
    assert column(scores, "z of 1")[:3] == pytest.approx([-1, 0, 1])
    assert [(row[2], row[4]) for row in ranking.rows] == list(zip(ranks, [2, 3, 1], strict=True))
    for text in (*distances, "2.2243", "2.3283", "1.2773"):
        assert text in str(steps)
    assert ("every pair keeps its rank" in str(steps)) == (ranks == [2, 3, 1])


def test_tied_pairs_share_a_rank():
    assert column(dn.explain([0.1, 0.2, 0.3], ranking=True).tables[1], "rank") == [1, 3, 1]


@pytest.mark.parametrize(
    ("metric", "fraction", "distance"),
    [
        ("simple_matching", "3/5", "0.4"),
        ("russell_rao", "2/5", "0.6"),
        ("sokal_sneath", "6/8", "0.25"),
        ("rogers_tanimoto", "3/7", "0.5714"),
        ("jaccard", "2/4", "0.5"),
    ],
)
def test_yes_no_coefficients(metric, fraction, distance):
    steps = dn.explain(ANSWERS, pair=(0, 1), metric=metric)
    assert [row[1:] for row in steps.tables[1].rows] == [["a = 2", "b = 1"], ["c = 1", "d = 1"]]
    assert fraction in equation(steps, "similarity")
    assert equation(steps, "distance")[-1] == distance
    assert CATALOGUE[metric].term in str(steps)


def test_mismatches():
    steps = dn.explain(ANSWERS, pair=(0, 1), metric="mismatches")
    assert equation(steps, "distance") == ["b+c", "1+1", "2"]


@pytest.mark.parametrize("metric", YES_NO)
def test_every_yes_no_formula_comes_to_the_librarys_value(metric):
    rows = [[1] * 7 + [0] * 5 + [None], [1] * 5 + [0] * 2 + [1] + [0] * 4 + [1]]
    options = {"metric": metric, "missing": "pairwise"}
    steps = dn.explain(rows, pair=(0, 1), **options)
    expected = dn.distances(rows, **options).condensed[0]
    if metric in ("mismatches", "hamming"):
        assert value_of(equation(steps, "distance")[1]) == pytest.approx(expected)
    else:
        assert value_of(equation(steps, "similarity")[1]) == pytest.approx(1 - expected)


def assert_adds_up(data, **options):
    steps = dn.explain(data, pair=(0, 1), decimals=12, **options)
    formula, result = equation(steps, "distance")
    if "similarity" in formula:
        formula = f"1 - ({equation(steps, 'similarity')[0]})"
    expected = dn.distances(data, **options).condensed[0]
    assert [value_of(formula), float(result)] == pytest.approx([expected] * 2, abs=1e-9)
    return steps


@pytest.mark.parametrize("with_gap", [False, True])
@pytest.mark.parametrize(
    "metric",
    [
        *(name for name in CATALOGUE if name not in (*YES_NO, *NEED_EVERY_CELL)),
        dn.Minkowski(1.5, weights=[2, 0, 1, 3]),
        dn.Gower([2, 0, 1, 3]),
    ],
    ids=str,
)
def test_every_measures_shares_add_up_to_its_distance(metric, with_gap):
    rows = NUMBERS.copy()
    rows[0, 2] = np.nan if with_gap else 0
    assert_adds_up(rows, metric=metric, missing="pairwise")


@pytest.mark.parametrize("metric", ["hellinger", "aitchison", "chi_square"])
def test_the_squares_of_transformed_rows_add_up(metric):
    assert_adds_up(NUMBERS, metric=metric)


def test_places_and_texts_show_their_cells():
    assert "distance = 3" in str(dn.explain(["kitten", "sitting"], metric="levenshtein"))
    assert "distance = 111.19" in str(dn.explain([[0, 10], [0, 11]], metric="haversine"))


def test_standardising_is_a_quadratic_distance():
    inverse = np.diag(1 / NUMBERS.var(axis=0, ddof=1))
    quadratic = assert_adds_up(NUMBERS, metric=dn.Quadratic(inverse))
    scaled = assert_adds_up(NUMBERS, scale="zscore")
    assert column(quadratic.tables[1], "product") == pytest.approx(
        column(scaled.tables[1], "difference²")
    )
    assert "统计距离" in str(quadratic)


def test_mahalanobis_shows_the_inverse_covariance():
    shown = assert_adds_up(NUMBERS, metric="mahalanobis").tables[0]
    assert np.allclose([row[1:] for row in shown.rows], np.linalg.inv(np.cov(NUMBERS.T)))


def test_gower_treats_each_kind_by_its_rule():
    rows = [[1, "red", "s", None, 0], [5, "blue", "m", "no", 0], [9, "red", "l", "yes", 1]]
    table = dn.Table(rows, types={2: ["s", "m", "l"], 4: "asymmetric_binary"})
    steps = assert_adds_up(table, metric="gower")
    assert column(steps.tables[0], "row 1")[:3] == [5, "blue", "m"]
    assert column(steps.tables[0], "rule") == [
        "difference 4 of range 8",
        "different",
        "difference 1 of range 2",
        "a shared no says nothing",
    ]
    assert "Left out for a missing cell: 3." in str(steps)


def test_a_pair_of_a_large_table_is_scaled_by_all_rows():
    steps = dn.explain(np.arange(10_001), pair=(0, 2500), scale="range")
    assert equation(steps, "distance")[-1] == "0.25"


def test_long_fingerprints_get_the_counts_alone():
    bits = dn.PackedBits(np.packbits([[1, 1, 0, 0] * 64, [1, 0, 0, 0] * 64], axis=1), 256)
    steps = dn.explain(bits, pair=(0, 1), metric="jaccard")
    assert steps.tables[0].rows[0][1:] == ["a = 64", "b = 64"]


def test_a_function_shows_its_result():
    steps = dn.explain(TWO_ROWS, pair=(0, 1), metric=lambda x, y: abs(x - y).min())
    assert equation(steps, "distance") == ["1"]
