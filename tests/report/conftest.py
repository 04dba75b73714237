"""Reports opened in headless browsers. Any script error, dialog or request fails the test."""

import os
import shutil

import pytest
from firefox import started_firefox

_OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def _unavailable(reason):
    if os.environ.get("DENDRIA_REQUIRE_BROWSER"):
        pytest.fail(f"{reason}, and DENDRIA_REQUIRE_BROWSER is set")
    pytest.skip(reason)


# Playwright holds an event loop while it runs, which must not outlive the tests that need it.
@pytest.fixture(scope="module")
def browser():
    executable = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable is None:
        _unavailable("Chromium is not on PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        _unavailable("Playwright is not installed")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=executable, args=_OFFLINE)
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def context(browser):
    return browser.new_context(offline=True, has_touch=True, reduced_motion="reduce")


@pytest.fixture
def opened(context, tmp_path):
    """Write an analysis's report, or take the one that is there, and return its working page."""
    path, mishaps = tmp_path / "report.html", []
    page = context.new_page()
    page.set_default_timeout(10_000)
    page.on("pageerror", mishaps.append)
    page.on("console", lambda message: message.type != "error" or mishaps.append(message))
    page.on("dialog", lambda dialog: (mishaps.append(dialog), dialog.dismiss()))
    page.on("request", lambda sent: sent.url == path.as_uri() or mishaps.append(sent))

    def open_report(analysis=None, **options):
        if analysis is not None:
            analysis.report(path, **options)
        page.goto(path.as_uri())
        page.wait_for_selector("#download:enabled")
        return page

    yield open_report
    page.close()
    assert mishaps == []


@pytest.fixture
def firefox(tmp_path):
    executable = shutil.which("firefox-esr") or shutil.which("firefox")
    if executable is None:
        _unavailable("Firefox is not on PATH")
    with started_firefox(executable, tmp_path) as session:
        yield session
