"""Worked steps, as text and as HTML."""

import dataclasses
import io
import textwrap

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from dendria._messages import in_words
from dendria._text.display import Block, Grid, Heading, Working, html_of, shown_cell
from dendria._text.wrapping import wrapped

_WIDTH = 100
_UNLIMITED = 10_000
_GUTTER = 3


@dataclasses.dataclass(frozen=True, repr=False)
class Explanation:
    """Worked steps, which print as text and render in notebooks. Get them from `explain`.

    Examples
    --------
    >>> import dendria as dn
    >>> steps = dn.explain([[1, 0, 0, 1, 1], [1, 1, 0, 1, 0]], pair=(0, 1), metric="jaccard")
    >>> "a/(a+b+c) = 2/(2+1+1) = 2/4 = 0.5" in str(steps)
    True
    """

    blocks: tuple[Block, ...]
    decimals: int = 4

    @property
    def tables(self) -> list[Grid]:
        """Each table in turn, with its ``headings`` and its unrounded ``rows``."""
        return [block for block in self.blocks if isinstance(block, Grid)]

    def _repr_html_(self) -> str:
        return html_of(self.blocks, self.decimals)

    def __repr__(self) -> str:
        return "\n\n".join(_block_text(block, self.decimals) for block in self.blocks)


def _block_text(block: Block, decimals: int) -> str:
    match block:
        case Heading(title, level):
            text = in_words(title)
            return f"{text}\n{('=' if level == 1 else '-') * min(cell_len(text), _WIDTH)}"
        case Working(lines):
            return textwrap.indent("\n".join(map(in_words, lines)), "    ")
        case Grid():
            return _grid_text(block, decimals)
    return wrapped(in_words(block), _WIDTH)


def _grid_text(grid: Grid, decimals: int) -> str:
    """A table that is too wide goes on below, under the same row names."""
    columns = [[shown_cell(heading, decimals)] for heading in grid.headings]
    for row, cells in enumerate(grid.rows):
        for place, cell in enumerate(cells):
            text = shown_cell(cell, decimals)
            columns[place].append(f"[{text}]" if (row, place) in grid.marked else text)
    widths = [max(map(cell_len, column)) + _GUTTER for column in columns]
    panels = [[0]]
    for place in range(1, len(columns)):
        if len(panels[-1]) > 1 and sum(widths[at] for at in [*panels[-1], place]) > _WIDTH:
            panels.append([0])
        panels[-1].append(place)
    return "\n\n".join(
        _aligned([columns[at] for at in panel], [grid.holds_numbers(at) for at in panel])
        for panel in panels
    )


def _aligned(columns: list[list[str]], to_right: list[bool]) -> str:
    headings = [
        Column(Text(column[0]), justify="right" if right else "left")
        for column, right in zip(columns, to_right, strict=True)
    ]
    table = Table(*headings, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in list(zip(*columns, strict=True))[1:]:
        if any(row[1:]):
            table.add_row(*map(Text, row))
    page = io.StringIO()
    Console(file=page, width=_UNLIMITED, color_system=None, force_jupyter=False).print(table)
    return "\n".join(f"    {line}".rstrip() for line in page.getvalue().splitlines())
