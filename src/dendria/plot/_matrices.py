"""Cells and distances as colours, in the order of a tree."""

import warnings
from typing import Any, Literal

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, Normalize
from matplotlib.patches import Rectangle

from dendria._distances.datasets import Dataset, dataset_of
from dendria._errors import DendriaWarning, InputError
from dendria._hierarchy.agglomerative import agnes
from dendria._measures.catalogue import Metric
from dendria._measures.cells import Cells, checked_numbers
from dendria._measures.encoder import Missing
from dendria._measures.scaling import Scale, Scaling
from dendria._messages import Argument, message
from dendria._quality.tree_data import measured_like
from dendria._runtime.memory import require_available
from dendria._table import Table
from dendria._tree.tree import Tree
from dendria._types import Data, Floats, Ids
from dendria.plot import _canvas as canvas
from dendria.plot._annotations import Annotation, annotations_of, index_of
from dendria.plot._branches import support_texts
from dendria.plot._dendrogram import MOST_WHOLE
from dendria.plot._grouping import grouping_for, grouping_of
from dendria.plot._margins import SUPPORT_INCHES, Side, show_cells, surround
from dendria.plot._strips import MISSING_COLOUR, strips_of

_QUANTITIES = {
    None: message("plot_value", "Value"),
    "zscore": message("plot_zscore", "z-score"),
    "row": message("plot_row_zscore", "Row z-score"),
}
_SCALED = message("plot_scaled_value", "Scaled value")
_ROWS = message("plot_rows", "rows")
_COLUMNS = message("plot_columns", "columns")
_UNITS = {"tree": _ROWS, "column_tree": _COLUMNS}
_OUTLYING = 1.25  # times the 99th percentile; a few such cells would turn all the others pale


