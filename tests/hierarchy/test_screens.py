"""The screens of the threads are rigorous on every instruction set, and change no bit of a tree."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from screens import JOBS, NOISE, SHAPES, assert_all_lists_are_safe

import dendria as dn
from dendria._hierarchy import routes
from dendria._hierarchy.routes import Route
from dendria._jit.byte_products import available_instructions
from dendria._space.neighbours import dispatch, refining
from dendria._space.neighbours.block_screen import FloatScreen
from dendria._space.neighbours.byte_screen import ByteScreen


@pytest.fixture(params=available_instructions(), ids=lambda each: each.feature)
def screens(request, monkeypatch):
    """The screens made so far. Even few rows get one of bytes."""
    made = []

    def make(*_):
        made.append(ByteScreen(request.param))
        return made[-1]

    monkeypatch.setattr(dispatch, "_screen_of_threads", make)
    return made


def screened_tree(monkeypatch, rows, **options):
    route = Route.SCREENED if options["linkage"] in ("single", "genie") else Route.RECIPROCAL_NN
    monkeypatch.setattr(routes, "choose_route", lambda *_: route)
    return dn.agnes(dn.Table(rows), **options).linkage_matrix


@pytest.mark.parametrize("shape", SHAPES)
def test_no_other_cluster_lies_inside_a_radius_of_floats(monkeypatch, shape):
    monkeypatch.setattr(dispatch, "_screen_of_threads", lambda *_: FloatScreen())
    assert_all_lists_are_safe("cpu", SHAPES[shape])


@pytest.mark.parametrize("shape", SHAPES)
def test_no_other_cluster_lies_inside_a_radius_of_bytes(screens, monkeypatch, shape):
    def never_too_coarse(rounded, places, lists, most):
        return np.full(len(places), most)

    monkeypatch.setattr(refining, "useful_counts", never_too_coarse)
    assert_all_lists_are_safe("cpu", SHAPES[shape])
    assert [screen.pays for screen in screens] == [True] * 4


@pytest.mark.parametrize("shape", SHAPES)
def test_bytes_give_the_tree_of_the_other_routes(screens, monkeypatch, shape):
    expected = [dn.agnes(dn.Table(SHAPES[shape]), **job).linkage_matrix for job in JOBS]
    for job, tree in zip(JOBS, expected, strict=True):
        assert_array_equal(screened_tree(monkeypatch, SHAPES[shape], **job), tree)


def test_the_extreme_codes_do_not_saturate(screens):
    assert_all_lists_are_safe("cpu", np.sign(NOISE[:300]))


def test_floats_take_over_only_where_bytes_are_too_coarse(screens, monkeypatch):
    for shape in ("noise", "two far groups"):
        screened_tree(monkeypatch, SHAPES[shape], linkage="ward")
    assert [screen.pays for screen in screens] == [True, False]
