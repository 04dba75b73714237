"""A user's own function of two rows as a measure: the slow path.

Compiled algorithms call back into Python for each block, so they need no stored matrix here either.
"""

import ctypes
import math
import numbers
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._jit.lanes import LANES
from dendria._measures.blocks import BLOCK_ARGUMENTS
from dendria._measures.measure import Comparison, Encoded
from dendria._measures.ordering import canonical_order
from dendria._types import Floats, Ids

_BlockFunction = ctypes.CFUNCTYPE(None, *[ctypes.c_ssize_t] * BLOCK_ARGUMENTS)
_CALL_COST = 50_000


def _floats_at(address: int, *shape: int) -> Floats:
    return np.ctypeslib.as_array(ctypes.cast(address, ctypes.POINTER(ctypes.c_double)), shape)


class _Caller:
    """A block function that calls the user's, from one thread at a time."""

    def __init__(
        self,
        function: Callable[[Floats, Floats], Any],
        rows: Floats,
        ids: Ids,
        failures: list[BaseException],
    ) -> None:
        self.function, self.rows, self.ids, self.failures = function, rows, ids, failures
        self.rows.flags.writeable = False
        self.lock = threading.Lock()
        self.callback = _BlockFunction(self.fill)
        self.address = ctypes.cast(self.callback, ctypes.c_void_p).value

    def __reduce__(self) -> tuple[Any, ...]:
        return _Caller, (self.function, self.rows, self.ids, self.failures)

    def distance(self, first: int, second: int) -> float:
        if first == second:
            return 0.0
        first, second = min(first, second), max(first, second)  # so that it is symmetric
        value = self.function(self.rows[first], self.rows[second])
        if not isinstance(value, numbers.Real | np.bool_) or not 0 <= float(value) < math.inf:
            raise InputError(
                f"The function gave {value!r} for rows {self.ids[first]!r} and "
                f"{self.ids[second]!r}. It must return a finite number from 0 up."
            )
        return float(value)

    def fill(self, _: int, queries: int, panels: int, out: int, *sizes: int) -> None:
        n_queries, n_panels, _, stride = sizes
        n_others = n_panels * LANES
        try:
            with self.lock:
                others = _floats_at(panels, n_others).astype(int).tolist()
                for number, query in enumerate(_floats_at(queries, n_queries).astype(int).tolist()):
                    row = _floats_at(out + 8 * number * stride, n_others)
                    if self.failures:
                        row[:] = 0  # lets the algorithm end quickly; the caller then raises
                        continue
                    found = {other: self.distance(query, other) for other in dict.fromkeys(others)}
                    row[:] = [found[other] for other in others]
        except BaseException as failure:
            self.failures.append(failure)
            self.fill(_, queries, panels, out, *sizes)


def encode_for_function(
    function: Callable[[Floats, Floats], Any], rows: Floats, ids: Ids
) -> Encoded:
    """Encode each row as its place in the canonical order."""
    order, _ = canonical_order(rows)
    caller = _Caller(function, rows[order], [ids[row] for row in order], [])
    name = getattr(function, "__name__", "function")
    comparison = Comparison(name, caller, np.zeros(1), _CALL_COST, failures=caller.failures)
    return Encoded(np.argsort(order).astype(float)[:, None], comparison)
