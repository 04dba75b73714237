"""A finished analysis, and what can be asked of it."""

import dataclasses
import functools
import os
from typing import Any

import numpy as np

from dendria._analysis.assignment import assign_rows
from dendria._analysis.choices import Choices
from dendria._analysis.profile import Profile, profile_of
from dendria._analysis.storage import stored_choices, stored_data
from dendria._display import counted, html_of, summary_of
from dendria._errors import InputError, require_count
from dendria._quality.evaluation import Quality, quality_of
from dendria._quality.k_choice import KChoice, compare_cuts, sample_of
from dendria._quality.tree_data import measured_like
from dendria._results.archive import FilePath, write_archive
from dendria._results.clusters import Clusters
from dendria._results.saving import stored_tree
from dendria._results.tree import Tree
from dendria._space.groups import SUM, grouped
from dendria._space.space import Space
from dendria._table import Table, read_table
from dendria._types import Data, Ids, Ints

MOST_CLUSTERS_SCORED = 2000
"""Scores compare each row with each cluster, so with more they are worked out only on request."""

_MOST_SCORED = 20_000
_MOST_CUTS = 20
_CLUSTERS_SHOWN = 20


def scored_cuts(tree: Tree, space: Space, min_size: int) -> KChoice:
    """The choice of k that an analysis makes."""
    return compare_cuts(tree, space, _MOST_CUTS, min_size, _MOST_SCORED)


