import json
import math
import re
import string
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import dendria as dn
from dendria._messages import LASTING, Argument, Listing, Message, message, sentences, verbatim
from dendria._saving.messages import restored_message, stored_message

DATA = Path(__file__).parents[1] / "data"
SAVED = DATA / "saved"
PINNED = json.loads((SAVED / "codes.json").read_text("utf-8"))


def fields_of(wording):
    texts = [text for text in (wording.text, wording.plural, wording.shell) if text]
    fields = {field for text in texts for _, field, _, _ in string.Formatter().parse(text) if field}
    return sorted(fields | {"count"} if wording.plural else fields)


def said_by(analysis):
    return [*analysis.choices.reasons.values(), *analysis.choices.advice, *analysis.data.notes]


def records(messages):
    return [(each.code, each.values, str(each), each.words("shell")) for each in messages]


def manifest_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("manifest.json"))


def with_advice(tmp_path, advice):
    manifest = manifest_of(SAVED / "customers-3.dendria")
    manifest["analysis"]["choices"]["advice"] = advice
    with (
        zipfile.ZipFile(SAVED / "customers-3.dendria") as old,
        zipfile.ZipFile(tmp_path / "new", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, json.dumps(manifest) if name == "manifest.json" else old.read(name))
    return tmp_path / "new"


def test_a_linkage_with_a_damaged_field_is_refused(tmp_path):
    dn.agnes([0, 2, 7], linkage=dn.Flexible(-0.25)).save(tmp_path / "old")
    with zipfile.ZipFile(tmp_path / "old") as old, zipfile.ZipFile(tmp_path / "new", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb'"by_size": ?false', b'"by_size": []', old.read(name)))
    with pytest.raises(dn.InputError, match="damaged"):
        dn.load(tmp_path / "new")


def test_no_lasting_code_is_dropped_or_changes_its_fields():
    """A new code is added to codes.json. No entry there may ever change."""
    assert {code: fields_of(wording) for code, wording in LASTING.items()} == PINNED


