"""Moving about in the tree, one selection in every view, the heatmaps, and names."""

import numpy as np
import pandas as pd
import pytest
from reading_reports import (
    ROW_NAMES,
    SCRIPT,
    blobs,
    centre_of,
    colours_on_map,
    downloaded_lines,
    is_on_map,
    leaves,
    n_in_view,
    texts,
)
from scipy.cluster import hierarchy

import dendria as dn
from dendria.examples import example_path


@pytest.fixture(scope="module")
def arrests():
    return dn.analyze(example_path("usarrests"), k=4)


@pytest.fixture(scope="module")
def many():
    return dn.analyze(blobs(400), k=3, metric="euclidean", min_size=1)


def members(analysis, label):
    return np.array(analysis.tree.ids)[analysis.clusters.labels == label].tolist()


def reload(page):
    page.reload()
    page.wait_for_selector("#download:enabled")


def test_the_keyboard_opens_branches_down_to_a_named_row(opened, many):
    page, node = opened(many), hierarchy.to_tree(many.tree.linkage_matrix)
    assert leaves(page) == []
    page.focus("#dendrogram")
    for step in range(400):
        parent, node = node, (node.left, node.right)[step % 2]
        page.keyboard.press(("ArrowLeft", "ArrowRight")[step % 2])
        if node.is_leaf():
            break
        assert texts(page, ROW_NAMES) == [str(row) for row in sorted(node.pre_order())[:20]]
        said = page.inner_text("#selection").split()
        assert float(said[3]) == pytest.approx(node.dist, rel=0.006)  # three digits are shown
    assert leaves(page, ".lit") == [str(node.id)]
    page.keyboard.press("ArrowUp")
    assert leaves(page, ":not(.dimmed)") == [str(row) for row in parent.pre_order()]
    page.keyboard.press("Escape")
    assert n_in_view(page) == 400


def test_zooming_and_panning_by_mouse_and_keys(opened, many):
    page, order = opened(many), [str(row) for row in many.tree.order]
    page.mouse.move(*centre_of(page, ".branches"))
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    page.wait_for_selector("#zoom-out[aria-disabled=false]")
    page.click("#whole-tree")
    for _ in range(3):
        page.click("#zoom-in")
    assert leaves(page) == order[175:225]

    x, y = centre_of(page, ".band")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 200, y)
    page.mouse.up()
    first = order.index(leaves(page)[0])
    assert first > 180
    assert texts(page, "#selection.active") == []  # a drag is no click
    page.press("#dendrogram", "Shift+ArrowLeft")
    assert order.index(leaves(page)[0]) < first
    page.press("#dendrogram", "-")
    assert n_in_view(page) == 100


def test_fingers_pinch_and_tap_and_still_scroll_the_page(opened, many):
    page = opened(many)
    device = page.context.new_cdp_session(page)

    def swipe(*fingers):
        for step, kind in enumerate(["touchStart", *["touchMove"] * 4]):
            points = [{"x": x + step * dx, "y": y + step * dy} for x, y, dx, dy in fingers]
            device.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        device.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    page.touchscreen.tap(*centre_of(page, ".band rect"))
    page.wait_for_selector("#selection.active")
    assert page.input_value("#only") == str(many.clusters.labels[many.tree.order[0]])
    before, (x, y) = n_in_view(page), centre_of(page, ".band")
    swipe((x - 40, y, -30, 0), (x + 40, y, 30, 0))
    assert n_in_view(page) < before / 2
    top = page.evaluate("scrollY")
    swipe((x, y, 0, -40))
    assert page.evaluate("scrollY") > top


def test_a_click_under_a_crossbar_opens_that_branch(opened, arrests):
    page = opened(arrests)
    x, _ = centre_of(page, ".band rect")
    page.mouse.click(x, centre_of(page, ".cut line")[1])
    left = hierarchy.to_tree(arrests.tree.linkage_matrix).left
    assert leaves(page, ":not(.dimmed)") == [arrests.tree.ids[row] for row in left.pre_order()]


def test_a_chosen_cluster_lights_up_in_every_view(opened, arrests):
    page = opened(arrests)
    ways = [
        lambda: page.select_option("#only", "0"),
        lambda: page.click("[data-k='4'] [data-cluster='1'] .open"),
        lambda: page.press("#map-labels [value='2']", "Enter"),
        lambda: page.tap("#map-labels [value='3']"),
    ]
    for label, choose in enumerate(ways):
        choose()
        assert texts(page, ROW_NAMES) == members(arrests, label)[:20]
        assert sorted(leaves(page, ":not(.dimmed)")) == members(arrests, label)
        colours = colours_on_map(page)
        assert [other for other in range(4) if is_on_map(other, colours)] == [label]


