import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import dendria as dn
from dendria._measures.catalogue import CATALOGUE

FILES = Path(__file__).parents[1] / "data/files"
SAVINGS = sorted(path for path in FILES.iterdir() if path.suffix != ".md")
LINE = "name,x\n甲,0\n乙,2\n丙,7\n"


@pytest.fixture(scope="module")
def gower_by_hand():
    frame = pd.read_csv(FILES / "clean.csv", index_col=0)
    terms = []
    for _, column in frame.items():
        cells = column.to_numpy()
        if cells.dtype.kind in "if":
            terms.append(abs(cells[:, None] - cells) / (column.max() - column.min()))
        else:
            terms.append(cells[:, None] != cells)
    return np.nanmean(terms, axis=0)


@pytest.mark.parametrize("path", SAVINGS, ids=lambda path: path.name)
def test_every_saving_gives_the_same_gower_distances(dendria, gower_by_hand, path):
    printed = pd.read_csv(io.StringIO(dendria("distances", path).stdout), index_col=0)
    assert_allclose(printed, gower_by_hand, atol=1e-12)


def test_square_and_pairs(dendria):
    flags = ("distances", "-", "--metric", "manhattan")
    square = "id,甲,乙,丙\n甲,0.0,2.0,7.0\n乙,2.0,0.0,5.0\n丙,7.0,5.0,0.0\n"
    pairs = "first,second,distance\n甲,乙,2.0\n甲,丙,7.0\n乙,丙,5.0\n"
    assert dendria(*flags, stdin=LINE).stdout == square
    assert dendria(*flags, "--pairs", stdin=LINE).stdout == pairs
    assert dendria("distances", "-", "--pairs", stdin=square).stdout == pairs


def test_similarities(dendria):
    text = "id,p,q,r,s\na,是,是,否,否\nb,是,否,是,是\n"
    printed = dendria(
        "distances", "-", "--metric", "jaccard", "--similarity", "--pairs", stdin=text
    )
    assert printed.stdout == "first,second,similarity\na,b,0.25\n"


def test_a_fault_writes_nothing(dendria):
    assert dendria("distances", "-", "--similarity", stdin=LINE, status=2).stdout == ""


def test_a_written_square_reads_back_exactly(dendria, tmp_path):
    dendria("distances", FILES / "clean.csv", "--out", tmp_path / "square.csv")
    table = dn.read_table(tmp_path / "square.csv")
    expected = dn.distances(dn.read_table(FILES / "clean.csv"), metric="gower")
    assert table.holds_distances
    assert table.ids == expected.ids
    assert np.array_equal(table.values, expected.square())


def test_measures_lists_the_catalogue(dendria):
    listing = dendria("measures").stdout
    assert all(m.name in listing and m.term in listing for m in CATALOGUE.values())
    assert [m["name"] for m in json.loads(dendria("measures", "--json").stdout)] == list(CATALOGUE)
    assert "name: jaccard" in dendria("measures", "tanimoto").stdout
