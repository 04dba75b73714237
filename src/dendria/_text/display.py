"""Numbers and lists in words, and results as HTML for notebooks. All that goes in is plain text."""

import html
import numbers
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from dendria._messages import Message, in_words, message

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


def percent(share: float) -> str:
    """A share that is never rounded to none or all.

    Examples
    --------
    >>> [percent(share) for share in (0, 0.001, 0.25, 0.999, 1)]
    ['0%', '<1%', '25%', '>99%', '100%']
    """
    if 0 < share < 0.01:
        return "<1%"
    return ">99%" if 0.99 < share < 1 else f"{share:.0%}"


def shown_cell(cell: object, decimals: int = 4) -> str:
    """A cell of a `Grid` as text. None and NaN are blank."""
    if isinstance(cell, numbers.Real) and not isinstance(cell, numbers.Integral):
        return number_text(float(cell), decimals) if cell == cell else ""
    return "" if cell is None else _clipped(str(in_words(cell)), _LONGEST_CELL)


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
        [corner, *(str(in_words(headings[column])) for column in columns)],
        [[str(ids[row]), *(cell(row, column) for column in columns)] for row in rows],
    )
    more = _left_out(len(ids) - len(rows), len(headings) - len(columns))
    return [grid] if more is None else [grid, more]


def _left_out(n_rows: int, n_columns: int) -> Message | None:
    if n_rows and n_columns:
        return message(
            "excerpt_more_of_both",
            "… and {n_rows:,} more rows and {n_columns:,} more columns",
            n_rows=n_rows,
            n_columns=n_columns,
        )
    if n_rows:
        return message("excerpt_more_rows", "… and {count:,} more rows", count=n_rows)
    if n_columns:
        return message("excerpt_more_columns", "… and {count:,} more columns", count=n_columns)
    return None


def excerpt_of_columns(corner: str, ids: Any, columns: Mapping[str, Any]) -> list[Block]:
    """The top of a table that is held as one sequence for each heading."""
    cells = list(columns.values())
    return excerpt(corner, ids, list(columns), lambda row, column: cells[column][row])


def _clipped(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _block_html(block: Block, decimals: int) -> str:
    match block:
        case Heading(text, level):
            return f"<h{level + 2}>{html.escape(in_words(text))}</h{level + 2}>"
        case Working(lines):
            return "<pre>" + html.escape("\n".join(map(in_words, lines))) + "</pre>"
        case Grid():
            return _grid_html(block, decimals)
    return f"<p>{html.escape(in_words(block))}</p>"


def _grid_html(grid: Grid, decimals: int) -> str:
    sides = ["right" if grid.holds_numbers(c) else "left" for c in range(len(grid.headings))]

    def line(row: int, cells: Sequence[object]) -> str:
        parts = []
        for column, cell in enumerate(cells):
            tag = "th" if row < 0 or column == 0 else "td"
            style = f"text-align:{sides[column]}"
            if (row, column) in grid.marked:
                style += f";{_MARKED}"
            text = html.escape(shown_cell(cell, decimals))
            parts.append(f'<{tag} style="{style}">{text}</{tag}>')
        return f"<tr>{''.join(parts)}</tr>"

    body = "\n".join(line(row, cells) for row, cells in enumerate(grid.rows))
    return f"<table><thead>{line(-1, grid.headings)}</thead><tbody>\n{body}\n</tbody></table>"
