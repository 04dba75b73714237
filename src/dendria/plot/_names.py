"""The names of rows and columns, along an axis."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import FixedFormatter, Locator
from rich.cells import cell_len

from dendria._types import Floats
from dendria.plot import _canvas as canvas
from dendria.plot._canvas import Direction
from dendria.plot._lettering import LONGEST_NAME, typeset

_LEADER_INCHES = 0.25
_NARROW_LETTER = 0.6  # of the height of a line
# What takes one square in a vertical line: up to two Latin letters or digits, or any other sign.
_SQUARE = re.compile(r"(?<![A-Za-z0-9])[A-Za-z0-9]{1,2}(?![A-Za-z0-9])|\S")
_VERTICAL_BRACKETS = str.maketrans("()\uff08\uff09", "\ufe35\ufe36" * 2)


def stand_upright(text: Text) -> bool:
    """Set a name downwards with its characters upright, if it is mostly Chinese. Say if it was."""
    line = text.get_text()
    squares = _SQUARE.findall(line)
    is_chinese = 2 * (cell_len(line) - len(line)) >= len(squares) > 0
    if is_chinese:
        stacked = "\n".join(squares).translate(_VERTICAL_BRACKETS)
        text.set(text=stacked, rotation=0, linespacing=1.15, multialignment="center")
    return is_chinese


def widest(lines: Sequence[str]) -> float:
    """About how many line heights the longest of these is wide."""
    widths = (sum(_NARROW_LETTER if letter.isascii() else 1 for letter in line) for line in lines)
    return max(widths, default=0)


def text_inches(words: Sequence[Any]) -> float:
    """About how long the longest of these is, at the size of names."""
    lines = [str(word)[:LONGEST_NAME] for word in words]
    return widest(lines) * canvas.SMALL_TEXT / canvas.POINTS_PER_INCH


def spread(wanted: Floats, lengths: Floats, low: float, high: float) -> Floats:
    """The middles of things of these lengths, in order and apart, near where they are wanted."""
    packed = np.cumsum(lengths) - lengths / 2
    slack = wanted - packed
    # The slack may never fall. Halfway between its two envelopes, the largest move is least.
    level = (np.maximum.accumulate(slack) + np.minimum.accumulate(slack[::-1])[::-1]) / 2
    middles: Floats = packed + level.clip(low, high - lengths.sum())
    return middles


def write_names(
    ax: Axes, along: Direction, names: Sequence[Any], places: Any = None, *, turned: bool = False
) -> None:
    """Put the names at these places, or at 0, 1, 2, ..., as large as they can be."""
    places = np.arange(len(names)) if places is None else places
    span = float(np.ptp(canvas.axis_of(ax, along).get_view_interval()))
    n_lines = span / np.diff(places).min(initial=span)
    size = max(canvas.text_size(ax, along, n_lines), 1)
    lines, style = typeset(ax, names)
    too_wide = canvas.text_size(ax, along, max(n_lines * widest(lines), 1)) < size
    _set_ticks(ax, along, places, lines, style | {"fontsize": size}, turned or too_wide)


def link_names(
    ax: Axes, along: Direction, names: Sequence[Any], places: Floats, offset: float = 0
) -> None:
    """Move the names apart, and lead a line to each from `offset` inches beyond its place."""
    size = max(canvas.text_size(ax, along, 1.3 * max(len(names), 1)), 1)
    lines, style = typeset(ax, names)
    _set_ticks(ax, along, places, lines, style | {"fontsize": size}, turned=True)
    axis, locator = canvas.axis_of(ax, along), _Apart(places, size)
    axis.set_major_locator(locator)
    axis.set_tick_params(pad=canvas.POINTS_PER_INCH * (offset + _LEADER_INCHES) + 2)
    ax.add_artist(_Leaders(ax, along, locator, offset))


def _set_ticks(
    ax: Axes, along: Direction, places: Any, lines: list[str], style: dict[str, Any], turned: bool
) -> None:
    axis, turned = canvas.axis_of(ax, along), turned and along == "x"
    axis.set_tick_params(length=0)
    axis.set_ticks(places)
    ticks = axis.get_major_ticks(len(lines))
    for tick, line in zip(ticks, lines, strict=True):
        for label in (tick.label1, tick.label2):
            label.set(text=line, rotation=90 if turned else 0, **style)
            if turned:
                stand_upright(label)
    axis.set_major_formatter(FixedFormatter([tick.label1.get_text() for tick in ticks]))


class _Apart(Locator):
    """Ticks near the given places, a line of text apart at whatever size the figure has."""

    def __init__(self, places: Floats, size: float) -> None:
        self.places, self._size = places, size

    def __call__(self) -> Any:
        axis: Any = self.axis
        low, high = sorted(axis.get_view_interval())
        points = canvas.inches(axis.axes, axis.axis_name) * canvas.POINTS_PER_INCH
        line = 1.25 * self._size / points * (high - low)
        ticks, in_view = self.places.copy(), (low <= self.places) & (self.places <= high)
        ticks[in_view] = spread(ticks[in_view], np.full(in_view.sum(), line), low, high)
        return ticks


class _Leaders(Line2D):
    """The lines from the places to their ticks."""

    def __init__(self, ax: Axes, along: Direction, locator: _Apart, offset: float) -> None:
        transform = canvas.beside_leaves(ax, along)
        super().__init__([], [], color=canvas.ink(), linewidth=0.5, transform=transform)
        self.set(clip_on=False, in_layout=False, gid="leaders")
        self._along, self._locator, self._offset = along, locator, offset

    def draw(self, renderer: RendererBase) -> None:
        starts, stops = self._locator.places, self._locator()
        places = np.column_stack([starts, starts, stops, stops, np.full(len(starts), np.nan)])
        depths = self._offset + _LEADER_INCHES * np.array([0, 0.2, 0.8, 1, 1])
        points = np.stack(np.broadcast_arrays(places, depths), axis=2).reshape(-1, 2)
        self.set_data(canvas.oriented(points, self._along).T)
        super().draw(renderer)
