"""The cells of a text file or a workbook, as rows of text."""

from collections.abc import Sequence
from typing import NamedTuple


class Row(NamedTuple):
    """A row of cells."""

    number: int
    """As a spreadsheet shows it, counting from 1 and counting blank rows."""
    cells: list[str]


class Worksheet(NamedTuple):
    """A workbook's bytes, and the name of one of its sheets."""

    content: bytes
    name: str


class Grid(NamedTuple):
    """Everything that is written in a file: titles, headings, data and footnotes."""

    rows: list[Row]
    separator: str | None = None
    decimal: str | None = None
    """The decimal mark, where the cells are known to use one."""
    worksheet: Worksheet | None = None
    empty_rows: Sequence[int] = ()
    """The numbers of the rows that have separators, or a workbook's cells, but nothing in them."""


def is_blank(cells: list[str]) -> bool:
    """Whether a row holds nothing but spaces."""
    return not any(map(str.strip, cells))
