"""The hierarchy of clusters."""

import dataclasses
import functools
import math
import sys
from typing import Any, Self

import numpy as np

from dendria._distances.results import Distances
from dendria._distances.spaces import placed_rows
from dendria._errors import InputError, require_count, require_height
from dendria._messages import message
from dendria._runtime.resources import require_memory
from dendria._text.display import MOST_SHOWN, excerpt_of_columns, html_of, summary_of
from dendria._text.results import ReadOnlyArrays, describe_rows
from dendria._tree import walks
from dendria._tree.clusters import Clusters
from dendria._tree.importing import checked_ids, checked_matrix
from dendria._tree.newick import newick
from dendria._tree.newick_reading import read_newick
from dendria._tree.nodes import Branches, Node
from dendria._tree.recipe import IMPORTED, Recipe
from dendria._tree.schedule import Schedule, schedule_of
from dendria._tree.set_aside import without_set_aside
from dendria._tree.support import support_values
from dendria._tree.uniqueness import is_unique
from dendria._types import FilePath, Floats, Ids, Ints


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Tree(ReadOnlyArrays):
    """A hierarchy of clusters. Get one from `agnes`, `diana` or the ``from_`` methods.

    Attributes
    ----------
    linkage_matrix : numpy.ndarray
        Read-only, in SciPy's form. Line i holds the two nodes that are merged, the height and the
        number of rows, and makes node n + i. A partial tree has fewer than n - 1 lines.
    ids : tuple or range
        The row names.
    recipe
        The method and the measure that built it.
    first_tie : float or None
        The lowest merge, or DIANA's highest split, at which one of several equally good choices
        was taken. None if there was none, and under single linkage, where no height depends on it.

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
    recipe: Recipe
    first_tie: float | None = None

    @classmethod
    def from_linkage(cls, matrix: Any, ids: Ids | None = None) -> Self:
        """Take a tree that another library built.

        Parameters
        ----------
        matrix : array
            A linkage matrix in SciPy's form. It is copied.
        ids : sequence, optional
            The row names.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.Tree.from_linkage([[0, 1, 2, 2], [2, 3, 5, 3]], ids=["a", "b", "c"])
        <Tree: imported, 3 rows (a, b, c), height 5>
        """
        linkage = checked_matrix(matrix)
        return cls(linkage, checked_ids(ids, len(linkage) + 1), IMPORTED)

    @classmethod
    def from_newick(cls, text: str, ids: Ids | None = None) -> Self:
        """Read one tree from Newick text. This undoes `to_newick`.

        A height is twice the longest path down to a leaf, and a warning says if the paths differ.
        A missing length is 0, but if all are missing, each level of brackets is 1 higher. A branch
        of several parts becomes merges at one height. Comments and inner labels are skipped.

        Parameters
        ----------
        text : str
        ids : sequence, optional
            The leaves' names, in the order that the rows are to have. By default it is the text's,
            or that of the numbers if all names are whole numbers.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.Tree.from_newick("(d:3,(a:1,'b c':1)95:2);").cut(k=2).to_frame()
             cluster
        d          0
        a          1
        b c        1
        """
        return cls(*read_newick(text, ids), IMPORTED)

    @functools.cached_property
    def root(self) -> Node:
        """The `Node` that holds all rows, from which to walk down the tree."""
        linkage = whole_linkage(self, "root")
        return Node(Branches(linkage, self.ids), len(linkage) - 1)

    @property
    def is_partial(self) -> bool:
        """Whether the merges stop short of one cluster, at `max_height` or for want of links."""
        return len(self.linkage_matrix) < len(self) - 1

    @property
    def order(self) -> Ints:
        """The row numbers from left to right, in the order in which no branches cross."""
        return np.argsort(walks.leaf_places(walks.closed(self.linkage_matrix, len(self)))[0])

    @property
    def coefficient(self) -> float:
        """The agglomerative or divisive coefficient: near 1 for clear clusters, near 0 for none.

        It is the mean over rows of 1 - (the height at which the row first joins anything) / (the
        greatest height), and tends to grow with the number of rows. A tree of no height has 0.
        """
        heights = whole_linkage(self, message("the_coefficient", "The coefficient"))[
            :, walks.HEIGHT
        ]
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
            raise InputError(
                "k_or_height", "Give either k, the number of clusters, or the height to cut at."
            )
        if self.recipe.set_aside:
            placed, rows = placed_part(self)
            clusters, labels = placed.cut(k, height, min_size), np.full(len(self), -1)
            labels[rows] = clusters.labels
            return Clusters(labels, self.ids, clusters.unique)
        require_count("min_size", min_size, 1, len(self))
        linkage = walks.closed(self.linkage_matrix, len(self))
        if k is not None:
            n_merges = self._merges_leaving(k, min_size, linkage)
            made = np.arange(len(linkage)) < n_merges
        elif height is not None:
            require_height(message("the_height", "The height"), height)
            made = walks.merges_within(linkage, self._highest_kept(float(height)))
        unique = is_unique(linkage, made, height, self.recipe, self.first_tie)
        return Clusters(walks.labels_after(linkage, made, int(min_size)), self.ids, unique)

    def schedule(self) -> Schedule:
        """The agglomeration schedule, with SPSS's coefficient. Rows set aside take no step.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.agnes([0, 2, 7], linkage="ward").schedule().to_frame()
           step  first  second    height  coefficient  size  next_step
        0     1      0       1  2.000000          2.0     2          2
        1     2      0       2  6.928203         26.0     3          0
        """
        return schedule_of(self.linkage_matrix, self.ids, self.recipe)

    def cophenetic(self) -> Distances:
        """The height at which each two rows are first in one cluster.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.agnes([0, 2, 7], linkage="single").cophenetic().condensed
        array([2., 5., 5.])
        """
        linkage = whole_linkage(self, "cophenetic")
        purpose = message(
            "cophenetic_distances", "The cophenetic distances of {count:,} rows", count=len(self)
        )
        remedy = message("use_cut", "Use cut, which needs far less.")
        require_memory(8 * math.comb(len(self), 2), purpose, remedy)
        return Distances(walks.cophenetic_distances(linkage), self.ids, "cophenetic")

    def to_newick(self, support: Any = None) -> str:
        """The tree as Newick text, in which the path between two rows is their cophenetic distance.

        Parameters
        ----------
        support : Bootstrap or sequence, optional
            The AU values of a `Bootstrap`, or a value for each line of the linkage matrix, label
            the branches. The shares of a `Stability` give a warning and no labels.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.agnes(dn.Table([0, 2, 7], ids=["a", "b c", "d"])).to_newick()
        "(d:3.0,(a:1.0,'b c':1.0):2.0);"
        """
        linkage = whole_linkage(self, "Newick")
        return newick(linkage, self.ids, support_values(support, linkage))

    def save(self, path: FilePath) -> None:
        """Write the tree to one file, whole or not at all, for `load`. It holds the row names.

        Examples
        --------
        >>> import pathlib, tempfile
        >>> import dendria as dn
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "tree.dendria")
        ...     dn.agnes([0, 2, 7]).save(path)
        ...     dn.load(path).cut(k=2).labels
        array([0, 0, 1])
        """
        from dendria._saving.files import save_tree

        save_tree(self, path)

    def plot(self, clusters: Any = None, **options: Any) -> Any:
        """Draw the tree, and return the Matplotlib Axes. The arguments are `plot.dendrogram`'s.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.agnes([0, 2, 7]).plot(k=2).get_ylabel()
        'Height'
        """
        from dendria.plot import dendrogram

        return dendrogram(self, clusters, **options)

    def _highest_kept(self, height: float) -> float:
        max_height = self.recipe.max_height
        if max_height is None:
            return min(height, sys.float_info.max)  # unlinked groups are infinitely far apart
        if height > max_height:
            raise InputError(
                "cut_above_max_height",
                "This tree was built up to max_height={top:.15g}, so it cannot be cut "
                "at {height:.15g}. Cut lower, or build it with a greater max_height.",
                shell="This tree was built up to --max-height {top:.15g}, so it cannot be cut "
                "at {height:.15g}. Cut lower, or build it with a greater --max-height.",
                top=max_height,
                height=height,
            )
        return self.recipe.with_rounding(height)

    def _merges_leaving(self, k: int, min_size: int, linkage: Floats) -> int:
        require_count("k", k, 1, len(self))
        n_made = len(self.linkage_matrix)
        if min_size == 1:
            if len(self) - k > n_made:
                whole_linkage(self, message("a_cut_into", "A cut into {k}", k=k))
            return len(self) - int(k)
        if self.recipe.max_height is not None:  # a later merge might leave k large clusters again
            whole_linkage(
                self,
                message(
                    "a_cut_with_min_size",
                    "A cut by k with a min_size",
                    shell="A cut by --k with --min-size",
                ),
            )
        counts = walks.large_cluster_counts(linkage, min_size)[: n_made + 1]
        if k > counts.max():
            raise InputError(
                "no_such_cut",
                "No cut gives {k} clusters of at least {least} rows: the most is {most}. "
                "Lower k or min_size.",
                shell="No cut gives {k} clusters of at least {least} rows: the most is {most}. "
                "Lower --k or --min-size.",
                k=k,
                least=min_size,
                most=int(counts.max()),
            )
        return int(np.flatnonzero(counts == k)[-1])

    def __len__(self) -> int:
        return len(self.ids)

    def _repr_html_(self) -> str:
        top, fewest = self.linkage_matrix[::-1][:MOST_SHOWN], len(self) - len(self.linkage_matrix)
        parts = walks.node_sizes(self.linkage_matrix, len(self))[top[:, :2].astype(int)].tolist()
        parting = [f"{max(sizes):,} + {min(sizes):,}" for sizes in parts]
        columns: dict[str, Any] = {
            message("tree_height_heading", "height"): top[:, walks.HEIGHT],
            message("tree_parts_heading", "rows that part"): parting,
        }
        cuts = excerpt_of_columns("k", range(fewest + 1, len(self) + 1), columns)
        return html_of([summary_of(self), *cuts])

    def __repr__(self) -> str:
        height = self.linkage_matrix[:, walks.HEIGHT].max(initial=0)
        end = message("repr_height", "height {height:.4g}", height=height)
        if self.is_partial:
            k = len(self) - len(self.linkage_matrix)
            end = message("repr_partial", "{k:,} clusters at {height}", k=k, height=end)
        return message(
            "repr_tree",
            "<Tree: {recipe}, {rows}, {end}>",
            recipe=self.recipe,
            rows=describe_rows(self.ids),
            end=end,
        ).words()


def placed_part(tree: Tree) -> tuple[Tree, Ints]:
    """The tree of the rows that were not set aside, and their numbers."""
    set_aside = tree.recipe.set_aside
    rows = placed_rows(set_aside, len(tree))
    if not set_aside:
        return tree, rows
    linkage = without_set_aside(tree.linkage_matrix, set_aside, len(tree))
    return Tree(linkage, range(len(rows)), tree.recipe.for_rows(rows), tree.first_tie), rows


def whole_linkage(tree: Tree, user: str) -> Floats:
    """The linkage matrix, for a user that cannot work on a partial tree."""
    if not tree.is_partial:
        return tree.linkage_matrix
    n_clusters = len(tree) - len(tree.linkage_matrix)
    if tree.recipe.max_height is None:
        raise InputError(
            "tree_is_unlinked",
            "{user} needs more of the tree. This one stops at {count:,} clusters, because its "
            "connectivity links them to nothing else. Link them, or leave connectivity out.",
            user=user,
            count=n_clusters,
        )
    raise InputError(
        "tree_is_partial",
        "{user} needs more of the tree. This one stops at {count:,} clusters, because it ends at "
        "max_height={top:g}. Raise that, or leave it out.",
        shell="{user} needs more of the tree. This one stops at {count:,} clusters, because it "
        "ends at --max-height {top:g}. Raise that, or leave it out.",
        user=user,
        count=n_clusters,
        top=tree.recipe.max_height,
    )
