"""Stored distances as a Space. A row is its number and its offset in the condensed form."""

import functools
from typing import Any

import numpy as np

from dendria._jit import inline
from dendria._jit.lanes import LANES
from dendria._jit.memory import array_at
from dendria._measures.blocks import UNKNOWN_LENGTH, compile_block
from dendria._measures.measure import Comparison, address_of
from dendria._space.space import Space
from dendria._space.tiles import row_offset
from dendria._types import Array, Floats, Ids

_NUMBER, _OFFSET = range(2)
_LOOKUP_COST = 40

STORED = "stored"


@functools.cache
def _lookup_block(dtype: type) -> Any:
    def look_up(constants_at: int, queries: Floats, panels: Floats, out: Floats) -> None:
        address = array_at(constants_at, (2,), np.int64)[0]
        unit = array_at(constants_at, (2,), np.float64)[1]
        condensed = array_at(address, UNKNOWN_LENGTH, dtype)
        for query in range(len(queries)):
            row, offset = int(queries[query, _NUMBER]), int(queries[query, _OFFSET])
            for panel in range(len(panels)):
                for lane in range(LANES):
                    other = int(panels[panel, _NUMBER, lane])
                    before = int(panels[panel, _OFFSET, lane]) + row
                    place = before if other < row else offset + other
                    found = 0.0 if other == row else np.float64(condensed[np.uint64(place)])
                    out[query, panel * LANES + lane] = (found * unit) ** 2 if unit else found

    look_up.__qualname__ = f"look_up_{dtype.__name__}"
    return compile_block(inline(look_up))


def stored_space(condensed: Array, ids: Ids, squared_after: float = 0.0) -> Space:
    """A Space of these distances; or, given a factor, of their squares after multiplying by it."""
    numbers = np.arange(len(ids))
    rows = np.column_stack([numbers, row_offset(numbers, len(ids))]).astype(float)
    constants = np.array([address_of(condensed), np.float64(squared_after).view(np.int64)])
    block = _lookup_block(condensed.dtype.type)
    return Space(rows, Comparison(STORED, block, constants, _LOOKUP_COST, retained=condensed), ids)
