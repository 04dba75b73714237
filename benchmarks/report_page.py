"""Writing the HTML report, opening it in Chromium and using it, at a small and a large size.

Run it as ``python -m benchmarks.report_page``. It needs Playwright, and Chromium on PATH. An action
is timed in the page, until the frame that shows its result has been drawn.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import dendria as dn

from . import datasets

_TIMED = """async (turn) => {
    const byId = (id) => document.getElementById(id);
    const set = (id, value, event) => {
        byId(id).value = value;
        byId(id).dispatchEvent(new Event(event));
    };
    const press = (key, shiftKey) =>
        byId("dendrogram").dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey }));
    const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    await drawn();
    const start = performance.now();
    %s;
    await drawn();
    return performance.now() - start;
}"""
_ACTIONS = {
    "change k": "set('k', 3 + turn, 'change')",
    "zoom in": "press('+')",
    "pan": "press('ArrowRight', true)",
    "open a branch": "press('ArrowLeft')",
    "select a cluster": "set('only', turn, 'change')",
    "search": "byId('only').value && set('only', '', 'change'); set('search', turn, 'input')",
}
_TURNS = 5


def milliseconds(call):
    start = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - start)


def measure(browser, n_rows, n_columns, path):
    names = [f"C{row:06}" for row in range(n_rows)]
    analysis = dn.analyze(dn.Table(datasets.blobs(n_rows, n_columns).round(3), ids=names))
    writing = min(milliseconds(lambda: analysis.report(path)) for _ in range(2))
    print(f"{n_rows:,} rows, {n_columns} columns: {path.stat().st_size / 1e6:.1f} MB")
    print(f"  {'write':18}{writing:7.0f} ms")

    page = browser.new_page(offline=True, reduced_motion="reduce")

    def open_page():
        page.goto(path.as_uri())
        page.wait_for_selector("#download:enabled")

    print(f"  {'open':18}{milliseconds(open_page):7.0f} ms")
    page.click("nav [href='#tree']")
    for name, action in _ACTIONS.items():
        times = [page.evaluate(_TIMED % action, turn) for turn in range(_TURNS)]
        print(f"  {name:18}{statistics.median(times):7.0f} ms, at worst {max(times):.0f}")
    page.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 100_000])
    parser.add_argument("--columns", type=int, default=6)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        with dn.resources(progress=False):
            for n_rows in options.rows:
                measure(browser, n_rows, options.columns, Path(folder, "report.html"))


if __name__ == "__main__":
    main()
