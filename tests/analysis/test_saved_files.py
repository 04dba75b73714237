import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from Bio import Phylo
from judges import samples
from numpy.testing import assert_array_equal

import dendria as dn

DATA = Path(__file__).parents[1] / "data"
SAVED = DATA / "saved"


@pytest.mark.parametrize(
    "options",
    [
        {"metric": dn.Minkowski(np.inf, [1, 0, 2, 1]), "scale": "range"},
        {"metric": dn.Gower({2: 5}), "linkage": dn.Flexible(-0.1, by_size=True)},
        {"metric": dn.Quadratic(np.diag([1, 2, 3, 4])), "row_weights": np.arange(1, 31)},
    ],
)
def test_a_tree_keeps_its_measure(tmp_path, options):
    rows = samples.scattered(30)
    tree = dn.agnes(rows, **options)
    tree.save(tmp_path / "tree")
    loaded = dn.load(tmp_path / "tree")
    assert_array_equal(loaded.linkage_matrix, tree.linkage_matrix)
    assert (loaded.ids, repr(loaded)) == (tree.ids, repr(tree))
    found, expected = (
        dn.stability(each, rows, k=3, seed=0, resamples=3) for each in (loaded, tree)
    )
    assert_array_equal(found.support, expected.support)


def test_row_names_of_every_kind(tmp_path):
    ids = ["007", 7, 7.5, ("a", 1), None, "北京\n", np.int32(3), pd.Timestamp("2024-01-02")]
    dn.agnes(dn.Table(np.arange(8), ids=ids)).save(tmp_path / "tree")
    assert dn.load(tmp_path / "tree").ids == (*ids[:-1], "2024-01-02 00:00:00")


def test_a_function_is_not_saved_and_says_so(tmp_path):
    dn.agnes([0, 1, 5], metric=lambda x, y: abs(x - y).sum()).save(tmp_path / "tree")
    with pytest.raises(dn.InputError, match="function of your own"):
        dn.choose_k(dn.load(tmp_path / "tree"), [0, 1, 5])


def test_a_deep_tree(tmp_path):
    tree = dn.agnes(np.arange(5000) ** 2, linkage="single")
    tree.save(tmp_path / "tree")
    text = dn.load(tmp_path / "tree").to_newick()
    assert text.startswith("(4999:4998.5,(4998:4997.5,")
    assert text.count("(") == text.count(")") == 4999


def test_version_1_still_opens():
    analysis = dn.load(SAVED / "customers-1.dendria")
    assert_array_equal(analysis.clusters.labels, np.arange(24) % 3)
    assert analysis.tree.ids[:2] == ("0001", "0002")
    assert analysis.choices["metric"] == "gower"
    assert_array_equal(analysis.assign(DATA / "files" / "clean.csv"), np.arange(24) % 3)
    tree = dn.load(SAVED / "tree-1.dendria")
    assert tree.to_newick() == "(c:3.5,(a:1.0,b:1.0):2.5);"
    assert (tree.recipe.rule, tree.recipe.encoder.metric.p) == (dn.Flexible(-0.25), 3)


def test_version_1_keeps_its_cut_and_its_reasons_through_another_save(tmp_path):
    old = dn.load(SAVED / "customers-1.dendria")
    old.save(tmp_path / "again")
    assert repr(dn.load(tmp_path / "again")) == repr(old)
    assert old.choices.fixed_min_size == old.choices["min_size"]


def test_version_2_still_opens():
    analysis = dn.load(SAVED / "customers-2.dendria")
    assert_array_equal(analysis.clusters.labels, [*np.arange(90) % 3, -1])
    assert analysis.unplaced == {90: "no measured cell is filled in"}
    assert (analysis.choices["describe"], analysis.choices["constant"]) == (("class",), ("unit",))
    assert analysis.choices["logs"] == ("spend",)
    assert analysis.choices["axes"].keys() == {"minutes", "spend", "city", "member"}
    assert_array_equal(analysis.assign(analysis.data), analysis.clusters.labels)
    assert dn.load(SAVED / "tree-2.dendria").recipe.rule == dn.Genie(0.2)


def rewritten(tmp_path, name, change):
    with (
        zipfile.ZipFile(SAVED / "tree-1.dendria") as old,
        zipfile.ZipFile(tmp_path / "new", "w") as new,
    ):
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return tmp_path / "new"


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    newer = rewritten(
        tmp_path, "manifest.json", lambda text: json.dumps(json.loads(text) | {"version": 5})
    )
    with pytest.raises(dn.InputError, match="Upgrade"):
        dn.load(newer)


@pytest.mark.parametrize(
    "linkage",
    [[[0, 1, 2, 2], [2, 9, 7, 3]], [[0, 3, 2, 2], [1, 2, 7, 3]], [[0, 1, 2, 2], [2, 3, 7, 4]]],
)
def test_an_impossible_tree_is_refused(tmp_path, linkage):
    np.save(array := io.BytesIO(), np.array(linkage, float))
    with pytest.raises(dn.InputError, match="damaged"):
        dn.load(rewritten(tmp_path, "0.npy", lambda _: array.getvalue()))


@pytest.mark.parametrize("foreign", ["clean.csv", "workbook.xlsx"])
def test_a_foreign_file_is_refused(foreign):
    with pytest.raises(dn.InputError, match="not a file that dendria saved"):
        dn.load(DATA / "files" / foreign)


def test_damage_is_refused_or_harmless(tmp_path):
    whole, rng = (SAVED / "customers-1.dendria").read_bytes(), np.random.default_rng(0)
    original, path, refused = dn.load(SAVED / "customers-1.dendria"), tmp_path / "damaged", 0
    for place in rng.integers(len(whole), size=150):
        path.write_bytes(whole[:place])
        with pytest.raises(dn.InputError, match="cut short"):
            dn.load(path)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x14]) + whole[place + 1 :])
        try:
            loaded = dn.load(path)
        except dn.InputError:
            refused += 1
        else:
            assert repr(loaded) == repr(original)
    assert refused > 100


def test_newick_names_and_support_are_read_back_by_another_parser():
    names = ["a (1)", "b:2", "c'", "北京", "under_score", "[x];,"]
    tree = dn.agnes(dn.Table([0, 1, 3, 7, 15, 31], ids=names), linkage="single")
    read = Phylo.read(io.StringIO(tree.to_newick(support=[0.5, 0.25, 1, 0.75, 1])), "newick")
    assert [leaf.name for leaf in read.get_terminals()] == [names[row] for row in tree.order]
    assert [clade.confidence for clade in read.get_nonterminals()] == [1, 0.75, 1, 0.25, 0.5]
