"""AGNES and DIANA step by step, against values worked on paper and against their definitions."""

import math
import re

import numpy as np
import pytest

import dendria as dn
from dendria._distances.spaces import space_of
from dendria._explain.splinter_steps import splinter_moves
from dendria._measures.encoder import Encoder

POINTS = dn.Table([[10, 5], [20, 20], [30, 10], [30, 15], [5, 10]], ids=list("12345"))
SCATTERED = np.random.default_rng(1).normal(size=(9, 3))
TIED = np.random.default_rng(2).integers(0, 3, (12, 2))
LINKAGES = [
    *("single", "complete", "average", "within", "weighted", "centroid", "median", "ward"),
    *(dn.Flexible(-0.25), dn.Flexible(0.2, by_size=True)),
]


def test_five_points_by_single_linkage():
    rough = str(dn.explain(POINTS, linkage="single", decimals=1))
    assert "D(1, 3+4) = min(20.6, 22.4) = 20.6" in rough
    assert "D(2, 3+4) = min(14.1, 11.2) = 11.2" in rough
    assert "D(5, 3+4) = min(25, 25.5) = 25" in rough
    steps = dn.explain(POINTS, linkage="single")
    assert re.findall("Step .: (.*)", str(steps)) == [
        "3 and 4 merge at 5",
        "1 and 5 merge at 7.0711",
        "2 and 3+4 merge at 11.1803",
        "1+5 and 2+3+4 merge at 18.0278",
    ]
    assert steps.tables[1].headings == ["", "1", "2", "3+4"]
    assert steps.tables[1].rows[-1] == pytest.approx(["5", 7.0711, 18.0278, 25], abs=1e-4)
    assert "最小距离" in str(steps)


@pytest.mark.parametrize("rows", [SCATTERED, TIED], ids=["scattered", "tied"])
@pytest.mark.parametrize("linkage", LINKAGES, ids=str)
def test_each_merge_is_the_least_of_its_matrix_and_each_update_holds(linkage, rows):
    steps = dn.explain(rows, linkage=linkage, decimals=12)
    heights = dn.agnes(rows, linkage=linkage).linkage_matrix[:, 2]
    for matrix, height in zip(steps.tables, heights, strict=True):
        [(row, column)] = matrix.marked
        least = min(cell for line in matrix.rows for cell in line[1:] if cell is not None)
        assert [matrix.rows[row][column], least] == pytest.approx([height] * 2)
    updates = re.findall(r"D\(.*\) = (.*) = (.*)", str(steps))
    assert len(updates) == math.comb(len(rows) - 1, 2)
    for formula, result in updates:
        python = formula.replace("√", "sqrt").replace("×", "*").replace("²", "**2")
        assert eval(python, {"sqrt": math.sqrt}) == pytest.approx(float(result))
    assert ("just as close" in str(steps)) == (rows is TIED)


def test_an_inversion_is_pointed_out():
    triangle = [[0, 0], [2, 0], [1, 1.8]]
    assert "lower than the merge before" in str(dn.explain(triangle, linkage="centroid"))


def test_long_names_are_shortened_and_wide_matrices_wrapped():
    table = dn.Table(np.arange(20) ** 2 / 7, ids=[f"第{row}号观测站" for row in range(20)])
    text = str(dn.explain(table, method="agnes"))
    assert re.search(r"Call \{第0号观测站, .*\} G\d+ for short", text)
    assert max(len(line) for line in text.splitlines() if "──" in line) <= 104


def test_five_points_by_splinters():
    steps = dn.explain(POINTS, method="diana")
    remoteness, first_move = steps.tables[1:3]
    assert remoteness.rows[4] == pytest.approx(["5", 18.8985], abs=1e-4)
    assert first_move.rows[0] == pytest.approx(["1", 20.3347, 7.0711, 13.2636], abs=1e-4)
    assert re.findall(r"(?m)^(\d) (?:is farthest|gains most)", str(steps)) == ["5", "1", "2"]
    assert "Step 1: {1, 2, 3, 4, 5} splits at 25.4951" in str(steps)
    assert "The parts are {1, 5} and {2, 3, 4}." in str(steps)


