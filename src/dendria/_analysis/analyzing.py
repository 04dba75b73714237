"""The one function that makes choices for the user."""

import dataclasses
import math
import os
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Literal

from dendria._analysis import reasons
from dendria._analysis.advice import advice_for, advice_on_height
from dendria._analysis.choices import TREE_ARGUMENTS, Choices
from dendria._analysis.cutting import min_size_choice, min_sizes
from dendria._analysis.planning.defaults import AUTO, Choice, asked
from dendria._analysis.planning.plan import Plan, Request, plan_for
from dendria._analysis.result import Analysis, scored_cuts, tried_cut
from dendria._distances.datasets import Dataset, unambiguous_dataset
from dendria._errors import InputError, require_count, require_height
from dendria._hierarchy.agglomerative import agnes
from dendria._hierarchy.divisive import diana
from dendria._measures.catalogue import Metric
from dendria._messages import Argument, Message, Wording, message
from dendria._quality.choosing.k_choice import finding_of
from dendria._runtime.progress import announce, job
from dendria._runtime.resources import beside, current_cluster, current_device
from dendria._table import lenient_table, looks_like_similarities, read_table
from dendria._tree.linkages import Linkage, checked_linkage, entry_of
from dendria._tree.tree import Tree, placed_part
from dendria._types import Data

_LONG_JOB = 30_000  # rows
_BUILDING = Wording("building_exact_tree", "Building the exact tree of {n_rows:,} rows by {rule}.")
_BUILDING_AND_CHOOSING = Wording(
    "building_and_choosing_k",
    "Building the exact tree of {n_rows:,} rows by {rule}, and then choosing k.",
)


@job(message("analysing", "Analysing"))
def analyze(
    source: Data,
    *,
    k: int | None = None,
    height: float | None = None,
    metric: Metric = AUTO,
    scale: str | None = AUTO,
    missing: Literal["auto", "raise", "pairwise"] = AUTO,
    method: Literal["auto", "agnes", "diana"] = AUTO,
    linkage: Linkage = AUTO,
    split: Literal["auto", "splinter", "gap"] = AUTO,
    min_size: int | Literal["auto"] = AUTO,
    whole_tree: bool = True,
    describe: Iterable[Hashable] | None = None,
    weights: Mapping[Any, float] | None = None,
    logs: Mapping[Any, bool] | None = None,
) -> Analysis:
    """Find the clusters in a table, choosing whatever you leave open and saying why.

    Parameters
    ----------
    source : path, rows in any form, or Distances
        A path is read by `read_table` with ``strict=False``; call that yourself to give options.
    k, height : optional
        Where to cut the tree. By default, at the k that `choose_k` picks.
    metric, scale, missing
        As in `distances`. By default a table takes the `Balanced` distance, with weights,
        logarithms and axes that are learned from its rows. Embeddings and sparse rows are compared
        by their direction. If you give any of these three, or a height, nothing is learned.
    method, linkage, split
        As in `agnes` and `diana`. By default Ward where the measure allows it, or `Genie` where
        the clusters are shapes.
    min_size : int
        Rows of smaller clusters are outliers, labelled -1. By default 1% of the rows and at least
        2, lowered to spare a small, tight group. It is 1 for a height, for under 20 rows, if you
        give the method, or if over a tenth of the rows would be left out.
    whole_tree : bool
        If False, and a height is given, AGNES may stop there, as with its ``max_height``. That is
        quicker on many rows, but the dendrogram, the report and `k_choice` need the whole tree.
    describe : list of column names, optional
        Columns that profile the clusters but are not measured. One headed class, label, target,
        类别 or 标签 is among them, unless it has a weight or this is an empty list.
    weights : mapping, optional
        A weight for some columns, in place of the learned one. A typical column weighs 1.
    logs : mapping, optional
        For some columns, whether to take the logarithm, in place of the learned choice.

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
    dn.agnes(data, linkage='ward', metric='balanced').cut(k=2)
    """
    if height == math.inf:
        raise InputError(
            "infinite_cut_height",
            "The height must be finite. For a single cluster, give {option}.",
            option=Argument("k", 1),
        )
    if height is not None:
        require_height(message("height_of_analysis", "The height"), height)
    if k is not None and height is not None:
        raise InputError(
            "both_k_and_height", "Give either k or the height to cut at, or neither, but not both."
        )
    data = _dataset_of(source).own_copy()  # a file's text may be much of the memory
    if k is not None:
        require_count("k", k, 1, len(data))
    rule = {"method": method, "linkage": linkage, "split": split}
    rule = {name: value for name, value in rule.items() if value not in (AUTO, None)}
    request = Request(metric, scale, missing, rule, height, describe, weights, logs)
    with beside(source):
        return _analysis_of(data, request, k, min_size, whole_tree)


