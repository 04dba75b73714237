"""Measures that Python computes, such as a user's own function of two rows: the slow path.

Compiled algorithms call back into Python for each block, so they need no stored matrix here either.
"""

import contextlib
import ctypes
import dataclasses
import functools
import math
import numbers
import threading
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from dendria._errors import InputError
from dendria._jit import inline
from dendria._jit.lanes import LANES
from dendria._jit.memory import array_at
from dendria._measures.blocks import BLOCK_ARGUMENTS, Comparer, compare, compile_block
from dendria._measures.measure import Comparison, Encoded
from dendria._measures.ordering import canonical_order
from dendria._types import Floats, Ids, Ints

CompareAll: TypeAlias = Callable[[Ints, Ints], Any]
"""Gives the matrix of distances between two lists of numbered rows."""

_BlockFunction = ctypes.CFUNCTYPE(None, *[ctypes.c_ssize_t] * BLOCK_ARGUMENTS)
_CALL_COST = 50_000
_CALLBACK, _FAILED = range(2)  # places in the constants
_UNFILLED = -1.0


@inline
def _call_until_failure(state_at: int, queries: Floats, panels: Floats, out: Floats) -> None:
    """Call Python. Once that leaves a block unfinished, give zeros, so the algorithm soon ends."""
    state, n_others = array_at(state_at, (2,), np.int64), len(panels) * LANES
    if len(queries) and n_others and not state[_FAILED]:
        out[len(queries) - 1, n_others - 1] = _UNFILLED
        compare(Comparer(state[_CALLBACK], state_at), queries, panels, out)
        if out[len(queries) - 1, n_others - 1] == _UNFILLED:
            state[_FAILED] = 1
    if state[_FAILED]:
        for query in range(len(queries)):
            for other in range(n_others):
                out[query, other] = 0.0


@functools.cache
def _guard() -> Any:
    return compile_block(_call_until_failure)


def _floats_at(address: int, count: int) -> Floats:
    return np.frombuffer(memoryview((ctypes.c_double * count).from_address(address)))


class _Caller:
    """A block function that calls Python. Each row is a number."""

    def __init__(self, compare_all: CompareAll, in_turn: bool, state: Ints) -> None:
        self.compare_all, self.in_turn, self.state = compare_all, in_turn, state
        self.failures: list[BaseException] = []
        self.lock = threading.Lock() if in_turn else contextlib.nullcontext()
        self.callback, self.address = _BlockFunction(self.fill), _guard().address
        state[_CALLBACK] = ctypes.cast(self.callback, ctypes.c_void_p).value or 0

    def __reduce__(self) -> tuple[Any, ...]:
        return _Caller, (self.compare_all, self.in_turn, self.state)

    def raise_failure(self) -> None:
        if self.failures:
            raise self.failures[0]
        if self.state[_FAILED]:  # ctypes swallows a Ctrl-C that strikes as `fill` is entered
            raise KeyboardInterrupt

    def fill(self, _: int, queries: int, panels: int, out: int, *sizes: int) -> None:
        n_queries, n_panels, _, stride = sizes
        n_others = n_panels * LANES
        try:
            with self.lock:
                if not self.failures and not self.state[_FAILED]:
                    found = self.compare_all(
                        _floats_at(queries, n_queries).astype(np.int64),
                        _floats_at(panels, n_others).astype(np.int64),
                    )
                    _floats_at(out, n_queries * stride).reshape(-1, stride)[:, :n_others] = found
        except BaseException as failure:
            self.failures.append(failure)


def calling_python(name: str, compare_all: CompareAll, cost: float, *, in_turn: bool) -> Comparison:
    """The comparison of numbered rows by a Python function, which threads may call `in_turn`."""
    caller = _Caller(compare_all, in_turn, np.zeros(2, np.int64))
    return Comparison(name, caller, caller.state, cost, raise_failure=caller.raise_failure)


@dataclasses.dataclass(frozen=True)
class _PairByPair:
    """A user's function, with the rows that the numbers stand for."""

    function: Callable[[Floats, Floats], Any]
    rows: Floats
    ids: Ids

    def __call__(self, queries: Ints, others: Ints) -> list[list[float]]:
        self.rows.flags.writeable = False
        lines, columns = [], others.tolist()
        for query in queries.tolist():
            found = {other: self.distance(query, other) for other in dict.fromkeys(columns)}
            lines.append([found[other] for other in columns])
        return lines

    def distance(self, first: int, second: int) -> float:
        if first == second:
            return 0.0
        first, second = min(first, second), max(first, second)  # so that it is symmetric
        value = self.function(self.rows[first], self.rows[second])
        if not isinstance(value, numbers.Real | np.bool_) or not 0 <= float(value) < math.inf:
            raise InputError(
                "bad_function_value",
                "The function gave {given!r} for rows {row!r} and {other_row!r}. It must return a "
                "finite number from 0 up.",
                given=value,
                row=self.ids[first],
                other_row=self.ids[second],
            )
        return float(value)


def encode_for_function(
    function: Callable[[Floats, Floats], Any], rows: Floats, ids: Ids
) -> Encoded:
    """Encode each row as its place in the canonical order."""
    order, _ = canonical_order(rows)
    compare_all = _PairByPair(function, rows[order], [ids[row] for row in order])
    name = getattr(function, "__name__", "function")
    comparison = calling_python(name, compare_all, _CALL_COST, in_turn=True)
    return Encoded(np.argsort(order).astype(float)[:, None], comparison)
