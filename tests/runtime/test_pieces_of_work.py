"""How work is cut up changes no result, and a failed function is not called again."""

import numpy as np
import pytest
from judges import samples
from numpy.testing import assert_allclose, assert_array_equal

import dendria as dn
from dendria._distances.spaces import space_of
from dendria._hierarchy import routes
from dendria._measures import blocks, function
from dendria._measures.encoder import Encoder
from dendria._space import space, tiles


def results(rows):
    single = dn.agnes(rows, linkage="single")
    return [
        dn.distances(rows).condensed,
        *space_of(rows, Encoder()).nearest_later(),
        single.linkage_matrix,
        dn.diana(rows).linkage_matrix,
        dn.evaluate(rows, np.arange(len(rows)) % 3).silhouette,
        dn.cophenetic_correlation(single, rows),
    ]


def test_thin_stripes_and_piecewise_copies(monkeypatch):
    monkeypatch.setattr(routes, "choose_route", lambda *_: routes.Route.FILTERED)
    rows = samples.scattered(701)
    expected = results(rows)
    monkeypatch.setattr(tiles, "_LONG_TASK", 1)
    for module in (blocks, space):
        monkeypatch.setattr(module, "CELLS_PER_COPY", 50)
    *exact, correlation = results(rows)
    np.testing.assert_equal(exact, expected[:-1])
    assert_allclose(correlation, expected[-1], rtol=1e-12)


@pytest.mark.parametrize(("cost", "length"), [(2**18, 32), (2**28, 16), (2**30, 4), (2**40, 1)])
def test_the_costlier_a_row_the_fewer_in_a_task(cost, length):
    assert tiles.stripes_of(100, cost)[:2] == [(0, length), (length, 2 * length)]


def test_spans_of_the_condensed_form_join_up():
    rows = samples.scattered(70)
    some = space_of(rows, Encoder())
    pieces = [some.condensed(span=span) for span in [(0, 7), (7, 64), (64, 69), (69, 70)]]
    assert_array_equal(np.concatenate(pieces), dn.distances(rows).condensed)


@pytest.mark.parametrize("build", [dn.distances, dn.agnes, dn.diana])
def test_a_block_that_python_left_unfilled_ends_the_call(build, monkeypatch):
    """So it is when Ctrl-C strikes on entering the callback."""
    calls = []
    monkeypatch.setattr(function._Caller, "fill", lambda *arguments: calls.append(arguments))
    with dn.resources(threads=1), pytest.raises(KeyboardInterrupt):
        build(np.arange(300), metric=lambda x, y: 1.0)
    assert len(calls) == 1
