"""The one function that makes choices for the user."""

import math
import os
from typing import Any, Literal

import numpy as np

from dendria._analysis.advice import advice_for, advice_on_k
from dendria._analysis.choices import Choices
from dendria._analysis.defaults import AUTO, Choice, asked, choose_measure, choose_method
from dendria._analysis.result import Analysis, scored_cuts
from dendria._errors import InputError, require_count, require_height
from dendria._hierarchy.agglomerative import agnes
from dendria._hierarchy.building import as_rows
from dendria._hierarchy.divisive import diana
from dendria._measures.catalogue import Metric
from dendria._measures.cells import cells_of
from dendria._measures.packed import PackedBits
from dendria._progress import job
from dendria._quality.k_choice import MOST_LEFT_OUT
from dendria._quality.tree_data import space_for
from dendria._results import walks
from dendria._results.condensed import Distances
from dendria._results.recipe import Flexible
from dendria._results.tree import Tree
from dendria._table import Table, read_table
from dendria._types import Data

_FEWEST_ROWS_WITH_OUTLIERS = 20
_SMALLEST_GROUP = 5
_TIGHT = 0.2  # a group's own height, as a share of that at which it joins the rest


@job("Analysing")
def analyze(
    source: Data,
    *,
    k: int | None = None,
    height: float | None = None,
    metric: Metric = AUTO,
    scale: str | None = AUTO,
    missing: Literal["auto", "raise", "pairwise"] = AUTO,
    method: Literal["auto", "agnes", "diana"] = AUTO,
    linkage: str | Flexible = AUTO,
    split: Literal["auto", "splinter", "gap"] = AUTO,
    min_size: int | Literal["auto"] = AUTO,
    whole_tree: bool = True,
) -> Analysis:
    """Find the clusters in a table, choosing whatever you leave open and saying why.

    Parameters
    ----------
    source : path, rows in any form, or Distances
        A path is read by `read_table` with no options; call that yourself to give some.
    k, height : optional
        Where to cut the tree. By default, at the k from 2 to 20 that `choose_k` picks.
    metric, scale, missing
        As in `distances`. By default numeric columns are Euclidean on ranges, mixed ones take
        Gower's distance, and embeddings and sparse rows the cosine, unscaled.
    method, linkage, split
        As in `agnes` and `diana`. By default Ward where the measure allows it.
    min_size : int
        Rows of smaller clusters are outliers, labelled -1. By default 1% of the rows and at least
        2, lowered to spare a small, tight group. It is 1 for a height, for under 20 rows, if you
        give both k and the method, or if over a tenth of the rows would be left out.
    whole_tree : bool
        If False, and a height is given, AGNES may stop there, as with its ``max_height``. That is
        quicker on many rows, but the dendrogram, the report and `k_choice` need the whole tree.

    Returns
    -------
    Analysis

    Examples
    --------
    >>> import dendria as dn
    >>> rows = [[20, 900], [22, 1100], [25, 1000], [61, 5200], [64, 4800], [66, 5000]]
    >>> analysis = dn.analyze(rows)
    >>> analysis.clusters.labels
    array([0, 0, 0, 1, 1, 1])
    >>> print(analysis.choices.call)
    dn.agnes(data, linkage='ward', metric='euclidean', scale='range').cut(k=2)
    """
    if height == math.inf:
        raise InputError("The height must be finite. For a single cluster, give k=1.")
    if height is not None:
        require_height("The height", height)
    if k is not None and height is not None:
        raise InputError("Give either k or the height to cut at, or neither, but not both.")
    data = _own_copy(read_table(source) if isinstance(source, str | os.PathLike) else source)
    n_rows = len(data) if isinstance(data, Distances) else len(cells_of(data).ids)
    if k is not None:
        require_count("k", k, 1, n_rows)
    chosen = choose_measure(data, metric, scale, missing)
    rule = {"method": method, "linkage": linkage, "split": split}
    rule = {name: value for name, value in rule.items() if value not in (AUTO, None)}
    chosen |= choose_method(data, n_rows, chosen, rule, height is not None)
    if not whole_tree and height is not None and chosen["method"].value == "agnes":
        chosen["max_height"] = Choice(float(height), "the tree is not needed above the cut")
    arguments: dict[str, Any] = {name: choice.value for name, choice in chosen.items()}
    tree = (agnes if arguments.pop("method") == "agnes" else diana)(data, **arguments)

    plain_cut = height is not None or (k is not None and bool(rule))
    least = _min_size_for(tree, k or 2, plain_cut) if min_size == AUTO else asked(min_size)
    k_choice, advice = None, advice_for(data, tree.recipe.measure)
    if height is not None:
        chosen["height"] = asked(height)
    elif k is not None:
        chosen["k"] = asked(k)
    else:
        k_choice = scored_cuts(tree, space_for(tree, data, "Choosing k"), least.value)
        chosen["k"] = Choice(k_choice.k, k_choice.verdict.rstrip("."))
        advice += advice_on_k(k_choice)
    chosen["min_size"] = least

    settings, reasons = ({name: choice[part] for name, choice in chosen.items()} for part in (0, 1))
    analysis = Analysis(Choices(settings, reasons, advice), tree, data)
    if k_choice is not None:
        vars(analysis)["k_choice"] = k_choice  # fills the cached property
    _ = analysis.clusters  # a cut that cannot be made is refused here, not on first use
    return analysis


def _own_copy(data: Data) -> Data:
    """The measured cells alone, safe from later changes to the user's arrays."""
    data = as_rows(data)
    if isinstance(data, Distances):
        return data
    if isinstance(data, PackedBits):
        return PackedBits(data.packed.copy(), data.n_bits, ids=data.ids)
    if not isinstance(data, Table):
        return cells_of(data).values
    if data.holds_distances:
        return Distances.from_square(data)
    return data.detached()


def _min_size_for(tree: Tree, k: int, plain: bool) -> Choice:
    if not plain and len(tree) >= _FEWEST_ROWS_WITH_OUTLIERS:
        least = _sparing_tight_groups(tree, k, max(2, len(tree) // 100))
        counts = walks.large_cluster_counts(tree.linkage_matrix, least)
        can_cut = counts.max() >= k
        if can_cut and (tree.cut(k, None, least).labels < 0).mean() <= MOST_LEFT_OUT:
            return Choice(least, "so that a few outliers do not use up a cluster")
    return Choice(1, "every row is in a cluster")


def _sparing_tight_groups(tree: Tree, k: int, least: int) -> int:
    """Lower the least size to that of a small group which is a cluster by any standard."""
    linkage, n_rows = tree.linkage_matrix, len(tree)
    n_merges = np.flatnonzero(walks.large_cluster_counts(linkage, least) == k).max(initial=0)
    undone = linkage[n_merges:]
    for side in (0, 1):
        is_group = undone[:, side] >= n_rows
        groups = linkage[undone[is_group, side].astype(np.int64) - n_rows]
        tight = groups[:, walks.HEIGHT] < _TIGHT * undone[is_group, walks.HEIGHT]
        sizes = groups[tight & (groups[:, walks.SIZE] >= _SMALLEST_GROUP), walks.SIZE]
        least = int(sizes.min(initial=least))
    return least
