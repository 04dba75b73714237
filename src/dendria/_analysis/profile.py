"""Each cluster in a few facts: its size, its most central row and its features."""

import dataclasses
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from dendria._analysis.features import Feature, features_of
from dendria._distances.datasets import Dataset
from dendria._messages import message
from dendria._quality.evaluation import CLUSTER_HEADING
from dendria._text.display import Block, counted, excerpt, html_of
from dendria._text.results import data_frame
from dendria._types import Ints


class ClusterProfile(NamedTuple):
    """A cluster's number, its size, the id of its most central row, and its strongest features."""

    cluster: int
    size: int
    typical: Hashable
    features: tuple[Feature, ...]

    @property
    def traits(self) -> tuple[Feature, ...]:
        """An earlier name of `features`."""
        return self.features


@dataclasses.dataclass(frozen=True, repr=False)
class Profile(Sequence[ClusterProfile]):
    """A `ClusterProfile` for each cluster. Get one from `Analysis.profile`.

    Examples
    --------
    >>> import dendria as dn
    >>> rows = [[20, "rents"], [24, "rents"], [60, "owns"], [66, "owns"]]
    >>> dn.analyze(rows, k=2).profile()[0].features[0].text
    '1: rents in 100% (overall 50%)'
    """

    clusters: tuple[ClusterProfile, ...]

    def to_frame(self) -> Any:
        """A pandas frame with a line for each feature of each cluster.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.analyze([1, 3, 20, 22], k=2).profile().to_frame()[["cluster", "value", "overall"]]
           cluster  value  overall
        0        0    2.0     11.5
        1        1   21.0     11.5
        """
        lines = [(*cluster[:3], *feature) for cluster in self for feature in cluster.features]
        return data_frame(lines, range(len(lines)), ClusterProfile._fields[:3] + Feature._fields)

    def __getitem__(self, cluster: Any) -> Any:
        return self.clusters[cluster]

    def __len__(self) -> int:
        return len(self.clusters)

    def _blocks(self) -> list[Block]:
        separator = message("feature_separator", "; ")

        def cell(cluster: int, column: int) -> object:
            _, size, typical, features = self.clusters[cluster]
            texts = [feature.text for feature in features]
            return (size, str(typical), separator.join(texts))[column]

        headings = (
            message("profile_size_heading", "size"),
            message("profile_typical_heading", "typical row"),
            message("profile_features_heading", "set apart by"),
        )
        return excerpt(CLUSTER_HEADING(), [each.cluster for each in self], headings, cell)

    def _repr_html_(self) -> str:
        return html_of(self._blocks())

    def __repr__(self) -> str:
        return "\n".join(
            f"Cluster {cluster}: {counted(size, 'row')}, such as {typical}"
            + "".join(f"\n  {feature.text}" for feature in features)
            for cluster, size, typical, features in self
        )


def profile_of(
    data: Dataset, labels: Ints, medoids: Mapping[int, Hashable], n_features: int
) -> Profile:
    """Describe the clusters that have a medoid, in that order."""
    numbers = np.full(labels.max() + 2, -1)  # the last entry serves the label -1
    numbers[list(medoids)] = range(len(medoids))
    sizes = np.bincount(numbers[labels] + 1)[1:].tolist()
    features = features_of(data, numbers[labels], n_features)
    return Profile(tuple(map(ClusterProfile, medoids, sizes, medoids.values(), features)))
