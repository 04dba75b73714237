"""How well the rows fit their clusters, and how the number of clusters changes that."""

from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from dendria._errors import InputError, require_count
from dendria._messages import Listing, message
from dendria._quality.choosing.k_choice import KChoice
from dendria._quality.evaluation import Quality
from dendria._text.palette import cluster_colour
from dendria._text.remarks import NUMBER_OF_CLUSTERS
from dendria._tree.clusters import Clusters
from dendria._tree.tree import Tree
from dendria._types import Floats, Ints
from dendria.plot import _canvas as canvas
from dendria.plot._grouping import MOST_MARKED, grouping_of
from dendria.plot._lettering import typeset

_MOST_STEPS = 500
SCORE_TITLES = {
    "silhouette": message("plot_mean_silhouette", "Mean silhouette"),
    "calinski_harabasz": message("plot_calinski_harabasz", "Calinski-Harabasz index"),
    "dunn": message("plot_dunn", "Dunn index"),
}


def silhouette(
    quality: Quality, clusters: Any, *, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw each row's silhouette, sorted within its cluster, and a line at the mean.

    Parameters
    ----------
    quality : Quality
    clusters : Clusters or sequence
        The labels that were scored. Rows in no cluster are left out.
    title : str, optional
    ax : matplotlib.axes.Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import dendria as dn
    >>> labels = [0, 0, 0, 1, 1]
    >>> dn.plot.silhouette(dn.evaluate([0, 1, 2, 10, 11], labels), labels).get_xlabel()
    'Silhouette (mean 0.87)'
    """
    source = message("plot_quality_source", "dn.evaluate, with two clusters or more")
    canvas.require_type("quality", quality, Quality, source)
    labels, sizes = _scored_labels(quality, clusters), quality.sizes
    order = np.lexsort((-quality.silhouette, labels))[np.count_nonzero(labels < 0) :]
    spacing = 0.15 * sizes.sum() / max(len(sizes), 6)
    starts = np.cumsum(sizes + spacing) - sizes - spacing
    ax = canvas.axes_for(ax, 6, 4.5, title)
    for label, widths in enumerate(np.split(quality.silhouette[order], np.cumsum(sizes)[:-1])):
        edges = np.linspace(0, len(widths), min(len(widths), _MOST_STEPS) + 1).astype(np.int64)
        bars: dict[str, Any] = {"orientation": "horizontal", "fill": True, "linewidth": 0}
        steps = np.add.reduceat(widths, edges[:-1]) / np.diff(edges)
        ax.stairs(steps, starts[label] + edges, color=cluster_colour(label), **bars)
    ax.axvline(quality.mean_silhouette, **canvas.dashed())

    # A cluster too thin for a line of text goes unnamed.
    line = 0.12 / canvas.inches(ax, "y") * (starts[-1] + sizes[-1])
    named = np.flatnonzero(sizes + spacing >= line)[:MOST_MARKED]
    names, style = typeset(ax, [f"{quality.clusters[i]} ({sizes[i]:,})" for i in named])
    ax.set_yticks((starts + sizes / 2)[named], names, fontsize=canvas.SMALL_TEXT, **style)
    ax.tick_params(axis="y", length=0)
    ax.set_xlim(min(quality.silhouette.min() - 0.02, -0.02), 1)
    ax.set_ylim(starts[-1] + sizes[-1] + spacing, -spacing)
    mean = message("plot_silhouette", "Silhouette (mean {mean:.2f})", mean=quality.mean_silhouette)
    canvas.write_label(ax.xaxis, mean)
    canvas.write_label(ax.yaxis, canvas.CLUSTER_AND_SIZE)
    canvas.keep_spines(ax, "bottom")
    return ax


def _scored_labels(quality: Quality, clusters: Any) -> Ints:
    if isinstance(clusters, Clusters) and len(clusters) > len(quality.ids):  # a sample was scored
        label_of = dict(zip(clusters.ids, clusters.labels.tolist(), strict=True))
        clusters = [label_of.get(row, -1) for row in quality.ids]
    labels = grouping_of(clusters, quality.ids).labels
    if not np.array_equal(np.bincount(labels + 1)[1:], quality.sizes):
        raise InputError(
            "plot_other_clusters",
            "These clusters were not the ones scored. Pass those given to evaluate.",
        )
    return labels


def scores(
    choice: KChoice,
    score: Literal["silhouette", "calinski_harabasz", "dunn"] = "silhouette",
    *,
    k: int | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a score against the number of clusters, and ring the chosen number.

    Parameters
    ----------
    choice : KChoice
    score : {"silhouette", "calinski_harabasz", "dunn"}
    k : int, optional
        The number to ring, if not ``choice.k``.
    title : str, optional
    ax : matplotlib.axes.Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import dendria as dn
    >>> values = [0, 1, 10, 11]
    >>> dn.plot.scores(dn.choose_k(dn.agnes(values), values), "dunn").lines[0].get_xydata()
    array([[2., 9.],
           [3., 1.]])
    """
    canvas.require_type("choice", choice, KChoice, "dn.choose_k")
    if score not in SCORE_TITLES:
        raise InputError(
            "plot_unknown_score",
            "score must be one of {names}, not {given!r}.",
            names=Listing(tuple(SCORE_TITLES)),
            given=score,
        )
    if k is not None:
        require_count("k", k, 1)
    if len(choice.ks) == 0:
        raise InputError(
            "plot_no_scores", "{verdict} Draw the dendrogram instead.", verdict=choice.verdict
        )
    values, k = getattr(choice, score), choice.k if k is None else k
    return draw_against_k(ax, choice.ks, values, k, SCORE_TITLES[score], title)


def scree(
    tree: Tree,
    *,
    k: int | None = None,
    max_k: int = 30,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw the schedule's coefficient against the number of clusters (聚合系数图).

    Where the curve flattens, a further cluster gains little.

    Parameters
    ----------
    tree : Tree
    k : int, optional
        A number to ring.
    max_k : int
        The most clusters to show, unless `k` is more.
    title : str, optional
    ax : matplotlib.axes.Axes, optional
        By default a new figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import dendria as dn
    >>> dn.plot.scree(dn.agnes([0, 2, 7], linkage="single")).lines[0].get_xydata()
    array([[2., 2.],
           [1., 5.]])
    """
    canvas.require_whole_tree("tree", tree, message("plot_scree", "The scree plot"))
    require_count("max_k", max_k, 1)
    if k is not None:
        require_count("k", k, 1)
    steps = tree.schedule()
    is_shown = steps.k <= max(max_k, k or 0)
    label = message("plot_coefficient", "Coefficient: {meaning}", meaning=steps.meaning)
    return draw_against_k(ax, steps.k[is_shown], steps.coefficient[is_shown], k, label, title)


def draw_against_k(
    ax: Axes | None, ks: Ints, values: Floats, k: int | None, label: str, title: str | None = None
) -> Axes:
    """Draw the values as a curve, and ring the one at `k`."""
    ax = canvas.axes_for(ax, 6, 3.8, title)
    ax.plot(ks, values, color=canvas.ink(), marker="o", markersize=3.5, linewidth=1.2)
    for point in np.column_stack([ks, values])[(ks == k) & np.isfinite(values)].tolist():
        ax.plot(*point, color=canvas.ink(), marker="o", markersize=11, fillstyle="none")
        ax.annotate(f"k = {k}", point, (8, 6), textcoords="offset points")
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.margins(y=0.15)
    canvas.write_label(ax.xaxis, NUMBER_OF_CLUSTERS)
    canvas.write_label(ax.yaxis, label)
    canvas.keep_spines(ax, "left", "bottom")
    return ax
