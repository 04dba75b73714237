"""Errors say which row and column are at fault, and suit both Python and the shell."""

import numpy as np
import pandas as pd
import pytest

import dendria as dn


def refusal(function, *arguments, **options):
    with pytest.raises(dn.InputError) as caught:
        function(*arguments, **options)
    return caught.value


@pytest.mark.parametrize(
    ("cell", "metric", "code"),
    [
        (np.nan, "euclidean", "missing_cell"),
        (1e301, "euclidean", "huge_cell"),
        (-1, "braycurtis", "negative_amount"),
        (2, "jaccard", "neither_yes_nor_no"),
    ],
)
def test_a_cell(cell, metric, code):
    frame = pd.DataFrame({"x": [1, 0, 1], "y": [0, cell, 1]}, index=["a", "b", "c"])
    error = refusal(dn.distances, frame, metric=metric)
    assert (error.code, error.row, error.column) == (code, "b", "y")


def test_a_row():
    error = refusal(dn.distances, [[1, 2], [0, 0]], metric="cosine")
    assert (error.code, error.row, error.column) == ("row_without_direction", 1, None)


def test_a_column():
    frame = pd.DataFrame({"x": [1, 2, 4], "colour": list("rgr"), "shape": list("oox")})
    error = refusal(dn.distances, frame)
    assert (error.code, error.row, error.column) == ("categories_refused", None, "colour")
    assert error.args[0].words("shell") == (
        "Column 'colour' is nominal, which euclidean cannot use. Use --metric gower, or leave the "
        "column out (--exclude). The same goes for 'shape'."
    )


def test_a_pair():
    error = refusal(dn.Distances.from_condensed, [2, 7, -5], ids=["a", "b", "c"])
    assert (error.code, error.row) == ("negative_distance", "b")
    assert error.args[0].values["other_row"] == "c"


@pytest.mark.parametrize(
    "name", ["minkowski", "quadratic", "seuclidean", "nan_euclidean", "precomputed"]
)
def test_advice_on_a_name_suits_its_reader(name):
    said = refusal(dn.distances, [0, 1], metric=name).args[0]
    assert "--" not in said
    assert "--" in said.words("shell")
    assert "dendria." not in said.words("shell")
    assert "=" not in said.words("shell")
