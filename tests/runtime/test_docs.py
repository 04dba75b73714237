"""The manual's examples run, and its tables of measures and linkages are the catalogues'."""

import doctest
from pathlib import Path

import pytest

from dendria._measures.catalogue import CATALOGUE
from dendria._tree.linkages import LINKAGES, WITH_PARAMETERS

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if ">>>" in page.read_text("utf-8")], ids=lambda page: page.name
)
def test_examples(page):
    outcome = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert outcome.attempted > 0
    assert outcome.failed == 0


def catalogue_table():
    lines = ["| Name | 中文 | Distance | Up to | Metric | Similarity | Notes |", "|---" * 7 + "|"]
    for measure in CATALOGUE.values():
        cells = [
            ", ".join(f"`{name}`" for name in (measure.name, *measure.aliases)),
            measure.term,
            measure.formula.replace("|", r"\|"),
            f"{measure.range[1]:.3g}".replace("inf", "∞"),
            "yes" if {"identity", "triangle"} <= measure.axioms else "no",
            "yes" if measure.similarity else "no",
            measure.note,
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def test_the_table_of_measures_is_the_catalogue():
    table = catalogue_table()
    page = (ROOT / "docs" / "measures.md").read_text("utf-8")
    assert table in page, f"Put this in docs/measures.md:\n{table}"


def test_the_table_of_linkages_is_the_catalogue():
    lines = ["| `linkage=` | 中文 | Definition | In R |", "|---" * 4 + "|"]
    spelled = {"flexible": "`Flexible(-0.25)`", "genie": '`"genie"`, `Genie(0.3)`'}
    for name, entry in (LINKAGES | WITH_PARAMETERS).items():
        cells = [spelled.get(name, f'`"{name}"`'), entry.term, entry.idea, entry.in_r]
        lines.append(f"| {' | '.join(cells)} |")
    table, page = "\n".join(lines), (ROOT / "docs" / "trees.md").read_text("utf-8")
    assert table in page, f"Put this in docs/trees.md:\n{table}"
