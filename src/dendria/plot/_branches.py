"""The lines, wedges and support values of a tree, alone or beside a matrix."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D

from dendria._text.palette import cluster_colour
from dendria._tree.layout import MIXED, Layout
from dendria._tree.support import support_values
from dendria._tree.tree import Tree
from dendria._types import Floats, Ints
from dendria.plot import _canvas as canvas
from dendria.plot._canvas import Direction
from dendria.plot._captions import NO_STROKES, Captions

_MOST_SUPPORTS = 150
_FEW_TIPS = 60
_STROKES_PER_LINE = 20_000  # Agg refuses a path that covers too many pixels


def draw_branches(ax: Axes, layout: Layout, along: Direction, reach: float = 0) -> None:
    """Draw the lines and wedges, and fit the limits to them and to the height `reach`."""
    ends, labels = layout.strokes()
    width = float(np.clip(3 * layout.n_tips**-0.25, 0.5, 1.4))
    # A few long lines with breaks draw many times faster than a line for each stroke.
    broken = np.pad(oriented(ends, along), [(0, 0), (0, 1), (0, 0)], constant_values=np.nan)
    colours, shades = _colours(labels)
    for shade, colour in enumerate(colours):
        strokes = broken[shades == shade]
        for start in range(0, len(strokes), _STROKES_PER_LINE):
            x, y = strokes[start : start + _STROKES_PER_LINE].reshape(-1, 2).T
            ax.add_artist(Line2D(x, y, color=colour, linewidth=width, snap=True))

    corners, labels = layout.wedges()
    if len(corners):
        colours, shades = _colours(labels)
        fills = [colours[shade] for shade in shades]
        wedges = list(oriented(corners, along))
        ax.add_collection(PolyCollection(wedges, color=fills, linewidth=width / 2), autolim=False)

    top, end = 1.04 * layout.heights.max(initial=reach) or 1, layout.widths.sum() - 0.5
    if along == "x":
        ax.set(xlim=(-0.5, end), ylim=(0, top))
    else:
        ax.set(ylim=(end, -0.5), xlim=(top, 0))


def _colours(labels: Ints) -> tuple[list[Any], Ints]:
    """The colours in use, and for each label which of them it has."""
    present, which = np.unique(labels, return_inverse=True)
    numbers: dict[Any, int] = {}
    shades = [
        numbers.setdefault(canvas.ink() if label == MIXED else cluster_colour(label), len(numbers))
        for label in present.tolist()
    ]
    return list(numbers), np.array(shades, np.int64)[which]


def oriented(points: Floats, along: Direction) -> Floats:
    """Points of (place, height) as (x, y)."""
    return points if along == "x" else points[..., ::-1]


def support_texts(support: Any, tree: Tree) -> list[str]:
    """What to write at the last merges, from the root down; nothing if there is no support."""
    if (values := support_values(support, len(tree) - 1)) is None:
        return []
    values = values * (1 if (values > 1).any() else 100)
    return ["" if math.isnan(value) else f"{value:.0f}" for value in values[::-1][:_MOST_SUPPORTS]]


def write_support(ax: Axes, layout: Layout, along: Direction, texts: Sequence[str]) -> None:
    """Put the texts at the merges that have room."""
    merges = np.column_stack([layout.places, layout.heights])[layout.n_tips :][::-1]
    # The root is in every resample, so its support says nothing.
    points = oriented(merges[1 : len(texts)], along)
    spots = [(1.5, 1), (-1.5, 1)] if along == "x" else [(-1.5, 1), (-1.5, -1.5)]
    # A small tree's values are worth crossing a line for. A large one's would be a thicket.
    strokes = oriented(layout.strokes()[0], along) if layout.n_tips > _FEW_TIPS else NO_STROKES
    if len(points):
        words = texts[1 : len(points) + 1]
        ax.add_artist(Captions(ax, words, points, size=6, spots=spots, strokes=strokes))
