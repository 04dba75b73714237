"""The cuts that the page offers, each with its own profiles and scores."""

import dataclasses
from typing import NamedTuple

import numpy as np

from dendria._analysis.choices import Choices
from dendria._analysis.profile import ClusterProfile, Profile, profile_of
from dendria._analysis.result import Analysis, scored_sample
from dendria._quality.evaluation import Quality, quality_of
from dendria._report.columns import column_count
from dendria._results.clusters import Clusters
from dendria._space.space import Space
from dendria._types import Floats, Ints

_MOST_DESCRIBED = 60
_TRAITS = 3
# All the other cuts together then take about as long to score as the analysis's own.
_SCORED_IN_OTHER_CUTS = 4000
# Finding traits visits every cell, and starting on a column costs as much as some thousand cells.
_MOST_CELLS_IN_OTHER_CUTS = 20_000_000
_COLUMN_COST = 2000


class Cut(NamedTuple):
    """One division of the rows, with all that the page says about it."""

    is_own: bool
    """Whether it is the analysis's own, and not one that the reader may switch to."""
    choices: Choices
    clusters: Clusters
    quality: Quality | None
    silhouettes: Floats
    """Each cluster's mean; empty if there is no `quality`."""
    profiles: list[ClusterProfile]
    """Of every cluster in order or, if there are too many, of the largest."""
    has_traits: bool

    @property
    def k(self) -> int:
        """The number of clusters."""
        return self.clusters.k

    @property
    def n_outliers(self) -> int:
        """The number of rows in no cluster."""
        return int(np.count_nonzero(self.clusters.labels < 0))


def cuts_of(analysis: Analysis, space: Space) -> list[Cut]:
    """The analysis's own cut and every other that it scored, by rising k."""
    ks = sorted({analysis.clusters.k, *analysis.k_choice.ks.tolist()})
    return [
        _own_cut(analysis, space) if k == analysis.clusters.k else _other_cut(analysis, space, k)
        for k in ks
    ]


def _own_cut(analysis: Analysis, space: Space) -> Cut:
    clusters, quality = analysis.clusters, analysis.quality
    silhouettes = np.empty(0)
    if quality is not None:
        _, scored_labels = scored_sample(analysis.tree, space, clusters.labels)
        silhouettes = _mean_silhouettes(quality, scored_labels)
    profiles = _largest(analysis.profile(_TRAITS))
    has_traits = column_count(analysis.data) > 0
    return Cut(True, analysis.choices, clusters, quality, silhouettes, profiles, has_traits)


def _other_cut(analysis: Analysis, space: Space, k: int) -> Cut:
    settings = {name: value for name, value in analysis.choices.items() if name != "height"}
    choices = dataclasses.replace(
        analysis.choices,
        settings=settings | {"k": k},
        reasons=analysis.choices.reasons | {"k": "picked on this page"},
    )
    clusters = Analysis(choices, analysis.tree, analysis.data).clusters
    sample, labels = scored_sample(analysis.tree, space, clusters.labels, _SCORED_IN_OTHER_CUTS)
    quality = quality_of(sample, labels, range(k))
    cost = column_count(analysis.data) * (len(clusters) + _COLUMN_COST)
    has_traits = 0 < cost <= _MOST_CELLS_IN_OTHER_CUTS
    profile = profile_of(analysis.data, clusters.labels, quality.medoids, _TRAITS * has_traits)
    silhouettes = _mean_silhouettes(quality, labels)
    return Cut(False, choices, clusters, quality, silhouettes, _largest(profile), has_traits)


def _mean_silhouettes(quality: Quality, labels: Ints) -> Floats:
    return np.bincount(labels + 1, quality.silhouette)[1:] / quality.sizes


def _largest(profile: Profile) -> list[ClusterProfile]:
    if len(profile) <= _MOST_DESCRIBED:
        return list(profile)
    return sorted(profile, key=lambda cluster: -cluster.size)[:_MOST_DESCRIBED]
