"""How alike two trees are, or two labellings of the same rows."""

import dataclasses
import functools
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from dendria._distances.results import Matrix
from dendria._errors import InputError
from dendria._messages import message
from dendria._quality.evaluation import numbered_labels
from dendria._quality.tree_correlation import correlations
from dendria._quality.tree_data import require_whole
from dendria._space.space import require_matrix
from dendria._text.display import excerpt, html_of, summary_of
from dendria._text.results import ReadOnlyArrays
from dendria._tree import walks
from dendria._tree.clusters import Clusters
from dendria._tree.matching import matched_rows
from dendria._tree.tree import Tree, placed_part
from dendria._types import Ids, Ints


@dataclasses.dataclass(frozen=True, repr=False)
class TreeComparison:
    """How alike two trees are. Get one from `compare`.

    Attributes
    ----------
    cophenetic : float
        Pearson's correlation, over all pairs of rows, of the heights at which the trees join them.
    bakers_gamma : float
        Spearman's correlation of the same, which only the order of the merges affects. Both are
        NaN, with a warning, if all merges of a tree are equally high.
    robinson_foulds : int
        The number of branches, as sets of rows, that only one tree has: from 0 to 2(n - 2).

    Examples
    --------
    >>> import dendria as dn
    >>> dn.compare(dn.agnes([0, 2, 7, 20]), dn.agnes([0, 5, 7, 20]))
    <TreeComparison: cophenetic 0.927, Baker's gamma 0.85, Robinson-Foulds 2>
    """

    cophenetic: float
    bakers_gamma: float
    robinson_foulds: int

    def __repr__(self) -> str:
        return message(
            "repr_tree_comparison",
            "<TreeComparison: cophenetic {cophenetic:.3g}, Baker's gamma {gamma:.3g}, "
            "Robinson-Foulds {distance:,}>",
            cophenetic=self.cophenetic,
            gamma=self.bakers_gamma,
            distance=self.robinson_foulds,
        ).words()


class _Labelling(NamedTuple):
    numbers: Ints
    """For each row, the place of its label."""
    labels: Ids


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class LabelComparison(ReadOnlyArrays):
    """How alike two labellings are. Get one from `compare`.

    Attributes
    ----------
    adjusted_rand : float
        Hubert and Arabie's index: 1 for the same groups, and near 0 for unrelated ones. The rows
        with the label -1 count as one group.

    Examples
    --------
    >>> import dendria as dn
    >>> dn.compare([0, 0, 1, 1], ["x", "x", "x", "y"]).table.to_frame()
       x  y
    0  2  0
    1  1  1
    """

    adjusted_rand: float
    _first: _Labelling
    _second: _Labelling

    @functools.cached_property
    def table(self) -> Matrix:
        """The number of rows with each label of the first (down) and of the second (across)."""
        shape = len(self._first.labels), len(self._second.labels)
        require_matrix(shape, message("use_adjusted_rand", "Use adjusted_rand."))
        cells = self._first.numbers * shape[1] + self._second.numbers
        counts: Any = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
        return Matrix(counts, self._first.labels, self._second.labels)

    def _count(self, first: int, second: int) -> int:
        return int(((self._first.numbers == first) & (self._second.numbers == second)).sum())

    def _repr_html_(self) -> str:
        counts = excerpt("", self._first.labels, self._second.labels, self._count)
        return html_of([summary_of(self), *counts])

    def __repr__(self) -> str:
        return message(
            "repr_label_comparison",
            "<LabelComparison: adjusted Rand {rand:.3g}, {first:,} against {second:,} groups>",
            rand=self.adjusted_rand,
            first=len(self._first.labels),
            second=len(self._second.labels),
        ).words()


