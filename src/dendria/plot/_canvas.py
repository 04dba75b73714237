"""What the views have in common: new figures, room for text, titles and legends."""

from collections.abc import Iterable
from typing import Any, Literal, TypeAlias

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import (
    Affine2D,
    Bbox,
    BboxBase,
    ScaledTranslation,
    Transform,
    TransformedBbox,
    blended_transform_factory,
)

from dendria._errors import InputError
from dendria._messages import in_words, message
from dendria._tree.tree import Tree, whole_linkage
from dendria._types import Floats, Ints
from dendria.plot._lettering import lend_fonts, typeset

Direction: TypeAlias = Literal["x", "y"]
Entry: TypeAlias = tuple[Artist, str]
"""A line of a legend."""

MOST_WHOLE = 1000
"""More leaves than this are finer than a page can show."""
MOST_NAMED = 150
"""A new figure grows to name up to this many rows."""
NAME_INCHES = 0.15
"""The room that a name has along an axis, in a figure that is made to measure."""
SMALL_TEXT = 9.0
CLUSTER_AND_SIZE = message("plot_cluster_and_size", "Cluster (rows)")
"""The title over entries such as ``0 (12)``."""
LONGEST_TITLE = 100
_SMALLEST_TEXT = 5.5
_TITLE_INCHES = 0.35
_LINE_SPACING = 1.15
POINTS_PER_INCH = 72


class MadeToMeasure(Figure):
    """A figure without a window, which takes the size that the view on it asks for."""


def new_figure(width: float, height: float) -> Figure:
    """A figure that pyplot and notebooks will show."""
    import matplotlib.pyplot as plt  # only here, as it may start a window system

    return plt.figure(figsize=(width, height), layout="constrained")


def axes_for(ax: Axes | None, width: float, height: float, title: str | None) -> Axes:
    """The given Axes, or else new ones in a figure of this many inches, with their title."""
    height += _TITLE_INCHES if title else 0
    if ax is None:
        ax = new_figure(width, height).add_subplot()
    require_type("ax", ax, Axes, "plt.subplots")
    if isinstance(figure := root_of(ax), MadeToMeasure):
        figure.set_size_inches(width, height)
    lend_fonts(figure)
    write_title(ax, title)
    return ax


def lay_out(ax: Axes) -> None:
    """Run the figure's layout engine, if it has one."""
    figure = root_of(ax)
    if (engine := figure.get_layout_engine()) is not None:
        engine.execute(figure)


def root_of(ax: Axes) -> Figure:
    """The whole figure, even of Axes in a subfigure."""
    figure = ax.get_figure(root=True)
    assert figure is not None
    return figure


def require_type(name: str, given: Any, wanted: type, source: str) -> None:
    """Refuse an argument of the wrong class, and say where the right one comes from."""
    if not isinstance(given, wanted):
        raise InputError(
            "plot_wrong_type",
            "{name} must be of type {wanted}, not {given}. Get one from {source}.",
            name=name,
            wanted=wanted.__name__,
            given=type(given).__name__,
            source=source,
        )


def require_whole_tree(name: str, tree: Any, view: str) -> None:
    """Refuse what is no tree, or one whose clusters never join."""
    require_type(name, tree, Tree, message("plot_tree_source", "dn.agnes or dn.diana"))
    whole_linkage(tree, view)


def ink() -> Any:
    """The colour of whatever belongs to no cluster, which suits dark styles too."""
    return mpl.rcParams["text.color"]


def dashed() -> dict[str, Any]:
    """The style of a line that marks a level."""
    return {"color": ink(), "linestyle": (0, (4, 3)), "linewidth": 0.8}


def keep_spines(ax: Axes, *sides: str) -> None:
    """Hide the frame, but for these sides."""
    for side, spine in ax.spines.items():
        spine.set_visible(side in sides)


def axis_of(ax: Axes, direction: Direction) -> Axis:
    """The axis that runs this way."""
    return ax.xaxis if direction == "x" else ax.yaxis


def oriented(points: Floats, along: Direction) -> Floats:
    """Points of (place, height) as (x, y)."""
    return points if along == "x" else points[..., ::-1]


