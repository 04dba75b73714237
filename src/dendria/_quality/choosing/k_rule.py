"""The rule that picks the number of clusters.

The silhouette finds the coarsest clear division, and so by itself tends to stop at 2. From there
the rule goes on to the finest cut whose clusters are all distinct. Two kinds of data need another
judge: shapes, which the silhouette would cut into balls, and rows of so many columns that every
silhouette is near 0.
"""

import functools
import math
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from dendria._messages import Message, Wording
from dendria._quality.choosing import bottlenecks
from dendria._quality.choosing.mixture import Cloud, are_distinct
from dendria._quality.cuts import each_cut_scored, sample_of
from dendria._quality.points import in_unit_box, space_of_points, unrounded
from dendria._space.space import Space
from dendria._tree import walks
from dendria._tree.linkages import joins_nearest_rows
from dendria._tree.tree import Tree
from dendria._types import Flags, Floats, Ints

Basis: TypeAlias = Literal["silhouette", "separation", "bottleneck", "variance"]

_STATEMENTS: dict[Basis, Wording] = {
    "silhouette": Wording(
        "k_by_silhouette",
        "It was cut into {k:,} clusters, the best peak of the mean silhouette width.",
    ),
    "separation": Wording(
        "k_by_separation",
        "It was cut into {k:,} clusters, the finest cut with a good silhouette whose clusters "
        "were all distinct.",
    ),
    "bottleneck": Wording(
        "k_by_bottleneck",
        "It was cut into {k:,} clusters, the cut that parted the fewest neighbours, compared with "
        "the next finer one.",
    ),
    "variance": Wording(
        "k_by_variance",
        "It was cut into {k:,} clusters, after which no division explained more variance than "
        "halving a round cloud would.",
    ),
}

ALL_TRIED_UP_TO = 20
MOST_CLUSTERS = 200
MOST_LEFT_OUT = 0.1
"""A greater share of the rows would no longer be outliers."""

NEAR_ZERO = 0.1
"""A silhouette under this says nothing."""

SAMPLE = 2000

_LADDER = (25, 30, 40, 50, 70, 100, 140, MOST_CLUSTERS)
_JUMPS = 4
_ROWS_PER_CLUSTER, _ROWS_PER_CLUSTER_OF_MANY = 3, 8
_SIZEABLE = 0.05
# The power of k that a silhouette is multiplied by, where there is structure and elsewhere.
_FINER_IS_BETTER, _COARSER_IS_BETTER = 0.05, -0.2
_FALL = 0.92
_NEARLY_AS_GOOD = 0.65


class Pick(NamedTuple):
    """A number of clusters, and what decided it."""

    k: int
    basis: Basis


def rule_for_k(k: int, basis: Basis) -> Message:
    """How `pick_k` came to this k, as a paper would say it of a tree."""
    return _STATEMENTS[basis](k=k)


