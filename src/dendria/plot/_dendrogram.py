"""The tree as a picture (树状图)."""

import math
import numbers
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from rich.cells import cell_len

from dendria._errors import InputError, require_count
from dendria._messages import message
from dendria._text.remarks import row_count
from dendria._tree.layout import MIXED, Layout, cut_height, node_labels
from dendria._tree.tree import Tree
from dendria._types import Ints
from dendria.plot import _canvas as canvas
from dendria.plot._branches import draw_branches, oriented, support_texts, write_support
from dendria.plot._canvas import Direction
from dendria.plot._grouping import MOST_MARKED, Grouping, grouping_for

MOST_WHOLE = 1000
"""More leaves than this are finer than a page can show."""
MOST_NAMED = 150
"""A new figure grows to name up to this many rows."""

_FOLDED_TIPS, _MOST_UNFOLDED = 40, 200_000
_MARK_INCHES, _LETTER_INCHES = 0.2, 0.065


def dendrogram(
    tree: Tree,
    clusters: Any = None,
    *,
    k: int | None = None,
    height: float | None = None,
    support: Any = None,
    orientation: Literal["vertical", "horizontal"] = "vertical",
    max_leaves: int | Literal["auto"] | None = "auto",
    names: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a tree, with its clusters in colour and a line where it is cut.

    Parameters
    ----------
    tree : Tree
    clusters : Clusters or sequence, optional
        Each row's cluster. The cut line is left out if no height gives these clusters, as after
        a tie.
    k, height : optional
        Where to cut, as in `Tree.cut`. Beside `clusters`, a height only places the line.
    support : Bootstrap or sequence, optional
        Its AU values, or a value for each line of the linkage matrix. They are written as
        percentages where there is room, from the root down. The shares of a `Stability` are no
        such values, and give a warning and no labels.
    orientation : {"vertical", "horizontal"}
        Whether the rows lie along the bottom or down the right side.
    max_leaves : int, "auto" or None
        Show only the last merges, and fold the branches below them into this many wedges. "auto"
        folds trees of over 1,000 rows, and None never folds.
    names : bool, optional
        Whether to write the row names, and the sizes of folded branches. By default, if they fit.
    ax : matplotlib.axes.Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import dendria as dn
    >>> tree = dn.agnes(dn.Table([0, 9, 1], ids=["a", "b", "c"]))
    >>> [name.get_text() for name in dn.plot.dendrogram(tree, k=2).get_xticklabels()]
    ['b', 'a', 'c']
    """
    canvas.require_whole_tree("tree", tree, message("plot_dendrogram", "The dendrogram"))
    if orientation not in ("vertical", "horizontal"):
        raise InputError(
            "plot_bad_orientation",
            "orientation must be 'vertical' or 'horizontal', not {given!r}.",
            given=orientation,
        )
    if not (height is None or (isinstance(height, numbers.Real) and 0 <= float(height) < math.inf)):
        raise InputError(
            "plot_bad_height",
            "The height must be a finite number from 0 up, not {given!r}.",
            given=height,
        )
    along: Direction = "x" if orientation == "vertical" else "y"
    grouping = grouping_for(tree, clusters, k, height)
    linkage = tree.linkage_matrix
    labels = node_labels(linkage, None if grouping is None else grouping.labels)
    n_tips = _count_tips(len(tree), max_leaves, None if grouping is None else labels)
    supports = support_texts(support, tree)

    length = 1 + canvas.NAME_INCHES * n_tips if n_tips <= MOST_NAMED else 10
    depth = 5 if along == "x" else 7
    ax = canvas.axes_for(ax, *oriented(np.array([max(length, 5.5), depth]), along))
    named = canvas.names_fit(ax, along, n_tips) if names is None else names
    layout = Layout.of(linkage, labels, n_tips, to_scale=not named)
    draw_branches(ax, layout, along, reach=height or 0)
    _label_axes(ax, tree, layout, along, named)
    if grouping is not None:
        line = cut_height(linkage, labels) if height is None else height
        if line is not None:
            _draw_cut(ax, along, line)
        _mark_clusters(ax, layout, along, grouping, line or 0)
    write_support(ax, layout, along, supports)
    return ax


def _count_tips(n_rows: int, max_leaves: Any, labels: Ints | None) -> int:
    if max_leaves is None or (max_leaves == "auto" and n_rows <= MOST_WHOLE):
        return n_rows
    if max_leaves != "auto":
        require_count("max_leaves", max_leaves, 1)
        return min(int(max_leaves), n_rows)
    if labels is None:
        return _FOLDED_TIPS
    # Unfold far enough to show where the clusters part, which may be below many outliers.
    needed = int(np.flatnonzero(labels[::-1] == MIXED).max(initial=0)) + 2
    return needed if _FOLDED_TIPS < needed <= _MOST_UNFOLDED else _FOLDED_TIPS


def _label_axes(ax: Axes, tree: Tree, layout: Layout, along: Direction, named: bool) -> None:
    leaf_axis, height_axis = (ax.xaxis, ax.yaxis) if along == "x" else (ax.yaxis, ax.xaxis)
    # A margin, or the outermost stems would hide behind the frame.
    span = layout.widths.sum()
    limits = np.array([-0.5 - span / 100, span - 0.5 + span / 100])
    ax.set(**{"xlim": limits} if along == "x" else {"ylim": limits[::-1]})
    if along == "y":
        ax.yaxis.tick_right()
        ax.yaxis.set_label_position("right")
    tips = layout.nodes[: layout.n_tips if named else 0].tolist()
    sizes = zip(tips, layout.sizes.tolist(), strict=False)
    canvas.write_names(
        ax, along, [tree.ids[n] if size == 1 else f"({size:,})" for n, size in sizes]
    )
    if layout.n_tips < len(tree):
        folded = message(
            "plot_folded",
            "{rows}, folded into {count:,} branch",
            plural="{rows}, folded into {count:,} branches",
            rows=row_count(len(tree)),
            count=layout.n_tips,
        )
        canvas.write_label(leaf_axis, folded)
    elif not named:
        canvas.write_label(leaf_axis, row_count(len(tree)))
    if tree.recipe.is_divisive:
        canvas.write_label(height_axis, message("plot_diameter", "Diameter"))
    else:
        canvas.write_label(height_axis, message("plot_height", "Height"))
    canvas.keep_spines(ax, "left" if along == "x" else "bottom")
    ax.grid(False)


def _draw_cut(ax: Axes, along: Direction, height: float) -> None:
    rule = ax.axhline if along == "x" else ax.axvline
    rule(height, gid="cut", **canvas.dashed())


def _mark_clusters(
    ax: Axes, layout: Layout, along: Direction, grouping: Grouping, line: float
) -> None:
    """Number each cluster where the line meets it, or lower down if that spot is taken."""
    spans = np.abs([np.diff(ax.get_xlim())[0], np.diff(ax.get_ylim())[0]])
    longest = max((cell_len(str(name)) for name in grouping.names[:MOST_MARKED]), default=0)
    mark = np.array([max(_MARK_INCHES, _LETTER_INCHES * (longest + 1)), _MARK_INCHES])
    room = oriented(spans * mark / [canvas.inches(ax, "x"), canvas.inches(ax, "y")], along)
    taken = np.empty((0, 2))
    for top in layout.cluster_tops() if len(grouping.names) <= MOST_MARKED else ():
        point = np.array([layout.places[top], max(layout.heights[top], line)])
        while (np.abs(taken - point) < room).all(axis=1).any():
            point[1] -= room[1] / 4
        if point[1] >= 0:
            taken = np.vstack([taken, point])
            grouping.mark(ax, int(layout.labels[top]), oriented(point, along))