def compare(a: Any, b: Any) -> Any:
    """Compare two trees, or two labellings. Rows are matched by name where both have names.

    Parameters
    ----------
    a, b : Tree; or Clusters, a pandas series, a mapping from names to labels, or a sequence
        Both must have the same rows. Those that a tree sets aside are not among its rows.

    Returns
    -------
    TreeComparison or LabelComparison

    Examples
    --------
    >>> import dendria as dn
    >>> table = dn.Table([0, 2, 7, 20], ids=["a", "b", "c", "d"])
    >>> tree = dn.agnes(table)
    >>> dn.compare(tree, dn.Tree.from_newick("((d,c),(b,a));")).robinson_foulds
    2
    >>> dn.compare(tree.cut(k=2), {"d": "far", "a": "near", "b": "near", "c": "near"})
    <LabelComparison: adjusted Rand 1, 2 against 2 groups>
    """
    if isinstance(a, Tree) and isinstance(b, Tree):
        return _compare_trees(a, b)
    (first, ids), (second, other_ids) = _labelling_of(a), _labelling_of(b)
    second = second._replace(numbers=second.numbers[matched_rows(ids, other_ids)])
    return LabelComparison(_adjusted_rand(first.numbers, second.numbers), first, second)


def _compare_trees(a: Tree, b: Tree) -> TreeComparison:
    require_whole(a, "compare")
    require_whole(b, "compare")
    matches = matched_rows(a.ids, b.ids)
    (first, rows), (second, other_rows) = placed_part(a), placed_part(b)
    if len(odd := np.setxor1d(matches[rows], other_rows, assume_unique=True)):
        raise InputError(
            "compared_aside_differs",
            "Only one of the trees sets row {row!r} aside. Give both the same set_aside.",
            row=b.ids[odd[0]],
        )
    matches = np.searchsorted(other_rows, matches[rows])
    tokens = walks.row_tokens(len(rows), np.random.default_rng(0))
    branches = walks.branch_sums(first.linkage_matrix, tokens[matches])
    others = walks.branch_sums(second.linkage_matrix, tokens)
    pearson, spearman = correlations(first.linkage_matrix, second.linkage_matrix, matches)
    return TreeComparison(pearson, spearman, len(np.setxor1d(branches, others, assume_unique=True)))


def _labelling_of(given: Any) -> tuple[_Labelling, Ids]:
    """The labels in any form, and the names of their rows."""
    ids: Ids
    index = getattr(given, "index", None)
    if isinstance(given, Clusters):
        ids = given.ids
    elif isinstance(given, Mapping) and given:
        given, ids = list(given.values()), tuple(given)
    elif not _is_list(given):
        raise InputError(
            "not_comparable",
            "compare takes two trees, or two labellings of at least one row, and this {given} "
            "does not make such a pair. Cut a tree to get its labels; of an Analysis, pass its "
            "tree or its clusters.",
            given=type(given).__name__,
        )
    elif index is None or callable(index):
        ids = range(len(given))
    else:
        ids = range(len(given)) if np.array_equal(index, range(len(given))) else tuple(index)
    numbers, labels = numbered_labels(given, ids)
    if numbers.min() < 0:
        numbers, labels = numbers + 1, (-1, *labels)
    return _Labelling(numbers, labels), ids


def _is_list(given: Any) -> bool:
    is_sequence = isinstance(given, Sequence) and not isinstance(given, str)
    return (is_sequence or len(getattr(given, "shape", ())) > 0) and len(given) > 0


def _adjusted_rand(first: Ints, second: Ints) -> float:
    """Hubert and Arabie (1985), Journal of Classification 2, 193-218. It is in exact integers."""
    cells = np.unique(first * (second.max() + 1) + second, return_counts=True)[1]
    both, in_first, in_second = (
        int((sizes * (sizes - 1) // 2).sum())
        for sizes in (cells, np.bincount(first), np.bincount(second))
    )
    if both == in_first == in_second:
        return 1.0
    n_pairs, chance = math.comb(len(first), 2), in_first * in_second
    return 2 * (both * n_pairs - chance) / ((in_first + in_second) * n_pairs - 2 * chance)
