"""A column of text, wherever it is held. Nothing here decides what a cell means."""

import decimal
import numbers
import re
from collections.abc import Iterator, Sequence, Set
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from dendria._messages import message
from dendria._runtime.progress import stage
from dendria._runtime.resources import run_tasks
from dendria._table.cells import cell_text, plain_numbers
from dendria._types import Array, Flags, Floats, Ints

Rows: TypeAlias = slice | Ints
"""Some of the rows, in their order and each once."""

READING = message("reading_table", "Reading")

_PLAIN_NUMBER = re.compile(r" *[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)? *")
_PROBE, _LONG = 32, 4000  # cells


class Texts:
    """Cells in a list of strings."""

    typed: Flags | None = None
    """Which cells arrived as numbers, if any did."""

    def __init__(self, cells: Any) -> None:
        self._cells = cells

    def __len__(self) -> int:
        return len(self._cells)

    def __iter__(self) -> Iterator[str]:
        return iter(self.tolist())

    def __getitem__(self, rows: Rows) -> "Texts":
        if isinstance(rows, slice):
            return type(self)(self._cells[rows])
        return type(self)([self._cells[row] for row in rows.tolist()])

    def tolist(self) -> Sequence[str]:
        """Every cell."""
        cells: Sequence[str] = self._cells
        return cells

    def contains(self, mark: str) -> bool:
        """Whether some cell that arrived as text has this in it."""
        return mark in "\0".join(self._strings)

    @property
    def _strings(self) -> Sequence[str]:
        return self.tolist()

    def rows_holding(self, words: Set[str]) -> list[int]:
        """The places of the cells that are one of these words."""
        if words.isdisjoint(self._strings):
            return []
        return [row for row, cell in enumerate(self) if cell in words]

    def blanks(self) -> Flags:
        """Which cells hold nothing but spaces."""
        return ~np.fromiter(map(bool, map(str.strip, self.tolist())), bool, len(self))

    @cached_property
    def distinct(self) -> tuple[list[str], Ints]:
        """The different cells in order of appearance, and which of them each row holds."""
        cells = self.tolist()
        place = {text: number for number, text in enumerate(dict.fromkeys(cells))}
        return list(place), np.fromiter(map(place.__getitem__, cells), np.int64, len(cells))

    @cached_property
    def numbers(self) -> Floats:
        """Each cell that is written as programs write numbers; NaN for any other."""
        values = plain_numbers(self._cells)
        return _numbers_among(self) if values is None else values


class MixedCells(Texts):
    """Python objects of several types, as in a workbook. A number keeps its value."""

    def tolist(self) -> Sequence[str]:
        """Every cell as text."""
        if len(self._strings) == len(self):
            return self._strings
        return [cell if type(cell) is str else cell_text(cell) for cell in self._cells]

    @cached_property
    def _strings(self) -> Sequence[str]:
        others = self._cells if not self.typed.any() else self[np.flatnonzero(~self.typed)]._cells
        return [cell for cell in others if type(cell) is str]

    def blanks(self) -> Flags:
        """See `Texts`."""
        found = np.zeros(len(self), bool)
        written = np.flatnonzero(~self.typed)
        found[written] = Texts(self[written].tolist()).blanks()
        return found

    @cached_property
    def typed(self) -> Flags:  # type: ignore[override]
        """See `Texts`."""
        present = set(map(type, self._cells))
        kinds = set(filter(is_number_type, present))
        if kinds == present or not kinds:
            return np.full(len(self), bool(kinds))
        return np.fromiter(map(kinds.__contains__, map(type, self._cells)), bool, len(self))

    @cached_property
    def numbers(self) -> Floats:
        """See `Texts`."""
        if self.typed.all():
            return np.array(self._cells, np.float64)
        if not self.typed.any():
            return _numbers_among(self)
        values, written = np.empty(len(self)), np.flatnonzero(~self.typed)
        values[self.typed] = list(compress(self._cells, self.typed.tolist()))
        values[written] = _numbers_among(self[written])
        return values


