"""Stored distances as a Space. A row is its number and its offset in the condensed form."""

import functools
import math
from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._jit import inline
from dendria._jit.lanes import LANES, bits_of, where
from dendria._jit.memory import array_at, load, stack_array, store, unsigned
from dendria._measures.blocks import UNKNOWN_LENGTH, compile_block
from dendria._measures.measure import Comparison
from dendria._runtime.resources import run_tasks, spans
from dendria._space.space import Space
from dendria._space.tiles import row_offset
from dendria._types import Array, Floats, Ids

_NUMBER, _OFFSET = range(2)
_LOOKUP_COST = 80
_CELLS_PER_SCAN = 2**23
_CHUNK = 32  # panels
_CHUNK_CELLS = _CHUNK * LANES
_WHOLE, _WHOLE_BITS = (
    2.0**52,
    0x433 << 52,
)  # added to a whole number, it leaves that in the low bits

STORED = "stored"


@functools.cache
def _lookup_block(dtype: Any) -> Any:
    item = dtype.type

    def look_up(condensed_at: int, queries: Floats, panels: Floats, out: Floats) -> None:
        condensed = array_at(condensed_at, UNKNOWN_LENGTH, item)
        places = stack_array(_CHUNK_CELLS, np.int64)
        for first in range(0, len(panels), _CHUNK):
            n_panels = min(_CHUNK, len(panels) - first)
            for query in range(len(queries)):
                row, offset = queries[query, _NUMBER], queries[query, _OFFSET]
                for panel in range(first, first + n_panels):
                    others, offsets = (
                        load(panels, (panel, _NUMBER, 0)),
                        load(panels, (panel, _OFFSET, 0)),
                    )
                    place = where(others < row, offsets + row, offset + others)
                    place = where(others == row, 0.0, place)
                    store(places, (panel - first) * LANES, bits_of(place + _WHOLE) - _WHOLE_BITS)
                # Nothing but loads in this loop, so that many of them wait on memory at once.
                found = out[query, first * LANES :]
                for at in range(n_panels * LANES):
                    found[at] = condensed[unsigned(places[at])]
                for panel in range(first, first + n_panels):
                    itself = load(panels, (panel, _NUMBER, 0)) == row
                    store(
                        out,
                        (query, panel * LANES),
                        where(itself, 0.0, load(out, (query, panel * LANES))),
                    )

    look_up.__qualname__ = f"look_up_{dtype.name}"
    return compile_block(inline(look_up))


def _largest(condensed: Array) -> float:
    parts = spans(0, len(condensed), _CELLS_PER_SCAN)  # it may be a file, and Ctrl-C must act
    return float(max(run_tasks(lambda span: condensed[slice(*span)].max(), parts), default=0))


def stored_space(condensed: Array, ids: Ids, euclidean: bool = True) -> Space:
    """The Space of some condensed distances."""
    # Compiled code reads them by address, without any check.
    is_floats = condensed.dtype in (np.float32, np.float64) and condensed.flags.c_contiguous
    if not is_floats or condensed.shape != (math.comb(len(ids), 2),):
        raise InputError(
            "bare_distances", "Make Distances with distances, from_square or from_condensed."
        )
    numbers = np.arange(len(ids))
    rows = np.column_stack([numbers, row_offset(numbers, len(ids))]).astype(float)
    comparison = Comparison(
        STORED,
        _lookup_block(condensed.dtype),
        condensed if len(condensed) else np.zeros(1, condensed.dtype),  # one cell is always read
        _LOOKUP_COST,
        euclidean=euclidean,
        magnitude=lambda: _largest(condensed),
        travels=False,
    )
    return Space(rows, comparison, ids)
