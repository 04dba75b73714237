"""Sparse rows, compared by the same formulas as dense ones.

A column in which both rows have 0 adds nothing to those formulas. So a query and the rows that it
faces are laid out in a few dense columns: first the query's own, then whatever else each other row
has. The cost follows the number of stored cells, whatever the width of the matrix.
"""

import dataclasses
import functools
import itertools
from typing import Any

import numpy as np

from dendria._jit import allocating
from dendria._jit.lanes import LANES
from dendria._jit.memory import array_at
from dendria._measures.blocks import UNKNOWN_LENGTH, Comparer, compare, compile_block
from dendria._measures.measure import Comparison, Encoded, address_of
from dendria._types import Array, Floats

_FUNCTION, _CONSTANTS, _SPANS, _COLUMNS, _CELLS, _N_COLUMNS, _LONGEST = range(7)
_PANELS_AT_ONCE = 4
_CELL_COST = 30


@allocating
def _compare_sparse(header_at: int, queries: Floats, panels: Floats, out: Floats) -> None:
    header = array_at(header_at, UNKNOWN_LENGTH, np.int64)
    dense = Comparer(header[_FUNCTION], header[_CONSTANTS])
    spans = array_at(header[_SPANS], (UNKNOWN_LENGTH[0], 2), np.int64)
    columns = array_at(header[_COLUMNS], UNKNOWN_LENGTH, np.uint32)
    cells = array_at(header[_CELLS], UNKNOWN_LENGTH, np.float64)
    place_after = np.zeros(header[_N_COLUMNS], np.uint32)  # 0 where the query has no cell
    query = np.zeros(2 * header[_LONGEST] + 1)
    others = np.zeros(2 * header[_LONGEST] * _PANELS_AT_ONCE * LANES + 1)
    query_at, others_at = np.intp(query.ctypes.data), np.intp(others.ctypes.data)

    for number in range(len(queries)):
        start, stop = spans[int(queries[number, 0])]
        own, out_at = stop - start, np.intp(out[number].ctypes.data)
        query[:] = 0.0
        for place in range(own):
            query[place] = cells[start + place]
            place_after[columns[start + place]] = place + 1
        for first in range(0, len(panels), _PANELS_AT_ONCE):
            n_panels, longest = min(_PANELS_AT_ONCE, len(panels) - first), 0
            for row in range(n_panels * LANES):
                begin, end = spans[int(panels[first + row // LANES, 0, row % LANES])]
                longest = max(longest, end - begin)
            width = own + longest
            others[: n_panels * width * LANES] = 0.0
            for row in range(n_panels * LANES):
                begin, end = spans[int(panels[first + row // LANES, 0, row % LANES])]
                lane = (row // LANES * width - 1) * LANES + row % LANES
                for cell in range(np.uint64(begin), np.uint64(end)):
                    shared = np.int64(place_after[columns[cell]])
                    place = shared if shared else own + 1 + np.int64(cell) - begin
                    others[np.uint64(lane + place * LANES)] = cells[cell]
            compare(
                dense,
                array_at(query_at, (1, width), np.float64),
                array_at(others_at, (n_panels, width, LANES), np.float64),
                array_at(out_at + 8 * first * LANES, (1, n_panels * LANES), np.float64),
            )
        for cell in range(start, stop):
            place_after[columns[cell]] = 0
    query[0] = others[0]  # used only by address above, the arrays would be freed too early


@functools.cache
def _sparse_block() -> Any:
    return compile_block(_compare_sparse, allocates=True)


def encode_sparse(starts: Array, columns: Array, cells: Floats, dense: Comparison) -> Encoded:
    """Encode the arrays of a sparse matrix. A row becomes its rank among the distinct rows."""
    used, columns = np.unique(columns, return_inverse=True)
    columns = columns.astype(np.uint32)
    spans = list(itertools.pairwise(starts.tolist()))
    contents = [columns[a:b].tobytes() + cells[a:b].tobytes() for a, b in spans]
    span_of = dict(zip(contents, spans, strict=True))
    rank_of = {content: rank for rank, content in enumerate(sorted(span_of))}
    arrays = (np.array([span_of[content] for content in rank_of], np.int64), columns, cells)
    header = [*dense.comparer, *map(address_of, arrays), len(used), np.diff(starts).max()]
    comparison = dataclasses.replace(
        dense,
        block=_sparse_block(),
        constants=np.array(header, np.int64),
        cost=_CELL_COST * (1 + len(cells) / len(spans)),
        geometry=None,
        retained=(dense, arrays),
    )
    return Encoded(np.array([[rank_of[content]] for content in contents], float), comparison)