class ArrowTexts(Texts):
    """Cells in a chunked Arrow array of large strings, without nulls.

    Arrow's own conversions to and from NumPy import pandas, so the buffers are used instead. A
    cell's last byte settles most questions, and is far quicker to look at than the cell.
    """

    def __getitem__(self, rows: Rows) -> Texts:
        if isinstance(rows, slice):
            return ArrowTexts(self._cells[rows])
        import pyarrow as pa

        is_wanted = np.zeros(len(self), bool)
        is_wanted[rows] = True
        # Unlike `take`, a filter does not join the chunks first.
        mask = pa.Array.from_buffers(pa.bool_(), len(self), [None, _bits(is_wanted)])
        return ArrowTexts(self._cells.filter(mask))

    def tolist(self) -> Sequence[str]:
        """See `Texts`."""
        cells: list[str] = self._cells.to_pylist()
        return cells

    @cached_property
    def _chunks(self) -> list["_Chunk"]:
        chunks, row = [], 0
        for array in filter(len, self._cells.chunks):
            _, offsets, data = array.buffers()
            starts = np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
            text = np.frombuffer(data if data and data.size else b"\0", np.uint8)
            chunks.append(_Chunk(slice(row, row := row + len(array)), starts, text))
        return chunks

    @cached_property
    def _last_bytes(self) -> Array:
        """Zero for an empty cell."""
        last = np.empty(len(self), np.uint8)
        for rows, starts, text in self._chunks:
            np.multiply(text.take(starts[1:] - 1), starts[1:] != starts[:-1], out=last[rows])
        return last

    def contains(self, mark: str) -> bool:
        """See `Texts`."""
        wanted = mark.encode()
        pieces = (text[starts[0] : starts[-1]].tobytes() for _, starts, text in self._chunks)
        # One byte is found far more quickly than several.
        return any(wanted[:1] in piece and wanted in piece for piece in pieces)

    def rows_holding(self, words: Set[str]) -> list[int]:
        """See `Texts`."""
        endings = bytes({word.encode()[-1] for word in words})
        if not any(map(self._last_bytes.tobytes().__contains__, endings)):
            return []
        texts, which = self.distinct
        found = Texts(texts).rows_holding(words)
        return list(np.flatnonzero(np.isin(which, found)).tolist()) if found else []

    def blanks(self) -> Flags:
        """See `Texts`."""
        found: Flags = self._last_bytes.view(np.int8) <= ord(" ")  # beyond ASCII is negative
        if found.any():
            texts, which = self[rows := np.flatnonzero(found)].distinct
            found[rows] = Texts(texts).blanks()[which]
        return found

    @cached_property
    def distinct(self) -> tuple[list[str], Ints]:
        """See `Texts`."""
        if not len(self):
            return [], np.arange(0)
        coded = self._cells.dictionary_encode().chunks  # which share one dictionary
        which = np.concatenate([np.from_dlpack(chunk.indices) for chunk in coded], dtype=np.int64)
        return coded[-1].dictionary.to_pylist(), which

    @cached_property
    def numbers(self) -> Floats:
        """See `Texts`."""
        wanted = self._last_bytes - ord("0") < 10
        if not wanted.any():
            return _numbers_among(self)
        values = np.empty(len(self))

        def cast(chunk: _Chunk) -> None:
            values[chunk.rows] = chunk.floats(wanted[chunk.rows])

        try:
            if len(self) > _LONG:  # a long cast that fails is slow, so fail early
                self._chunks[0].floats(wanted[: min(_PROBE, self._chunks[0].rows.stop)])
            with stage(READING, 1):  # so that the tasks show no progress of their own
                run_tasks(cast, self._chunks)
        except ValueError:
            firsts = (text.take(starts[:-1], mode="clip") for _, starts, text in self._chunks)
            are_words = all((first > ord("9")).all() for first in firsts)
            return _no_numbers(len(self)) if are_words else _numbers_among(self)
        if not wanted.all():
            others = np.flatnonzero(~wanted)
            values[others] = _numbers_among(self[others])
        return values


class _Chunk(NamedTuple):
    """Some consecutive cells of `ArrowTexts`."""

    rows: slice
    starts: Ints
    """Where each cell starts in `text`, and where the last ends."""
    text: Array

    def floats(self, wanted: Flags) -> Floats:
        """A number for each flag, or ValueError. It is arbitrary where the flag is false."""
        import pyarrow as pa

        buffers = [_bits(wanted), pa.py_buffer(self.starts), pa.py_buffer(self.text)]
        cells = pa.Array.from_buffers(pa.large_string(), len(wanted), buffers)
        return np.frombuffer(cells.cast(pa.float64()).buffers()[1], np.float64, len(wanted))


def _bits(flags: Flags) -> Any:
    import pyarrow as pa

    return pa.py_buffer(np.packbits(flags, bitorder="little"))


Cells: TypeAlias = Array | Texts
"""A column: numbers, True/False or moments in an array, an embedding in a matrix, or else text."""


def is_number_type(kind: type) -> bool:
    """Whether objects of a type are numbers. True and False are not."""
    return kind is not bool and issubclass(kind, numbers.Real | decimal.Decimal)


def cells_of(values: Sequence[object]) -> Cells:
    """Python objects as a column. None is a missing cell."""
    kinds = set(map(type, values))
    if kinds == {str}:
        return Texts(values)
    filled = kinds - {type(None)}
    if filled == {str}:
        return Texts([value or "" for value in values])
    if bool not in filled and all(issubclass(kind, numbers.Real) for kind in filled):
        exact = all(issubclass(kind, numbers.Integral) for kind in kinds)
        cells = np.array(values, dtype=None if exact else np.float64)
        if cells.dtype.kind != "O":
            return cells
    return MixedCells(values)


def texts_of(cells: Cells) -> Sequence[str]:
    """Every cell as text."""
    if isinstance(cells, Texts):
        return cells.tolist()
    # A narrow float is spelled with its own few digits.
    return [*map(cell_text, cells if cells.dtype.char in "ef" else cells.tolist())]


def _numbers_among(cells: Texts) -> Floats:
    texts, which = cells.distinct
    value_of = {text: float(text) for text in filter(_PLAIN_NUMBER.fullmatch, texts)}
    if not value_of:
        return _no_numbers(len(cells))
    return np.array([value_of.get(text, np.nan) for text in texts])[which]


def _no_numbers(n_cells: int) -> Floats:
    return np.broadcast_to(np.nan, n_cells)  # which takes no memory
