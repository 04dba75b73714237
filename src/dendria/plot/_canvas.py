"""What the views have in common: new figures, names along an axis, and legends."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.legend import Legend

from dendria._errors import InputError
from dendria._messages import message
from dendria._tree.tree import Tree, whole_linkage
from dendria.plot._lettering import typeset

Direction: TypeAlias = Literal["x", "y"]
Entry: TypeAlias = tuple[Artist, str]
"""A line of a legend."""

NAME_INCHES = 0.15
"""The room that a name has along an axis, in a figure that is made to measure."""
SMALL_TEXT = 9.0
CLUSTER_AND_SIZE = message("plot_cluster_and_size", "Cluster (rows)")
"""The title over entries such as ``0 (12)``."""
LONGEST_TITLE = 100
_SMALLEST_TEXT = 5.5
_LINE_SPACING = 1.15
_POINTS_PER_INCH = 72


def new_figure(width: float, height: float) -> Figure:
    """A figure that pyplot and notebooks will show."""
    import matplotlib.pyplot as plt  # only here, as it may start a window system

    return plt.figure(figsize=(width, height), layout="constrained")


def axes_for(ax: Axes | None, width: float, height: float) -> Axes:
    """The given Axes, or else new ones in a figure of this many inches."""
    if ax is None:
        return new_figure(width, height).add_subplot()
    require_type("ax", ax, Axes, "plt.subplots")
    return ax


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


def inches(ax: Axes, direction: Direction) -> float:
    """The length of an axis."""
    box = ax.bbox.transformed(ax.figure.dpi_scale_trans.inverted())
    return float(box.width if direction == "x" else box.height)


def text_size(ax: Axes, direction: Direction, n_lines: float) -> float:
    """The size at which so many lines of text fit side by side along an axis."""
    return min(SMALL_TEXT, inches(ax, direction) * _POINTS_PER_INCH / n_lines / _LINE_SPACING)


def most_lines(ax: Axes, direction: Direction) -> float:
    """How many lines of text could still be read side by side along an axis."""
    return inches(ax, direction) * _POINTS_PER_INCH / _SMALLEST_TEXT / _LINE_SPACING


def names_fit(ax: Axes, direction: Direction, n_names: int) -> bool:
    """Whether so many names along an axis could be read."""
    return n_names <= most_lines(ax, direction)


def write_names(ax: Axes, direction: Direction, names: Sequence[Any], **options: Any) -> None:
    """Put the names at 0, 1, 2, ... along an axis."""
    axis = ax.xaxis if direction == "x" else ax.yaxis
    lines, style = typeset(ax, names, **options)
    size = max(text_size(ax, direction, max(len(lines), 1)), 1)
    too_wide = direction == "x" and text_size(ax, "x", _span(lines)) < size
    axis.set_ticks(range(len(lines)), lines, fontsize=size, rotation=90 if too_wide else 0, **style)
    axis.set_tick_params(length=0)


def _span(lines: list[str]) -> float:
    """How many line heights the lines take if written end to end, each as wide as the widest."""
    widths = (sum(0.6 if character.isascii() else 1 for character in line) for line in lines)
    return max(len(lines) * max(widths, default=0), 1)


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
