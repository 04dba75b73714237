"""The clusters that a view shows, in whichever form they were given."""

import numbers
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from dendria._errors import InputError
from dendria._messages import Message, message
from dendria._quality.evaluation import numbered_labels
from dendria._text.palette import cluster_colour
from dendria._tree.clusters import Clusters
from dendria._tree.tree import Tree
from dendria._types import Floats, Ids, Ints
from dendria.plot import _canvas as canvas

MOST_MARKED = 30
"""With more clusters than this, their numbers would hide the picture."""

_MOST_LISTED = 15


class Grouping(NamedTuple):
    """Each row's cluster as a number from 0, or -1, and what each number is called."""

    labels: Ints
    names: Ids

    def name(self, label: int) -> str:
        """What to call a cluster."""
        return message("plot_no_cluster", "none") if label < 0 else str(self.names[label])


class Runs(NamedTuple):
    """Stretches of an axis that belong to one cluster: the label and the two ends of each."""

    labels: Ints
    ends: Floats

    def longest(self, most: int) -> "Runs":
        """Each cluster's longest stretch, from the longest down."""
        by_length = np.argsort(self.ends[:, 0] - self.ends[:, 1], kind="stable")
        kept = by_length[np.sort(np.unique(self.labels[by_length], return_index=True)[1])][:most]
        return Runs(self.labels[kept], self.ends[kept])


def runs_of(labels: Ints, places: Floats, widths: Any) -> Runs:
    """The runs among tips with these labels, middles and widths."""
    firsts = np.flatnonzero(np.diff(labels, prepend=labels[0] - 1))
    lasts = np.append(firsts[1:], len(labels)) - 1
    ends = np.column_stack([(places - widths / 2)[firsts], (places + widths / 2)[lasts]])
    in_cluster = labels[firsts] >= 0
    return Runs(labels[firsts][in_cluster], ends[in_cluster])


def more_keys(count: int) -> Message:
    """The last line of a legend that cannot list everything."""
    return message("plot_more_keys", "{count:,} more", count=count)


def list_clusters(ax: Axes, grouping: Grouping, markers: str = "s") -> None:
    """Add a legend of the clusters and their sizes, on the right. They take the markers in turn."""
    labels, sizes = np.unique(grouping.labels, return_counts=True)
    entries: list[canvas.Entry] = []
    for label, size in zip(labels[:_MOST_LISTED].tolist(), sizes.tolist(), strict=False):
        marker = markers[label % len(markers)]
        key = Line2D([], [], linestyle="none", marker=marker, color=cluster_colour(label))
        entries.append((key, f"{grouping.name(label)} ({size:,})"))
    if n_unlisted := len(labels) - len(entries):
        entries.append((Line2D([], [], visible=False), more_keys(n_unlisted)))
    place = {"loc": "upper left", "bbox_to_anchor": (1, 1), "alignment": "left"}
    canvas.add_legend(ax, entries, canvas.CLUSTER_AND_SIZE, **place)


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
