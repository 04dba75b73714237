"""The report as a reader uses it."""

import numpy as np
import pandas as pd
import pytest
from reading_reports import (
    SCRIPT,
    blobs,
    colours_on_map,
    downloaded,
    downloaded_labels,
    downloaded_lines,
    downloaded_rows,
    is_on_map,
    leaves,
    texts,
)
from scipy.sparse import csr_array

import dendria as dn
from dendria._text.palette import cluster_colour
from dendria.examples import example_path


@pytest.fixture(scope="module")
def arrests():
    return dn.analyze(example_path("usarrests"), k=4)


def test_changing_k_changes_every_view(opened, arrests):
    page = opened(arrests)
    for k, control in [
        (5, "#more"),
        (4, "#fewer"),
        (7, ".k-chart [data-pick='7']"),
        (4, ".notice .link"),
    ]:
        page.click(f"{control} >> visible=true")
        expected = dn.analyze(arrests.data, k=k, min_size=arrests.choices["min_size"])
        clusters, profile = expected.clusters, expected.profile()

        assert page.input_value("#k") == str(k)
        assert [f"into {k} clusters" in heading for heading in texts(page, "h1")] == [True]
        sizes = [f"Cluster {label} {size} rows" for label, size in enumerate(clusters.sizes)]
        assert texts(page, ".sizes li")[:k] == sizes
        assert texts(page, ".typical b") == [cluster.typical for cluster in profile]
        features = zip(texts(page, ".feature b"), texts(page, ".feature .detail"), strict=True)
        assert [": ".join(feature) for feature in features] == [
            t.text for c in profile for t in c.features
        ]
        quality = expected.quality
        scores = [quality.mean_silhouette, quality.calinski_harabasz, quality.dunn]
        assert list(map(float, texts(page, ".score"))) == pytest.approx(
            scores, abs=0.005, rel=0.005
        )
        assert texts(page, "pre") == [f"import dendria as dn\n{expected.choices.call}"]
        assert texts(page, "#row-table .chip") == [str(label) for label in clusters.labels[:20]]

        colours = {path.get_attribute("color") for path in page.query_selector_all(".branches *")}
        on_map = colours_on_map(page)
        for label in range(8):
            assert (cluster_colour(label) in colours) == is_on_map(label, on_map) == (label < k)


def test_the_labels_of_every_k_are_those_of_the_tree(opened):
    analysis = dn.analyze(np.vstack([blobs(60), [[90, 90]]]), scale=None, min_size=8)
    page = opened(analysis)
    ks = [int(k) for k in page.locator("#k option").all_text_contents()]
    assert ks == analysis.k_choice.ks.tolist()
    for k in ks:
        page.select_option("#k", str(k))
        assert downloaded_labels(page) == analysis.tree.cut(k, min_size=8).labels.tolist()
    assert page.is_disabled("#more")
    quality = dn.evaluate(analysis.data, analysis.tree.cut(ks[-1], min_size=8))
    assert texts(page, ".score")[0] == f"{quality.mean_silhouette:.2f}"
    page.select_option("#only", label="Outliers")
    assert set(texts(page, "#row-table .chip")) == {"-1"}


def test_the_labels_of_every_k_are_those_of_asking_for_it(opened):
    rows = np.vstack([np.random.default_rng(0).standard_t(2, (40, 2)), [[np.nan, np.nan]]])
    page, min_sizes = opened(dn.analyze(rows)), set()
    # Chromium drops downloads when there are more than ten in a second.
    for k in page.locator("#k option").all_text_contents()[::3]:
        page.select_option("#k", k)
        asked = dn.analyze(rows, k=int(k))
        assert downloaded_labels(page) == asked.clusters.labels.tolist()
        min_sizes.add(asked.choices["min_size"])
    assert min_sizes == {1, 2}


def test_the_cut_line_crosses_one_branch_for_each_cluster(opened, arrests):
    crossings = opened(arrests).evaluate("""() => {
        const level = document.querySelector(".cut line").y1.baseVal.value;
        const drawn = [...document.querySelectorAll(".stem")].map((path) => path.getAttribute("d"));
        const stems = [...drawn.join("").matchAll(/ ([\\d.]+)H[\\d.]+V([\\d.]+)/g)];
        return stems.filter(([, top, foot]) => top < level && level < foot).length;
    }""")
    assert crossings == 4


def test_searching_filtering_and_paging(opened, arrests):
    page, names = opened(arrests), "#row-table tbody th"
    page.click("#next")
    page.click("#next")
    assert texts(page, names) == list(arrests.tree.ids[40:])
    assert page.is_disabled("#next")

    page.fill("#search", "CAROL")
    assert texts(page, names) == ["North Carolina", "South Carolina"]
    page.fill("#search", "north 337")
    assert texts(page, "#row-table tbody td") == ["0", "13.0", "337", "45", "16.1"]
    page.fill("#search", "Atlantis")
    assert page.inner_text("#listed") == "No row matches"

    page.fill("#search", "")
    page.select_option("#only", "3")
    assert texts(page, names) == np.array(arrests.tree.ids)[arrests.clusters.labels == 3].tolist()


