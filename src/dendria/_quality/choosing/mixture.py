"""Clusters as normal distributions of one shape: how far apart they are, and in which directions.

A cut is refined by the EM algorithm, with equal priors and one covariance for all clusters. The
covariance is shrunk towards a sphere, so that few rows or many columns do no harm.
"""

from typing import NamedTuple, Self

import numpy as np

from dendria._projection.pca import principal_axes
from dendria._quality.points import step_of
from dendria._types import Floats, Ints

_MOST_AXES = 60
_MOST_ROUNDED = 200  # coordinates; of more, no single one's steps matter
_SHRINKAGE = 0.2
_ROUNDS = 15
_SMALLEST_CLUSTER = 8
_SOUGHT = 400
_DISTINCT = 12**0.5  # the separation of the two halves of an evenly filled box


class Cloud(NamedTuple):
    """Points along their principal axes."""

    points: Floats
    axes: Floats
    rounding: Floats
    """The covariance that rounding hides. Without it, each value of a flag would be a cluster."""

    @classmethod
    def of(cls, points: Floats) -> Self:
        """Turn the points, and drop their narrowest axes if there are many."""
        turned, axes = (part[:, :_MOST_AXES] for part in principal_axes(points))
        steps = np.zeros(points.shape[1])
        if len(steps) <= _MOST_ROUNDED:
            steps[:] = [step_of(cells) for cells in points.T]
        # Two categories differ in two coordinates of one step each, so those hide twice as much.
        is_dummy = np.ptp(points, axis=0) < 1.5 * steps
        hidden = steps**2 / np.where(is_dummy, 6, 12)
        return cls(np.ascontiguousarray(turned), axes, (axes.T * hidden) @ axes)


class Mixture(NamedTuple):
    """Normal distributions with one covariance, fitted to a cloud."""

    cloud: Cloud
    means: Floats
    sizes: Floats
    covariance: Floats
    labels: Ints

    @classmethod
    def fit(cls, cloud: Cloud, labels: Ints) -> Self:
        """Start from these clusters. Rows that are in none join after the first round."""
        points, identity = cloud.points, np.eye(cloud.points.shape[1])
        weights = (np.unique(labels[labels >= 0])[:, None] == labels).astype(float)
        scatter = points.T @ points / len(points)
        for _ in range(_ROUNDS):
            sizes = weights.sum(axis=1) + 1e-9
            means = weights @ points / sizes[:, None]
            within = scatter - (means.T * sizes) @ means / len(points) + cloud.rounding
            sphere = _SHRINKAGE * within.diagonal().mean() + 1e-4 * scatter.diagonal().mean()
            covariance = (1 - _SHRINKAGE) * within + sphere * identity
            directions = np.linalg.solve(covariance, means.T).T
            scores = directions @ points.T - (directions * means).sum(axis=1, keepdims=True) / 2
            weights = np.exp(np.maximum(scores - scores.max(axis=0), -50))
            weights /= weights.sum(axis=0)
        return cls(cloud, means, sizes, covariance, weights.argmax(axis=0))

    def least_separation(self) -> float:
        """How far apart the closest two clusters are, in their own standard deviations.

        Each two are seen along the line that parts them best. It is 0 if a cluster is too small.
        """
        points, k = self.cloud.points, len(self.means)
        sizes = np.bincount(self.labels, minlength=k)
        if sizes.min() < _SMALLEST_CLUSTER:
            return 0.0
        directions = np.linalg.solve(self.covariance, self.means.T)
        along = points @ directions
        # For each row and each cluster, the row's place on the line from there to its own.
        places = along[np.arange(len(points)), self.labels, None] - along
        members = (np.arange(k)[:, None] == self.labels) / sizes[:, None]
        means = members @ places
        deviations = np.sqrt(members @ (places - means[self.labels]) ** 2)
        pairs = np.triu_indices(k, 1)

        def variance_along(covariance: Floats) -> Floats:
            products = directions.T @ covariance @ directions
            return np.asarray(
                (products.diagonal() + products.diagonal()[:, None] - 2 * products)[pairs]
            )

        # With as many axes as rows, some line makes any two groups look thin.
        doubt = np.minimum(points.shape[1] / (sizes + sizes[:, None])[pairs], 1)
        own = ((deviations + deviations.T)[pairs] / 2) ** 2 + variance_along(self.cloud.rounding)
        variances = (1 - doubt) * own + doubt * variance_along(self.covariance)
        squares = (means + means.T)[pairs] ** 2 / (variances + 1e-12)
        by_chance = _squared_by_chance(sizes[pairs[0]], sizes[pairs[1]], points.shape[1])
        return float(np.sqrt(max((squares - by_chance).min(), 0)))

    def discriminants(self) -> tuple[Floats, Floats]:
        """Fisher's directions, as columns, and the share of each one's variance between clusters.

        Along each, the clusters are as wide as they are along an average axis of the cloud.
        """
        variances, axes = np.linalg.eigh(self.covariance)
        whitening = axes / np.sqrt(variances)
        means = self.means @ whitening
        between, turn = np.linalg.eigh((means.T * self.sizes) @ means / self.sizes.sum())
        between, turn = np.maximum(between[::-1], 0), turn[:, ::-1]
        directions = self.cloud.axes @ whitening @ turn * np.sqrt(variances.mean())
        return directions, between / (1 + between)


def _squared_by_chance(sizes: Ints, other_sizes: Ints, n_axes: int) -> Floats:
    """How much two clusters' squared separation owes to their having been sought out.

    Their means scatter on every axis. A search adds to that where a cluster is small, and where the
    axes are nearly as many as the rows.
    """
    together = sizes + other_sizes
    in_small = _SOUGHT / np.minimum(sizes, other_sizes)
    in_wide = 2 * np.sqrt(n_axes * together) * np.minimum(n_axes / together, 1)
    return np.asarray((n_axes + in_small + in_wide) * (1 / sizes + 1 / other_sizes))


def are_distinct(cloud: Cloud, labels: Ints) -> bool:
    """Whether each two clusters are farther apart than two parts of one cloud can be."""
    if len(np.unique(labels[labels >= 0])) < 2 or not cloud.points.size:
        return False
    return Mixture.fit(cloud, labels).least_separation() > _DISTINCT
