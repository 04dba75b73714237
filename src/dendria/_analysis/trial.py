"""A first clustering of a sample, from which an analysis learns the form of the clusters.

They are shapes if Genie finds a bottleneck that Ward's clusters miss. Otherwise they are balls, and
the directions in which they differ become the axes of the measure.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple, Self

import numpy as np

from dendria._analysis.cutting import min_sizes
from dendria._measures.cells import cells_of
from dendria._measures.families.balanced import Balanced, fit_codings
from dendria._measures.ordering import fair_sample
from dendria._quality import bottlenecks, k_rule
from dendria._quality.mixture import Cloud, Mixture
from dendria._quality.points import space_of_points, tree_of_space
from dendria._quality.rounding import unrounded
from dendria._results.recipe import Genie
from dendria._results.tree import Tree
from dendria._space.space import Space
from dendria._table import Table
from dendria._types import Floats, Ints

_STRETCH = 2.0  # of a direction that parts the clusters fully, on top of its own length
_MOST_AXES = 10
_LEAST_SHARE = 0.2  # of an axis's variance, that lies between the clusters

_FEWEST_DIMENSIONS, _FLAT = 2, 3
_FAR_NARROWER = 2.0
_BEYOND_DOUBT = 6.0


class Trial(NamedTuple):
    """Ward's clusters of a sample, at the k that an analysis would pick."""

    points: Floats
    labels: Ints

    @classmethod
    def of(cls, space: Space) -> Self | None:
        """None if the rows are too few or too alike to be cut."""
        sample = space.take(fair_sample(space.rows, k_rule.SAMPLE))
        tree = tree_of_space(sample, "ward")
        min_size_at = min_sizes(tree, None)
        if not (ks := k_rule.candidates(tree, None, min_size_at)):
            return None

        def labels_at(k: int) -> Ints:
            return tree.cut(k, min_size=min_size_at(k)).labels

        labels = labels_at(k_rule.pick_k(tree, sample, ks, labels_at, has_structure=True).k)
        return cls(sample.rows[labels >= 0], labels[labels >= 0])

    def axes(self, metric: Balanced, table: Table) -> dict[Hashable, Any] | None:
        """Fisher's discriminants of the clusters, for the measure and the table of the points."""
        directions, shares = Mixture.fit(Cloud.of(self.points), self.labels).discriminants()
        axes = (_STRETCH * directions * np.sqrt(shares))[:, shares >= _LEAST_SHARE][:, :_MOST_AXES]
        if not axes.size:
            return None
        # An axis has no direction of its own, so its largest entry is made positive.
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), range(axes.shape[1])])
        by_column, lines = {}, (axes.round(2) + 0.0).tolist()
        for column, coding in fit_codings(metric, cells_of(table)).items():
            own, lines = lines[: coding.width], lines[coding.width :]
            by_column[table.names[column]] = own if coding.width > 1 else own[0]
        return by_column


class Shapes(NamedTuple):
    """The linkage that finds the narrowest bottleneck, the k at which it does, and how narrow."""

    linkage: Genie
    k: int
    narrowness: float


def find_shapes(space: Space, trial: Trial) -> Shapes | None:
    """Genie's clusters, if they are clearly better than those of the trial."""
    sample = space.take(fair_sample(space.rows, bottlenecks.MOST_ROWS))
    found = bottlenecks.Bottlenecks.of(sample, space_of_points(unrounded(sample.rows)))
    narrowness = np.array([found.narrowness(found.leaks[genie]) for genie in bottlenecks.GENIES])
    genie, place = np.unravel_index(narrowness.argmax(), narrowness.shape)
    shapes = Shapes(bottlenecks.GENIES[genie], int(found.ks[place]), float(narrowness.max()))
    # In more dimensions a row has more ways to be a neighbour, and a dip in density does less.
    if shapes.narrowness < k_rule.NARROW * (1 if space.rows.shape[1] <= _FLAT else 2):
        return None
    k = trial.labels.max() + 1
    wards = found.narrowness(found.leaks["ward"])
    if shapes.narrowness < _FAR_NARROWER * wards[found.ks == k].max(initial=0):
        return None
    if k <= shapes.k and found.leaks["ward"][place] <= 1.2 * found.leaks[shapes.linkage][place]:
        return None
    if k > shapes.k and shapes.narrowness < _BEYOND_DOUBT:
        # A crowd of distinct balls has lanes between them, which are no reason to join them.
        if k_rule.are_distinct(Cloud.of(trial.points), trial.labels):
            return None
    return shapes
