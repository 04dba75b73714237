"""A table as its source holds it, before any cell is given a meaning."""

import dataclasses
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._messages import Listing
from dendria._table.cells import cell_text, plain_numbers, spelling
from dendria._table.coded import CodedTexts
from dendria._table.column import Declared
from dendria._table.grid import Worksheet
from dendria._types import Array, Floats, Ids, Ints

_SPREAD_CELLS = 1000


@dataclass(frozen=True)
class Field:
    """One column of the source: an array of numbers, or the text of each cell."""

    name: Hashable
    cells: Array | Sequence[str]
    row_numbers: Sequence[int]
    """How messages count the rows: from the top of a file, or from 0 in memory."""
    declared: Declared | None = None
    """The kind that the source itself gives it, as an ordered category does."""
    is_index: bool = False
    """Whether the source says that it names the rows."""
    place: int = 0
    """Its column in a text file or a workbook, from 0."""

    def texts(self) -> Sequence[str]:
        """Every cell as text."""
        if isinstance(self.cells, np.ndarray):
            return [cell_text(cell) for cell in self.cells.tolist()]
        return self.cells

    @cached_property
    def distinct(self) -> tuple[list[str], Ints]:
        """The different cells as text, and which of them each row holds."""
        if isinstance(self.cells, CodedTexts):
            return self.cells.distinct
        if isinstance(self.cells, np.ndarray):
            numbers, which = np.unique(self.cells, return_inverse=True)
            return [cell_text(number) for number in numbers], which
        place = {text: number for number, text in enumerate(dict.fromkeys(self.cells))}
        return list(place), np.fromiter(map(place.__getitem__, self.cells), np.int64)

    @cached_property
    def spread(self) -> list[str]:
        """A sample of the filled cells, from top to bottom."""
        filled = list(filter(None, self.texts()))
        return filled[:: max(1, len(filled) // _SPREAD_CELLS)]

    @property
    def plain(self) -> Floats | None:
        """The cells as numbers, if each is blank or written as programs write numbers."""
        if isinstance(self.cells, np.ndarray):
            return self.cells.astype(np.float64, copy=False)
        return self._parsed

    @cached_property
    def _parsed(self) -> Floats | None:
        return plain_numbers(self.texts())

    def locate(self, text: str) -> dict[str, Any]:
        """The `row`, `column` and `cell` for an error about the first cell that holds `text`."""
        wanted = spelling(text)
        row = next(row for row, cell in enumerate(self.texts()) if spelling(cell) == wanted)
        return {"row": self.row_numbers[row], "column": self.name, "cell": text.strip()[:60]}


@dataclass(frozen=True)
class Conventions:
    """How the cells of one source are written. None leaves a choice to the cells themselves."""

    decimal: str | None = None
    likely_decimal: str | None = "."
    """What the source as a whole suggests, for a column in which 1,234 could be read both ways."""
    day_first: bool | None = None
    missing_marks: Collection[str] | None = None


@dataclass(frozen=True)
class Sheet:
    """All the columns of a source, measured or not."""

    fields: Sequence[Field]
    has_names: bool
    conventions: Conventions = dataclasses.field(default_factory=Conventions)
    index: Ids | None = None
    """Row names that come with the source, as a pandas index does."""
    untyped: bool = False
    """Whether it is a text file or a workbook, which cannot say that a column is a quantity."""
    separator: str | None = None
    worksheet: Worksheet | None = None

    def __len__(self) -> int:
        return len(self.fields[0].cells)

    def find(self, wanted: Hashable) -> Field:
        """The column of this name. The name may be typed as text, and in any letter case."""
        if isinstance(wanted, Hashable) and wanted in self._by_name:
            return self._by_name[wanted]
        if len(matches := self._by_loose_name.get(loose_name(wanted), [])) == 1:
            return matches[0]
        raise InputError(
            "no_such_column",
            "There is no column {column!r}. The columns are {names}. Correct the name, or add "
            "that column.",
            column=wanted,
            names=quoted(field.name for field in self.fields),
        )

    @cached_property
    def _by_name(self) -> dict[Hashable, Field]:
        return {field.name: field for field in self.fields}

    @cached_property
    def _by_loose_name(self) -> dict[str, list[Field]]:
        found: dict[str, list[Field]] = {}
        for field in self.fields:
            found.setdefault(loose_name(field.name), []).append(field)
        return found

    def rows(self) -> Iterator[tuple[str, ...]]:
        """The text of each row."""
        return zip(*(field.texts() for field in self.fields), strict=True)


def quoted(items: Iterable[object], most: int = 12) -> Listing:
    """The first few items, in quotation marks, as a value of a message."""
    return Listing.of(list(items), most, quoted=True)


def loose_name(name: Hashable) -> str:
    """A heading without the case and the spacing that people vary."""
    return spelling(str(name)).casefold()
