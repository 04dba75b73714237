"""The hierarchy of clusters."""

import dataclasses
import math
import numbers
from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._resources import require_memory
from dendria._results import walks
from dendria._results.clusters import Clusters
from dendria._results.common import ReadOnlyArrays, describe_rows
from dendria._results.condensed import Distances
from dendria._types import Floats, Ids, Ints

_TIE = 1e-12  # heights that agree this closely may differ by rounding alone


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Tree(ReadOnlyArrays):
    """A hierarchy of clusters. Get one from `agnes` or `diana`.

    Attributes
    ----------
    linkage_matrix : numpy.ndarray
        Read-only, in SciPy's form. Line i holds the two nodes that are merged, the height and the
        number of rows, and makes node n + i.
    ids : tuple or range
        The row names.
    method : str
        How the tree was built.

    Examples
    --------
    >>> import dendria as dn
    >>> tree = dn.agnes([0, 2, 7], linkage="single")
    >>> tree
    <Tree: single linkage on euclidean distances, 3 rows, height 5>
    >>> tree.linkage_matrix
    array([[0., 1., 2., 2.],
           [2., 3., 5., 3.]])
    """

    linkage_matrix: Floats
    ids: Ids
    method: str

    @property
    def order(self) -> Ints:
        """The row numbers from left to right, in the order in which no branches cross."""
        return np.argsort(walks.leaf_places(self.linkage_matrix)[0])

    @property
    def coefficient(self) -> float:
        """The agglomerative or divisive coefficient: near 1 for clear clusters, near 0 for none.

        It is the mean over rows of 1 - (the height at which the row first joins anything) / (the
        greatest height), and tends to grow with the number of rows. A tree of no height has 0.
        """
        heights = self.linkage_matrix[:, walks.HEIGHT]
        if not heights.any():
            return 0.0
        rows_joining = (self.linkage_matrix[:, :2] < len(self)).sum(axis=1)
        return float(1 - (rows_joining * (heights / heights.max())).sum() / len(self))

    def cut(self, k: int | None = None, height: float | None = None, min_size: int = 1) -> Clusters:
        """Divide the rows into clusters. Give either `k` or `height`.

        Parameters
        ----------
        k : int, optional
            The exact number of clusters. The last merges are undone until there are that many.
        height : float, optional
            A cluster stays whole if every merge inside it is at or below this.
        min_size : int
            Rows in smaller clusters get the label -1, and `k` counts only the other clusters.

        Returns
        -------
        Clusters

        Examples
        --------
        >>> import dendria as dn
        >>> tree = dn.agnes([0, 1, 2, 10, 11, 12, 50])
        >>> tree.cut(k=2).labels
        array([0, 0, 0, 0, 0, 0, 1])
        >>> tree.cut(height=5).labels
        array([0, 0, 0, 1, 1, 1, 2])
        >>> tree.cut(k=2, min_size=2).labels
        array([ 0,  0,  0,  1,  1,  1, -1])
        """
        if (k is None) == (height is None):
            raise InputError("Give either k, the number of clusters, or the height to cut at.")
        self._require_count("min_size", min_size)
        linkage, unique = self.linkage_matrix, True
        if k is not None:
            n_merges = self._merges_leaving(k, min_size)
            made = np.arange(len(linkage)) < n_merges
            if 0 < n_merges < len(linkage):
                last, following = linkage[n_merges - 1 : n_merges + 1, walks.HEIGHT]
                unique = not math.isclose(last, following, rel_tol=_TIE)
        elif isinstance(height, numbers.Real) and float(height) >= 0:
            made = walks.merges_within(linkage, float(height))
        else:
            raise InputError(f"The height must be a number from 0 up, not {height!r}.")
        return Clusters(walks.labels_after(linkage, made, int(min_size)), self.ids, unique)

    def cophenetic(self) -> Distances:
        """The height at which each two rows are first in one cluster.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.agnes([0, 2, 7], linkage="single").cophenetic().condensed
        array([2., 5., 5.])
        """
        purpose = f"The cophenetic distances of {len(self):,} rows"
        require_memory(8 * math.comb(len(self), 2), purpose, "Use cut, which needs far less.")
        return Distances(walks.cophenetic_distances(self.linkage_matrix), self.ids, "cophenetic")

    def _require_count(self, name: str, count: Any) -> None:
        whole = isinstance(count, numbers.Integral) and not isinstance(count, bool)
        if not whole or not 1 <= count <= len(self):
            raise InputError(
                f"{name} must be a whole number from 1 to {len(self)}, the number of rows, "
                f"not {count!r}."
            )

    def _merges_leaving(self, k: int, min_size: int) -> int:
        self._require_count("k", k)
        if min_size == 1:
            return len(self) - int(k)
        counts = walks.large_cluster_counts(self.linkage_matrix, min_size)
        if k > counts.max():
            raise InputError(
                f"No cut gives {k} clusters of at least {min_size} rows: the most is "
                f"{counts.max()}. Lower k or min_size."
            )
        return int(np.flatnonzero(counts == k)[-1])

    def __len__(self) -> int:
        return len(self.ids)

    def __repr__(self) -> str:
        height = self.linkage_matrix[:, walks.HEIGHT].max(initial=0)
        return f"<Tree: {self.method}, {describe_rows(self.ids)}, height {height:.4g}>"
