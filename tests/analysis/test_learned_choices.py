"""With no options, a table gets the clusters that were planted in it."""

import logging

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.metrics import adjusted_rand_score

import dendria as dn
from dendria._analysis import analyzing


def segments(n=400, seed=0):
    """Four groups, among columns with long tails, coin tosses, a rare flag and blanks."""
    rng, group = np.random.default_rng(seed), np.arange(n) % 4
    channels = np.array(["app", "web", "store", "web"])
    frame = pd.DataFrame(
        {
            "age": rng.normal(np.array([25, 45, 45, 65])[group], 4),
            "spend": rng.lognormal(np.array([4, 6, 8, 4])[group], 0.4),
            "orders": rng.poisson(np.array([3, 12, 40, 2])[group]),
            "channel": np.where(rng.random(n) < 0.7, channels[group], rng.choice(channels, n)),
            "gender": rng.choice(["F", "M"], n),
            "region": rng.choice(list("NSEW"), n),
            "complained": rng.random(n) < 0.03,
            "noise": rng.normal(size=n),
        }
    )
    frame.loc[rng.random(n) < 0.05, "age"] = np.nan
    return frame, group


def repeated(analysis, data):
    return eval(analysis.choices.call, {"dn": dn, "data": data}).labels


@pytest.mark.parametrize("seed", range(4))
def test_no_accident_decides(seed):
    frame, group = segments(seed=seed)
    analysis = dn.analyze(frame)
    weights = analysis.choices["weights"]
    assert adjusted_rand_score(group, analysis.clusters.labels) > 0.93
    assert (weights["gender"], weights["region"], weights["complained"]) == (0, 0, 0)
    assert weights["noise"] < 0.1 < 0.5 < weights["age"]
    assert "spend" in analysis.choices["logs"]
    assert_array_equal(repeated(analysis, frame), analysis.clusters.labels)


def test_neither_the_order_of_rows_nor_the_threads_change_the_clusters():
    frame, order = segments()[0], np.random.default_rng(0).permutation(400)
    analysis = dn.analyze(frame)
    with dn.resources(threads=1):
        shuffled = dn.analyze(frame.iloc[order])
    assert shuffled.choices.call == analysis.choices.call
    assert adjusted_rand_score(analysis.clusters.labels[order], shuffled.clusters.labels) == 1


def test_one_blank_cell_does_not_change_the_method():
    frame = segments()[0].dropna().select_dtypes("number").astype(float)
    whole = dn.analyze(frame)
    frame.iloc[0, 1] = np.nan
    gappy = dn.analyze(frame)
    assert str(gappy.tree.recipe) == str(whole.tree.recipe) == "ward linkage on balanced distances"
    assert adjusted_rand_score(whole.clusters.labels, gappy.clusters.labels) > 0.97


