"""The clusters that a view shows, in whichever form they were given."""

import numbers
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from dendria._errors import InputError
from dendria._messages import message
from dendria._quality.evaluation import numbered_labels
from dendria._text.palette import cluster_colour
from dendria._tree.clusters import Clusters
from dendria._tree.tree import Tree
from dendria._types import Ids, Ints
from dendria.plot._lettering import typeset

MOST_MARKED = 30
"""With more clusters than this, their numbers would hide the picture."""

_LUMINANCE = (0.299, 0.587, 0.114)


class Grouping(NamedTuple):
    """Each row's cluster as a number from 0, or -1, and what each number is called."""

    labels: Ints
    names: Ids

    def name(self, label: int) -> str:
        """What to call a cluster."""
        return message("plot_no_cluster", "none") if label < 0 else str(self.names[label])

    def mark(self, ax: Axes, label: int, point: Any, *, on_patch: bool = True) -> None:
        """Write a cluster's name on a patch of its colour, unless that colour is there already."""
        colour = cluster_colour(label)
        (name,), style = typeset(ax, [self.name(label)])
        shape = "circle,pad=0.25" if len(name) <= 2 else "round,pad=0.25"
        patch = {"boxstyle": shape, "facecolor": colour, "edgecolor": "white", "linewidth": 0.8}
        patch["visible"] = on_patch
        lettering = "black" if np.dot(to_rgb(colour), _LUMINANCE) > 0.55 else "white"
        style |= {"color": lettering, "fontsize": 8, "ha": "center", "va": "center_baseline"}
        ax.annotate(name, point, bbox=patch, zorder=5, annotation_clip=False, **style)


def grouping_of(clusters: Any, ids: Ids) -> Grouping:
    """The grouping of these rows by a `Clusters`, or by a label for each row."""
    if isinstance(clusters, Clusters) and clusters.ids == ids:
        return Grouping(clusters.labels, clusters.names or range(clusters.k))
    if isinstance(clusters, numbers.Integral) and len(ids) > 1:
        raise InputError(
            "plot_k_as_clusters",
            "clusters is a label for each row. Give tree.cut(k={k}).",
            k=clusters,
        )
    return Grouping(*numbered_labels(clusters, ids))


def grouping_for(
    tree: Tree, clusters: Any, k: int | None, height: float | None = None
) -> Grouping | None:
    """The given clusters, or else those of the given cut, if there is one."""
    if clusters is not None and k is not None:
        raise InputError("plot_clusters_and_k", "Give either the clusters or k, but not both.")
    if clusters is None and (k is not None or height is not None):
        clusters = tree.cut(k, height)
    return None if clusters is None else grouping_of(clusters, tree.ids)
