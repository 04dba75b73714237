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
from matplotlib.image import AxesImage
from matplotlib.patches import Patch
from matplotlib.transforms import Bbox, ScaledTranslation, Transform, blended_transform_factory

from dendria._tree.layout import Layout, node_labels
from dendria._tree.tree import Tree
from dendria._types import Ids, Ints
from dendria.plot import _canvas as canvas
from dendria.plot._branches import draw_branches, write_support
from dendria.plot._canvas import Direction, Entry
from dendria.plot._dendrogram import MOST_NAMED, MOST_WHOLE
from dendria.plot._grouping import MOST_MARKED, Grouping
from dendria.plot._lettering import typeset
from dendria.plot._strips import MISSING_COLOUR, MISSING_KEY, Strip, cluster_strip

SUPPORT_INCHES = 1.2
"""How much deeper a tree is drawn, to make room for its support values."""

# All in inches.
_SPACING, _STRIP, _KEY = 0.04, 0.2, 0.17
_TREE = {"y": 1.0, "x": 0.6}
_BAR_WIDTH, _BAR_HEIGHT = 0.14, 1.2


@dataclasses.dataclass(frozen=True)
class Side:
    """The rows of a matrix, or its columns, and what is drawn beside them."""

    names: Ids
    tree: Tree | None
    grouping: Grouping | None = None
    strips: Sequence[Strip] = ()
    shows_tree: bool = True
    supports: Sequence[str] = ()

    @property
    def order(self) -> Ints:
        """Their numbers in the order drawn."""
        return np.arange(len(self.names)) if self.tree is None else self.tree.order

    @property
    def sample(self) -> Ints:
        """As many of those as a page can show, at even steps."""
        steps = np.linspace(0, len(self.names), min(len(self.names), MOST_WHOLE), endpoint=False)
        return self.order[steps.round().astype(np.int64)]

    def inches(self, least: float) -> float:
        """The length at which all can be named, if they are few enough for that."""
        n_names = len(self.names)
        return max(least, canvas.NAME_INCHES * n_names) if n_names <= MOST_NAMED else 6.5

    def runs(self) -> list[tuple[int, int, int]]:
        """The label, start and stop of the longest stretches of one cluster in the drawn order."""
        if self.grouping is None:
            return []
        labels = self.grouping.labels[self.order]
        starts = np.flatnonzero(np.diff(labels, prepend=-2))
        runs = np.column_stack([labels[starts], starts, np.append(starts[1:], len(labels))])
        runs = runs[runs[:, 0] >= 0]
        longest = np.argsort(runs[:, 1] - runs[:, 2], kind="stable")[:MOST_MARKED]
        return [(label, start, stop) for label, start, stop in runs[longest].tolist()]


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
    names = [name.get_window_extent().width for name in ax.get_yticklabels()]
    left = max(names, default=0) / ax.figure.dpi + 0.25
    _draw_colour_bar(ax, image, left, quantity)
    has_missing = bool(np.ma.is_masked(image.get_array()))
    _draw_legend(ax, [*rows.strips, *columns.strips], has_missing, left)
    # Only once the margins have their room is it known whether the columns' names must turn.
    _make_room(ax, home)
    _write_side_names(ax, columns, "x")
    _make_room(ax, home)


def _inches_from(ax: Axes, x: float, y: float) -> Transform:
    """Coordinates in inches from a corner of the Axes."""
    return ax.figure.dpi_scale_trans + ScaledTranslation(x, y, ax.transAxes)  # type: ignore[arg-type]


def _band(ax: Axes, along: Direction, offset: float, depth: float) -> Axes:
    """Bare Axes that run down the left of the matrix, or along its top."""
    inches = _inches_from(ax, 0, 1)
    if along == "y":
        frame = blended_transform_factory(inches, ax.transAxes)
        band = ax.inset_axes((-offset - depth, 0, depth, 1), transform=frame)
    else:
        frame = blended_transform_factory(ax.transAxes, inches)
        band = ax.inset_axes((0, offset, 1, depth), transform=frame)
    band.set(xticks=[], yticks=[], frame_on=False)
    return band


def _draw_side(ax: Axes, side: Side, along: Direction) -> None:
    offset = _SPACING
    end = len(side.names) - 0.5
    sample = side.sample
    strips = [*side.strips[::-1], *([cluster_strip(side.grouping)] if side.grouping else [])]
    for strip in strips:
        band, colours = _band(ax, along, offset, _STRIP), strip.colours[sample]
        if along == "y":
            show_cells(band, colours[:, None], (-0.5, 0.5, end, -0.5))
            canvas.write_names(band, "x", [strip.name])
            band.tick_params(labelrotation=90)
        else:
            show_cells(band, colours[None], (-0.5, end, 0.5, -0.5))
            canvas.write_names(band, "y", [strip.name])
        offset += _STRIP + _SPACING
    if side.grouping is not None:
        room = len(side.names) / canvas.inches(ax, along) * 0.12
        for label, start, stop in side.runs():
            if stop - start >= room:
                side.grouping.mark(band, label, (0, (start + stop - 1) / 2), on_patch=False)
    if side.tree is not None and side.shows_tree:
        linkage = side.tree.linkage_matrix
        labels = node_labels(linkage, side.grouping.labels if side.grouping else None)
        layout = Layout.of(linkage, labels, len(sample), to_scale=True)
        band = _band(ax, along, offset, _TREE[along] + (SUPPORT_INCHES if side.supports else 0))
        draw_branches(band, layout, along)
        write_support(band, layout, along, side.supports)


def show_cells(ax: Axes, cells: Any, extent: Any, **colouring: Any) -> AxesImage:
    """Fill the Axes with an image of sharp cells, the first row on top."""
    return ax.imshow(
        cells, extent=extent, origin="upper", aspect="auto", interpolation="nearest", **colouring
    )


def _write_side_names(ax: Axes, side: Side, along: Direction) -> None:
    named = canvas.names_fit(ax, along, len(side.names))
    canvas.write_names(ax, along, [side.names[i] for i in side.order.tolist()] if named else [])


def _draw_colour_bar(ax: Axes, image: AxesImage, left: float, quantity: str) -> None:
    bounds = (left, -_BAR_HEIGHT, _BAR_WIDTH, _BAR_HEIGHT)
    scaled: Any = image.norm(np.ma.asarray(image.get_array()))
    beyond = bool(np.any(scaled < 0)) + 2 * bool(np.any(scaled > 1))
    bar = ax.figure.colorbar(
        image,
        cax=ax.inset_axes(bounds, transform=_inches_from(ax, 1, 1)),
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
        bbox_transform=_inches_from(ax, 1, 1),
        ncols=math.ceil(len(entries) * _KEY / max(canvas.inches(ax, "y") - top - 0.8, 1.5)),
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
    """Run the figure's layout engine, or else shrink the matrix until all lies in its `home`."""
    figure = ax.get_figure(root=True)
    if figure is not None and (engine := figure.get_layout_engine()) is not None:
        engine.execute(figure)
        return
    margins = (ax.get_tightbbox() or ax.bbox).get_points() - ax.bbox.get_points()
    inner = Bbox(home.get_points() - margins)
    if min(inner.width, inner.height) > 0:
        ax.set_position(inner.transformed(ax.figure.transSubfigure.inverted()))
