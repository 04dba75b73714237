"""What surrounds a matrix: trees, strips, names, the colour bar and the legend.

Each part is an inset at a fixed number of inches from the matrix. Layout engines then treat them
as they do tick labels, and the whole fits in any Axes.
"""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage, PcolorImage
from matplotlib.patches import Patch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox, ScaledTranslation, blended_transform_factory

from dendria._tree.layout import Layout, node_labels
from dendria._types import Floats
from dendria.plot import _canvas as canvas
from dendria.plot._badges import Badges
from dendria.plot._branches import draw_branches, fit_heights, write_support
from dendria.plot._canvas import MOST_NAMED, MOST_WHOLE, Direction, Entry
from dendria.plot._lettering import typeset
from dendria.plot._names import link_names, text_inches, write_names
from dendria.plot._sides import Side
from dendria.plot._strips import MISSING_COLOUR, MISSING_KEY, Strip, cluster_strip

# All in inches.
_SPACING, _STRIP, _KEY = 0.04, 0.2, 0.17
_TREE = {"y": 1.0, "x": 0.6}
_SUPPORT = 1.2  # by which a tree is deeper, to make room for its support values
_TALL = 7  # up to which a new figure grows for its legend
_BAR_WIDTH, _BAR_HEIGHT = 0.14, 1.2


_ACROSS = Side(range(1), np.zeros(1, np.int64))
"""The other side of a strip."""


def surround(ax: Axes, image: AxesImage, rows: Side, columns: Side, quantity: str) -> None:
    """Draw everything around the image of a matrix."""
    home = ax.bbox.frozen()
    canvas.keep_spines(ax)
    ax.grid(False)
    ax.yaxis.tick_right()
    sides: dict[Direction, Side] = {"y": rows, "x": columns}
    for along, side in sides.items():
        _draw_side(ax, side, along)
        _write_side_names(ax, side, along)
    names = [name.get_window_extent().x1 - ax.bbox.x1 for name in ax.get_yticklabels()]
    left = max(names, default=0) / ax.figure.dpi + 0.2
    _draw_colour_bar(ax, image, left, quantity)
    has_missing = bool(np.ma.is_masked(image.get_array()))
    _draw_legend(ax, [*rows.strips, *columns.strips], has_missing, left)
    # Only once the margins have their room is it known whether the columns' names must turn.
    _make_room(ax, home)
    turns = [name.get_rotation() for name in ax.get_xticklabels()]
    if not isinstance(columns.named, np.ndarray):
        _write_side_names(ax, columns, "x")
    if turns != [name.get_rotation() for name in ax.get_xticklabels()]:
        _make_room(ax, home)
    # The rows' names may only shrink, since the colour bar lies just beyond them.
    if not isinstance(rows.named, np.ndarray):
        fitting = max(canvas.text_size(ax, "y", np.ptp(rows.limits)), 1)
        for name in ax.get_yticklabels():
            name.set_fontsize(min(fitting, name.get_fontproperties().get_size()))


def figure_inches(rows: Side, columns: Side) -> tuple[float, float]:
    """The width and height of a figure that is made to measure."""
    strips = [*rows.strips, *columns.strips]
    words = [strip.name for strip in strips] + [key for strip in strips for _, key in strip.keys]
    length = _KEY * (len(words) + len(strips) + 1)
    height = max(rows.inches(3.5), min(_BAR_HEIGHT + 1 + length, _TALL))
    legend = _legend_columns(length, height) * (text_inches(words) + 0.5)
    left = _TREE["y"] + (_SUPPORT if rows.supports else 0) + (1 + len(rows.strips)) * _STRIP
    right = max(text_inches(rows.names[:MOST_NAMED]) + max(legend, 0.8), 1.3) + 0.5
    above = _TREE["x"] + (1 + len(columns.strips)) * _STRIP
    below = text_inches(columns.names[:MOST_NAMED]) + 0.7
    return left + columns.inches(2.5) + right, above + height + below


def _legend_columns(length: float, height: float) -> int:
    """How many columns a legend of this length needs, beside a matrix of this height."""
    return math.ceil(length / max(height - _BAR_HEIGHT - 0.3, 1.5))


def _band(ax: Axes, along: Direction, offset: float, depth: float) -> Axes:
    """Bare Axes that run down the left of the matrix, or along its top."""
    inches = canvas.inches_from(ax, 0, 1)
    if along == "y":
        frame = blended_transform_factory(inches, ax.transAxes)
        band = ax.inset_axes((-offset - depth, 0, depth, 1), transform=frame)
    else:
        frame = blended_transform_factory(ax.transAxes, inches)
        band = ax.inset_axes((0, offset, 1, depth), transform=frame)
    band.set_frame_on(False)
    canvas.axis_of(band, along).set(ticks=[], visible=False)
    return band


def _draw_side(ax: Axes, side: Side, along: Direction) -> None:
    offset = _SPACING
    strips = [*side.strips[::-1], *([cluster_strip(side.grouping)] if side.grouping else [])]
    for strip in strips:
        band, colours = _band(ax, along, offset, _STRIP), strip.colours[side.sample]
        if along == "y":
            show_cells(band, colours[:, None], side, _ACROSS)
        else:
            show_cells(band, colours[None], _ACROSS, side)
        write_names(band, "x" if along == "y" else "y", [strip.name], turned=True)
        offset += _STRIP + _SPACING
    if side.grouping is not None:
        runs = side.runs(side.grouping)
        band.add_artist(Badges(band, along, side.grouping, runs, 0, band.transData))
    if any(part.linkage is not None for part in side.parts):
        depth = _TREE[along] + (_SUPPORT if side.supports else 0)
        _draw_trees(_band(ax, along, offset, depth), side, along)


