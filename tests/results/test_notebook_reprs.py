"""Results as HTML: right, escaped, and small however large they are."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import dendria as dn

SCRIPT = "<script>alert(1)</script>"
IDS = [SCRIPT, "b & c", "c", "d", "e", "f"]
TABLE = dn.Table(pd.DataFrame({SCRIPT: [0, 1, 2, 10, 11, 14.5]}), ids=IDS)
MILLION = 1_000_000


def rows_of(result):
    """The text of each cell. Anything that was not escaped would be a child element."""
    page = ElementTree.fromstring(result._repr_html_())
    assert not list(page.iter("script"))
    return [[cell.text or "" for cell in row] for row in page.iter("tr")]


@pytest.mark.parametrize(
    ("make", "row"),
    [
        (lambda: TABLE, ["f", "14.5"]),
        (lambda: dn.distances(TABLE), ["b & c", "1", "0", "1", "9", "10", "13.5"]),
        (lambda: dn.cross_distances(TABLE, [3]), [SCRIPT, "3"]),
        (lambda: dn.agnes(TABLE, linkage="single"), ["3", "3.5", "2 + 1"]),
        (lambda: dn.agnes(TABLE).cut(k=2), ["0", "3", f"{SCRIPT}, b & c, c"]),
        (
            lambda: dn.evaluate(TABLE, [0, 0, 0, 1, 1, 1]),
            ["0", "3", "2", "1.3333", "8", "2", "b & c"],
        ),
        (
            lambda: dn.choose_k(dn.agnes(TABLE), TABLE),
            ["k", "silhouette", "calinski_harabasz", "dunn", "wss", "gap", "gap_error"],
        ),
        (lambda: dn.stability(dn.agnes(TABLE), TABLE, k=2, seed=0, resamples=3), ["1", "1"]),
        (lambda: dn.project(TABLE, dimensions=1), [SCRIPT, "-6.4167"]),
        (
            lambda: dn.analyze(TABLE, k=2).profile(),
            ["0", "3", "b & c", f"{SCRIPT}: low, mean 1 (overall 6.42)"],
        ),
        (lambda: dn.analyze(TABLE, k=2).choices, ["k", "2", "as asked"]),
        (lambda: dn.analyze(TABLE, k=2), ["cluster", "size", "typical row", "set apart by"]),
    ],
)
def test_each_result_shows_its_values(make, row):
    assert row in rows_of(make())


def test_a_table_shows_categories_dates_and_missing_cells():
    table = dn.Table([[1.5, "red", "2024-03-01"], [None, "blue", None]])
    assert rows_of(table)[1:] == [["0", "1.5", "red", "2024-03-01"], ["1", "", "blue", ""]]


def test_one_row_is_enough():
    assert len(rows_of(dn.agnes([1]))) == 1
    assert rows_of(dn.distances([1]))[1] == ["0", "0"]


def chain_of_a_million():
    merges = np.arange(MILLION - 1.0)
    linkage = np.column_stack([merges + 1, MILLION + merges - 1, merges, merges + 2])
    linkage[0, 1] = 0
    return dn.Tree(linkage, range(MILLION), dn.agnes([0, 1]).recipe)


@pytest.mark.parametrize(
    "make",
    [
        lambda: dn.Table(np.broadcast_to(0.5, (MILLION, 500))),
        lambda: dn.Distances(np.broadcast_to(0.5, MILLION * (MILLION - 1) // 2), range(MILLION)),
        lambda: dn.Matrix(np.broadcast_to(0.5, (MILLION, MILLION)), range(MILLION), range(MILLION)),
        lambda: dn.Clusters(np.arange(MILLION), range(MILLION)),
        lambda: dn.Clusters(np.arange(30), ["long" * 100_000] * 30),
        chain_of_a_million,
    ],
)
def test_size_is_bounded(make):
    page = make()._repr_html_()
    assert len(page) < 30_000
    assert "more rows" in page
