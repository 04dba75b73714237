"""What the report says, read without a browser."""

import base64
import gzip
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


def unpacked(page):
    """All that the file holds, as text."""
    kept = json.loads(re.search(r'id="payload".*?>(.*?)<', page)[1])
    packed = [kept["core"], *(column["cells"] for column in kept["columns"])]
    return page + "".join(gzip.decompress(base64.b64decode(each)).decode() for each in packed)


def test_it_opens_with_the_finding_and_links_to_nothing(written):
    page = written(dn.analyze(PAIRS))
    assert current(page, "<h1>") == "8 rows fall into 2 clusters"
    sections = re.findall(r'<section id="(\w+)"', page)
    assert " ".join(sections) == "finding profiles heatmap tree map rows quality columns method"
    own = re.sub(r"<script>.*?</script>", "", page, flags=re.DOTALL)  # d3 names its home page
    assert re.findall(r"https?:|\bsrc=|@import|url\(", own) == []
    assert "default-src 'none'" in page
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
    monkeypatch.setattr(payload, "_MOST_BYTES", 40_000)
    page = written(dn.analyze(np.random.default_rng(0).random((1000, 6))))
    kept = json.loads(re.search(r'id="payload".*?>(.*?)<', page)[1])
    size = len(kept["core"]) + sum(len(column["cells"]) for column in kept["columns"])
    assert 40_000 - len(kept["columns"][0]["cells"]) < size <= 40_000
    assert f"{6 - len(kept['columns'])} columns were left out" in page


@pytest.fixture
def people():
    frame = pd.DataFrame(PAIRS, columns=["x", "y"])
    frame["name"] = [f"Person{row}" for row in range(8)]
    frame["phone"] = [f"Phone{row}" for row in range(8)]
    return dn.Table(frame, types={"name": "ignore", "phone": "ignore"})


def test_only_the_columns_that_are_asked_for_are_carried(written, people):
    analysis = dn.analyze(people)
    assert "Person3" not in unpacked(written(analysis, data=people))
    page = written(analysis, data=people, carry=["NAME", "y", "name"])
    assert "Person3" in unpacked(page)
    assert "Phone3" not in unpacked(page)
    assert "these columns: name, y, x." in page


def test_columns_beyond_the_thirtieth_leave_no_cells(written):
    packed = unpacked(written(dn.analyze(pd.DataFrame(np.tile(PAIRS, 16)).add_prefix("x"))))
    assert '"x29"' in packed
    assert '"x30"' not in packed


def test_what_cannot_be_carried_is_refused(people, tmp_path):
    analysis, path = dn.analyze(people), tmp_path / "report.html"
    for analysed, options, code in [
        (analysis, {"carry": "name"}, "report_carry_needs_data"),
        (analysis, {"carry": "nome", "data": people}, "no_such_column"),
        (analysis, {"carry": "x", "data": PAIRS[1:]}, "export_other_row_count"),
        (dn.analyze(dn.distances(PAIRS)), {"carry": "x"}, "report_nothing_to_carry"),
    ]:
        with pytest.raises(dn.InputError) as caught:
            analysed.report(path, **options)
        assert caught.value.code == code
    assert not path.exists()


def test_costly_features_are_found_only_for_the_analysis_itself(written, monkeypatch):
    monkeypatch.setattr(cuts, "_MOST_CELLS_IN_OTHER_CUTS", 0)
    page = written(dn.analyze(PAIRS))
    assert page.count('class="feature"') == 4
    assert page.count("were worked out only for") == 5


def test_every_cut_describes_only_its_largest_clusters(written, monkeypatch):
    monkeypatch.setattr(cuts, "_MOST_DESCRIBED", 2)
    page = written(dn.analyze(PAIRS))
    assert page.count('class="card"') == 2 * page.count("<option") == 12
    assert page.count("These are the 2 largest") == 5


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