def inches_from(ax: Axes, x: float, y: float) -> Transform:
    """Coordinates in inches from a corner of the Axes."""
    return ax.figure.dpi_scale_trans + ScaledTranslation(x, y, ax.transAxes)  # type: ignore[arg-type]


def beside_leaves(ax: Axes, along: Direction) -> Transform:
    """Coordinates of a place along the axis, and of inches below the Axes or to their right."""
    if along == "x":
        downwards = Affine2D().scale(1, -1) + inches_from(ax, 0, 0)
        return blended_transform_factory(ax.transData, downwards)
    return blended_transform_factory(inches_from(ax, 1, 0), ax.transData)


def slab(ax: Axes, along: Direction) -> BboxBase:
    """All that lies within the length of an axis, whether in the Axes or beside them."""
    return TransformedBbox(Bbox(oriented(np.array([[0, -9], [1, 10]]), along)), ax.transAxes)


def even_steps(n_rows: int) -> Ints:
    """As many positions among so many rows as a page can show."""
    n_steps = min(n_rows, MOST_WHOLE)
    return np.arange(n_steps) * n_rows // n_steps


def round_numbers(low: float, high: float) -> Floats:
    """A few round numbers, from `low` to `high`."""
    marks = np.asarray(MaxNLocator(4, steps=[1, 2, 5, 10], min_n_ticks=3).tick_values(low, high))
    slack = 1e-9 * (high - low)
    return marks[(low - slack <= marks) & (marks <= high + slack)]


def plain_number(value: float) -> str:
    """A number without rounding noise, and with commas unless it could be a year."""
    return f"{value + 0.0:{',' if abs(value) >= 10_000 else ''}.12g}"


def inches(ax: Axes, direction: Direction) -> float:
    """The length of an axis."""
    box = ax.bbox.transformed(ax.figure.dpi_scale_trans.inverted())
    return float(box.width if direction == "x" else box.height)


def text_size(ax: Axes, direction: Direction, n_lines: float) -> float:
    """The size at which so many lines of text fit side by side along an axis."""
    return min(SMALL_TEXT, inches(ax, direction) * POINTS_PER_INCH / n_lines / _LINE_SPACING)


def lines_within(length: float) -> float:
    """How many lines of text could still be read side by side in so many inches."""
    return length * POINTS_PER_INCH / _SMALLEST_TEXT / _LINE_SPACING


def most_lines(ax: Axes, direction: Direction) -> float:
    """The same, along an axis."""
    return lines_within(inches(ax, direction))


def names_fit(ax: Axes, direction: Direction, n_names: int) -> bool:
    """Whether so many names along an axis could be read."""
    return n_names <= most_lines(ax, direction)


def method_title(tree: Tree) -> str:
    """How a tree was built, as a heading."""
    method = str(tree.recipe)
    return method[0].upper() + method[1:]


def write_title(ax: Axes, title: str | None, **options: Any) -> None:
    """Head the Axes with a title, if there is one, whole and as it was typed."""
    if title is not None:
        text, style = typeset_title(ax, title)
        ax.set_title(text, **style, **options)


def typeset_title(owner: Artist, title: str) -> tuple[str, dict[str, Any]]:
    """A title with its lines kept, and the Text properties that draw it."""
    text = str(in_words(title))
    lines, style = typeset(owner, text.splitlines(), len(text))
    return "\n".join(lines), style


def write_label(axis: Axis, *lines: str | None) -> None:
    """Title an axis, in fonts that have its script. A line that is None is left out."""
    texts, style = typeset(axis, [line for line in lines if line is not None], LONGEST_TITLE)
    axis.set_label_text("\n".join(texts), **style)


def add_legend(
    ax: Axes, entries: Iterable[Entry], title: str | None = None, **options: Any
) -> Legend:
    """A frameless legend whose words are drawn as typed."""
    handles, words = zip(*entries, strict=True)
    legend = ax.legend(handles, ["."] * len(words), frameon=False, fontsize=SMALL_TEXT, **options)
    lines, style = typeset(ax, words)
    for text, line in zip(legend.get_texts(), lines, strict=True):
        text.set(text=line, **style)
    if title is not None:
        (line,), style = typeset(ax, [title])
        legend.set_title(line)
        legend.get_title().set(fontsize=SMALL_TEXT, **style)
    return legend
