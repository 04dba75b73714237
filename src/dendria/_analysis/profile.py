"""What sets each cluster apart, in the user's own units."""

import dataclasses
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from dendria._display import Block, excerpt, html_of
from dendria._measures.cells import cells_of
from dendria._measures.packed import PackedBits
from dendria._results.common import data_frame
from dendria._results.compute import holds_distances
from dendria._table import Column, Table
from dendria._types import Array, Data, Floats, Ids, Ints

_NEGLIGIBLE = 0.25  # of the strength of a cluster's first trait


class Trait(NamedTuple):
    """One way in which a cluster differs from the other rows.

    Attributes
    ----------
    column
        The column's name.
    level : str or None
        The category in question; None for a numeric column.
    value, overall : float
        The mean in the cluster and in all rows; or the share of rows with that category.
    strength : float
        The correlation with being in the cluster, from -1 to 1, which compares across kinds.
    text : str
        All this in a few words.
    """

    column: Hashable
    level: str | None
    value: float
    overall: float
    strength: float
    text: str


class ClusterProfile(NamedTuple):
    """A cluster's number, its size, the id of its most central row, and its strongest traits."""

    cluster: int
    size: int
    typical: Hashable
    traits: tuple[Trait, ...]


@dataclasses.dataclass(frozen=True, repr=False)
class Profile(Sequence[ClusterProfile]):
    """A `ClusterProfile` for each cluster. Get one from `Analysis.profile`.

    Examples
    --------
    >>> import dendria as dn
    >>> rows = [[20, "rents"], [24, "rents"], [60, "owns"], [66, "owns"]]
    >>> dn.analyze(rows, k=2).profile()[0].traits[0].text
    '1: rents in 100% (overall 50%)'
    """

    clusters: tuple[ClusterProfile, ...]

    def to_frame(self) -> Any:
        """A pandas frame with a line for each trait of each cluster.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.analyze([1, 3, 20, 22], k=2).profile().to_frame()[["cluster", "value", "overall"]]
           cluster  value  overall
        0        0    2.0     11.5
        1        1   21.0     11.5
        """
        lines = [(*cluster[:3], *trait) for cluster in self for trait in cluster.traits]
        return data_frame(lines, range(len(lines)), ClusterProfile._fields[:3] + Trait._fields)

    def __getitem__(self, cluster: Any) -> Any:
        return self.clusters[cluster]

    def __len__(self) -> int:
        return len(self.clusters)

    def _blocks(self) -> list[Block]:
        def cell(cluster: int, column: int) -> object:
            _, size, typical, traits = self.clusters[cluster]
            return (size, str(typical), "; ".join(trait.text for trait in traits))[column]

        return excerpt("cluster", range(len(self)), ("size", "typical row", "set apart by"), cell)

    def _repr_html_(self) -> str:
        return html_of(self._blocks())

    def __repr__(self) -> str:
        return "\n".join(
            f"Cluster {cluster}: {size:,} rows, such as {typical}"
            + "".join(f"\n  {trait.text}" for trait in traits)
            for cluster, size, typical, traits in self
        )


def profile_of(data: Data, labels: Ints, medoids: Ids, n_traits: int) -> Profile:
    """Describe the clusters. Stored distances have no columns, and so give no traits."""
    sizes = np.bincount(labels + 1)[1:]
    traits: list[list[Trait]] = [[] for _ in sizes]
    if n_traits and not holds_distances(data):
        columns, contrasts = [], []
        for column, contrast in _contrasts(data, labels, len(sizes)):
            columns.append(column)
            contrasts.append(contrast)
        for cluster, found in enumerate(np.array(contrasts).transpose(2, 0, 1)):
            for place in np.argsort(-np.abs(found[:, 0]), kind="stable")[:n_traits].tolist():
                if abs(found[place, 0]) > max(_NEGLIGIBLE * np.abs(found[:, 0]).max(), 1e-9):
                    traits[cluster].append(_trait(columns[place], *found[place].tolist()))
    described = zip(sizes.tolist(), medoids, map(tuple, traits), strict=True)
    return Profile(tuple(ClusterProfile(number, *facts) for number, facts in enumerate(described)))


def _contrasts(data: Data, labels: Ints, k: int) -> Iterator[tuple[Column, Floats]]:
    """For each column, each cluster's strength, value, overall value and level number."""
    if isinstance(data, Table):
        for column, cells in zip(data.columns, data.values.T, strict=True):
            present = cells == cells
            yield column, _contrast(column, cells[present].astype(float), labels[present] + 1, k)
    elif isinstance(data, PackedBits):
        for bit in range(data.n_bits):
            cells = (data.packed[:, bit // 8] >> (7 - bit % 8)) & 1
            column = Column(bit, "asymmetric_binary", ("0", "1"))
            yield column, _contrast(column, cells, labels + 1, k)
    else:
        matrix = cells_of(data).values.tocsc()
        counts = np.bincount(labels + 1, minlength=k + 1)
        for place in np.flatnonzero(np.diff(matrix.indptr)).tolist():
            stored = slice(matrix.indptr[place], matrix.indptr[place + 1])
            cells = matrix.data[stored]
            sums = np.bincount(labels[matrix.indices[stored]] + 1, cells, k + 1)
            variance = (cells @ cells) / len(labels) - (cells.sum() / len(labels)) ** 2
            yield (
                Column(place, "numeric"),
                np.array([*_compare(sums, counts, variance), np.zeros(k)]),
            )


def _contrast(column: Column, cells: Array, groups: Ints, k: int) -> Floats:
    counts = np.bincount(groups, minlength=k + 1)
    if len(cells) == 0:
        return np.zeros((4, k))
    if column.kind == "numeric":
        origin, unit = cells[0], np.ptp(cells) or 1.0
        cells = (cells - origin) / unit
        strength, value, overall = _compare(np.bincount(groups, cells, k + 1), counts, cells.var())
        return np.array([strength, value * unit + origin, overall * unit + origin, np.zeros(k)])
    best = np.zeros((4, k))
    for level in np.unique(cells).tolist():  # the category that is most over-represented
        has_level = cells == level
        found = _compare(np.bincount(groups[has_level], minlength=k + 1), counts, has_level.var())
        best = np.where(found[0] > best[0], [*found, np.full(k, level)], best)
    return best


def _compare(sums: Array, counts: Ints, variance: float) -> tuple[Floats, Floats, Floats]:
    """Each cluster's strength and mean, and the overall mean. Group 0 is the rows in no cluster."""
    total, overall = counts.sum(), sums.sum() / counts.sum()
    sums, counts = sums[1:], counts[1:]
    means = sums / np.maximum(counts, 1)
    strength = np.zeros(len(sums))
    if variance > 0:
        strength = (means - overall) * np.sqrt(counts / np.maximum(total - counts, 1) / variance)
    return strength, means, np.full(len(sums), overall)


def _trait(column: Column, strength: float, value: float, overall: float, number: float) -> Trait:
    if column.kind == "numeric":
        word = "high" if strength > 0 else "low"
        amounts = [column.format(amount, value - overall) for amount in (value, overall)]
        text = f"{column.name}: {word}, mean {amounts[0]} (overall {amounts[1]})"
        return Trait(column.name, None, value, overall, strength, text)
    level = column.levels[int(number)]
    text = f"{column.name}: {level} in {value:.0%} (overall {overall:.0%})"
    return Trait(column.name, level, value, overall, strength, text)