def _dataset_of(source: Data) -> Dataset:
    """A few words among numbers are missing cells here. A bare matrix is not taken for rows."""
    if isinstance(source, str | os.PathLike):
        source = read_table(source, strict=False)
    try:
        data = unambiguous_dataset(source)
    except InputError as error:
        if error.code != "not_a_quantity" or (table := lenient_table(source)) is None:
            raise
        return unambiguous_dataset(table)
    is_bare = data is not source and data.table is not source
    if is_bare and data.table is not None and looks_like_similarities(data.table.values):
        raise InputError(
            "looks_like_similarities",
            "This looks like a matrix of similarities or correlations, not like rows. If it is, "
            "pass dendria.Distances.from_square(1 - data); if they are rows, pass "
            "dendria.Table(data).",
        )
    return data


def _analysis_of(
    data: Dataset,
    request: Request,
    k: int | None,
    min_size: int | Literal["auto"],
    whole_tree: bool,
) -> Analysis:
    height = request.height
    plan = plan_for(data, request)
    chosen = plan.chosen
    if not whole_tree and height is not None and chosen["method"].value == "agnes":
        chosen["max_height"] = Choice(float(height), reasons.STOPS_AT_CUT())
    tree = _tree_for(plan, chooses_k=k is None and height is None)

    fixed_size = 1 if request.rule or height is not None else None
    if min_size != "auto":
        require_count("min_size", min_size, 1, len(tree))
        fixed_size = min_size
    k_choice = None
    if height is not None:
        chosen["height"] = asked(height)
    elif k is not None:
        chosen["k"] = asked(k)
    else:
        k_choice = scored_cuts(tree, plan.data, fixed_size, plan.has_structure)
        k = k_choice.k
        chosen["k"] = Choice(k, finding_of(k_choice))
    least = min_sizes(placed_part(tree)[0], fixed_size)(k or 1)
    chosen["min_size"] = asked(least) if min_size != AUTO else min_size_choice(least)

    labels = tree.cut(k, height, least).labels  # a cut that cannot be made is refused here
    advice: tuple[Message, ...] = ()
    if plan.measured.table is not None and tree.recipe.encoder is not None:
        advice = advice_for(plan.measured.table, tree.recipe.encoder, labels)
    if height is not None:
        advice += advice_on_height(tree, height)
    choices = Choices(
        settings={name: choice.value for name, choice in chosen.items()},
        reasons={name: choice.reason for name, choice in chosen.items()},
        advice=advice,
        fixed_min_size=fixed_size,
    )
    analysis = Analysis(choices, tree, plan.data.public, tuple(plan.set_aside.values()))
    if k_choice is not None:
        vars(analysis)["k_choice"] = k_choice  # fills the cached property
    if current_device() is not None or current_cluster() is not None:
        tried_cut(analysis)  # later, only this CPU would be at hand to build the tree again
    return analysis


def _tree_for(plan: Plan, chooses_k: bool) -> Tree:
    given = {name: plan.chosen[name].value for name in TREE_ARGUMENTS if name in plan.chosen}
    is_agnes = plan.chosen["method"].value == "agnes"
    if (n_rows := len(plan.data)) >= _LONG_JOB:
        rule = entry_of(checked_linkage(given["linkage"])).title if is_agnes else "DIANA"
        announce((_BUILDING_AND_CHOOSING if chooses_k else _BUILDING)(n_rows=n_rows, rule=rule))
    tree = (agnes if is_agnes else diana)(plan.measured, **given)
    recipe = dataclasses.replace(tree.recipe, unmeasured=plan.unmeasured)
    return dataclasses.replace(tree, recipe=recipe)
