"""The one loop that applies a formula to every pair of a block.

Every measure sees its rows as float64 arrays of one width. *Queries* are stored row by row. The
rows that they are compared with are stored as *panels*: `LANES` rows side by side, column by
column, so that one load fetches a column of them all. Vectorising across pairs, not along a row,
keeps each sum in column order: a distance is the same in whichever block it is computed.

A formula is compiled to a C function, and algorithms call that through its address. So each
algorithm is compiled once, not once for every measure.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, ParamSpec, TypeAlias, cast

import numpy as np
from numba import types

from dendria._jit import callback, inline, kernel
from dendria._jit.lanes import LANES, Lanes
from dendria._jit.memory import (
    array_at,
    call,
    halves,
    join,
    keep_order,
    load,
    repeat,
    spread,
    store,
)
from dendria._measures.cells import require_room_for_copy
from dendria._runtime.resources import run_tasks, spans
from dendria._types import Array, Floats

_Recipe = ParamSpec("_Recipe")

BLOCK_ARGUMENTS = 8

UNKNOWN_LENGTH = (2**56,)
"""The shape of an array that is known only by its address."""

CELLS_PER_COPY = 2**21
"""Rows are copied in pieces of this size, between which Ctrl-C acts."""

_CACHED_CELLS = 2**14  # panels that stay in the second-level cache while queries pass over them


class Comparer(NamedTuple):
    """A measure as kernels see it: the addresses of a block function and of its constants."""

    function: int
    constants: int


class Pairs(NamedTuple):
    """Four queries, each facing a panel: the 32 pairs that a formula computes at once."""

    queries: Floats
    panels: Floats
    query_numbers: tuple[int, int, int, int]
    panel_numbers: tuple[int, int, int, int]
    width: int
    constants: Floats
    pairwise: bool
    """Whether cells may be missing. It is fixed at compile time, so testing it is free."""
    out: Floats
    has_head_start: bool


Formula: TypeAlias = Callable[[Pairs], Lanes]

HeadStart: TypeAlias = Callable[[Floats, Floats, Floats], bool]
"""Given queries, panels and `out`, it may put there a part of the formula for the whole block."""


@inline
def compare(comparer: Comparer, queries: Floats, panels: Floats, out: Floats) -> None:
    """Set ``out[i, j]`` to the distance from query i to row j of the panels."""
    sizes = (len(queries), len(panels), queries.shape[1], out.shape[1])
    call(comparer.function, (comparer.constants, queries, panels, out) + sizes)  # noqa: RUF005


def compile_block(
    body: Callable[[int, Floats, Floats, Floats], None], *, allocates: bool = False
) -> Any:
    """Make ``body(address of the constants, queries, panels, out)`` a function for `compare`."""

    def block(
        constants: int,
        queries: int,
        panels: int,
        out: int,
        n_queries: int,
        n_panels: int,
        width: int,
        stride: int,
    ) -> None:
        body(
            constants,
            array_at(queries, (n_queries, width), np.float64),
            array_at(panels, (n_panels, width, LANES), np.float64),
            array_at(out, (n_queries, stride), np.float64),
        )

    block.__qualname__ = f"{body.__qualname__}_block"
    return callback(block, types.void(*[types.intp] * BLOCK_ARGUMENTS), allocates=allocates)


class _Block:
    """A compiled block function, which is pickled as the call that makes it."""

    def __init__(self, compiled: Any, maker: Callable[[], Any]) -> None:
        self.compiled, self.address, self.maker = compiled, compiled.address, maker

    def __reduce__(self) -> tuple[Any, ...]:
        return self.maker, ()


def block_maker(compiler: Callable[_Recipe, Any]) -> Callable[_Recipe, Any]:
    """Make each block function once in a process, from arguments that can be pickled."""

    @functools.cache
    @functools.wraps(compiler)
    def make(*recipe: Any, **named: Any) -> _Block:
        return _Block(compiler(*recipe, **named), functools.partial(make, *recipe, **named))

    return cast(Callable[_Recipe, Any], make)


@inline
def _quarter(pairs: Pairs, k: int, column: int) -> tuple[Lanes, Lanes]:
    x = repeat(pairs.queries, (pairs.query_numbers[k], column))
    return x, load(pairs.panels, (pairs.panel_numbers[k], column, 0))


@inline
def raw_cells(pairs: Pairs, column: int) -> tuple[Lanes, Lanes]:
    """Both sides' cells in one column, as they are stored."""
    (x0, y0), (x1, y1) = _quarter(pairs, 0, column), _quarter(pairs, 1, column)
    (x2, y2), (x3, y3) = _quarter(pairs, 2, column), _quarter(pairs, 3, column)
    return join(join(x0, x1), join(x2, x3)), join(join(y0, y1), join(y2, y3))


