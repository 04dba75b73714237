"""Distances that the caller brings: rounding is forgiven, mistakes are not."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import dendria as dn

SQUARE = [[0, 2, 7], [2, 0, 5], [7, 5, 0]]


def test_the_two_layouts_hold_the_same_values():
    assert dn.Distances.from_square(SQUARE).condensed.tolist() == [2, 7, 5]
    assert dn.Distances.from_condensed([2, 7, 5]).square().tolist() == SQUARE


def test_a_tiny_negative_entry_is_rounding():
    stored = dn.Distances.from_square([[0, -1e-16, 1], [-1e-16, 0, 1], [1, 1, 0]])
    assert stored.condensed.tolist() == [0, 1, 1]
    assert dn.Distances.from_condensed([-1e-16, 1, 1]).condensed.tolist() == [0, 1, 1]


def test_a_tiny_asymmetry_is_rounding():
    stored = dn.Distances.from_square([[0, 0.3], [0.1 + 0.2, 0]])
    assert_allclose(stored.condensed, [0.3], rtol=1e-15)


@pytest.mark.parametrize(
    ("square", "cause"),
    [
        ([[0, -1], [-1, 0]], "negative"),
        ([[0, 1, 9], [9, 0, 9], [1, 9, 0]], "symmetric"),
        (np.multiply([[0, 1, 9], [9, 0, 9], [1, 9, 0]], 1e-20), "symmetric"),
        ([[1, 0.2], [0.2, 1]], "similarit"),
        ([[0, 1, 2], [1, 0, 3]], "square"),
        ([[0, np.nan], [np.nan, 0]], "(?i)nan|missing|finite"),
        ([[0, np.inf], [np.inf, 0]], "(?i)inf|finite"),
    ],
)
def test_a_square_that_holds_no_distances_is_refused(square, cause):
    with pytest.raises(dn.InputError, match=cause):
        dn.Distances.from_square(square)


@pytest.mark.parametrize("values", [[1, 2], [1, -1, 1], [1, np.nan, 1], [1, np.inf, 1], SQUARE])
def test_a_vector_that_holds_no_distances_is_refused(values):
    with pytest.raises(dn.InputError):
        dn.Distances.from_condensed(values)


def test_there_must_be_one_id_for_each_row():
    with pytest.raises(dn.InputError, match="ids"):
        dn.Distances.from_square(SQUARE, ids=["a", "b"])


def test_the_callers_array_is_neither_changed_nor_locked():
    values = np.array([-1e-16, 7.0, 5.0])
    dn.agnes(dn.Distances.from_condensed(values))
    assert_array_equal(values, [-1e-16, 7, 5])
    assert values.flags.writeable


@pytest.mark.parametrize("build", [dn.agnes, dn.diana])
@pytest.mark.parametrize("measure", [{"metric": "manhattan"}, {"scale": "zscore"}], ids=str)
def test_a_measure_is_not_silently_ignored(build, measure):
    with pytest.raises(dn.InputError):
        build(dn.Distances.from_square(SQUARE), **measure)


def test_distances_beyond_the_memory_limit_are_refused():
    with dn.resources(memory=10**6), pytest.raises(dn.ResourceError, match="MB"):
        dn.distances(np.arange(2000))


def test_distances_put_together_by_hand_are_not_read_out_of_bounds():
    with pytest.raises(dn.InputError, match="from_condensed"):
        dn.agnes(dn.Distances(np.ones(3), range(40)))
