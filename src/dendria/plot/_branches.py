"""The lines, wedges and support values of a tree, alone or beside a matrix."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D

from dendria._messages import Message, message
from dendria._text.palette import cluster_colour
from dendria._tree.layout import MIXED, Layout
from dendria._tree.support import support_values
from dendria._tree.tree import Tree
from dendria._types import Floats, Ints
from dendria.plot import _canvas as canvas
from dendria.plot._canvas import Direction, oriented
from dendria.plot._captions import NO_STROKES, Captions

_MOST_SUPPORTS = 150
_FEW_TIPS = 60
_POINTS_PER_LINE = 60_000  # Agg refuses a path that covers too many pixels


def draw_branches(ax: Axes, layout: Layout, along: Direction) -> None:
    """Draw the lines and wedges."""
    ends, labels = layout.strokes()
    broken = np.pad(oriented(ends, along), [(0, 0), (0, 1), (0, 0)], constant_values=np.nan)
    width = stroke_width(layout)
    draw_lines(ax, broken.reshape(-1, 2), labels.repeat(3), linewidth=width, snap=True)
    corners, labels = layout.wedges()
    draw_wedges(ax, oriented(corners, along), labels, width)


def stroke_width(layout: Layout) -> float:
    """In points: the finer, the more tips there are."""
    return float(np.clip(3 * layout.n_tips**-0.25, 0.5, 1.4))


def draw_lines(ax: Axes, points: Floats, labels: Ints, **style: Any) -> None:
    """Join the points, in the colours of their labels. Each stroke ends with a NaN."""
    # A few long lines with breaks draw many times faster than a line for each stroke.
    colours, shades = _colours(labels)
    for shade, colour in enumerate(colours):
        own = points[shades == shade]
        stops = np.flatnonzero(np.isnan(own[:, 0])) + 1
        for piece in np.split(own, stops[:-1][np.diff(stops // _POINTS_PER_LINE) > 0]):
            ax.add_artist(Line2D(*piece.T, color=colour, **style))


def draw_wedges(ax: Axes, outlines: Floats, labels: Ints, width: float) -> None:
    """Fill the outlines of folded branches."""
    if len(outlines):
        colours, shades = _colours(labels)
        fills = [colours[shade] for shade in shades]
        wedges = PolyCollection(list(outlines), color=fills, linewidth=width / 2)
        ax.add_collection(wedges, autolim=False)


def height_limit(highest: float) -> float:
    """Where the axis of heights ends."""
    return 1.04 * highest or 1


def fit_heights(ax: Axes, along: Direction, highest: float) -> None:
    """Make the axis of heights reach so far, upwards or to the left."""
    top = height_limit(highest)
    ax.set(**{"ylim": (0, top)} if along == "x" else {"xlim": (top, 0)})


def height_title(tree: Tree) -> Message:
    """What a tree's heights are."""
    if tree.recipe.is_divisive:
        return message("plot_diameter", "Diameter")
    return message("plot_height", "Height")


def _colours(labels: Ints) -> tuple[list[Any], Ints]:
    """The colours in use, and for each label which of them it has."""
    present, which = np.unique(labels, return_inverse=True)
    numbers: dict[Any, int] = {}
    shades = [
        numbers.setdefault(canvas.ink() if label == MIXED else cluster_colour(label), len(numbers))
        for label in present.tolist()
    ]
    return list(numbers), np.array(shades, np.int64)[which]


def support_texts(support: Any, tree: Tree) -> list[str]:
    """What to write at the last merges, from the root down; nothing if there is no support."""
    if (values := support_values(support, tree.linkage_matrix)) is None:
        return []
    values = values * (1 if (values > 1).any() else 100)
    return ["" if math.isnan(value) else f"{value:.0f}" for value in values[::-1][:_MOST_SUPPORTS]]


def merge_points(layout: Layout, texts: Sequence[str]) -> tuple[Floats, Sequence[str]]:
    """The place and height of each drawn merge that has a text, and those texts."""
    merges = np.column_stack([layout.places, layout.heights])[layout.n_tips :][::-1]
    # The root is in every resample, so its support says nothing.
    return merges[1 : len(texts)], texts[1 : len(merges)]


def write_support(ax: Axes, layout: Layout, along: Direction, texts: Sequence[str]) -> None:
    """Put the texts at the merges that have room."""
    points, words = merge_points(layout, texts)
    spots = [(1.5, 1), (-1.5, 1)] if along == "x" else [(-1.5, 1), (-1.5, -1.5)]
    # A small tree's values are worth crossing a line for. A large one's would be a thicket.
    strokes = oriented(layout.strokes()[0], along) if layout.n_tips > _FEW_TIPS else NO_STROKES
    if len(points):
        points = oriented(points, along)
        ax.add_artist(Captions(ax, words, points, size=6, spots=spots, strokes=strokes))