def test_loading_alone_declares_every_lasting_code():
    program = """
import importlib, pkgutil, dendria._saving.files
from dendria._messages import LASTING
print(*LASTING)
for module in pkgutil.walk_packages(dendria.__path__, "dendria."):
    if module.name.split(".")[1] in ("_table", "_measures", "_quality", "_analysis"):
        importlib.import_module(module.name)
print(*LASTING)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    on_loading, in_all = done.stdout.decode().splitlines()
    assert set(on_loading.split()) == set(in_all.split()) == PINNED.keys()


@pytest.fixture(scope="module")
def untidy():
    random = np.random.default_rng(0)
    groups = np.arange(90) % 3
    frame = pd.DataFrame({name: random.normal(8 * groups) for name in ("a", "{b}", ("c", 1))})
    frame["code"] = random.integers(1, 5, 90)
    frame["remark"] = [f"a remark of some length on row {row}" for row in range(90)]
    frame["class"], frame["unit"] = groups, "kg"
    frame.loc[4, "{b}"] = 9999
    return frame


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"weights": {("c", 1): 2}, "logs": {"{b}": False}},
        {"metric": "gower", "method": "diana", "k": 2},
        {"metric": "euclidean", "describe": ["unit"], "height": 0.5, "whole_tree": False},
    ],
)
def test_reasons_advice_and_notes_come_back_as_the_same_records(tmp_path, untidy, options):
    analysis = dn.analyze(untidy, **options)
    analysis.save(tmp_path / "model")
    assert analysis.choices.advice
    assert records(said_by(dn.load(tmp_path / "model"))) == records(said_by(analysis))
    text = json.dumps(manifest_of(tmp_path / "model"))
    assert "verbatim" not in text
    assert not any(json.dumps(sentence) in text for sentence in said_by(analysis))


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, 10**400, -0.5, math.inf, -math.inf, "{0.__class__}", ("a", (1, None))),
        Argument("metric", "gower"),
        Argument("distances", True, "--distances"),
        Listing.of([("a", 1), "b", 3], most=2, quoted=True),
        sentences(verbatim("{"), verbatim("}")),
    ],
    ids=lambda value: type(value).__name__,
)
def test_every_kind_of_value_is_kept(value):
    original = LASTING["verbatim"](text=value)
    stored = json.loads(json.dumps(stored_message(original), allow_nan=False))
    assert records([restored_message(stored)]) == records([original])


def test_numbers_and_names_that_json_lacks():
    def again(value):
        stored = stored_message(LASTING["verbatim"](text=value))
        return restored_message(json.loads(json.dumps(stored, allow_nan=False))).values["text"]

    assert math.isnan(again(np.float32("nan")))
    assert (again(np.int8(3)), again(pd.Timestamp("2024-01-02"))) == (3, "2024-01-02 00:00:00")


@pytest.mark.parametrize("text", ["My {own} note.", message("passing", "My {{own}} note.")])
def test_text_without_a_lasting_code_keeps_its_words(text):
    assert records([restored_message(stored_message(text))]) == records([verbatim(str(text))])


@pytest.mark.parametrize("version", [1, 2])
def test_earlier_versions_keep_all_their_text(tmp_path, version):
    path = SAVED / f"customers-{version}.dendria"
    stored = manifest_of(path)["analysis"]
    choices = stored["choices"]
    texts = [*choices["reasons"].values(), *choices["advice"], *stored["data"]["notes"]]
    dn.load(path).save(tmp_path / "again")
    assert manifest_of(tmp_path / "again")["version"] == 4
    for analysis in (dn.load(path), dn.load(tmp_path / "again")):
        assert records(said_by(analysis)) == records(map(verbatim, texts))


def test_version_3_still_opens():
    analysis = dn.load(SAVED / "customers-3.dendria")
    assert_array_equal(analysis.clusters.labels, [*np.arange(90) % 3, -1])
    assert all(isinstance(each, Message) and each.code != "verbatim" for each in said_by(analysis))
    reasons = analysis.choices.reasons
    assert reasons["k"].startswith("3 clusters fit best, with strong separation (silhouette 0.")
    assert reasons["logs"] == "as asked for 'spend'; otherwise long tails are tamed"
    (codes,) = analysis.choices.advice
    assert codes.endswith("declared nominal (types=).")
    assert codes.words("shell").endswith("declared nominal (--type).")
    assert "Column 'id' names the rows and is not measured." in analysis.notes
    assert dn.load(SAVED / "tree-3.dendria").recipe.rule == "single"


@pytest.mark.parametrize(
    "advice",
    [
        "{text.__class__}",
        {"code": "verbatim", "text": "{text!r}", "values": {"text": "{text.__class__}"}},
    ],
)
def test_saved_text_is_never_a_format(tmp_path, advice):
    assert dn.load(with_advice(tmp_path, [advice])).choices.advice == ("{text.__class__}",)


def nested(depth):
    stored = "\\"
    for _ in range(depth):
        stored = {"code": "metric_not_numeric", "values": {"column": stored}}
    return stored


def holding(value):
    return {"code": "verbatim", "values": {"text": value}}


@pytest.mark.parametrize(
    "advice",
    [
        None,
        7,
        {},
        {"code": "no_such_code", "values": {}},
        {"code": "not_a_saved_file", "values": {"path": "x"}},
        {"code": "as_asked"},
        {"code": "as_asked", "values": []},
        {"code": "metric_not_numeric", "values": {"row": 1}},
        {"code": "k_score", "values": {"silhouette": "high"}},
        {"code": "totals_left_out", "values": {"rows": "9", "count": "one"}},
        holding({"code": "no_such_code", "values": {}}),
        holding({"unknown": 1}),
        holding([{"unknown": 1}]),
        holding({"float": "1e9"}),
        holding({"$array": "0.npy"}),
        holding({"argument": 3, "value": None, "flag": None}),
        holding({"argument": "k", "value": None, "flag": 3}),
        holding({"items": "abc", "n_more": 0, "quoted": False}),
        holding({"items": [], "n_more": -1, "quoted": False}),
        nested(60),
    ],
)
def test_a_damaged_message_is_refused(tmp_path, advice):
    with pytest.raises(dn.InputError, match="damaged"):
        dn.load(with_advice(tmp_path, [advice]))


def test_advice_that_is_no_list_is_refused(tmp_path):
    with pytest.raises(dn.InputError, match="damaged") as caught:
        dn.load(with_advice(tmp_path, "text"))
    assert "--save" not in str(caught.value)
    assert "Tree.save" not in caught.value.args[0].words("shell")
