import logging
import pickle

import numpy as np
import pandas as pd
import pytest

import dendria as dn
from dendria._analysis import analyzing
from dendria._analysis.advice import advice_on_new_rows
from dendria._analysis.assigning.nearest import assign_by_distances
from dendria._quality.choosing.k_rule import rule_for_k
from dendria._table import table_of_columns

VALUES = [0, 1, 2, 3, 50, 51, 52, 53]
FRAME = pd.DataFrame({"age": VALUES, "city": list("aaaabbbb")}, index=list("stuvwxyz"))


def refusal(call, *arguments, **options):
    with pytest.raises(dn.InputError) as caught:
        call(*arguments, **options)
    return caught.value


def test_errors_carry_their_place():
    assert refusal(dn.analyze, FRAME, weights={"price": 2}).column == "price"
    assert refusal(dn.analyze, FRAME, weights={"age": 2}, describe=["age"]).column == "age"
    assert refusal(dn.evaluate, FRAME[["age"]], [0, 0, None, 0, 1, 1, 1, 1]).row == "u"
    assert refusal(dn.choose_k, dn.agnes(FRAME[["age"]]), FRAME[["age"]][::-1]).row == 0
    distances = np.array([[1.0, 2.0], [-3.0, 1.0]])
    assert refusal(assign_by_distances, distances, np.array([0, 1]), "single").row == 1


@pytest.mark.parametrize(
    ("options", "in_python", "in_shell"),
    [
        ({"weights": {"price": 2}}, "weights names 'price'", "--weight names 'price'"),
        ({"height": np.inf}, "give k=1.", "give --k 1."),
        ({"linkage": "ward", "split": "gap"}, "to method='diana'.", "to --method diana."),
    ],
)
def test_errors_name_options_as_the_reader_types_them(options, in_python, in_shell):
    said = refusal(dn.analyze, FRAME, **options).args[0]
    assert in_python in said
    assert in_shell in said.words("shell")


def test_the_reason_for_k_is_the_verdict():
    analysis = dn.analyze(VALUES)
    reason = analysis.choices.reasons["k"]
    assert (reason.code, reason.values["k"]) == ("k_strong", 2)
    assert analysis.k_choice.verdict == f"{reason}."
    assert "2 clusters, the best peak" in rule_for_k(2, analysis.k_choice.basis)


def test_features_keep_their_earlier_names():
    analysis = dn.analyze(FRAME, k=2)
    first = analysis.profile(n_traits=1)[0]
    assert first.traits == first.features == analysis.profile(n_features=1)[0].features
    assert [feature.text for feature in first.features] == ["city: a in 100% (overall 50%)"]
    assert first.features[0].detail == "a in 100% (overall 50%)"


def test_reasons_for_rows_are_records_and_survive_pickling():
    analysis = pickle.loads(pickle.dumps(dn.analyze([*VALUES, None])))
    assert analysis.unplaced[8].code == "unplaced_empty"
    assert analysis.choices.reasons["set_aside"].code == "set_aside_unmeasurable"
    assert analysis.assign_in_detail([500]).reasons[0].code == "unplaced_far"


def test_advice_on_new_rows_counts_them():
    known = dn.Table(FRAME)
    new = table_of_columns(
        np.array([[900.0, 2], [5, 2]]), known.columns, ("p", "q"), has_names=True
    )
    far, unseen = advice_on_new_rows(new, known)
    assert far.startswith("In 1 row (p), 'age' has a value far outside the known 0 to 53.")
    assert unseen.startswith("In 2 rows (p, q), 'city' has a category that was not seen")


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ({}, "by ward linkage, and then choosing k."),
        ({"linkage": "Genie", "k": 2}, "by Genie (threshold=0.3) linkage."),
        ({"method": "diana", "height": 0.5}, "by DIANA."),
    ],
)
def test_a_long_job_is_announced(monkeypatch, caplog, options, ending):
    monkeypatch.setattr(analyzing, "_LONG_JOB", 8)
    with caplog.at_level(logging.INFO, "dendria"):
        dn.analyze(VALUES, **options)
    assert f"Building the exact tree of 8 rows {ending}" in caplog.messages
