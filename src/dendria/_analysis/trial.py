"""A first clustering of a sample, from which an analysis learns the form of the clusters.

They are shapes if Genie finds a bottleneck that Ward's clusters miss. Otherwise they are balls, and
the directions in which they differ become the axes of the measure.
"""

from collections.abc import Hashable
from typing import Any, NamedTuple, Self

import numpy as np

from dendria._analysis.cutting import min_sizes
from dendria._measures.coordinates import Coding
from dendria._measures.ordering import fair_sample
from dendria._quality import bottlenecks, k_rule
from dendria._quality.mixture import Cloud, Mixture, are_distinct
from dendria._quality.points import space_of_points, tree_of_space
from dendria._quality.rounding import unrounded
from dendria._results.recipe import Genie
from dendria._space.space import Space
from dendria._table import Table
from dendria._types import Floats, Ints

_STRETCH = 2.0  # of a direction that parts the clusters fully, on top of its own length
_MOST_AXES = 10
_LEAST_SHARE = 0.2  # of an axis's variance, that lies between the clusters

FLAT = 3
"""The most dimensions of a map or a drawing."""

_ALIKE = 1.2  # two leaks within this ratio
_BEYOND_DOUBT = 6.0
_CROWD = 8


class Trial(NamedTuple):
    """Ward's clusters of a sample, at the k that an analysis would pick."""

    points: Floats
    labels: Ints

    @classmethod
    def of(cls, space: Space, has_structure: bool) -> Self | None:
        """None if the rows are too few or too alike to be cut."""
        sample = space.take(fair_sample(space.rows, k_rule.SAMPLE))
        tree = tree_of_space(sample, "ward")
        min_size_at = min_sizes(tree, None)
        if not (ks := k_rule.candidates(tree, None, min_size_at)):
            return None

        def labels_at(k: int) -> Ints:
            return tree.cut(k, min_size=min_size_at(k)).labels

        labels = labels_at(k_rule.pick_k(tree, sample, ks, labels_at, has_structure).k)
        return cls(sample.rows[labels >= 0], labels[labels >= 0])

    def axes(self, table: Table, codings: dict[int, Coding]) -> dict[Hashable, Any] | None:
        """Fisher's discriminants of the clusters, by the columns that the points came from."""
        directions, shares = Mixture.fit(Cloud.of(self.points), self.labels).discriminants()
        axes = (_STRETCH * directions * np.sqrt(shares))[:, shares >= _LEAST_SHARE][:, :_MOST_AXES]
        if not axes.size:
            return None
        # An axis has no direction of its own, so its largest entry is made positive.
        axes *= np.sign(axes[np.abs(axes).argmax(axis=0), range(axes.shape[1])])
        by_column, lines = {}, (axes.round(2) + 0.0).tolist()
        for column, coding in codings.items():
            own, lines = lines[: coding.width], lines[coding.width :]
            by_column[table.names[column]] = own if coding.width > 1 else own[0]
        return by_column


class Shapes(NamedTuple):
    """The linkage that finds the narrowest bottleneck, and how narrow that is."""

    linkage: Genie
    narrowness: float


def find_shapes(sample: Space, trial: Trial) -> Shapes | None:
    """Genie's clusters, if they are clearly better than those of the trial."""
    found = bottlenecks.Bottlenecks.of(sample, space_of_points(unrounded(sample.rows)))
    best = np.min([found.leaks[genie] for genie in bottlenecks.GENIES], axis=0)
    place = int(found.narrowness(best).argmax())
    k, narrowness = int(found.ks[place]), float(found.narrowness(best)[place])
    # In more dimensions a row has more ways to be a neighbour, and a dip in density does less.
    is_flat = sample.rows.shape[1] <= FLAT
    if narrowness < bottlenecks.NARROW * (1 if is_flat else 2):
        return None

    wards_k, wards = trial.labels.max() + 1, found.narrowness(found.leaks["ward"])
    wards_own = wards[found.ks == wards_k].max(initial=0)
    finds_it_too = found.leaks["ward"][place] <= _ALIKE * best[place]
    if 2 * wards_own > narrowness or (
        finds_it_too and (wards_k <= k or wards_own >= bottlenecks.NARROW)
    ):
        return None
    # A crowd of balls has lanes between them, which are no reason to join those that are distinct.
    is_doubtful = not is_flat or (wards_k > _CROWD and narrowness < _BEYOND_DOUBT)
    if is_doubtful and are_distinct(Cloud.of(trial.points), trial.labels):
        return None
    linkage = min(bottlenecks.GENIES, key=lambda genie: found.leaks[genie][place])
    return Shapes(linkage, narrowness)
