"""The page keeps the reader's place, fits phones and paper, and agrees with the command."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from reading_reports import ROW_NAMES, blobs, downloaded_labels, leaves, texts
from typer.testing import CliRunner

import dendria as dn
from dendria._cli import app

GBK = Path(__file__).parents[1] / "data" / "files" / "gbk.csv"
OVERFLOW = "document.documentElement.scrollWidth - document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def cars():
    """As wide as R's Cars93, with headings as long."""
    frame = pd.DataFrame((100 * blobs(45, 24)).round(1)).add_prefix("Fuel.tank.no")
    frame["Manufacturer"] = np.resize(["Mercedes-Benz", "Ford", "Oldsmobile"], 45)
    return dn.analyze(dn.Table(frame, ids=[f"Crown_Victoria_{row}" for row in range(45)]), k=8)


def cluster(*arguments):
    return CliRunner().invoke(app, ["cluster", *map(str, arguments)], catch_exceptions=False)


def test_the_download_has_the_labels_of_the_command(opened, tmp_path):
    cluster(GBK, "--report", tmp_path / "report.html")
    cluster(GBK, "--k", 6, "--out", tmp_path / "out.csv")
    page = opened()
    page.select_option("#k", "6")
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert downloaded_labels(page) == [int(row["cluster"]) for row in rows]


def test_a_carried_column_is_searched_whatever_its_accents(opened, tmp_path):
    people = ["José Núñez", "Zoë Lund", "Søren Weiß", "王芳", "Ann Lee", "Bo Ek"]
    file, report = tmp_path / "people.csv", tmp_path / "report.html"
    frame = pd.DataFrame({"id": [f"C{row}" for row in range(6)], "name": people})
    frame.assign(age=[20, 21, 22, 60, 61, 63]).to_csv(file, index=False)
    reading = (file, "--id-column", "id", "--exclude", "name")
    assert "add --report" in cluster(*reading, "--carry", "name").stderr
    assert "no column 'nome'" in cluster(*reading, "--carry", "nome", "--report", report).stderr
    cluster(*reading, "--carry", "name", "--report", report)

    page = opened()
    assert page.inner_text("#searched").endswith("names and these columns: name, age.")
    for query, name in [("jose", "C0"), ("ZOË", "C1"), ("weiss soren", "C2"), ("芳", "C3")]:
        page.fill("#search", query)
        assert texts(page, ROW_NAMES) == [name]


def test_the_place_the_selection_and_the_focus_are_kept(opened, cars):
    page = opened(cars)
    page.click("#next")
    page.press("#next", "Enter")
    page.keyboard.press("Enter")
    assert page.inner_text("#listed") == "Rows 41 to 45 of 45"
    assert page.is_disabled("#next:focus")

    page.select_option("#only", "1")
    chosen = texts(page, ROW_NAMES)
    page.click("nav [href='#map']")
    top = page.locator("#map").bounding_box()["y"]
    for control in ("#k", "#only", "#search", "#fewer"):
        box = page.locator(control).bounding_box()
        page.mouse.click(box["x"] + 9, box["y"] + 9)
        if control in ("#k", "#only"):
            page.keyboard.press("Escape")
        page.focus("#download")
        assert page.locator("#map").bounding_box()["y"] == pytest.approx(top, abs=1)
    assert page.input_value("#k") == "7"
    assert texts(page, ROW_NAMES) == chosen
    assert page.inner_text("#only option:checked") == "Cluster 1 at k = 8"


def test_phones_fit_everything_or_say_that_it_scrolls(opened, cars):
    page = opened(cars)
    page.select_option("#k", "20")
    for width in (390, 320):
        page.set_viewport_size({"width": width, "height": 700})
        page.wait_for_selector(f"#scatter[width='{2 * (width - 34)}']", state="attached")
        assert page.evaluate(OVERFLOW) == 0
        box = page.locator("#download").bounding_box()
        assert box["x"] + box["width"] <= width - 16
        assert len(texts(page, "nav a")) == 8
        n_wide = page.evaluate("""[...document.querySelectorAll(".scrolls")]
            .filter((box) => box.scrollWidth > box.clientWidth + 1).length""")
        assert len(texts(page, ".scroll-hint")) == n_wide > 0

        labels = page.locator("#map-labels button").evaluate_all(
            "(all) => all.map((label) => label.getBoundingClientRect().toJSON())"
        )
        assert len(labels) >= 6
        for at, a in enumerate(labels):
            for b in labels[:at]:
                is_beside = a["right"] <= b["left"] or b["right"] <= a["left"]
                assert is_beside or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]


def test_paper_has_every_cell_whole_and_names_the_search(opened, cars):
    page = opened(cars)
    page.select_option("#k", "20")
    page.fill("#search", "ford")
    cells = set(texts(page, "#row-table :is(th, td)"))
    page.pdf(format="A4", page_ranges="1")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 673, "height": 1000})  # A4 within its margins
    assert set(texts(page, ".printed-table .rows :is(th, td)")) == cells
    assert page.evaluate(OVERFLOW) == 0
    assert page.locator(".printed-table :is(th, td)").evaluate_all(
        "(cells) => cells.every((cell) => cell.scrollWidth <= cell.clientWidth + 1)"
    )
    assert texts(page, "#rows .printed-selection") == ["Search for “ford” · 15 of 45 rows"]


@pytest.mark.usefixtures("chinese")
def test_the_page_in_chinese(opened):
    table = dn.Table([0, 1, 2, 50, 51, 53], ids=["北京市", "天津", "上海", "成都", "西安", "广州"])
    page = opened(dn.analyze(table, k=2))
    page.select_option("#only", "1")
    assert page.get_attribute("html", "lang") == "zh-CN"
    assert page.inner_text("#selection") == "第 1 类 · 6 行中的 3 行"
    assert page.inner_text("#listed") == "第 1 至 3 行，共 3 行"
    assert "。 " not in page.inner_text("main")
    assert "北京市" in leaves(page)
    assert page.evaluate("document.querySelector('.name').getRotationOfChar(0)") == 0
