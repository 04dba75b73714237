"""Access to the values computed in R, described in tests/data/reference/README.md."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

FOLDER = Path(__file__).parents[1] / "data" / "reference"
DATA_SETS = sorted(path.stem for path in (FOLDER / "expected").glob("*.json"))


@cache
def expected(data_set):
    return json.loads((FOLDER / "expected" / f"{data_set}.json").read_text(encoding="utf-8"))


def entries(section):
    """Every (data set, entry name) of a section, such as "distances" or "trees"."""
    return [(data_set, name) for data_set in DATA_SETS for name in expected(data_set)[section]]


def frame(data_set):
    """The input, with its categories as text."""
    columns = expected(data_set)["columns"] or []
    return pd.read_csv(
        FOLDER / "data" / f"{data_set}.csv",
        index_col="id",
        dtype={column["name"]: str for column in columns if column.get("levels")},
        keep_default_na=False,
        na_values=[""],
    )


def values(data_set, section, name):
    """The stored distances or similarities, with NaN where R has none."""
    return np.array(expected(data_set)[section][name]["values"], dtype=float)


def stored_pairs(data_set, square):
    """The entries of a square matrix for the pairs that `values` covers."""
    pairs = expected(data_set)["pairs"]
    return square[np.triu_indices(len(square), 1) if pairs is None else tuple(np.transpose(pairs))]