def test_a_column_with_humps_counts_though_it_goes_with_no_other():
    rng, group = np.random.default_rng(0), np.arange(400) % 4
    rows = rng.normal(size=(400, 5))
    rows[:, :2] += 8 * np.column_stack([group % 2, group // 2])
    assert_array_equal(dn.analyze(rows).clusters.labels, group)


def test_flags_do_not_run_to_a_cluster_for_each_combination():
    rng, group = np.random.default_rng(0), np.arange(150) % 3
    flags = np.hstack([np.repeat(np.eye(3), 2, axis=1)[group], rng.integers(2, size=(150, 3))])
    assert_array_equal(dn.analyze(flags).clusters.labels, group)


@pytest.mark.parametrize("shape", ["rings", "moons"])
def test_shapes_are_left_whole(shape):
    rng, group = np.random.default_rng(0), np.arange(600) % 2
    angle = rng.uniform(0, 2 * np.pi if shape == "rings" else np.pi, 600)
    rows = np.column_stack([np.cos(angle), np.sin(angle)])
    rows[group == 1] = 2 * rows[group == 1] if shape == "rings" else [1, 0.5] - rows[group == 1]
    rows += rng.normal(0, 0.06, rows.shape)
    analysis = dn.analyze(rows)
    assert isinstance(analysis.choices["linkage"], dn.Genie)
    assert "shapes" in analysis.k_choice.verdict
    assert_array_equal(analysis.clusters.labels, group)
    assert_array_equal(repeated(analysis, rows), group)
    assert_array_equal(analysis.assign(rows[:4] + 0.01), group[:4])
    if shape == "rings":
        assert analysis.assign([[0, 0]]).tolist() == [-1]


def test_weights_and_logs_can_be_overridden():
    frame = segments()[0]
    analysis = dn.analyze(frame, k=2, weights={"Gender": 100}, logs={"spend": False, "age": True})
    assert adjusted_rand_score(frame["gender"], analysis.clusters.labels) == 1
    assert analysis.choices["weights"]["gender"] == 100
    assert {"age", "spend"} & set(analysis.choices["logs"]) == {"age"}
    assert "only repeat the column 'gender'" in analysis.choices.advice[0]
    assert_array_equal(repeated(analysis, frame), analysis.clusters.labels)


@pytest.mark.parametrize("heading", ["class", "Label", "TARGET", "类别", "标签"])
def test_a_known_class_describes_and_is_not_measured(heading):
    frame, group = segments()
    labelled = frame.assign(**{heading: np.array(list("abcd"))[group]})
    analysis = dn.analyze(labelled)
    assert_array_equal(analysis.tree.linkage_matrix, dn.analyze(frame).tree.linkage_matrix)
    assert heading in [feature.column for feature in analysis.profile()[0].features]
    assert any(f"{heading!r} describes" in note for note in analysis.notes)
    assert_array_equal(repeated(analysis, labelled), analysis.clusters.labels)
    assert_array_equal(analysis.assign(frame), analysis.assign(labelled))
    assert dn.choose_k(analysis.tree, labelled).k == 4
    for options in ({"weights": {heading: 1}}, {"describe": []}):
        assert heading in dn.analyze(labelled, k=4, **options).choices["weights"]


def test_any_column_can_describe_under_any_measure():
    frame = segments()[0].dropna()
    words = ["channel", "gender", "region"]
    options = {"metric": "euclidean", "scale": "zscore", "linkage": "ward"}
    analysis = dn.analyze(frame, k=4, describe=words, **options)
    expected = dn.agnes(frame.drop(columns=words), **options).cut(k=4).labels
    assert_array_equal(analysis.clusters.labels, expected)
    assert_array_equal(repeated(analysis, frame), expected)


def test_naming_everything_measures_everything():
    frame = segments()[0].assign(unit="kg", label=np.arange(400) % 7)
    analysis = dn.analyze(frame, metric="gower", linkage="average")
    assert "'label' is measured" in analysis.notes[0]
    assert_array_equal(analysis.tree.linkage_matrix, dn.agnes(frame, metric="gower").linkage_matrix)


def test_codes_are_pointed_out_and_a_survey_is_not():
    rng, frame = np.random.default_rng(0), segments()[0]
    (advice,) = dn.analyze(frame.assign(branch=rng.integers(1, 4, 400))).choices.advice
    assert "'branch' look like codes" in advice
    assert dn.analyze(rng.integers(1, 6, (100, 4))).choices.advice == ()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"describe": ["price"]}, "describe names 'price'"),
        ({"weights": {"age": -1}}, "weight -1"),
        ({"weights": [1, 2]}, "must map"),
        ({"describe": "age", "weights": {"age": 2}}, "Pick one"),
        ({"logs": {"age": True}, "metric": "gower"}, "Logarithms"),
        ({"weights": {"age": 2}, "metric": "cosine"}, "no further weights"),
    ],
)
def test_mistakes(options, message):
    with pytest.raises(dn.InputError, match=message):
        dn.analyze(segments(40)[0], **options)


def test_one_k_has_one_silhouette():
    rows = np.vstack([segments()[0][["age", "orders"]].dropna(), [[9000, 9], [-9000, 9]]])
    analysis = dn.analyze(rows)
    assert len(analysis.unplaced) >= 2
    for k, silhouette in zip(analysis.k_choice.ks[:5], analysis.k_choice.silhouette, strict=False):
        assert dn.analyze(rows, k=k).quality.mean_silhouette == pytest.approx(silhouette)


def test_a_long_job_says_what_it_will_do(monkeypatch, caplog):
    monkeypatch.setattr(analyzing, "_LONG_JOB", 400)
    with caplog.at_level(logging.INFO, "dendria"):
        dn.analyze(segments()[0])
    assert "tree of 400 rows by ward linkage, and then choosing k" in caplog.text
