"""The rows as points in two dimensions."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from dendria._messages import Wording
from dendria._projection.api import Projection
from dendria._text.palette import N_COLOURS, cluster_colour
from dendria._types import Floats
from dendria.plot import _canvas as canvas
from dendria.plot._captions import Captions
from dendria.plot._grouping import MOST_MARKED, Grouping, grouping_of, list_clusters

# Shapes tell the clusters apart in black and white. Seven, so that they do not repeat with hues.
_MARKERS = "o^sDvPX"
_MOST_NAMED = 60
_MOST_AS_VECTORS = 5000
_HULL_DIRECTIONS = 180
_COMPONENT = Wording("plot_component", "Principal component {number} ({share:.0%})")
_MDS_AXIS = Wording("plot_mds_axis", "MDS axis {number} ({share:.0%})")


def projection(
    projected: Projection,
    clusters: Any = None,
    *,
    names: bool | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the rows on the first two axes of a projection, both to the same scale.

    Parameters
    ----------
    projected : Projection
    clusters : Clusters or sequence, optional
        Each row's cluster, which gives its colour and shape.
    names : bool, optional
        Whether to name the points that have room for it. By default, for up to 60 named rows.
    title : str, optional
    ax : matplotlib.axes.Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import dendria as dn
    >>> dn.plot.projection(dn.project([[0, 0], [4, 1], [8, 0]]), [0, 0, 1]).get_xlabel()
    'Principal component 1 (98%)'
    """
    canvas.require_type("projected", projected, Projection, "dn.project")
    ids, points = projected.ids, np.pad(projected.points[:, :2], [(0, 0), (0, 1)])[:, :2]
    grouping = None if clusters is None else grouping_of(clusters, ids)
    ax = canvas.axes_for(ax, 7.5, 5.5, title)
    if grouping is None:
        _draw_points(ax, points, len(points), canvas.ink(), "o")
    else:
        _draw_clusters(ax, points, grouping)
    ax.margins(0.08)
    ax.set_aspect("equal", adjustable="datalim")
    if names or (names is None and len(ids) <= _MOST_NAMED and not isinstance(ids, range)):
        ax.add_artist(Captions(ax, ids, points, size=7, clearance=2))
    wording = _COMPONENT if projected.method == "pca" else _MDS_AXIS
    for number, share in enumerate(projected.explained[:2]):
        canvas.write_label((ax.xaxis, ax.yaxis)[number], wording(number=number + 1, share=share))
    canvas.keep_spines(ax, "left", "bottom")
    return ax


def _draw_points(ax: Axes, points: Floats, n_rows: int, colour: Any, marker: str) -> None:
    crowded = n_rows > _MOST_AS_VECTORS
    ax.plot(
        *points.T,
        linestyle="none",
        marker=marker,
        markersize=np.clip(14 * n_rows**-0.22, 1, 6),
        markeredgewidth=0,
        color=colour,
        alpha=0.6 if crowded else 0.9,
        rasterized=crowded,
    )


def _draw_clusters(ax: Axes, points: Floats, grouping: Grouping) -> None:
    labels = np.unique(grouping.labels)
    # Clusters that look alike are drawn together, since each line costs Matplotlib a millisecond.
    looks = np.where(grouping.labels < 0, -1, grouping.labels % (N_COLOURS * len(_MARKERS)))
    for look in np.unique(looks).tolist():
        own, (colour, marker) = points[looks == look], _look_of(look)
        _draw_points(ax, own, len(points), colour, marker)
        if look >= 0 and len(labels) <= MOST_MARKED:
            ax.fill(*_hull(own).T, facecolor=(colour, 0.1), edgecolor=(colour, 0.6), linewidth=0.7)
    list_clusters(ax, grouping, _MARKERS)


def _look_of(label: int) -> tuple[str, str]:
    return cluster_colour(label), _MARKERS[label % len(_MARKERS)]


def _hull(points: Floats) -> Floats:
    """The convex outline, as the points that reach farthest in each of many directions."""
    angles = np.linspace(0, 2 * np.pi, _HULL_DIRECTIONS, endpoint=False)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    directions *= np.ptp(points, axis=0)[::-1]  # as if the cloud were round, so no corner is missed
    return points[list(dict.fromkeys((points @ direction).argmax() for direction in directions))]