def test_a_row_lights_up_in_every_view(opened, arrests):
    page = opened(arrests)

    def is_marked(name):
        in_table = texts(page, "#row-table [aria-current=true] th")
        is_named = page.inner_text("#pointed").endswith(name)
        return is_named and in_table == leaves(page, ".lit") == [name]

    page.press("#row-table button:text-is('Idaho')", "Enter")
    assert is_marked("Idaho")
    assert page.inner_text(":focus") == "Idaho"
    page.mouse.click(*centre_of(page, ".name:text-is('Texas')"))
    assert is_marked("Texas")
    page.fill("#search", "alaska")
    assert is_marked("Alaska")
    spot = page.evaluate("""() => {
        const { offsetLeft, offsetTop } = document.getElementById("pointed");
        return { x: offsetLeft, y: offsetTop };
    }""")
    page.click("#clear")
    page.tap("#scatter", position=spot)
    assert is_marked("Alaska")


def test_the_heatmaps_and_histograms_agree_with_pandas(opened):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"age": random.integers(20, 30, 40) + np.arange(40) % 2 * 30.0})
    frame["score"] = random.integers(1, 6, 40)
    frame["town"] = random.choice(["Oslo", "Rome", "北京"], 40)
    frame.loc[3, "age"] = np.nan
    analysis = dn.analyze(frame, k=3, min_size=1)
    page, labels = opened(analysis), analysis.clusters.labels

    lines = [line.split("\t") for line in texts(page, "#means tbody tr")]
    assert [line[0] for line in lines] == ["age", "score", "town Oslo", "town Rome", "town 北京"]
    coded = pd.get_dummies(frame, dtype=float)
    expected = np.vstack([coded.groupby(labels).mean(), coded.mean()]).T
    shown = np.array([[float(cell.rstrip("%")) for cell in line[1:]] for line in lines])
    assert shown[:2] == pytest.approx(expected[:2], abs=0.051)
    assert shown[2:] == pytest.approx(100 * expected[2:], abs=0.51)

    for name in ("score", "town"):
        titles = page.locator(f".histogram:has(h4:text-is('{name}')) title").all_text_contents()
        counts = [[int(count) for count in title.split("·")] for title in titles]
        assert counts == pd.crosstab(labels, frame[name]).to_numpy().tolist()

    strip = page.locator(".axis .column title").all_text_contents().index("age")
    fills = page.evaluate(
        """(y) => Array.from({ length: 40 }, (_, x) => {
            const covers = (path) => path.isPointInFill(new DOMPoint(x + 0.5, y + 0.5));
            return [...document.querySelectorAll(".strips path")].find(covers).getAttribute("fill");
        })""",
        strip,
    )
    for fill, age in zip(fills, frame["age"][analysis.tree.order], strict=True):
        if np.isnan(age):
            assert not fill.startswith("rgb")
        else:
            red, _, blue = map(int, fill[4:-1].split(","))
            assert (red > blue) == (age > frame["age"].mean())


def rename(page, label, name, key="Enter"):
    page.click(f"[data-cluster='{label}'] .rename >> visible=true")
    page.fill(".card input", name)
    page.keyboard.press(key)


def test_typed_names_reach_every_view_and_the_download_as_text(opened, arrests):
    page = opened(arrests)
    rename(page, 0, SCRIPT)
    assert page.inner_text(":focus") == "Rename"
    rename(page, 1, '=1+1, "北"')
    rename(page, 2, "Dropped", "Escape")
    rename(page, 3, SCRIPT)
    assert page.locator(".card input:invalid").count() == 1
    page.keyboard.press("Escape")

    names = [SCRIPT, '=1+1, "北"', "Cluster 2", "Cluster 3"]
    assert texts(page, ".card h3") == texts(page, ".sizes .chip") == names
    assert texts(page, "#means thead .chip") == names
    assert page.locator("#only option").all_text_contents()[1:] == names
    assert texts(page, "#map-labels [value='1']") == names[1:2]
    assert texts(page, "#row-table .chip")[0] == SCRIPT
    assert page.locator("script").count() == 3
    names[1] = f"'{names[1]}"
    expected = [names[label] for label in arrests.clusters.labels]
    assert [line[2] for line in downloaded_lines(page)] == ["cluster_name", *expected]

    page.click("#fewer")
    assert texts(page, ".card h3") == ["Cluster 0", "Cluster 1", "Cluster 2"]
    page.click("#more")
    rename(page, 1, "")
    assert texts(page, ".card h3")[:2] == [SCRIPT, "Cluster 1"]

    page.select_option("#k", "8")
    mention = page.locator(".detail [data-name] >> visible=true").first
    label = mention.get_attribute("data-name")
    assert mention.inner_text() == f"cluster {label}"
    rename(page, label, "Sibling")
    assert mention.inner_text() == "Sibling"


def test_choices_survive_a_reload_but_reach_no_other_report(opened, arrests, tmp_path):
    page = opened(arrests)
    page.select_option("#k", "5")
    rename(page, 0, "South")
    page.select_option("#only", "0")
    page.fill("#search", "carolina")
    page.click("nav [href='#map']")
    reload(page)
    assert [page.input_value(f"#{id}") for id in ("k", "only", "search")] == ["5", "0", "carolina"]
    assert texts(page, "#row-table .chip") == ["South", "South"]
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0

    dn.analyze(blobs(30), k=3).report(tmp_path / "report.html")
    reload(page)
    assert [page.input_value(f"#{id}") for id in ("k", "only", "search")] == ["3", "", ""]
    assert "South" not in page.inner_text("main")
