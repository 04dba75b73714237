"""A user's own function of two rows as a measure: the slow path.

Compiled algorithms call back into Python for each block, so they need no stored matrix here either.
"""

import ctypes
import functools
import math
import numbers
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._jit import inline
from dendria._jit.lanes import LANES
from dendria._jit.memory import array_at
from dendria._measures.blocks import BLOCK_ARGUMENTS, Comparer, compare, compile_block
from dendria._measures.measure import Comparison, Encoded
from dendria._measures.ordering import canonical_order
from dendria._types import Floats, Ids, Ints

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


def _floats_at(address: int, *shape: int) -> Floats:
    return np.ctypeslib.as_array(ctypes.cast(address, ctypes.POINTER(ctypes.c_double)), shape)


class _Caller:
    """A block function that calls the user's, from one thread at a time."""

    def __init__(
        self, function: Callable[[Floats, Floats], Any], rows: Floats, ids: Ids, state: Ints
    ) -> None:
        self.function, self.rows, self.ids, self.state = function, rows, ids, state
        self.rows.flags.writeable = False
        self.failures: list[BaseException] = []
        self.lock = threading.Lock()
        self.callback, self.address = _BlockFunction(self.fill), _guard().address
        state[_CALLBACK] = ctypes.cast(self.callback, ctypes.c_void_p).value or 0

    def __reduce__(self) -> tuple[Any, ...]:
        return _Caller, (self.function, self.rows, self.ids, self.state)

    def raise_failure(self) -> None:
        if self.failures:
            raise self.failures[0]
        if self.state[_FAILED]:  # ctypes swallows a Ctrl-C that strikes as `fill` is entered
            raise KeyboardInterrupt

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

    def fill(self, _: int, queries: int, panels: int, out: int, *sizes: int) -> None:
        n_queries, n_panels, _, stride = sizes
        n_others = n_panels * LANES
        try:
            with self.lock:
                others = _floats_at(panels, n_others).astype(int).tolist()
                for number, query in enumerate(_floats_at(queries, n_queries).astype(int).tolist()):
                    if self.failures or self.state[_FAILED]:
                        return
                    found = {other: self.distance(query, other) for other in dict.fromkeys(others)}
                    row = _floats_at(out + 8 * number * stride, n_others)
                    row[:] = [found[other] for other in others]
        except BaseException as failure:
            self.failures.append(failure)


def encode_for_function(
    function: Callable[[Floats, Floats], Any], rows: Floats, ids: Ids
) -> Encoded:
    """Encode each row as its place in the canonical order."""
    order, _ = canonical_order(rows)
    caller = _Caller(function, rows[order], [ids[row] for row in order], np.zeros(2, np.int64))
    name = getattr(function, "__name__", "function")
    comparison = Comparison(
        name, caller, caller.state, _CALL_COST, raise_failure=caller.raise_failure
    )
    return Encoded(np.argsort(order).astype(float)[:, None], comparison)
