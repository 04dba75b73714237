"""Analyses of columns, of a range of k, by a dynamic cut, and of texts and places."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.cluster import hierarchy
from sklearn.metrics import silhouette_score

import dendria as dn

WORDS = ["marble", "marbel", "marbles", "window", "widow", "windows"]


@pytest.fixture(scope="module")
def variables():
    """Two factors, each behind three columns of very different units."""
    random = np.random.default_rng(0)
    cells = np.repeat(random.normal(size=(40, 2)), 3, axis=1) + 0.2 * random.normal(size=(40, 6))
    frame = pd.DataFrame(cells * [1, 100, 0.1, 1, 100, 0.1], columns=list("abcdef"))
    return frame.assign(town=["north", "south"] * 20)


def assert_repeats(analysis, data, folder):
    """The printed call gives the same clusters, and the saved file the same analysis."""
    again = eval(analysis.choices.call, {"dn": dn, "data": data})
    assert again.labels.tolist() == analysis.clusters.labels.tolist()
    analysis.save(folder / "saved")
    assert repr(dn.load(folder / "saved")) == repr(analysis)


@pytest.mark.parametrize(("metric", "named"), [("auto", "correlation"), ("euclidean",) * 2])
def test_columns_are_scaled_before_the_turn(variables, tmp_path, metric, named):
    analysis = dn.analyze(variables, transpose=True, metric=metric, linkage="average")
    expected = hierarchy.linkage(
        stats.zscore(variables.values[:, :6].astype(float), ddof=1).T, "average", named
    )
    assert_allclose(analysis.tree.linkage_matrix[:, 2], expected[:, 2])
    assert (analysis.tree.ids, analysis.choices["left_out"]) == (tuple("abcdef"), ("town",))
    assert analysis.clusters.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert_repeats(analysis, variables, tmp_path)
    with pytest.raises(dn.InputError, match="clusters of columns"):
        analysis.assign(variables)


def test_opposite_columns_go_together_under_abs_correlation(variables):
    analysis = dn.analyze(
        variables.assign(b=-variables["b"]), transpose=True, metric="abs_correlation"
    )
    assert analysis.clusters.labels.tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"transpose": True, "weights": {"a": 2}}, "turns into rows"),
        ({"transpose": True, "metric": "gower"}, "each column holds"),
        ({"transpose": True, "k": 7}, "from 1 to 6"),
        ({"k": range(5, 2)}, "range for k"),
        ({"k": range(10**20)}, "range for k"),
        ({"k": range(39, 42)}, "from 1 to 40"),
        ({"k": 2, "dynamic": True}, "by itself"),
    ],
)
def test_what_cannot_be_done_is_refused(variables, options, fault):
    with pytest.raises(dn.InputError, match=fault):
        dn.analyze(variables, **options)


def test_a_range_takes_its_best_silhouette(variables, tmp_path):
    rows = variables[["a", "d"]]
    analysis = dn.analyze(rows, k=range(3, 9), metric="euclidean", scale=None, linkage="ward")
    scores = {k: silhouette_score(rows, analysis.tree.cut(k).labels) for k in range(3, 9)}
    assert analysis.clusters.k == max(scores, key=scores.get)
    assert_repeats(analysis, rows, tmp_path)


def test_a_dynamic_cut(tmp_path):
    random = np.random.default_rng(0)
    rows = random.normal(size=(90, 2)) + 12 * np.eye(3, 2)[np.arange(90) % 3]
    analysis = dn.analyze(rows, depth=0)
    assert analysis.clusters.labels.tolist() == [0, 1, 2] * 30
    assert analysis.assign([[0, 12]]).tolist() == [1]
    assert_repeats(analysis, rows, tmp_path)
    analysis.report(tmp_path / "report.html")
    assert "dynamic hybrid method" in (tmp_path / "report.html").read_text("utf-8")


def test_texts_are_assigned_by_their_own_letters(tmp_path):
    analysis = dn.analyze(WORDS, metric="levenshtein")
    assert analysis.clusters.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert_repeats(analysis, WORDS, tmp_path)
    assert dn.load(tmp_path / "saved").assign(["windo", "marvel"]).tolist() == [1, 0]


def test_places_leave_other_columns_to_describe_and_gaps_aside(tmp_path):
    places = pd.DataFrame(
        {"lat": [0, 0, 0, 0, None], "lon": [179.9, -179.9, 10, 11, 3], "sales": [1, None, 3, 4, 5]}
    )
    analysis = dn.analyze(places, metric="haversine", k=2)
    assert analysis.clusters.labels.tolist() == [0, 0, 1, 1, -1]
    assert analysis.choices["describe"] == ("sales",)
    assert "lon" not in set(analysis.profile().to_frame()["column"])  # its mean would be 0
    assert_repeats(analysis, places, tmp_path)