@inline
def fold(pairs: Pairs, step: Callable[..., Lanes], first_column: int = 0) -> Lanes:
    """Start at 0 and apply ``total = step(pairs, total, x, y)`` to each column in turn.

    This is a loop over `raw_cells`, but taken a panel at a time, which fits in 16 registers.
    """
    total0 = total1 = total2 = total3 = spread(0.0)
    for column in range(first_column, pairs.width):
        total0 = step(pairs, total0, *_quarter(pairs, 0, column))
        total1 = step(pairs, total1, *_quarter(pairs, 1, column))
        total2 = step(pairs, total2, *_quarter(pairs, 2, column))
        total3 = step(pairs, total3, *_quarter(pairs, 3, column))
        keep_order()
    return join(join(total0, total1), join(total2, total3))


@inline
def _place_in_out(pairs: Pairs, k: int) -> tuple[int, int]:
    return pairs.query_numbers[k], pairs.panel_numbers[k] * LANES


@inline
def head_start_of(pairs: Pairs) -> Lanes:
    """What the block function's `HeadStart` found for these pairs."""
    low = join(load(pairs.out, _place_in_out(pairs, 0)), load(pairs.out, _place_in_out(pairs, 1)))
    high = join(load(pairs.out, _place_in_out(pairs, 2)), load(pairs.out, _place_in_out(pairs, 3)))
    return join(low, high)


@inline
def _store_results(pairs: Pairs, distances: Lanes) -> None:
    low, high = halves(distances)
    parts = halves(low) + halves(high)
    for k in range(4):
        store(pairs.out, _place_in_out(pairs, k), parts[k])


@inline
def no_head_start(queries: Floats, panels: Floats, out: Floats) -> bool:
    """Leave all of the work to the formula."""
    return False


@block_maker
def block_function(
    formula: Formula, pairwise: bool = False, head_start: HeadStart = no_head_start
) -> Any:
    """Compile the loop around one formula."""

    def apply(constants_at: int, queries: Floats, panels: Floats, out: Floats) -> None:
        constants = array_at(constants_at, UNKNOWN_LENGTH, np.float64)
        (n_queries, width), n_panels = queries.shape, len(panels)
        shared = (width, constants, pairwise, out, head_start(queries, panels, out))
        in_fours = n_queries - n_queries % 4
        chunk = max(1, _CACHED_CELLS // (LANES * max(width, 1)))
        for start in range(0, n_panels, chunk):
            for q in range(0, in_fours, 4):
                for p in range(start, min(start + chunk, n_panels)):
                    pairs = Pairs(queries, panels, (q, q + 1, q + 2, q + 3), (p, p, p, p), *shared)
                    _store_results(pairs, formula(pairs))
        last = n_panels - 1
        for q in range(in_fours, n_queries):
            for p in range(0, n_panels, 4):
                four = (p, min(p + 1, last), min(p + 2, last), min(p + 3, last))
                pairs = Pairs(queries, panels, (q, q, q, q), four, *shared)
                _store_results(pairs, formula(pairs))

    # Numba names machine code and cache files after the function, and two modules may well have
    # formulas of one name.
    cells = "pairwise" if pairwise else "complete"
    module = formula.__module__.removeprefix("dendria._measures.").replace(".", "_")
    apply.__qualname__ = f"{module}_{formula.__name__}_{cells}_{head_start.__name__}"
    return compile_block(inline(apply))


@inline
def panels_for(n_rows: int) -> int:
    """How many panels hold this many rows."""
    return (n_rows + LANES - 1) // LANES


@inline
def put_row(panels: Floats, position: int, row: Floats) -> None:
    """Store a row in the panels."""
    for column in range(len(row)):
        panels[position // LANES, column, position % LANES] = row[column]


@kernel
def fill_panels(rows: Floats, members: Array, panels: Floats) -> None:
    """Store the listed rows as panels. Spare lanes repeat the last row, so all hold valid data."""
    for position in range(panels_for(len(members)) * LANES):
        put_row(panels, position, rows[members[min(position, len(members) - 1)]])


def aligned_empty(*shape: int) -> Floats:
    """An uninitialised array that starts on a cache line, so that no load straddles two."""
    size = functools.reduce(int.__mul__, shape)
    buffer = np.empty(size + LANES)
    skip = -buffer.__array_interface__["data"][0] // 8 % LANES
    return buffer[skip : skip + size].reshape(shape)


def make_panels(rows: Floats, members: Array, panels: Floats | None = None) -> Floats:
    """The listed rows as panels, which are new unless some are given."""
    if panels is None:
        require_room_for_copy(len(members) * rows.shape[1])
        panels = aligned_empty(panels_for(len(members)), rows.shape[1], LANES)
    if panels.size <= CELLS_PER_COPY:
        fill_panels(rows, members, panels)
        return panels
    run_tasks(
        lambda span: fill_panels(rows, members[slice(*span)], panels[span[0] // LANES :]),
        spans(0, len(members), LANES * (1 + CELLS_PER_COPY // panels[0].size)),
    )
    return panels