def _draw_trees(band: Axes, side: Side, along: Direction) -> None:
    """Draw the tree of each part, all to one scale."""
    start, highest = 0, 0.0
    for rows, linkage in side.parts:
        assert linkage is not None
        labels = node_labels(linkage, side.grouping.labels[rows] if side.grouping else None)
        n_tips = min(len(rows), math.ceil(MOST_WHOLE * len(rows) / len(side.order)))
        layout = Layout.of(linkage, labels, n_tips, to_scale=True)
        layout = dataclasses.replace(layout, places=side.places(start + layout.places))
        draw_branches(band, layout, along)
        write_support(band, layout, along, side.supports)
        start, highest = start + len(rows), layout.heights.max(initial=highest)
    band.set_axis_off()
    fit_heights(band, along, highest)
    band.set(**{"xlim": side.limits} if along == "x" else {"ylim": side.limits[::-1]})


def show_cells(ax: Axes, cells: Any, rows: Side, columns: Side, **colouring: Any) -> AxesImage:
    """Fill the Axes with an image of sharp cells, the first row on top, but for the gaps."""
    image = PcolorImage(ax, columns.edges, rows.edges, cells, **colouring)
    image.set_extent((*columns.limits, *rows.limits))
    ax.add_image(image)
    ax.set(xlim=columns.limits, ylim=rows.limits[::-1])
    if len(rows.breaks) or len(columns.breaks):
        corners = [_corners(across, down) for down in rows.blocks for across in columns.blocks]
        image.set_clip_path(Path.make_compound_path_from_polys(np.array(corners)), ax.transData)
    return image


def _corners(across: Floats, down: Floats) -> Floats:
    return np.column_stack([across[[0, 1, 1, 0]], down[[0, 0, 1, 1]]])


def _write_side_names(ax: Axes, side: Side, along: Direction) -> None:
    if isinstance(side.named, np.ndarray):
        positions, write = np.flatnonzero(np.isin(side.order, side.named)), link_names
    else:
        named = canvas.names_fit(ax, along, len(side.names)) if side.named is None else side.named
        positions, write = np.arange(len(side.names) if named else 0), write_names  # type: ignore[assignment]
    write(ax, along, [side.names[row] for row in side.order[positions]], side.places(positions))


def _draw_colour_bar(ax: Axes, image: AxesImage, left: float, quantity: str) -> None:
    bounds = (left, -_BAR_HEIGHT, _BAR_WIDTH, _BAR_HEIGHT)
    scaled: Any = image.norm(np.ma.asarray(image.get_array()))
    beyond = bool(np.any(scaled < 0)) + 2 * bool(np.any(scaled > 1))
    bar = ax.figure.colorbar(
        image,
        cax=ax.inset_axes(bounds, transform=canvas.inches_from(ax, 1, 1)),
        ticks=MaxNLocator(5, steps=[1, 2, 5, 10]),
        extend=("neither", "min", "max", "both")[beyond],
    )
    (title,), style = typeset(ax, [quantity])
    bar.ax.set_title(title, loc="left", fontsize=canvas.SMALL_TEXT, fontweight="bold", **style)
    bar.ax.tick_params(labelsize=canvas.SMALL_TEXT, length=2)
    bar.outline.set_visible(False)


def _draw_legend(ax: Axes, strips: Sequence[Strip], has_missing: bool, left: float) -> None:
    entries: list[Entry] = [(Patch(color=MISSING_COLOUR), MISSING_KEY)] if has_missing else []
    headings = []
    for strip in strips:
        if entries:
            entries.append((Patch(visible=False), ""))
        headings.append(len(entries))
        entries.append((Patch(visible=False), str(strip.name)))
        entries += [(Patch(color=colour), words) for colour, words in strip.keys]
    if not entries:
        return
    top = _BAR_HEIGHT + 0.2
    legend = canvas.add_legend(
        ax,
        entries,
        loc="upper left",
        bbox_to_anchor=(left, -top),
        bbox_transform=canvas.inches_from(ax, 1, 1),
        ncols=_legend_columns(len(entries) * _KEY, canvas.inches(ax, "y")),
        borderpad=0,
        borderaxespad=0,
        handlelength=1,
        handleheight=1,
        handletextpad=0.5,
        labelspacing=0.35,
    )
    # A heading starts where the keys' patches do.
    outdent = ScaledTranslation(-1.5 * canvas.SMALL_TEXT / 72, 0, ax.figure.dpi_scale_trans)
    for text in (legend.get_texts()[place] for place in headings):
        text.set(fontweight="bold", transform=text.get_transform() + outdent)


def _make_room(ax: Axes, home: Bbox) -> None:
    """Shrink the matrix until all lies in its `home`, or where a layout engine will put it."""
    figure = canvas.root_of(ax)
    has_engine = figure.get_layout_engine() is not None
    if has_engine and figure.axes != [ax]:
        canvas.lay_out(ax)
        return
    if has_engine:  # which would measure every name twice, only to give the Axes the whole figure
        home = figure.bbox.padded(-_SPACING * figure.dpi)
    margins = (ax.get_tightbbox() or ax.bbox).get_points() - ax.bbox.get_points()
    inner = Bbox(home.get_points() - margins)
    if min(inner.width, inner.height) > 0:
        ax.set_position(inner.transformed(ax.figure.transSubfigure.inverted()))
        ax.set_in_layout(has_engine)
