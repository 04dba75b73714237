"""What the report says, read without a browser."""

import html
import json
import re
from typing import get_args

import numpy as np
import pandas as pd
import pytest

import dendria as dn
from dendria._distances.datasets import dataset_of
from dendria._measures.scaling import Scale
from dendria._report import cuts, payload
from dendria._report.columns import cells_as_text, describe_columns
from dendria._table import Column

PAIRS = [[0, 0], [1, 1], [2, 0], [1, 2], [50, 50], [51, 52], [52, 50], [51, 51]]


@pytest.fixture
def written(tmp_path):
    def write(analysis, **options):
        analysis.report(tmp_path / "report.html", **options)
        return (tmp_path / "report.html").read_text("utf-8")

    return write


def current(page, opening):
    """The text of an element in the cut that is not hidden."""
    found = re.search(rf'<div data-k="\d+">\s*{opening}(.*?)<', page, re.DOTALL)
    return html.unescape(found[1])


def test_it_opens_with_the_finding_and_links_to_nothing(written):
    page = written(dn.analyze(PAIRS))
    assert current(page, "<h1>") == "8 rows fall into 2 clusters"
    sections = re.findall(r'<section id="(\w+)"', page)
    assert " ".join(sections) == "finding profiles tree map quality columns method rows"
    assert re.findall(r"https?:|\bsrc=|@import|url\(", page) == []
    assert page == written(dn.analyze(PAIRS))


def test_noise_is_not_presented_as_a_finding(written):
    page = written(dn.analyze(np.random.default_rng(0).random((100, 2)), k=3))
    assert current(page, "<h1>") == (
        "100 rows divided into 3 clusters, with no clear natural grouping"
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (
            {"scale": "range"},
            "We clustered 8 observations on 2 variables. Each variable was rescaled to the range "
            "0 to 1. Pairs of observations were compared by Euclidean distance. A tree was built "
            "by agglomerative hierarchical clustering with Ward's minimum-variance linkage",
        ),
        ({}, "Numeric variables were divided by their range and categories were coded as dummies"),
        ({"linkage": "genie"}, "the Genie linkage (g = 0.3;"),
        ({"height": 0.5}, "(UPGMA). It was cut at a height of 0.5, which gave 2 clusters."),
        ({"method": "diana"}, "divisive hierarchical clustering with splinter-group splits"),
        ({"metric": dn.Minkowski(3, [1, 2])}, "distance with p = 3 and user-supplied weights."),
        ({"metric": "gower"}, "flexible linkage (β = -0.05, weighted by cluster size;"),
        ({"metric": lambda a, b: abs(a - b).sum()}, "compared by a custom function"),
        ({"k": 2, "min_size": 3}, "fewer than 3 observations were treated as outliers"),
    ],
)
def test_the_method_paragraph(written, options, words):
    assert words in current(written(dn.analyze(PAIRS, **options)), '<p class="paper">')


@pytest.mark.parametrize("scale", get_args(Scale))
def test_every_scale_has_its_sentence(written, scale):
    assert "Each variable was " in written(dn.analyze(PAIRS, scale=scale))


def test_how_columns_were_read():
    frame = pd.DataFrame(
        {"age": [20, None, 61.5], "size": ["S", "L", "S"], "town": ["北京", "Oslo", "Oslo"]}
    )
    assert describe_columns(dataset_of(dn.Table(frame, types={"size": ["S", "L"]}))) == [
        ("age", "Number", "20.0 to 61.5", 1),
        ("size", "Ordered category", "S < L", 0),
        ("town", "Category", "Oslo, 北京", 0),
    ]


@pytest.mark.parametrize(
    ("cells", "is_date", "texts"),
    [
        ([1234567.89, np.nan, 2], False, ["1234567.89", "", "2.00"]),
        (np.float32([0.1, 0.25]), False, ["0.10", "0.25"]),
        ([2**60, 1], False, [str(2**60), "1"]),
        ([1 / 3, 1e300], False, ["0.333333", "1e+300"]),
        ([0.0, 365.0], True, ["1970-01-01", "1971-01-01"]),
        ([0.5], True, ["1970-01-01T12:00"]),
    ],
)
def test_cells_read_as_they_were_written(cells, is_date, texts):
    assert cells_as_text(Column("x", "numeric", (), is_date), np.array(cells)) == texts


def test_columns_that_do_not_fit_are_left_out_and_the_page_says_so(written, monkeypatch):
    monkeypatch.setattr(payload, "_MOST_BYTES", 30_000)
    page = written(dn.analyze(np.random.default_rng(0).random((1000, 6))))
    kept = json.loads(re.search(r'id="payload".*?>(.*?)<', page)[1])
    size = len(kept["core"]) + sum(len(column["cells"]) for column in kept["columns"])
    assert 30_000 - len(kept["columns"][0]["cells"]) < size <= 30_000
    assert f"it holds {len(kept['columns'])} of the 6 columns" in page


def test_costly_features_are_found_only_for_the_analysis_itself(written, monkeypatch):
    monkeypatch.setattr(cuts, "_MOST_CELLS_IN_OTHER_CUTS", 0)
    page = written(dn.analyze(PAIRS))
    assert page.count('class="feature"') == 4
    assert page.count("were worked out only for") == 5


def test_a_failure_leaves_the_earlier_file(tmp_path):
    dn.analyze(PAIRS, metric=lambda a, b: abs(a - b).sum()).save(tmp_path / "saved")
    (tmp_path / "report.html").write_text("earlier")
    with pytest.raises(dn.InputError, match="function of your own"):
        dn.load(tmp_path / "saved").report(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


def test_very_many_clusters_are_not_scored(written, monkeypatch):
    monkeypatch.setattr("dendria._analysis.result.MOST_CLUSTERS_SCORED", 2)
    analysis = dn.analyze(PAIRS, k=3)
    assert written(analysis).count("take long to score") == 1
    assert "quality" not in vars(analysis)