def test_gap_splits_undo_single_linkage():
    text = str(dn.explain(POINTS, split="gap"))
    assert re.findall("splits at (.*)", text) == ["18.0278", "11.1803", "7.0711", "5"]
    assert "The widest gap lies between 2 and 4" in text


@pytest.mark.parametrize(
    "data",
    [SCATTERED, TIED, dn.distances(TIED), 10.0 ** np.arange(9), np.zeros(4)],
    ids=["scattered", "tied", "stored", "sums made afresh", "equal"],
)
def test_splinter_moves_hold_the_true_means_and_give_dianas_tree(data):
    square = dn.distances(data).square()
    moves = splinter_moves(space_of(data, Encoder()))
    nodes = [frozenset([row]) for row in range(len(square))]
    for first, second in dn.diana(data).linkage_matrix[:, :2].astype(int):
        nodes.append(nodes[first] | nodes[second])
        group = []
        for to_rest, to_splinter, mover in moves[nodes[-1]]:
            rest = sorted(nodes[-1].difference(group))
            means = square[np.ix_(rest, rest)].sum(axis=1) / max(len(rest) - 1, 1)
            assert [to_rest[row] for row in rest] == pytest.approx(means, abs=1e-9)
            assert to_splinter == pytest.approx({r: square[r, group].mean() for r in rest if group})
            group += [] if mover is None else [mover]
        assert frozenset(group) in (nodes[first], nodes[second])
    assert str(dn.explain(data, method="diana")).count("Step ") == len(square) - 1


@pytest.mark.parametrize("stop", [{"k": 2}, {"height": 12}])
def test_a_cut_shows_the_distances_within_and_between(stop):
    within, between = dn.explain(POINTS, linkage="single", **stop).tables[-2:]
    assert within.rows[1] == pytest.approx((1, 10.1075, 14.1421, "{2, 3, 4}"), abs=1e-4)
    assert between.rows == [pytest.approx(["0 – 1", 18.0278, 25.4951, 21.5878, 20.5818], abs=1e-4)]


@pytest.mark.parametrize(("k", "title"), [(1, "with 1 cluster\n"), (5, "with 5 clusters\n")])
def test_the_extreme_cuts(k, title):
    assert title in str(dn.explain(POINTS, k=k))


def test_a_large_table_shows_its_first_and_last_merges():
    rows = np.random.default_rng(3).normal(size=(60, 2))
    steps = dn.explain(rows, linkage="ward", k=3)
    assert re.findall(r"Step (\d+):", str(steps)) == ["1", "2", "3", "57", "58", "59"]
    assert "Steps 4 to 56 are left out" in str(steps)
    marked = [grid.rows[row][column] for grid in steps.tables for row, column in grid.marked]
    assert marked == pytest.approx(
        dn.agnes(rows, linkage="ward").linkage_matrix[[0, 1, 2, -3, -2, -1], 2]
    )
    assert str(steps).count("── at ") == 18
    assert len(str(steps).splitlines()) < 250


def test_a_large_table_shows_its_first_and_last_splits():
    text = str(dn.explain(np.random.default_rng(3).normal(size=(60, 2)), method="diana", steps=2))
    assert re.findall(r"Step (\d+):", text) == ["1", "2", "58", "59"]
    assert "In the same way, {" in text
    assert len(text.splitlines()) < 250


def test_ward_on_squares_is_worked_on_their_roots():
    plain = dn.explain(POINTS, linkage="ward")
    for data, options in [
        (POINTS, {"metric": "sqeuclidean"}),
        (dn.distances(POINTS, metric="sqeuclidean"), {}),
    ]:
        steps = dn.explain(data, linkage="ward", **options)
        assert re.findall(r"D\(.*", str(steps)) == re.findall(r"D\(.*", str(plain))
