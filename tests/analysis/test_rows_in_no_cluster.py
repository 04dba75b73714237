"""Rows that cannot be placed, and new rows that belong nowhere, get -1 and a reason."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

import dendria as dn

NAN = np.nan
LOW_AND_HIGH = [[1, 2], [2, 1], [1, 1], [NAN, NAN], [9, 8], [8, 9], [9, 9]]


def groups(n, columns=3, seed=0, tails=False):
    rows = np.random.default_rng(seed).normal(size=(n, columns))
    rows[:, :3] += 10 * np.eye(3)[np.arange(n) % 3]
    return np.exp(rows / 3) if tails else rows


@pytest.mark.parametrize(
    "options", [{}, {"metric": "gower"}, {"scale": "zscore"}, {"method": "diana"}, {"height": 0.5}]
)
def test_an_empty_row(options, tmp_path):
    analysis = dn.analyze(LOW_AND_HIGH, **options)
    analysis.save(tmp_path / "saved")
    for each in (analysis, dn.load(tmp_path / "saved")):
        assert each.clusters.labels.tolist() == each.assign(LOW_AND_HIGH).tolist()
        assert each.clusters.labels.tolist() == [0, 0, 0, -1, 1, 1, 1]
        assert each.unplaced == {3: "no measured cell is filled in"}
        assert "labelled -1: 3" in each.notes[-1]
    call = eval(analysis.choices.call, {"dn": dn, "data": LOW_AND_HIGH})
    assert_array_equal(call.labels, analysis.clusters.labels)


def test_a_constant_column_places_no_row():
    frame = pd.DataFrame(LOW_AND_HIGH, columns=["a", "b"]).assign(unit="usd", year=2020)
    for options in ({}, {"metric": "gower"}):
        analysis = dn.analyze(frame, **options)
        assert analysis.clusters.labels.tolist() == [0, 0, 0, -1, 1, 1, 1]
        assert "'unit', 'year' is left out" in analysis.notes[0]


@pytest.mark.parametrize(
    "options", [{"scale": "zscore"}, {"height": 0.5}, {"metric": "gower", "weights": {2: 0}}]
)
def test_nor_does_a_constant_number_or_a_column_of_no_weight(options):
    rows = np.column_stack([LOW_AND_HIGH, np.arange(7) if "weights" in options else np.ones(7)])
    with warnings.catch_warnings(action="ignore", category=dn.DendriaWarning):
        analysis = dn.analyze(rows, **options)
        assert analysis.assign(rows).tolist() == [0, 0, 0, -1, 1, 1, 1]
    assert "too few known values" in analysis.unplaced[3]


def test_a_row_of_new_categories_belongs_nowhere():
    analysis = dn.analyze([[word] * 4 for word in "abc" * 20])
    assert analysis.assign([list("zzzz"), list("bbbz")]).tolist() == [-1, 1]


def test_one_stray_member_does_not_let_in_far_rows():
    rows = groups(150)
    rows[0] += 25
    assert dn.analyze(rows, k=3, linkage="ward").assign(rows[1:4] + 9).tolist() == [-1] * 3


def test_a_row_with_only_a_coin_toss():
    frame = pd.DataFrame(groups(90)).assign(coin=np.random.default_rng(0).choice(["F", "M"], 90))
    frame.iloc[5, :3] = NAN
    assert "too few" in dn.analyze(frame).unplaced[5]


def test_rows_with_no_column_in_common():
    rows = [[1, 1, NAN], [2, 1, 1], [NAN, 9, 9], [9, 8, 9], [NAN, NAN, 8], [1, 2, NAN]]
    analysis = dn.analyze(rows, metric="gower", k=2)
    assert analysis.clusters.labels.tolist() == [0, 0, 1, 1, -1, 0]
    assert analysis.assign([[8, NAN, NAN], [8, 8, NAN]]).tolist() == [-1, 1]


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_a_row_of_zeros_has_no_direction(form):
    rows = groups(60, 40)
    rows[7] = rows[40:] = 0
    analysis = dn.analyze(form(rows), k=3)
    assert "direction" in analysis.unplaced[7]
    assert analysis.assign(form(rows[6:9])).tolist() == [0, -1, 2]


def test_an_empty_record_keeps_its_place_and_a_spacer_does_not():
    def n_rows(text):
        return len(dn.read_table(io.BytesIO(text.encode())))

    assert n_rows("a,b\n1,\n,\n,4\n5,6\n,\n") == 4
    assert n_rows("a,b\n1,\n\n,4\n5,6\n") == 3
    assert n_rows("a,b\n1,\n,\n3,4\n5,6\n") == 3


@pytest.mark.parametrize("linkage", ["auto", "average", "complete", "genie"])
@pytest.mark.parametrize(
    ("n", "columns", "tails"), [(30, 3, False), (300, 12, False), (300, 3, True)]
)
def test_rows_like_the_known_are_accepted_and_far_ones_declined(linkage, n, columns, tails):
    analysis = dn.analyze(groups(n, columns, tails=tails), k=3, linkage=linkage)
    assert (analysis.assign(groups(3000, columns, 1, tails)) < 0).mean() < 0.01
    far = groups(3, columns, 2, tails)
    far[:, 0] += 1e4 if tails else 60
    found = analysis.assign_in_detail(far)
    assert found.labels.tolist() == [-1] * 3
    assert found.reasons == ("far outside every cluster",) * 3
    assert (found.nearest >= 0).all()


def test_a_cut_by_height_declines_rows_beyond_it():
    analysis = dn.analyze([0, 1, 2, 50, 51], height=5, scale=None)
    found = analysis.assign_in_detail([5.5, 6.5, 49, NAN])
    assert (found.labels.tolist(), found.nearest.tolist()) == ([0, -1, 1, -1], [0, 0, 1, -1])
    assert_allclose(found.distances, [4.5, 5.5, 1.5, NAN])
    assert "height of the cut" in found.reasons[1]


def test_unnamed_new_rows_may_keep_the_columns_that_were_left_out():
    rows = np.insert(groups(60), 1, 7, axis=1)
    analysis = dn.analyze(rows)
    assert_array_equal(analysis.assign(rows), np.arange(60) % 3)
    assert_array_equal(analysis.assign(groups(60)), np.arange(60) % 3)
