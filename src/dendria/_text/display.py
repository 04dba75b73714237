"""Numbers and lists in words, and results as HTML for notebooks. All that goes in is plain text."""

import html
import numbers
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

MOST_SHOWN = 20
"""The rows and the columns of an excerpt."""

_LONGEST_CELL = 200
_LONGEST_SUMMARY = 600
_MARKED = "font-weight:bold;background:#f0c00055"  # translucent, so it suits dark themes too


class Heading(NamedTuple):
    """A title; level 1 is the largest."""

    text: str
    level: int = 1


class Working(NamedTuple):
    """Lines that keep their layout, such as formulas."""

    lines: Sequence[str]


class Grid(NamedTuple):
    """A table whose first column names its rows."""

    headings: Sequence[object]
    rows: Sequence[Sequence[object]]
    marked: Collection[tuple[int, int]] = ()
    """The row and the column of each cell that should catch the eye."""

    def holds_numbers(self, column: int) -> bool:
        """Whether a column is best aligned to the right."""
        return column > 0 and any(isinstance(row[column], numbers.Real) for row in self.rows)


Block: TypeAlias = str | Heading | Working | Grid


def number_text(number: float, decimals: int = 4) -> str:
    """A number with so many decimals; fewer if it needs no more, and more if it would vanish."""
    if abs(number) >= 1e12 or 0 < abs(number) < 10.0**-decimals:
        return f"{number:.{max(decimals, 1)}g}"
    text = f"{number + 0.0:.{decimals}f}"
    is_exact = abs(float(text) - number) <= 1e-14 * abs(number)
    return text.rstrip("0").rstrip(".") if is_exact and "." in text else text


def counted(count: int, noun: str) -> str:
    """A count with its noun.

    Examples
    --------
    >>> counted(1, "row"), counted(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(names: Sequence[object], most: int, separator: str = ", ") -> str:
    """The start of a list, and how much of it is left out.

    Examples
    --------
    >>> first_few("abcde", 2)
    'a, b and 3 more'
    """
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return separator.join(map(str, names[:most])) + more


def shown_cell(cell: object, decimals: int = 4) -> str:
    """A cell of a `Grid` as text. None and NaN are blank."""
    if isinstance(cell, numbers.Real) and not isinstance(cell, numbers.Integral):
        return number_text(float(cell), decimals) if cell == cell else ""
    return "" if cell is None else _clipped(str(cell), _LONGEST_CELL)


def html_of(blocks: Iterable[Block], decimals: int = 4) -> str:
    """The blocks, one below the other."""
    body = "\n".join(_block_html(block, decimals) for block in blocks)
    # The classes keep MathJax from reading "$5 to $9" as a formula.
    return f'<div class="dendria tex2jax_ignore mathjax_ignore">\n{body}\n</div>'


def summary_of(result: object) -> str:
    """A result's one-line ``repr``, as a sentence."""
    return _clipped(repr(result).removeprefix("<").removesuffix(">"), _LONGEST_SUMMARY)


def excerpt(
    corner: str, ids: Sequence[Any], headings: Sequence[Any], cell: Callable[[int, int], object]
) -> list[Block]:
    """The top left of a table of any size. Only the cells that are shown are asked for."""
    rows, columns = range(len(ids))[:MOST_SHOWN], range(len(headings))[:MOST_SHOWN]
    grid = Grid(
        [corner, *(str(headings[column]) for column in columns)],
        [[str(ids[row]), *(cell(row, column) for column in columns)] for row in rows],
    )
    left_out = {"rows": len(ids) - len(rows), "columns": len(headings) - len(columns)}
    more = " and ".join(f"{count:,} more {what}" for what, count in left_out.items() if count)
    return [grid, f"… and {more}"] if more else [grid]


def excerpt_of_columns(corner: str, ids: Any, columns: Mapping[str, Any]) -> list[Block]:
    """The top of a table that is held as one sequence for each heading."""
    cells = list(columns.values())
    return excerpt(corner, ids, list(columns), lambda row, column: cells[column][row])


def _clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _block_html(block: Block, decimals: int) -> str:
    match block:
        case Heading(text, level):
            return f"<h{level + 2}>{html.escape(text)}</h{level + 2}>"
        case Working(lines):
            return "<pre>" + html.escape("\n".join(lines)) + "</pre>"
        case Grid():
            return _grid_html(block, decimals)
    return f"<p>{html.escape(block)}</p>"


def _grid_html(grid: Grid, decimals: int) -> str:
    sides = ["right" if grid.holds_numbers(c) else "left" for c in range(len(grid.headings))]

    def line(row: int, cells: Sequence[object]) -> str:
        parts = []
        for column, cell in enumerate(cells):
            tag = "th" if row < 0 or column == 0 else "td"
            style = f"text-align:{sides[column]}" + f";{_MARKED}" * ((row, column) in grid.marked)
            text = html.escape(shown_cell(cell, decimals))
            parts.append(f'<{tag} style="{style}">{text}</{tag}>')
        return f"<tr>{''.join(parts)}</tr>"

    body = "\n".join(line(row, cells) for row, cells in enumerate(grid.rows))
    return f"<table><thead>{line(-1, grid.headings)}</thead><tbody>\n{body}\n</tbody></table>"
