"""dendria shares a process with other compiled code."""

import collections

import numba
import pytest

import dendria as dn
from dendria._jit import inline, lanes
from dendria._jit.decorators import intrinsic
from dendria._measures.blocks import raw_cells
from dendria._measures.measure import Measure


def test_a_users_named_tuple_keeps_fields_named_like_our_methods():
    dn.agnes([0, 1, 5])
    holding = collections.namedtuple("Holding", "price share record offer")(8.0, 0.5, 1, 2)
    assert numba.njit(lambda h: h.price * h.share + h.record + h.offer)(holding) == 7


def test_formulas_of_one_name_in_two_modules_keep_their_own_code():
    def formula_of(module, column):
        def compare(pairs):
            x, y = raw_cells(pairs, column)
            return lanes.maximum(x - y, y - x)

        compare.__module__ = module
        return Measure(module, inline(compare), formula="", term="")

    measures = [formula_of("first", 0), formula_of("second", 1)]
    assert [dn.distances([[0, 0], [3, 4]], metric=m).condensed[0] for m in measures] == [3, 4]


def test_a_fault_in_an_intrinsic_is_not_taken_for_a_mismatch_of_types():
    @intrinsic
    def faulty(context, value):
        return context.no_such_method

    with pytest.raises(AttributeError, match="no_such_method"):
        numba.njit(lambda value: faulty(value))(1.0)


def test_without_the_compiler_there_is_a_plain_message(run_python):
    program = """
        import dendria as dn
        try:
            dn.agnes([0, 1, 5])
        except dn.DendriaError as error:
            print(error.code)
    """
    assert run_python(program, NUMBA_DISABLE_JIT=1) == ["jit_disabled"]
