"""What a reader sees of a report that is open in Playwright."""

import csv
import io

import numpy as np

from dendria._text.palette import cluster_colour

SCRIPT = "<script>alert(1)</script>"
ROW_NAMES = "#row-table tbody th"


def blobs(n_rows, n_columns=2):
    random = np.random.default_rng(0)
    centres = 8 * random.normal(size=(3, n_columns))
    return centres[np.arange(n_rows) % 3] + random.normal(size=(n_rows, n_columns))


def texts(page, selector):
    return page.locator(f"{selector} >> visible=true").all_inner_texts()


def downloaded(page):
    with page.expect_download() as download:
        page.click("#download")
    return download.value.path().read_bytes()


def downloaded_lines(page):
    return list(csv.reader(io.StringIO(downloaded(page).decode("utf-8-sig"), newline="")))


def downloaded_rows(page):
    header, *rows = downloaded_lines(page)
    assert header == ["id", "cluster"]
    return rows


def downloaded_labels(page):
    return [int(label) for _, label in downloaded_rows(page)]


def colours_on_map(page):
    """The colours that fill at least a dot's worth of pixels."""
    counts = page.evaluate("""() => {
        const canvas = document.getElementById("scatter"), counts = {};
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        for (let at = 0; at < data.length; at += 4) {
            if (data[at + 3] < 200) continue;
            const colour = data.slice(at, at + 3).join();
            counts[colour] = (counts[colour] ?? 0) + 1;
        }
        return counts;
    }""")
    return np.array([colour.split(",") for colour, count in counts.items() if count > 100], int)


def is_on_map(label, colours):
    return np.abs(colours - list(bytes.fromhex(cluster_colour(label)[1:]))).max(axis=1).min() <= 2


def leaves(page, kind=""):
    """The names under the tree, from left to right."""
    return page.locator(f"#dendrogram .name{kind}").all_text_contents()


def n_in_view(page):
    return int(page.inner_text("#in-view").split()[0].replace(",", ""))


def centre_of(page, selector):
    """On the screen, of a shape that takes no clicks of its own."""
    page.evaluate("document.getElementById('tree').scrollIntoView()")
    box = page.locator(selector).first.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
