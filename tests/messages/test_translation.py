"""With a catalogue in place, what people read goes through it."""

import gettext
import html
import importlib
import pkgutil
import re

import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from typer.testing import CliRunner

import dendria as dn
from dendria._cli import app

ROWS = [[0, 0], [1, 1], [2, 0], [1, 2], [50, 50], [51, 52], [52, 50], [51, 51]]
FIELD_OR_WORD = re.compile(r"(\{[^}]*\})|[A-Za-z]+")


class Masking(gettext.NullTranslations):
    """A language in which every word is §, so that any English that is left stands out."""

    def pgettext(self, context, message):
        return FIELD_OR_WORD.sub(lambda found: found[1] or "§", message)

    def npgettext(self, context, singular, plural, n):
        return self.pgettext(context, singular if n == 1 else plural)


@pytest.fixture
def analysis():
    """Made in English, as if it had been loaded from another user's file."""
    return dn.analyze(ROWS)


@pytest.fixture
def translated(analysis, monkeypatch):
    # The messages at the top of a module are made once, and other tests expect them in English.
    for package in ("_cli", "_explain", "_report", "plot"):
        folder = importlib.import_module(f"dendria.{package}").__path__
        for module in pkgutil.iter_modules(folder, f"dendria.{package}."):
            importlib.import_module(module.name)
    monkeypatch.setattr("dendria._messages.languages.translations", Masking)


def english(text):
    assert "§" in text
    return set(re.findall(r"[A-Za-z_]{3,}", text))


def run(*arguments):
    table = "x,y\n" + "".join(f"{x},{y}\n" for x, y in ROWS)
    return CliRunner().invoke(app, arguments, table, catch_exceptions=False)


SETTINGS = {
    "metric",
    "scale",
    "missing",
    "method",
    "linkage",
    "min_size",
    "weights",
    "logs",
    "axes",
}
VALUES = {"balanced", "agnes", "ward", "pairwise"}


@pytest.mark.usefixtures("translated")
def test_the_summary():
    lines = [line for line in run("cluster", "-").output.splitlines() if "dn.agnes(" not in line]
    assert english("\n".join(lines)) <= SETTINGS | VALUES


@pytest.mark.usefixtures("translated")
def test_an_error_in_python_and_in_the_shell():
    with pytest.raises(dn.InputError) as caught:
        dn.explain(ROWS, linkage="genie")
    assert caught.value.code == "explain_genie"
    assert english(str(caught.value)) == {"linkage", "single"}
    assert "linkage='single'" in str(caught.value)
    told = run("explain", "-", "--linkage", "genie").stderr
    assert english(told) == {"linkage", "single"}
    assert "--linkage single" in told


@pytest.mark.usefixtures("translated")
@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({}, {"euclidean", "average"}),
        ({"split": "splinter", "k": 2}, {"euclidean"}),
        ({"split": "gap", "height": 5}, {"euclidean"}),
        ({"pair": (1, 4), "metric": "gower"}, {"gower"}),
        ({"pair": (1, 4), "metric": "mahalanobis", "scale": "robust"}, {"mahalanobis", "robust"}),
    ],
)
def test_worked_steps(options, names):
    steps = dn.explain(ROWS, **options)
    assert english(str(steps)) == names
    assert english(html.unescape(re.sub(r"<[^>]*>", " ", steps._repr_html_()))) == names


@pytest.mark.usefixtures("translated")
def test_the_report(analysis, tmp_path):
    analysis.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    page = re.sub(r"<(style|script|code)\b.*?</\1>", "", page, flags=re.DOTALL)
    labels = re.findall(r'(?:aria-label|placeholder)="([^"]*)"', page)
    text = html.unescape(" ".join([re.sub(r"<[^>]*>", " ", page), *labels]))
    assert english(text) <= SETTINGS | VALUES


@pytest.mark.usefixtures("translated")
def test_the_overview(analysis):
    figure = dn.plot.overview(analysis, figure=Figure())
    assert english(" ".join(text.get_text() for text in figure.findobj(Text))) <= VALUES


@pytest.mark.usefixtures("translated")
@pytest.mark.parametrize(
    "command", [(), ("cluster",), ("assign",), ("distances",), ("explain",), ("measures",)]
)
def test_the_help(command):
    words = {"the", "The", "for", "For", "Reading", "Usage", "Options", "default", "required"}
    assert not english(run(*command, "--help").output) & words
