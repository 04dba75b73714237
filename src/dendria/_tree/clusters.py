"""A division of rows into clusters."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from dendria._messages import Listing, message
from dendria._text.display import MOST_SHOWN, excerpt_of_columns, html_of, summary_of
from dendria._text.remarks import CLUSTER_HEADING
from dendria._text.results import ReadOnlyArrays, data_frame, describe_rows, first_names
from dendria._types import Ids, Ints

_SIZES_SHOWN = 10


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Clusters(ReadOnlyArrays):
    """The cluster of each row. Get one from `Tree.cut`.

    Attributes
    ----------
    labels : numpy.ndarray
        Read-only cluster numbers, from 0 in order of first appearance. Rows of clusters that are
        under the cut's ``min_size`` have -1, and so have rows that were set aside.
    ids : tuple or range
        The row names.
    unique : bool
        False if a tie may have decided the cut: the last merge made and the next are equally high,
        or a tie was settled on the way and the clusters are not well parted. An `Analysis` tries
        the ties in that last case, and then it is False only if they move a row.
    names : tuple of str or None
        The name of each cluster, by its number, if `analyze` was given names.

    Examples
    --------
    >>> import dendria as dn
    >>> dn.agnes([0, 1, 2, 10, 11]).cut(k=2)
    <Clusters: 2 of sizes 3, 2, from 5 rows>
    """

    labels: Ints
    ids: Ids
    unique: bool = True
    names: tuple[str, ...] | None = None

    @property
    def sizes(self) -> Ints:
        """The number of rows in each cluster."""
        return np.bincount(self.labels + 1)[1:]

    @functools.cached_property
    def k(self) -> int:
        """The number of clusters."""
        return int(self.labels.max()) + 1

    def to_frame(self) -> Any:
        """A pandas frame with the column ``cluster``, and ``name`` if any, indexed by the ids.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.agnes(dn.Table([0, 1, 9], ids=["a", "b", "c"])).cut(k=2).to_frame()
           cluster
        a        0
        b        0
        c        1
        """
        columns = {"cluster": self.labels, **name_column(self.labels, self.names)}
        return data_frame(columns, self.ids, list(columns))

    def __len__(self) -> int:
        return len(self.labels)

    def _repr_html_(self) -> str:
        groups = (np.flatnonzero(self.labels == label) for label in range(self.k)[:MOST_SHOWN])
        members = [first_names([self.ids[row] for row in rows[:MOST_SHOWN]]) for rows in groups]
        columns: dict[str, Any] = {
            message("clusters_size_heading", "size"): self.sizes,
            message("clusters_members_heading", "members"): members,
        }
        clusters = excerpt_of_columns(CLUSTER_HEADING(), self.names or range(self.k), columns)
        return html_of([summary_of(self), *clusters])

    def __repr__(self) -> str:
        text: object = 0
        if self.k:
            sizes = Listing.of(self.sizes.tolist(), _SIZES_SHOWN)
            text = message("repr_sizes", "{k:,} of sizes {sizes}", k=self.k, sizes=sizes)
        text = message("repr_from", "{text}, from {rows}", text=text, rows=describe_rows(self.ids))
        if count := np.count_nonzero(self.labels < 0):
            text = message("repr_in_none", "{text}; {count:,} in none", text=text, count=count)
        if not self.unique:
            text = message("repr_tied", "{text}; a tie may have decided", text=text)
        return message("repr_clusters", "<Clusters: {text}>", text=text).words()


def name_column(labels: Ints, names: Sequence[str] | None) -> dict[str, list[Any]]:
    """The name of each row's cluster, under the heading ``name``; nothing if there are no names."""
    if names is None:
        return {}
    return {"name": [names[label] if label >= 0 else "" for label in labels.tolist()]}
