"""Counting the ones that many queries share with many yes/no rows, 256 rows at a time.

The rows are turned so that one vector, a *slice*, holds one column of them all. A query's counts
are the sum of the slices in which it has a 1. That sum is kept in binary, a vector for each digit,
so a few logical operations add a column for every row. The query's zeros cost nothing.

Carry-save adders as in Muła, Kurz and Lemire (2018), The Computer Journal 61, 111-120.
"""

import numpy as np

from dendria._jit import inline, subroutine
from dendria._jit.lanes import LANES, Lanes, count_ones, first_lane, low_half, to_float
from dendria._jit.memory import load, stack_array, store, unsigned
from dendria._types import Array, Floats, Ints

_PANELS = 32  # a slice has a 32-bit integer in each lane, with a bit for each panel
_WORDS = 16  # the slices of so many words stay in the first-level cache
_COLUMNS = 64 * _WORDS
_BLANK = _COLUMNS  # the number of a slice of zeros
_SLICE_CELLS = (_COLUMNS + 1) * LANES

_DIGITS = 8
_DIGIT_CELLS = _DIGITS * LANES
_AT_ONCE = 8
_MOST_ADDENDS = 2**_DIGITS - _AT_ONCE
_LIST_ROOM = _COLUMNS + _AT_ONCE

# Where slices begin to beat counting the bits of each word.
_FEWEST_ROWS, _FEWEST_QUERIES, _ONES_PER_WORD = 1000, 8, 24


def slicing_pays(rows: Floats) -> bool:
    """Whether rows are many, long and mostly 0. Each is its number of ones and then its words."""
    n_words = rows.shape[1] - 1
    return len(rows) >= _FEWEST_ROWS and rows[:, 0].mean() < _ONES_PER_WORD * (n_words - 2)


@subroutine
def count_shared_ones(queries: Floats, panels: Floats, out: Floats) -> bool:
    """A `HeadStart`: the ones that each query shares with each row, unless the block is small."""
    if len(queries) < _FEWEST_QUERIES or len(panels) < _PANELS // 2:
        return False
    slices = stack_array(_SLICE_CELLS, np.int32).reshape(_COLUMNS + 1, LANES)
    ones = stack_array(_LIST_ROOM, np.uint32)
    digits = stack_array(_DIGIT_CELLS, np.int32).reshape(_DIGITS, LANES)
    store(slices, (_BLANK, 0), 0)
    for first in range(0, len(panels), _PANELS):
        some = panels.view(np.int64)[first : first + _PANELS]
        for word in range(1, queries.shape[1], _WORDS):
            _fill_slices(some, word, slices)
            for number, query in enumerate(queries.view(np.int64)):
                n_ones = _list_ones(query[word : word + _WORDS], ones)
                for start in range(0, max(n_ones, 1), _MOST_ADDENDS):
                    _sum_slices(slices, ones[start : min(start + _MOST_ADDENDS, n_ones)], digits)
                    is_first = word == 1 and start == 0
                    _add_as_floats(digits, len(some), is_first, out[number][first * LANES :])
    return True


@inline
def _swap_corners(lines: Array, n_lines: int, side: int) -> None:
    """In each square of twice this side, swap the two quarters that are off the diagonal."""
    mask = (2**32 - 1) // ((1 << side) + 1)
    for top in range(0, n_lines, 2 * side):
        for line in range(top, top + side):
            upper, lower = load(lines, (line, 0)), load(lines, (line + side, 0))
            change = ((upper >> side) ^ lower) & mask
            store(lines, (line, 0), upper ^ (change << side))
            store(lines, (line + side, 0), lower ^ change)


@inline
def _transpose_bytes(lines: Array, n_lines: int) -> None:
    """Transpose the 8 × 8 bits that each byte makes up with the same byte of 7 more lines."""
    _swap_corners(lines, n_lines, 4)
    _swap_corners(lines, n_lines, 2)
    _swap_corners(lines, n_lines, 1)


@inline
def _fill_slices(panels: Ints, first_word: int, slices: Array) -> None:
    for word in range(first_word, min(first_word + _WORDS, panels.shape[1])):
        lines = slices[64 * (word - first_word) :]
        for panel in range(_PANELS):
            words = load(panels, (min(panel, len(panels) - 1), word, 0))
            store(lines, (panel, 0), low_half(words))
            store(lines, (_PANELS + panel, 0), low_half(words >> 32))
        _swap_corners(lines, 64, 16)
        _swap_corners(lines, 64, 8)
        _transpose_bytes(lines, 64)


@inline
def _list_ones(words: Ints, columns: Array) -> int:
    """List the columns that hold a 1, then blanks to fill a step. Return the length."""
    count = 0
    for number, word in enumerate(words):
        stop = count + count_ones(word)
        # Whole steps overshoot, but spare the processor a guess at each bit.
        for start in range(count, max(stop, count + 1), _AT_ONCE):
            for step in range(_AT_ONCE):
                columns[unsigned(start + step)] = 64 * number + first_lane(word)
                word &= word - 1
        count = stop
    store(columns, count, _BLANK)
    return (count + _AT_ONCE - 1) // _AT_ONCE * _AT_ONCE


@inline
def _full_add(digit: Lanes, first: Lanes, second: Lanes) -> tuple[Lanes, Lanes]:
    """The new digit and the carry."""
    either = first ^ second
    return digit ^ either, (first & second) | (digit & either)


@inline
def _add_four(ones: Lanes, twos: Lanes, slices: Array, columns: Array, at: int) -> Lanes:
    """The two lowest digits after four more slices, and the carry."""
    ones, first = _full_add(
        ones, _slice_at(slices, columns, at), _slice_at(slices, columns, at + 1)
    )
    ones, second = _full_add(
        ones, _slice_at(slices, columns, at + 2), _slice_at(slices, columns, at + 3)
    )
    twos, carry = _full_add(twos, first, second)
    return ones, twos, carry


@inline
def _slice_at(slices: Array, columns: Array, place: int) -> Lanes:
    return load(slices, (columns[unsigned(place)], 0))


@inline
def _sum_slices(slices: Array, columns: Array, digits: Array) -> None:
    """Set the binary digits of the sum of the listed slices."""
    ones = twos = fours = load(slices, (_BLANK, 0))
    for place in range(3, _DIGITS):
        store(digits, (place, 0), 0)
    for at in range(0, len(columns), _AT_ONCE):
        ones, twos, first = _add_four(ones, twos, slices, columns, at)
        ones, twos, second = _add_four(ones, twos, slices, columns, at + 4)
        fours, carry = _full_add(fours, first, second)
        for place in range(3, _DIGITS):
            digit = load(digits, (place, 0))
            store(digits, (place, 0), digit ^ carry)
            carry &= digit
    store(digits, (0, 0), ones)
    store(digits, (1, 0), twos)
    store(digits, (2, 0), fours)


@inline
def _add_as_floats(digits: Array, n_panels: int, is_first: bool, out: Floats) -> None:
    _transpose_bytes(digits, _DIGITS)  # now each byte is a count
    for panel in range(n_panels):
        counts = to_float((load(digits, (panel & 7, 0)) >> (panel & ~7)) & 255)
        store(out, panel * LANES, counts if is_first else load(out, panel * LANES) + counts)
