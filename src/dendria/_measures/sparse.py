"""Sparse rows, at a cost that follows the number of stored cells, whatever the matrix's width.

A column in which both rows have 0 adds nothing to the formulas for dense rows. So a query and the
rows that it faces are laid out in a few dense columns, first the query's own and then whatever else
each other row has, and go through those same formulas.

Sums of squares have a shortcut, |x|² + |y|² - 2·x·y, which touches shared columns only. It loses
digits where rows nearly coincide, and those pairs take the first way.
"""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from dendria._jit import allocating
from dendria._jit.lanes import LANES, minimum, multiply_add, sqrt, true_lanes, where
from dendria._jit.memory import array_at, load, signed, spread, store, unsigned
from dendria._measures.blocks import UNKNOWN_LENGTH, Comparer, block_maker, compare, compile_block
from dendria._measures.measure import Comparison, Encoded
from dendria._types import Array, Floats

# Places in the header, an array of addresses and sizes that serves as the constants.
_FUNCTION, _CONSTANTS, _SPANS, _COLUMNS, _CELLS, _SQUARES, _N_COLUMNS, _LONGEST = range(8)
_ROOTED, _HALVED = 8, 9

_NEARLY_EQUAL = 2.0**-8  # above this share of |x|² + |y|², the shortcut keeps 13 digits
_PANELS_AT_ONCE = 4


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
                for cell in range(unsigned(begin), unsigned(end)):
                    shared = signed(place_after[columns[cell]])
                    place = shared if shared else own + 1 + signed(cell) - begin
                    others[unsigned(lane + place * LANES)] = cells[cell]
            compare(
                dense,
                array_at(query_at, (1, width), np.float64),
                array_at(others_at, (n_panels, width, LANES), np.float64),
                array_at(out_at + 8 * first * LANES, (1, n_panels * LANES), np.float64),
            )
        for cell in range(start, stop):
            place_after[columns[cell]] = 0
    query[0] = others[0]  # used only by address above, the arrays would be freed too early


@allocating
def _compare_by_products(header_at: int, queries: Floats, panels: Floats, out: Floats) -> None:
    header = array_at(header_at, UNKNOWN_LENGTH, np.int64)
    careful = Comparer(header[_FUNCTION], header[_CONSTANTS])
    spans = array_at(header[_SPANS], (UNKNOWN_LENGTH[0], 2), np.int64)
    columns = array_at(header[_COLUMNS], UNKNOWN_LENGTH, np.uint32)
    cells = array_at(header[_CELLS], UNKNOWN_LENGTH, np.float64)
    squares = array_at(header[_SQUARES], UNKNOWN_LENGTH, np.float64)
    line_of = np.zeros(header[_N_COLUMNS], np.uint32)
    table = np.empty(
        (LANES * header[_LONGEST] + 1, LANES)
    )  # a line for each column, a lane each query
    products = np.empty(LANES)
    table[0] = 0.0
    for top in range(0, len(queries), LANES):
        n_queries, n_lines = min(LANES, len(queries) - top), 0
        for lane in range(n_queries):
            start, stop = spans[int(queries[top + lane, 0])]
            for cell in range(start, stop):
                if line_of[columns[cell]] == 0:
                    n_lines += 1
                    line_of[columns[cell]] = n_lines
                    store(table, (n_lines, 0), 0.0)
                table[line_of[columns[cell]], lane] = cells[cell]
        for other in range(len(panels) * LANES):
            start, stop = spans[int(panels[other >> 3, 0, other & 7])]
            totals = spread(0.0)
            for cell in range(unsigned(start), unsigned(stop)):
                totals = multiply_add(load(table, (line_of[columns[cell]], 0)), cells[cell], totals)
            store(products, 0, totals)
            for lane in range(n_queries):
                out[top + lane, other] = products[lane]
        for query in range(top, top + n_queries):
            start, stop = spans[int(queries[query, 0])]
            for cell in range(start, stop):
                line_of[columns[cell]] = 0
            for panel in range(len(panels)):
                for lane in range(LANES):
                    products[lane] = squares[int(panels[panel, 0, lane])]
                lengths = load(products, 0) + squares[int(queries[query, 0])]
                totals = lengths - 2.0 * load(out, (query, panel * LANES))
                values = sqrt(totals) if header[_ROOTED] else totals
                values = minimum(2.0, 0.5 * values) if header[_HALVED] else values
                near = totals < _NEARLY_EQUAL * lengths
                if true_lanes(near):
                    single = products.reshape(1, LANES)
                    compare(careful, queries[query : query + 1], panels[panel : panel + 1], single)
                    values = where(near, load(products, 0), values)
                store(out, (query, panel * LANES), values)


@block_maker
def _block(body: Callable[[int, Floats, Floats, Floats], None]) -> Any:
    return compile_block(body, allocates=True)


def encode_sparse(starts: Array, columns: Array, cells: Floats, dense: Comparison) -> Encoded:
    """Encode the arrays of a sparse matrix. A row becomes its rank among the distinct rows."""
    used, columns = np.unique(columns, return_inverse=True)
    columns = columns.astype(np.uint32)
    spans = list(itertools.pairwise(starts.tolist()))
    contents = [columns[a:b].tobytes() + cells[a:b].tobytes() for a, b in spans]
    span_of = dict(zip(contents, spans, strict=True))
    rank_of = {content: rank for rank, content in enumerate(sorted(span_of))}
    distinct = np.array([span_of[content] for content in rank_of], np.int64)
    with np.errstate(over="ignore", invalid="ignore"):
        squares = np.array([np.square(cells[a:b]).sum() for a, b in distinct.tolist()])
    arrays, sizes = (distinct, columns, cells, squares), (len(used), np.diff(starts).max())

    def layered(inner: Comparison, body: Any, cell_cost: float, *flags: bool) -> Comparison:
        cost = cell_cost * (1 + len(cells) / len(spans))
        return inner.within(_block(body), arrays, sizes + flags, cost=cost, geometry=None)

    comparison = layered(dense, _compare_sparse, 30)
    if (geometry := dense.geometry) and not dense.extreme:
        comparison = layered(
            comparison, _compare_by_products, 3, geometry.rooted, geometry.factor < 1
        )
    return Encoded(np.array([[rank_of[content]] for content in contents], float), comparison)
