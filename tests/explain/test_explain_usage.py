"""What is shown when, what is refused, and the command."""

from typing import get_args

import numpy as np
import pytest
from typer.testing import CliRunner

import dendria as dn
from dendria._cli import app
from dendria._measures.scaling import Scale

POINTS = "id,x,y\n1,10,5\n2,20,20\n3,30,10\n4,30,15\n5,5,10\n"
TOPICS = ("The distance between row", "The ranking", "AGNES", "DIANA")


def command(*flags, stdin=POINTS, status=0):
    result = CliRunner().invoke(app, ["explain", *flags], stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.mark.parametrize(
    ("data", "options", "topics"),
    [
        ([0, 1, 5], {}, ["The distance between row", "The ranking", "AGNES"]),
        ([0, 1, 5], {"metric": "gower"}, ["The distance between row", "AGNES"]),
        ([0, 1, 5], {"ranking": True, "split": "gap"}, ["The ranking", "DIANA"]),
        (dn.Distances.from_condensed([1, 5, 4]), {}, ["AGNES"]),
        ([0, 1], {}, ["The distance between row"]),
    ],
)
def test_topics(data, options, topics):
    text = str(dn.explain(data, **options))
    assert [topic for topic in TOPICS if topic in text] == topics


@pytest.mark.parametrize(
    ("data", "options", "remedy"),
    [
        (np.zeros((1_000_000, 2)), {}, "up to 20 rows, but there are 1,000,000"),
        (np.ones((3, 41)), {}, "Up to 40 columns"),
        ([1], {}, "at least two"),
        ([1, 2], {"pair": (0, 7)}, "No rows are named 7"),
        ([1, 2], {"pair": (0, 0)}, "two different rows"),
        ([1, 2], {"pair": 1}, "two different rows"),
        (dn.Table([1, 2, 3], ids=list("aab")), {"pair": ("a", "b")}, "2 rows are named 'a'"),
        ([1, 2], {"linkage": "ward", "method": "diana"}, "belongs to method='agnes'"),
        ([0, 1], {"metric": "jaccard", "ranking": True}, "does not depend on units"),
        ([1, 2], {"decimals": -1}, "from 0 to 15"),
        (dn.Distances.from_condensed([1]), {"pair": (0, 1)}, "Give the rows"),
    ],
)
def test_refusals(data, options, remedy):
    with pytest.raises(dn.InputError, match=remedy):
        dn.explain(data, **options)


def test_a_constant_column_is_warned_of_once():
    with pytest.warns(dn.DendriaWarning, match="Constant") as warnings:
        dn.explain([[0, 5], [1, 5], [4, 5]], scale="zscore")
    assert len(warnings) == 1


def test_names_are_never_markup():
    names = ["<script>alert(1)</script>", "[/red]", "a & b"]
    steps = dn.explain(dn.Table([0, 1, 5], ids=names), k=2, pair=names[:2], ranking=True)
    assert all(name in str(steps) for name in names)
    page = steps._repr_html_()
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt;" in page
    assert page.count("<table>") == len(steps.tables)


def test_the_command_scales_nothing_unless_asked():
    assert "3 and 4 merge at 5\n" in command("-", "--linkage", "single").stdout
    printed = command("-", "--pair", "3", "4", "--scale", "range", "--decimals", "2").stdout
    assert "distance = √(0 + 0.11) = 0.33" in printed


def test_the_command_measures_mixed_columns_by_gower():
    printed = command("-", stdin="name,age,home\na,20,rents\nb,30,owns\nc,60,owns\n")
    assert "metric: gower" in printed.stderr
    assert "distance = (0.25 + 1) / 2 = 0.625" in printed.stdout


def test_the_command_takes_a_distance_matrix():
    matrix = ",a,b,c\na,0,2,7\nb,2,0,5\nc,7,5,0\n"
    assert "a+b and c merge at 6" in command("-", stdin=matrix).stdout


def test_the_command_explains_a_pair_and_the_outer_steps_of_large_data():
    assert "--pair" in command("--example", "usarrests", "--ranking", status=2).stderr
    assert "Steps 2 to 48 are left out" in command("--example", "usarrests", "--steps", "1").stdout
    assert "= 37.1770" in command("--example", "usarrests", "--pair", "Alabama", "Alaska").stdout


@pytest.mark.parametrize("scale", get_args(Scale))
def test_a_ranking_under_every_scale(scale):
    rows = [[60, 3.0], [65, 3.5], [63, 4.0]]
    ranked = dn.explain(rows, ranking=True, scale=scale).tables[-1].rows
    assert [line[3] for line in ranked] == dn.distances(rows, scale=scale).condensed.tolist()


def test_the_command_names_the_columns_that_it_measures():
    assert "measured columns: x, y\n" in command("-", "--linkage", "single").stderr
