"""A canonical order of rows, which makes results independent of the order they came in.

Rows are sorted by their first column, then their second, and so on. Cells are compared as bit
patterns, arranged to order like the numbers that they stand for, so packed bits and NaN sort too.
"""

import numpy as np

from dendria._jit import inline, kernel
from dendria._jit.lanes import first_lane
from dendria._jit.memory import signed, unsigned
from dendria._types import Flags, Floats, Ints

_MOST_KEY_COLUMNS = 16  # each takes two passes over the rows


@inline
def _ascending(bits: int) -> int:
    return bits ^ ((bits >> 63) & (2**63 - 1))


@inline
def _varying_bits(cells: Ints, column: int) -> tuple[int, int, int]:
    """A column's least cell, and the lowest and the highest bit in which others rise above it."""
    least = greatest = _ascending(cells[0, column])
    differing = 0
    for row in range(len(cells)):
        cell = _ascending(cells[row, column])
        differing |= cell ^ least
        least, greatest = min(least, cell), max(greatest, cell)
    span, top = unsigned(greatest - least), 0
    while span:
        span, top = span >> unsigned(1), top + 1
    return least, first_lane(differing) if differing else 0, top


@kernel
def _pack_keys(cells: Ints, number_bits: int, keys: Ints) -> None:
    """Join the leading bits of each row with its number. Few levels leave room for more columns."""
    free = 63
    for row in range(len(cells)):
        keys[row] = row
    for column in range(min(cells.shape[1], _MOST_KEY_COLUMNS)):
        least, bottom, top = _varying_bits(cells, column)
        n_bits = min(top - bottom, free - number_bits)
        free -= n_bits
        for row in range(len(cells)):
            rise = unsigned(_ascending(cells[row, column]) - least)
            keys[row] |= signed(rise >> unsigned(top - n_bits)) << free
        if free == number_bits:
            break


@inline
def _difference(cells: Ints, first: int, second: int) -> int:
    """Below 0 if the first row sorts earlier, above 0 if the second does, and 0 if equal."""
    for column in range(cells.shape[1]):
        if cells[first, column] != cells[second, column]:
            return -1 if _ascending(cells[first, column]) < _ascending(cells[second, column]) else 1
    return 0


@inline
def _merge_sort(cells: Ints, order: Ints, spare: Ints, start: int, stop: int) -> None:
    length = 1
    while length < stop - start:
        for first in range(start, stop - length, 2 * length):
            middle, end = first + length, min(first + 2 * length, stop)
            if _difference(cells, order[middle - 1], order[middle]) <= 0:
                continue
            for place in range(first, middle):
                spare[place] = order[place]
            left, right = first, middle
            while left < middle:
                place = left + right - middle
                if right < end and _difference(cells, order[right], spare[left]) < 0:
                    order[place] = order[right]
                    right += 1
                else:
                    order[place] = spare[left]
                    left += 1
        length *= 2


@kernel
def _finish_order(cells: Ints, keys: Ints, number_bits: int, order: Ints, repeats: Flags) -> None:
    """Sort each run of rows whose keys begin alike, and flag rows that equal the one before."""
    start = 0
    for place in range(len(keys)):
        order[place] = keys[place] & ((1 << number_bits) - 1)
        stop = place + 1
        if stop == len(keys) or keys[stop] >> number_bits != keys[place] >> number_bits:
            _merge_sort(cells, order, keys, start, stop)  # these keys have served
            for later in range(start + 1, stop):
                repeats[later] = _difference(cells, order[later - 1], order[later]) == 0
            start = stop


def canonical_order(rows: Floats) -> tuple[Ints, Flags]:
    """The row numbers in sorted order, and for each place whether it repeats the row before."""
    cells, number_bits = rows.view(np.int64), len(rows).bit_length()
    keys, order = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    repeats = np.zeros(len(rows), bool)
    _pack_keys(cells, number_bits, keys)
    keys.sort()  # sorting plain integers is several times faster than argsort
    _finish_order(cells, keys, number_bits, order, repeats)
    return order, repeats
