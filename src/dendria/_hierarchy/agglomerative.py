"""AGNES: the hierarchy from the bottom up."""

from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._hierarchy.choice import find_merges
from dendria._hierarchy.linkages import CENTRE, FLEXIBLE, WARD, Flexible, Rule, find_rule
from dendria._hierarchy.merges import Merges, joined, linkage_matrix, renamed
from dendria._hierarchy.source import Source, source_of
from dendria._measures.catalogue import Metric
from dendria._measures.encoder import Encoder, Missing
from dendria._measures.scaling import Scale
from dendria._measures.weights import as_numbers
from dendria._results.tree import Tree
from dendria._types import Data, Floats, Ids

_LIGHTEST, _HEAVIEST = 1e-15, 1e15


def agnes(
    data: Data,
    *,
    linkage: str | Flexible = "average",
    metric: Metric = "euclidean",
    scale: Scale | None = None,
    missing: Missing = "raise",
    row_weights: Any = None,
) -> Tree:
    """Build the hierarchy from the bottom up, merging the two closest clusters again and again.

    Parameters
    ----------
    data : array, list of rows, sparse matrix, frame, Table, PackedBits or Distances
        The rows, or their distances. Rows are faster, and take far less memory.
    linkage : str or Flexible
        The distance between two clusters: "single" (their closest pair), "complete" (their
        farthest pair), "average" (the mean over pairs), "weighted" (the mean of the two parts'
        distances), "centroid" (between their means), "median" (between midpoints of their parts)
        or "ward" (from the rise in the sum of squares). The last three need a Euclidean measure.
    metric, scale, missing
        As in `distances`.
    row_weights : sequence, optional
        How many rows each row stands for in the linkage. Scales are fitted without them.

    Returns
    -------
    Tree

    Examples
    --------
    >>> import dendria as dn
    >>> points = [[10, 5], [20, 20], [30, 10], [30, 15], [5, 10]]
    >>> tree = dn.agnes(points, linkage="single")
    >>> tree.linkage_matrix[:, 2].round(2)
    array([ 5.  ,  7.07, 11.18, 18.03])
    >>> tree.cut(k=2).labels
    array([0, 1, 1, 1, 0])
    """
    name, rule = find_rule(linkage)
    source = source_of(data, Encoder(metric, scale, missing))
    if rule.kind in (WARD, CENTRE) and not source.space.comparison.euclidean:
        raise InputError(
            f"{name.capitalize()} linkage needs Euclidean distances between rows with no missing "
            f"cell, and these {source.measure} distances are not such. Use metric='euclidean' or "
            "'mahalanobis' on complete rows, or linkage='average' or 'complete'."
        )
    weights = None if row_weights is None else _checked_weights(row_weights, source.ids)
    method = f"{name} linkage on {source.measure} distances"
    return Tree(agglomerate(source, rule, weights), source.ids, method)


def agglomerate(source: Source, rule: Rule, weights: Floats | None = None) -> Floats:
    """The linkage matrix. Equal rows are merged first, and go on as one row of their weight."""
    space, order, repeats = source.space, source.order, source.repeats
    if weights is None:
        weights = np.ones(len(order))
    elif repeats.any():  # equal rows in order of weight, so that their order does not matter
        order = order[np.lexsort((weights[order], np.cumsum(~repeats)))]
        weights = weights[order]
    else:
        weights = weights[order]
    # A flexible linkage moves even a union of equal rows away from the others.
    if repeats.any() and rule.kind != FLEXIBLE and space.comparison.zero_on_equal_rows:
        distinct, copies = np.flatnonzero(~repeats), np.flatnonzero(repeats)
        merges = find_merges(space.take(distinct), rule, np.add.reduceat(weights, distinct))
        merges = joined(
            Merges(copies - 1, copies, np.zeros(len(copies))), renamed(merges, distinct)
        )
    else:
        merges = find_merges(space, rule, weights)
    space.raise_failure()
    return linkage_matrix(merges, order)


def _checked_weights(row_weights: Any, ids: Ids) -> Floats:
    weights = as_numbers(row_weights, "row_weights")
    if weights.shape != (len(ids),):
        raise InputError(
            f"There are {len(ids)} rows but {weights.size} row_weights. Give one each."
        )
    if not (valid := (weights >= _LIGHTEST) & (weights <= _HEAVIEST)).all():
        row = int(np.argmin(valid))
        raise InputError(
            f"Row {ids[row]!r} has the weight {weights[row]}. "
            "Give a positive number between 1e-15 and 1e15, or drop the row."
        )
    return weights