def heatmap(
    data: Data,
    tree: Tree | bool = True,
    clusters: Any = None,
    *,
    k: int | None = None,
    column_tree: Tree | bool = True,
    metric: Metric = "euclidean",
    scale: Scale | Literal["row"] | None = None,
    support: Any = None,
    annotations: Any = None,
    column_annotations: Any = None,
    cmap: str | Colormap | None = None,
    limits: tuple[float, float] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a table's cells as colours, with its rows and columns in the order of their trees.

    Parameters
    ----------
    data : array, list of rows, frame or Table
        Numeric and yes/no columns are the cells, in grey where missing. Nominal and ordinal
        columns become annotations. Above 1,000 rows or columns, neighbours are averaged.
    tree, column_tree : Tree or bool
        The tree of the rows, and of the columns that are cells. True builds one by average linkage
        on the cells as shown; False keeps the table's order.
    clusters : Clusters or sequence, optional
        Each row's cluster.
    k : int, optional
        Cut the rows' tree into this many clusters instead.
    metric
        The measure of the trees that are built here, as in `distances`.
    scale : {"zscore", "mean_deviation", "robust", "range", "trimmed_range", "row"}, optional
        Scale each column first, as in `standardize`. "row" gives each row z-scores instead, which
        shows what correlation distance compares, as for genes.
    support : sequence, optional
        Bootstrap values for the merges of the rows' tree, as in `dendrogram`.
    annotations, column_annotations : mapping or frame, optional
        Named lists of a word or number for each row or column. They are matched by name if they
        have names, as in a pandas index, and otherwise by position.
    cmap : str or Colormap, optional
        By default blue to red about 0 for cells of both signs, and otherwise viridis.
    limits : (float, float), optional
        The values at the ends of the colour bar. By default those of the cells, but that a scale
        about 0 leaves out extreme ones. The bar is pointed where cells lie beyond it.
    ax : matplotlib.axes.Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        Those of the cells. The trees, strips and colour bar are its ``child_axes``.

    Examples
    --------
    >>> import dendria as dn
    >>> rows = [[1, 2, "north"], [8, 9, "south"], [2, None, "north"]]
    >>> dn.plot.heatmap(rows, k=2).images[0].get_array().tolist()
    [[8.0, 9.0], [1.0, 2.0], [2.0, None]]
    """
    if isinstance(data, Tree):
        raise InputError("heatmap_tree_first", "The table comes first: heatmap(data, tree).")
    table = _table_of_cells(dataset_of(data))
    values, names, categories = _cells_and_categories(table, scale)
    row_tree = _tree_for(tree, values, table.ids, metric, "tree")
    if row_tree is not None:
        grouping = grouping_for(row_tree, clusters, k)
        supports = support_texts(support, row_tree)
    elif k is None and support is None:
        grouping = None if clusters is None else grouping_of(clusters, table.ids)
        supports = []
    else:
        raise InputError(
            "heatmap_needs_tree",
            "k and support belong to the tree of the rows, so tree cannot be False.",
        )
    ids = row_tree.ids if row_tree is not None and isinstance(table.ids, range) else table.ids
    column_tree_used = _tree_for(column_tree, values.T, names, metric, "column_tree")
    of_rows = categories + annotations_of(annotations, _row_names(data, ids), _ROWS)
    strips = list(strips_of(of_rows + annotations_of(column_annotations, names, _COLUMNS)))
    rows = Side(ids, row_tree, grouping, strips[: len(of_rows)], supports=supports)
    columns = Side(names, column_tree_used, None, strips[len(of_rows) :])

    cells = _averaged(_averaged(values[rows.order]).T[columns.order]).T
    colouring = _colouring(cells, cmap, limits)
    margins = 4 + len(of_rows) / 4 + (SUPPORT_INCHES if supports else 0)
    ax = canvas.axes_for(ax, columns.inches(2.5) + margins, rows.inches(3.5) + 1.7)
    image = show_cells(ax, cells, (-0.5, len(names) - 0.5, len(table) - 0.5, -0.5), **colouring)
    for _, start, stop in rows.runs():
        for edge in {start, stop} - {0, len(table)}:
            ax.axhline(edge - 0.5, color="white", linewidth=1.5)
    surround(ax, image, rows, columns, _QUANTITIES.get(scale, _SCALED))
    return ax


def distance_matrix(
    tree: Tree,
    data: Data,
    clusters: Any = None,
    *,
    k: int | None = None,
    cmap: str | Colormap = "YlGnBu_r",
    ax: Axes | None = None,
) -> Axes:
    """Draw the distances in the tree's order, in which clusters are dark squares on the diagonal.

    Parameters
    ----------
    tree : Tree
    data : rows in any form, or Distances
        What the tree was built from. Above 1,000 rows, that many are taken at even steps.
    clusters : Clusters or sequence, optional
        Each row's cluster.
    k : int, optional
        Cut the tree into this many clusters instead.
    cmap : str or Colormap
    ax : matplotlib.axes.Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import dendria as dn
    >>> values = [0, 9, 1]
    >>> dn.plot.distance_matrix(dn.agnes(values), values).images[0].get_array().tolist()
    [[0.0, 9.0, 8.0], [9.0, 0.0, 1.0], [8.0, 1.0, 0.0]]
    """
    canvas.require_whole_tree("tree", tree, "distance_matrix")
    rows = Side(tree.ids, tree, grouping_for(tree, clusters, k))
    space = measured_like(tree, dataset_of(data)).take(rows.sample)
    distances = space.against(space, (0, len(space)))
    colouring = _colouring(distances, cmap, (0, distances.max() or 1))
    is_set_aside = np.isin(rows.sample, tree.recipe.set_aside)
    distances[is_set_aside] = distances[:, is_set_aside] = np.nan
    ax = canvas.axes_for(ax, rows.inches(3.5) + 2.9, rows.inches(3.5) + 0.8)
    image = show_cells(ax, distances, (-0.5, len(tree) - 0.5, len(tree) - 0.5, -0.5), **colouring)
    ax.set_box_aspect(1)
    for _, start, stop in rows.runs():
        corner, size = (start - 0.5, start - 0.5), stop - start
        ax.add_artist(Rectangle(corner, size, size, fill=False, edgecolor="white", linewidth=1.5))
    surround(
        ax,
        image,
        rows,
        Side(tree.ids, tree, shows_tree=False),
        message("plot_distance", "Distance"),
    )
    return ax


def _row_names(data: Data, ids: Ids) -> Ids:
    """To pandas, the numbers of a plain index are names too."""
    return tuple(ids) if index_of(data) is not None else ids


def _table_of_cells(data: Dataset) -> Table:
    if (table := data.table) is None:
        raise InputError(
            "heatmap_needs_cells",
            "A heatmap needs a table of cells. Make sparse rows dense first, "
            "and draw distances with distance_matrix.",
        )
    require_available(
        3 * 8 * table.values.size,
        message("heatmap_of_cells", "A heatmap of {count:,} cells", count=table.values.size),
        message("heatmap_draw_fewer", "Draw fewer rows or columns."),
    )
    return table


def _cells_and_categories(table: Table, scale: str | None) -> tuple[Floats, Ids, list[Annotation]]:
    """The values to colour and the names of their columns; then the other columns as words."""
    is_category = np.isin(table.kinds, ("nominal", "ordinal"))
    if is_category.all():
        raise InputError(
            "heatmap_needs_numbers",
            "A heatmap needs a numeric or yes/no column. Try distance_matrix.",
        )
    names = tuple(table.names[place] for place in np.flatnonzero(~is_category))
    cells = Cells(table.values[:, ~is_category], table.ids, names)
    values, _ = checked_numbers(cells, missing_remedy=None)
    if scale == "row":
        with warnings.catch_warnings(action="ignore", category=DendriaWarning):  # of flat rows
            values = Scaling.fit(values.T, "zscore", table.ids)(values.T).T
    elif scale is not None:
        values = Scaling.fit(values, scale, names)(values)
    categories = []
    for place in np.flatnonzero(is_category):
        column, codes = table.columns[place], np.nan_to_num(table.values[:, place], nan=-1)
        words = np.array([*column.levels, None], object)[codes.astype(np.int64)]
        categories.append(Annotation(column.name, words.tolist(), column.levels))
    return values, names if table.has_names else range(len(names)), categories


def _tree_for(
    tree: Tree | bool, values: Floats, ids: Ids, metric: Metric, argument: str
) -> Tree | None:
    """The tree that the argument ``tree`` or ``column_tree`` gives or asks for."""
    if isinstance(tree, bool):
        return _built_tree(Table(values, ids=ids), metric, argument) if tree else None
    name = message("heatmap_tree_of", "The tree of the {unit}", unit=_UNITS[argument])
    canvas.require_whole_tree(name, tree, message("plot_heatmap", "A heatmap"))
    both_named = not isinstance(ids, range) and not isinstance(tree.ids, range)
    if len(tree) != len(ids) or (both_named and list(map(str, ids)) != list(map(str, tree.ids))):
        raise InputError(
            "heatmap_other_tree",
            "The tree's {n_leaves:,} leaves are not the table's {count:,} {unit}. "
            "Pass the data that it was built from, in the same order.",
            n_leaves=len(tree),
            count=len(ids),
            unit=_UNITS[argument],
        )
    return tree


def _built_tree(table: Table, metric: Metric, argument: str) -> Tree:
    missing: Missing = "pairwise" if np.isnan(table.values).any() else "raise"
    try:
        return agnes(table, metric=metric, missing=missing)
    except InputError as error:
        raise InputError(
            "heatmap_cannot_cluster",
            "The {unit} cannot be clustered. {fault} Or pass {option}.",
            unit=_UNITS[argument],
            fault=error.args[0],
            option=Argument(argument, False),
        ) from None


def _averaged(values: Floats) -> Floats:
    """The rows, or if a page cannot show them all, the means of runs of them."""
    if len(values) <= MOST_WHOLE:
        return values
    starts = np.arange(MOST_WHOLE) * len(values) // MOST_WHOLE
    counts = np.add.reduceat(~np.isnan(values), starts)
    sums: Floats = np.add.reduceat(np.nan_to_num(values), starts)
    return sums / np.where(counts, counts, np.nan)


def _colouring(cells: Floats, cmap: Any, limits: tuple[float, float] | None) -> dict[str, Any]:
    if limits is not None and not (np.shape(limits) == (2,) and limits[0] < limits[1]):
        raise InputError(
            "plot_bad_limits",
            "limits must be two numbers, the lower one first, not {given!r}.",
            given=limits,
        )
    if isinstance(cmap, str) and cmap not in mpl.colormaps:
        raise InputError(
            "plot_unknown_cmap",
            "Matplotlib has no colour map {given!r}. Try 'viridis' or 'RdBu_r'.",
            given=cmap,
        )
    signed = (cells < 0).any() and (cells > 0).any()
    colours = mpl.colormaps.get_cmap(cmap or ("RdBu_r" if signed else "viridis"))
    if limits is None and signed:
        sizes = np.abs(cells[np.abs(cells) > 0])
        reach = min(sizes.max(), _OUTLYING * np.percentile(sizes, 99))
        limits = -reach, reach
    norm = Normalize() if limits is None else Normalize(*limits)
    return {"cmap": colours.with_extremes(bad=MISSING_COLOUR), "norm": norm}