def scored_rows(space: Space, cuts: list[Ints]) -> Ints:
    """The rows on which an analysis scores these cuts: all, or a sample if there are many."""
    return sample_of(space, cuts, _MOST_SCORED)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """Clusters, how they were found and how good they are. Get one from `analyze` or `load`.

    Attributes
    ----------
    choices : Choices
        Each setting with its reason, the call that repeats them, and advice.
    tree : Tree
    data : Table, Distances, PackedBits or sparse matrix
        A copy of the measured columns, which `assign` and `profile` need.

    Examples
    --------
    >>> import dendria as dn
    >>> analysis = dn.analyze([0, 1, 2, 3, 50, 51, 52, 53])
    >>> analysis.clusters.labels
    array([0, 0, 0, 0, 1, 1, 1, 1])
    >>> analysis.assign([49, 5])
    array([1, 0])
    """

    choices: Choices
    tree: Tree
    data: Data

    @functools.cached_property
    def clusters(self) -> Clusters:
        """The cluster of each row."""
        choices = self.choices
        return self.tree.cut(choices.get("k"), choices.get("height"), choices["min_size"])

    @functools.cached_property
    def k_choice(self) -> KChoice:
        """The scores of 2 to 20 clusters, and whether the data has real structure."""
        return scored_cuts(self.tree, self._whole_space("k_choice"), self.choices["min_size"])

    @functools.cached_property
    def quality(self) -> Quality | None:
        """The clusters' scores; None if there are fewer than two.

        Above 20,000 rows they come from a sample, which `Quality.ids` lists.
        """
        if self.clusters.k < 2:
            return None
        space, labels, ids = (
            measured_like(self.tree, self.data),
            self.clusters.labels,
            self.tree.ids,
        )
        if len(rows := scored_rows(space, [labels])) < len(space):
            space, ids = space.take(rows), tuple(ids[row] for row in rows.tolist())
        return quality_of(dataclasses.replace(space, ids=ids), labels[rows], range(self.clusters.k))

    @property
    def notes(self) -> tuple[str, ...]:
        """What was decided in reading the table, such as which columns are not measured."""
        return self.data.notes if isinstance(self.data, Table) else ()

    def profile(self, n_traits: int = 3, *, largest: int | None = None) -> Profile:
        """Describe each cluster: its size, its most central row, and what sets it apart.

        Parameters
        ----------
        n_traits : int
            The most columns to name for a cluster.
        largest : int, optional
            If there are more clusters than this, describe only so many, from the largest down.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.analyze([1, 2, 3, 20, 21, 25]).profile()
        Cluster 0: 3 rows, such as 1
          0: low, mean 2 (overall 12)
        Cluster 1: 3 rows, such as 4
          0: high, mean 22 (overall 12)
        """
        require_count("n_traits", n_traits, 0)
        described = np.arange(self.clusters.k)
        if largest is not None:
            require_count("largest", largest, 1)
            if len(described) > largest:
                described = np.argsort(-self.clusters.sizes, kind="stable")[:largest]
        medoids = dict(zip(described.tolist(), self._medoids(described), strict=True))
        return profile_of(self.data, self.clusters.labels, medoids, n_traits)

    def assign(self, rows: Data) -> Ints:
        """Put each new row in the cluster that the linkage would merge it with.

        That is the cluster with the nearest row (single linkage and gap splits), the nearest
        farthest row (complete), the nearest mean (centroid and median), the least rise in the sum
        of squares (Ward), or else the least mean distance. Scales stay as they were fitted, so a
        row's answer does not depend on the others. A missing cell is skipped, and a category that
        was never seen differs from all others.

        Parameters
        ----------
        rows : path, or rows in any form
            Columns are matched by name, if both sides have names. Others are ignored. A file is
            read with the same missing marks, decimal mark and date order as were given at first.

        Returns
        -------
        numpy.ndarray
            A cluster number for each row; never -1.

        Examples
        --------
        >>> import dendria as dn
        >>> analysis = dn.analyze([[20, "a"], [24, "a"], [60, "b"], [66, "b"]], k=2)
        >>> analysis.assign([[70, "c"], [None, "a"]])
        array([1, 0])
        """
        if isinstance(rows, str | os.PathLike):
            rows = read_table(rows, **self.reading_options())
        return assign_rows(rows, self.data, self.clusters.labels, self.tree.recipe)

    def reading_options(self) -> dict[str, Any]:
        """What to tell `read_table` about a file of new rows, so that it need not guess."""
        return self.data.options_for_more_rows() if isinstance(self.data, Table) else {}

    def report(self, path: FilePath, *, title: str | None = None) -> None:
        """Write one HTML page that works offline, in which the reader can also change k.

        The page holds the row names and the measured cells, so guard it like the data.

        Parameters
        ----------
        path : str or path
            The file appears whole or not at all.
        title : str, optional
            What the page is about, such as the name of the data.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import dendria as dn
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "report.html")
        ...     dn.analyze([0, 1, 2, 50, 51, 52]).report(path, title="Six numbers")
        ...     "<title>Six numbers</title>" in path.read_text("utf-8")
        True
        """
        from dendria._report import write_report

        write_report(self, path, title)

    def save(self, path: FilePath) -> None:
        """Write the analysis to one file, whole or not at all, for `load`.

        The file holds the row names and every measured cell, so guard it like the data.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import dendria as dn
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "model.dendria")
        ...     dn.analyze([0, 1, 2, 50, 51, 52]).save(path)
        ...     dn.load(path).assign([49])
        array([1])
        """
        tree = stored_tree(self.tree.linkage_matrix, self.tree.ids, self.tree.recipe)
        analysis = {"choices": stored_choices(self.choices), "data": stored_data(self.data)}
        write_archive(path, {"tree": tree, "analysis": analysis})

    @property
    def _cheap_quality(self) -> Quality | None:
        """The scores, for a summary that nobody should have to wait for."""
        return self.quality if self.clusters.k <= MOST_CLUSTERS_SCORED else None

    def _whole_space(self, user: str) -> Space:
        """The measured rows, for a user that needs the tree above the cut too."""
        if self.tree.is_partial:
            raise InputError(
                f"{user} needs the whole tree, and this analysis stopped at its height. "
                "Analyse again with whole_tree=True."
            )
        return measured_like(self.tree, self.data)

    def _medoids(self, clusters: Ints) -> Ids:
        if (quality := self._cheap_quality) is not None:
            return [quality.medoids[cluster] for cluster in clusters.tolist()]
        space, labels = measured_like(self.tree, self.data), self.clusters.labels
        members = np.split(np.argsort(labels, kind="stable"), np.bincount(labels + 1).cumsum())[1:]
        return [self.tree.ids[_medoid(space, members[cluster])] for cluster in clusters.tolist()]

    def _repr_html_(self) -> str:
        profile = self.profile(largest=_CLUSTERS_SHOWN)
        described = [*profile._blocks(), *self._others(), *self.choices._blocks()]
        return html_of([summary_of(self.clusters), *self.notes, *described])

    def __repr__(self) -> str:
        profile = self.profile(largest=_CLUSTERS_SHOWN)
        parts = [self.clusters, *self.notes, self.choices, *self.choices.advice, profile]
        return "\n".join([*map(str, parts), *self._others()])

    def _others(self) -> list[str]:
        more = self.clusters.k - _CLUSTERS_SHOWN
        return [f"and {counted(more, 'more cluster')}"] * (more > 0)


def _medoid(space: Space, rows: Ints) -> int:
    """Of these rows, the one with the least total distance to the others."""
    if len(rows) <= 2:
        return int(rows[0])
    labels = np.zeros_like(rows)
    rows = rows[scored_rows(space.take(rows), [labels])]
    summary = grouped(space.take(rows), labels[: len(rows)])
    return int(rows[summary.for_each_query(lambda lines: lines[:, 0, SUM]).argmin()])