def candidates(tree: Tree, max_k: int | None, min_size_at: Callable[[int], int]) -> list[int]:
    """The numbers of clusters to try: each up to `max_k`, if that is given.

    Otherwise each up to 20, then a few at even ratios, and those where the heights jump most.
    """
    linkage = tree.linkage_matrix
    ks = set(range(2, (max_k or ALL_TRIED_UP_TO) + 1))
    most = min(MOST_CLUSTERS, len(tree) // _ROWS_PER_CLUSTER_OF_MANY)
    if max_k is None and most > ALL_TRIED_UP_TO:
        # The first height is that which makes 20 clusters of 21.
        heights = linkage[::-1, walks.HEIGHT][ALL_TRIED_UP_TO - 1 : most]
        falls = np.divide(
            heights[1:], heights[:-1], np.ones(len(heights) - 1), where=heights[:-1] > 0
        )
        jumps = np.argsort(falls, kind="stable")[:_JUMPS] + ALL_TRIED_UP_TO + 1
        ks |= {k for k in _LADDER if k <= most} | set(jumps.tolist())
    n_equal = np.count_nonzero(linkage[:, walks.HEIGHT] == 0)  # a cut between those means nothing

    @functools.cache
    def most_clusters(min_size: int) -> int:
        return int(walks.large_cluster_counts(linkage, min_size)[n_equal:].max())

    return [k for k in sorted(ks) if k < len(tree) and k <= most_clusters(min_size_at(k))]


def pick_k(
    tree: Tree, space: Space, ks: list[int], labels_at: Callable[[int], Ints], has_structure: bool
) -> Pick:
    """The best of `ks`; or, where all silhouettes are near 0, any number up to the largest."""
    rule = tree.recipe.likely_rule
    seeks_shapes = joins_nearest_rows(rule) and len(tree) >= bottlenecks.FEWEST_ROWS
    if seeks_shapes and (pick := _at_bottleneck(space, ks, labels_at)) is not None:
        return pick
    cuts = [labels_at(k) for k in ks]
    rows, samples = sample_of(space, cuts, SAMPLE)
    sample = space.take(rows)
    are_points = space.comparison.geometry is not None
    scored = each_cut_scored(_unrounded(sample) if are_points else sample, samples)
    # A row in no cluster counts with 0, so that leaving rows out earns nothing.
    shares = np.array([np.mean(labels >= 0) for labels in cuts])
    silhouettes = np.array([cut.silhouettes.mean() for cut in scored]) * shares
    is_sound = (shares >= 1 - MOST_LEFT_OUT) & (np.array(ks) <= len(tree) // _ROWS_PER_CLUSTER)
    is_sound[0] |= not is_sound.any()

    if are_points and rule == "ward" and silhouettes.max() < NEAR_ZERO:
        return Pick(min(_by_variance(tree, space.rows.shape[1]), ks[-1]), "variance")
    best = _by_silhouette(cuts, silhouettes, is_sound, has_structure)
    if are_points and has_structure:
        hopeful = np.flatnonzero(is_sound & (silhouettes >= _NEARLY_AS_GOOD * silhouettes[best]))
        clustered = samples[best] >= 0
        cloud = Cloud.of(in_unit_box(sample.rows[clustered]))
        for place in hopeful[hopeful > best][::-1].tolist():
            if are_distinct(cloud, samples[place][clustered]):
                return Pick(ks[place], "separation")
    return Pick(ks[best], "silhouette")


def _unrounded(points: Space) -> Space:
    """Otherwise each combination of some categories would be a perfect cluster."""
    return space_of_points(unrounded(in_unit_box(points.rows)))


def _by_silhouette(cuts: list[Ints], silhouettes: Floats, is_sound: Flags, is_real: bool) -> int:
    """The place of the best cut. Where there is nothing to find, few clusters are least bad."""
    ks = np.array([labels.max() + 1 for labels in cuts])
    merits = silhouettes * ks ** (_FINER_IS_BETTER if is_real else _COARSER_IS_BETTER)
    # Where rows repeat, the silhouette climbs until each is a cluster. Only a peak counts.
    lowest_later = np.append(np.minimum.accumulate(silhouettes[::-1])[::-1][1:], np.inf)
    is_peak = is_sound & (lowest_later < _FALL * silhouettes)
    return int(np.where(is_peak if is_peak.any() else is_sound, merits, -np.inf).argmax())


def _by_variance(tree: Tree, n_columns: int) -> int:
    """Undo Ward's merges while that gains more than halving a round cloud would.

    That gain is 2/(πp) of the sum of squares (Duda and Hart, 1973), and more among few rows.
    """
    squares = (tree.linkage_matrix[:, walks.HEIGHT] / tree.linkage_matrix[-1, walks.HEIGHT]) ** 2
    gains = (squares / np.maximum(np.cumsum(squares), 1e-300))[::-1]
    by_chance = 2 / (math.pi * n_columns) * (1 + math.sqrt(n_columns / len(tree))) ** 2
    return max(2, 1 + int(np.argmax(np.append(gains < by_chance, True))))


def _at_bottleneck(space: Space, ks: list[int], labels_at: Callable[[int], Ints]) -> Pick | None:
    rows = sample_of(space, [], bottlenecks.MOST_ROWS)[0]
    sample = space.take(rows)
    found = bottlenecks.Bottlenecks.of(sample, sample)
    tried = [k for k in found.ks.tolist() if k <= ks[-1]]
    leaks = np.full(len(found.ks), np.inf)
    leaks[: len(tried)] = found.links.mean_leaks([labels_at(k)[rows] for k in tried])
    narrowness = found.narrowness(leaks)
    return Pick(tried[narrowness.argmax()], "bottleneck") if narrowness.max() > 1 else None
