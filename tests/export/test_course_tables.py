"""The workbook of tables, against SciPy and pandas."""

import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import dendria as dn

SPSS = {"metric": "sqeuclidean", "linkage": "ward", "scale": "zscore"}


def sheets_of(analysis, folder):
    dn.write_tables(analysis, folder / "tables.xlsx")
    return pd.read_excel(folder / "tables.xlsx", None, engine="openpyxl", keep_default_na=False)


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(0)
    cells = random.normal(size=(60, 3)) + 8 * np.eye(3)[np.arange(60) % 3]
    frame = pd.DataFrame(cells, [f"row {row}" for row in range(60)], list("xyz"))
    frame["coast"] = random.choice(["east", "west", "none of them"], 60)
    frame["income"] = np.where(np.arange(60) % 7, 1e9 + random.normal(size=60), np.nan)
    return frame


@pytest.fixture(scope="module")
def sheets(frame, tmp_path_factory):
    analysis = dn.analyze(frame, k=range(2, 6), describe=["coast", "income"], **SPSS)
    assert analysis.clusters.k == 3
    return sheets_of(analysis, tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def scaled(frame):
    return stats.zscore(frame[list("xyz")].to_numpy(), ddof=1)


def test_membership_is_scipys_and_the_coefficient_is_its_sum_of_squares(sheets, scaled):
    linkage, schedule = hierarchy.ward(scaled), sheets["Schedule"]
    for k in range(2, 6):
        labels = sheets["Membership"][f"k = {k}"]
        assert labels.tolist() == hierarchy.cut_tree(linkage, k).ravel().tolist()
        residuals = scaled - pd.DataFrame(scaled).groupby(labels).transform("mean").to_numpy()
        assert schedule["Coefficient"].iloc[-k] == pytest.approx((residuals**2).sum())
        assert schedule["Number of clusters, k"].iloc[-k] == k


def test_the_proximities_are_the_squares_that_were_asked_for(sheets, scaled, frame):
    square = sheets["Proximity"].set_index("Row")
    assert list(square.index) == list(square.columns) == list(frame.index)
    assert_allclose(square, squareform(pdist(scaled, "sqeuclidean")))


def test_means_shares_and_effect_sizes(sheets, frame):
    labels = sheets["Membership"]["k = 4"].to_numpy()
    found = sheets["Statistics"].query("k == 4 and Cluster != 'All'")
    for name in ("x", "income"):
        groups, lines = frame[name].groupby(labels), found[found["Column"] == name]
        expected = groups.agg(["count", "mean", "std"])
        assert_allclose(lines[["n", "Mean or share", "SD"]].astype(float), expected, rtol=1e-6)
        f = stats.f_oneway(*(cells.dropna() - frame[name].mean() for _, cells in groups)).statistic
        eta_squared = 3 * f / (3 * f + frame[name].count() - 4)
        assert_allclose(lines["Effect size"], eta_squared)
    crossed, east = pd.crosstab(labels, frame["coast"]), found[found["Category"] == "east"]
    assert_allclose(east["Mean or share"].astype(float), crossed["east"] / crossed.sum(axis=1))
    assert_allclose(east["Effect size"], stats.contingency.association(crossed))
    first = frame["x"][labels == 0]
    assert sheets["Profiles, k = 4"]["Cluster 0"][1] == f"{first.mean():.2f} ± {first.std():.2f}"


def test_long_member_lists_are_whole_and_a_large_matrix_is_left_out(tmp_path):
    values = np.arange(600) % 2 * 1000 + np.random.default_rng(0).random(600)
    sheets = sheets_of(dn.analyze(values, k=2, names=["even", "odd"]), tmp_path)
    odd = ", ".join(sheets["Members"].query("Cluster == 'odd'")["Members"])
    assert odd == ", ".join(map(str, range(1, 600, 2)))
    assert sheets["Membership"]["Name"][:2].tolist() == ["even", "odd"]
    assert "Proximity" not in sheets
    assert sheets["Method"]["why"].str.contains("left out above 500 rows").any()


def test_names_stay_text_and_there_is_a_chart(tmp_path):
    table = dn.Table([0, 1, 9, np.nan], ids=["=1+1", "b", "c", "empty"])
    dn.write_tables(dn.analyze(table, k=2, names=["=A1", "far"]), tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}
    assert [cell.value for cell in book["Members"][4]] == [2, -1, 1, "empty"]
    assert book["Proximity"].max_row == 4
    with zipfile.ZipFile(tmp_path / "t.xlsx") as parts:
        assert b"Schedule!$D$2:$D$3" in parts.read("xl/charts/chart1.xml")


@pytest.mark.parametrize(
    ("data", "options"),
    [([5], {}), ([0, 1, 9], {"height": 2, "whole_tree": False}), (dn.distances([0, 1, 9]), {})],
    ids=["one row", "partial tree", "distances"],
)
def test_every_kind_of_analysis_has_tables(tmp_path, data, options):
    analysis = dn.analyze(data, **options)
    sheets = sheets_of(analysis, tmp_path)
    assert len(sheets["Schedule"]) == len(analysis.tree.linkage_matrix)
    assert sheets["Membership"].iloc[:, 1].tolist() == analysis.clusters.labels.tolist()


def test_wrong_places_are_refused(tmp_path, frame):
    frame.to_excel(source := tmp_path / "input.xlsx")
    analysis = dn.analyze(source, k=2)
    with pytest.raises(dn.InputError, match="overwrite the input"):
        dn.write_tables(analysis, source)
    with pytest.raises(dn.InputError, match=r"must end in \.xlsx"):
        dn.write_tables(analysis, tmp_path / "tables.csv")
    with pytest.raises(dn.InputError, match="result of analyze"):
        dn.write_tables(analysis.tree, tmp_path / "tables.xlsx")


def test_a_cut_without_clusters_has_no_profiles_and_names_the_remedy(frame, tmp_path):
    analysis = dn.analyze(frame[["x", "y", "z"]], height=0.01, min_size=30)
    sheets = sheets_of(analysis, tmp_path)
    assert not any(name.startswith("Profiles") for name in sheets)
    assert sheets["Membership"]["Cluster"].tolist() == [-1] * 60
    assert "no cluster of at least 30 rows" in " ".join(sheets["Method"]["why"])