def test_pointing_at_a_dot_names_its_row(opened):
    page = opened(dn.analyze(dn.Table([0, 1, 9, 10], ids=["west", "a", "b", "east"])))
    canvas = page.locator("#scatter")
    canvas.hover(position={"x": 24, "y": canvas.bounding_box()["height"] / 2})
    assert page.inner_text("#pointed") == "0west"


def test_names_stay_text(opened):
    names = [SCRIPT, "=1+1", "北京", 'a "b", c\nd', "</script><img src=x>", "-5", "@x", "{{ 1 }}"]
    frame = pd.DataFrame({SCRIPT: [0, 1, 2, 3, 20, 21, 22, 23], "b": [SCRIPT] * 4 + ["x"] * 4})
    table = dn.Table(frame, ids=names, types={"b": "nominal"})
    table.notes = (SCRIPT,)
    page = opened(dn.analyze(table, k=2), title=SCRIPT)

    assert page.title() == texts(page, ".notes li")[0] == SCRIPT
    assert page.locator("#row-table tbody th").all_text_contents() == names
    assert "</script><img src=x>" in leaves(page)
    assert (page.locator("script").count(), page.locator("img").count()) == (3, 0)
    assert downloaded(page).startswith(b"\xef\xbb\xbfid,cluster\r\n")
    inert = [f"'{name}" if name in ("=1+1", "@x") else name for name in names]
    assert [name for name, _ in downloaded_rows(page)] == inert


AWKWARD = pd.DataFrame(
    {
        "day": pd.to_datetime(["2024-01-01", "2024-01-05", None, "2024-09-01", "2024-09-09"]),
        "flag": [True, True, True, False, False],
        "size": pd.Categorical(["S", "S", None, "L", "L"], ["S", "M", "L"], ordered=True),
        "same": [7] * 5,
        "lone": [None, 1.5, None, None, None],
        "vast": [-1e150, 0, 1e-300, 2, 1e150],
    }
)
KINDS = {
    "distances": lambda: dn.analyze(dn.distances(blobs(30))),
    "sparse": lambda: dn.analyze(csr_array(blobs(30, 6).round())),
    "bits": lambda: dn.analyze(dn.PackedBits(np.packbits(blobs(30, 16) > 0, axis=1))),
    "an empty row": lambda: dn.analyze(np.vstack([[[np.nan] * 2], blobs(60)]), metric="gower"),
    "awkward columns": lambda: dn.analyze(AWKWARD, k=2, describe=["same", "lone", "vast"]),
    "columns": lambda: dn.analyze(blobs(30, 6), transpose=True),
    "texts": lambda: dn.analyze(["apple", "apply", "maple", "window"], metric="levenshtein"),
    "genie": lambda: dn.analyze(blobs(120), linkage="genie"),
    "one row": lambda: dn.analyze([[1, 2]]),
    "equal rows": lambda: dn.analyze([5, 5, 5], scale=None),
    "one cluster": lambda: dn.analyze(blobs(12), k=1),
    "no cluster": lambda: dn.analyze(blobs(12), height=0, min_size=2),
    "height": lambda: dn.analyze(blobs(30), height=0.2),
    "above every height": lambda: dn.analyze(blobs(12), height=99),
    "many clusters": lambda: dn.analyze(blobs(200), k=70, min_size=1),
    "inversions": lambda: dn.analyze(blobs(30), linkage="centroid", k=9),
    "deep": lambda: dn.analyze(np.arange(5000.0) ** 2, linkage="single", k=3, min_size=1),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_analysis(opened, kind, tmp_path):
    analysis = KINDS[kind]()
    analysis.save(tmp_path / "saved.dendria")
    page = opened(dn.load(tmp_path / "saved.dendria"))
    assert page.input_value("#k") == str(analysis.clusters.k)
    assert len(texts(page, ".card")) == min(analysis.clusters.k, 60)
    assert downloaded_labels(page) == analysis.clusters.labels.tolist()
    page.locator("#row-table button").first.click()
    assert leaves(page, ".lit") == [str(analysis.tree.ids[0])]


def test_100_000_rows(opened, tmp_path):
    random = np.random.default_rng(0)
    names = [random.bytes(16).hex() for _ in range(100_000)]  # which hardly compress
    analysis = dn.analyze(dn.Table(blobs(len(names)), ids=names))
    page = opened(analysis)
    assert (tmp_path / "report.html").stat().st_size < 10_000_000
    assert page.locator("*").count() < 20_000

    page.select_option("#k", "6")
    labels = analysis.tree.cut(6, min_size=analysis.choices["min_size"]).labels
    page.fill("#search", names[-1])
    assert texts(page, "#row-table .chip") == [str(labels[-1])]
    assert leaves(page, ".lit") == [names[-1][:19] + "…"]
    assert len(leaves(page)) > 50
    assert downloaded_labels(page) == labels.tolist()


def test_names_are_shown_as_text_in_their_own_cut(opened):
    page = opened(dn.analyze(blobs(30), k=3, names=[SCRIPT, "=B1", 'a "b"']))
    assert texts(page, ".card h3") == [SCRIPT, "=B1", 'a "b"']
    assert texts(page, "#only")[0].count(SCRIPT) == 1
    lines = downloaded_lines(page)
    assert [line[2] for line in lines[:4]] == ["cluster_name", SCRIPT, "'=B1", 'a "b"']
    page.click("#fewer")
    assert texts(page, ".card h3") == ["Cluster 0", "Cluster 1"]
