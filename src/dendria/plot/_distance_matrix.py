"""The distances as colours, in the order of a tree."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap
from matplotlib.patches import Rectangle

from dendria._distances.datasets import dataset_of
from dendria._messages import message
from dendria._quality.tree_data import measured_like
from dendria._tree.tree import Tree
from dendria._types import Data
from dendria.plot import _canvas as canvas
from dendria.plot._grouping import MOST_MARKED, grouping_for
from dendria.plot._heatmap import colouring_of
from dendria.plot._margins import show_cells, surround
from dendria.plot._sides import Part, Side


def distance_matrix(
    tree: Tree,
    data: Data,
    clusters: Any = None,
    *,
    k: int | None = None,
    cmap: str | Colormap = "YlGnBu_r",
    title: str | None = None,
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
    title : str, optional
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
    grouping, whole = (
        grouping_for(tree, clusters, k),
        Part(np.arange(len(tree)), tree.linkage_matrix),
    )
    columns = Side(tree.ids, tree.order)
    rows = Side(tree.ids, columns.order, [whole], grouping, has_gaps=False)
    space = measured_like(tree, dataset_of(data)).take(rows.sample)
    distances = space.against(space, (0, len(space)))
    colouring = colouring_of(distances, cmap, (0, distances.max() or 1))
    is_set_aside = np.isin(rows.sample, tree.recipe.set_aside)
    distances[is_set_aside] = distances[:, is_set_aside] = np.nan
    ax = canvas.axes_for(ax, rows.inches(3.5) + 2.9, rows.inches(3.5) + 0.8, title)
    image = show_cells(ax, distances, rows, columns, **colouring)
    ax.set_box_aspect(1)
    for start, stop in () if grouping is None else rows.runs(grouping).longest(MOST_MARKED).ends:
        corner, size = (start, start), stop - start
        ax.add_artist(Rectangle(corner, size, size, fill=False, edgecolor="white", linewidth=1.5))
    surround(ax, image, rows, columns, message("plot_distance", "Distance"))
    return ax
