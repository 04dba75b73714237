"""The cuts that the page offers, each with its own profiles and scores."""

import dataclasses
from typing import NamedTuple

import numpy as np

from dendria._analysis.choices import Choices
from dendria._analysis.profile import ClusterProfile, Profile, profile_of
from dendria._analysis.result import Analysis, scored_sample
from dendria._quality.evaluation import Quality, quality_of
from dendria._quality.k_choice import KChoice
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


class Scores(NamedTuple):
    """A cut's overall scores, without its outliers, and the number of rows that they rest on."""

    silhouette: float
    calinski_harabasz: float
    dunn: float
    n_rows: int


class Assessment(NamedTuple):
    """The scores of a cut with two clusters or more."""

    overall: Scores
    quality: Quality
    """For the facts of each cluster. It may rest on fewer rows than `overall`."""
    silhouettes: Floats
    """Each cluster's mean."""


class Cut(NamedTuple):
    """One division of the rows, with all that the page says about it."""

    is_own: bool
    """Whether it is the analysis's own, and not one that the reader may switch to."""
    choices: Choices
    clusters: Clusters
    assessment: Assessment | None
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
    assessment = None
    if quality is not None:
        _, scored_labels = scored_sample(analysis.tree, space, clusters.labels)
        overall = Scores(
            quality.mean_silhouette, quality.calinski_harabasz, quality.dunn, len(quality.ids)
        )
        assessment = _assessment(overall, quality, scored_labels)
    profiles = _largest(analysis.profile(_TRAITS))
    has_traits = column_count(analysis.data) > 0
    return Cut(True, analysis.choices, clusters, assessment, profiles, has_traits)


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
    assessment = _assessment(_compared_scores(analysis.k_choice, clusters), quality, labels)
    return Cut(False, choices, clusters, assessment, _largest(profile), has_traits)


def _compared_scores(k_choice: KChoice, clusters: Clusters) -> Scores:
    """Scores from the choice of k, since those of samples of different sizes do not compare."""
    place = int(np.searchsorted(k_choice.ks, clusters.k))
    return Scores(
        k_choice.silhouette[place] / (clusters.labels >= 0).mean(),  # it counted outliers as 0
        k_choice.calinski_harabasz[place],
        k_choice.dunn[place],
        k_choice.sample_size or len(clusters),
    )


def _assessment(overall: Scores, quality: Quality, labels: Ints) -> Assessment:
    silhouettes = np.bincount(labels + 1, quality.silhouette)[1:] / quality.sizes
    return Assessment(overall, quality, silhouettes)


def _largest(profile: Profile) -> list[ClusterProfile]:
    if len(profile) <= _MOST_DESCRIBED:
        return list(profile)
    return sorted(profile, key=lambda cluster: -cluster.size)[:_MOST_DESCRIBED]
