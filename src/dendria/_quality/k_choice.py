"""How many clusters there are."""

import dataclasses
from typing import Any

import numpy as np

from dendria._display import excerpt_of_columns, html_of
from dendria._errors import require_count
from dendria._quality.cuts import score_cuts
from dendria._quality.embedding import evenly_spaced
from dendria._quality.structure import has_structure
from dendria._quality.tree_data import space_for
from dendria._results import walks
from dendria._results.common import ReadOnlyArrays, data_frame
from dendria._results.tree import Tree
from dendria._space.space import Space
from dendria._types import Data, Floats, Ints

MOST_LEFT_OUT = 0.1
"""A greater share of the rows would no longer be outliers."""

_MOST_CUTS = 500
_SIZEABLE, _NEARLY_BEST = 0.05, 0.9
_FEWEST_TESTED = 12  # fewer random rows often look clustered, so they count if the cut is strong
_ROWS_PER_CLUSTER = 3  # with fewer, Calinski-Harabasz grows without bound
# Kaufman and Rousseeuw's reading of the mean silhouette.
_STRONG = 0.7
_STRENGTHS = {_STRONG: "strong", 0.5: "reasonable", -1.0: "weak"}


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class KChoice(ReadOnlyArrays):
    """The scores of a tree's cuts, and the best of them. Get one from `choose_k`.

    Attributes
    ----------
    k : int
        Of the cuts whose silhouette is within a tenth of the best, the one with the highest
        silhouette × √Calinski-Harabasz; 1 if no cut could be scored.
    has_structure : bool
        False if the rows are no more clustered than an evenly filled box. Then `k` is only the
        least bad way to divide them.
    ks, silhouette, calinski_harabasz, dunn : numpy.ndarray
        Each number of clusters that was tried, and its scores.
    sample_size : int or None
        How many rows were scored, if not all.

    Examples
    --------
    >>> import dendria as dn
    >>> values = [0, 1, 2, 3, 50, 51, 52, 53, 100, 101, 102, 103]
    >>> print(dn.choose_k(dn.agnes(values), values).verdict)
    3 clusters fit best, with strong separation (silhouette 0.97).
    """

    k: int
    has_structure: bool
    ks: Ints
    silhouette: Floats
    calinski_harabasz: Floats
    dunn: Floats
    sample_size: int | None

    @property
    def verdict(self) -> str:
        """The finding in a sentence."""
        if len(self.ks) == 0:
            return "There are too few different rows to compare numbers of clusters."
        best = float(self.silhouette[self.ks == self.k][0])
        sample = f", on a sample of {self.sample_size:,} rows" if self.sample_size else ""
        score = f"(silhouette {best:.2f}{sample})"
        if not self.has_structure:
            return (
                "The data shows no real structure: rows without clusters would score as well. "
                f"{self.k} clusters are only the least bad division {score}."
            )
        strength = next(word for floor, word in _STRENGTHS.items() if best >= floor)
        return f"{self.k} clusters fit best, with {strength} separation {score}."

    def to_frame(self) -> Any:
        """A pandas frame of the scores, indexed by k.

        Examples
        --------
        >>> import dendria as dn
        >>> values = [0, 1, 10, 11]
        >>> dn.choose_k(dn.agnes(values), values).to_frame().round(2)
           silhouette  calinski_harabasz  dunn
        2        0.90              200.0   9.0
        3        0.45              100.5   1.0
        """
        scores = self._scores()
        return data_frame(scores, self.ks.tolist(), list(scores))

    def _scores(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in ("silhouette", "calinski_harabasz", "dunn")}

    def _repr_html_(self) -> str:
        return html_of([self.verdict, *excerpt_of_columns("k", self.ks, self._scores())])

    def __repr__(self) -> str:
        return f"<KChoice: {self.verdict}>"


def choose_k(
    tree: Tree, data: Data, *, max_k: int = 20, min_size: int = 1, sample_size: int | None = None
) -> KChoice:
    """Score the cuts of a tree into 2, 3, ... clusters, in one pass over the distances.

    Parameters
    ----------
    tree : Tree
    data : rows in any form, or Distances
        What the tree was built from. Rows are compared by the tree's own measure.
    max_k : int
        The most clusters to try, up to 500.
    min_size : int
        As in `Tree.cut`. Rows that a cut leaves out count with a silhouette of 0.
    sample_size : int, optional
        Score only about this many rows, a fair sample that is the same every time.

    Returns
    -------
    KChoice

    Examples
    --------
    >>> import dendria as dn
    >>> values = [0, 1, 2, 10, 11, 12, 30, 31, 32]
    >>> dn.choose_k(dn.agnes(values), values).k
    3
    """
    require_count("max_k", max_k, 2, _MOST_CUTS)
    if sample_size is not None:
        require_count("sample_size", sample_size, 2)
    return compare_cuts(tree, space_for(tree, data, "choose_k"), max_k, min_size, sample_size)


def sample_of(space: Space, cuts: list[Ints], size: int | None) -> Ints:
    """A fair sample of the rows, and a row of any cluster that it missed; or all rows."""
    if size is None or size >= len(space):
        return np.arange(len(space))
    shuffled = evenly_spaced(space, len(space))
    firsts = [np.unique(labels[shuffled], return_index=True)[1] for labels in cuts]
    return np.sort(shuffled[np.unique(np.concatenate([np.arange(size), *firsts]))])


def _best_cut(cuts: list[Ints], silhouettes: Floats, variance_ratios: Floats) -> int:
    """Alone, the silhouette prefers too few clusters, and Calinski-Harabasz often too many."""
    n_rows = len(cuts[0])
    counts = [np.bincount(labels + 1) for labels in cuts]
    is_sound = [
        len(count) - 1 <= n_rows // _ROWS_PER_CLUSTER and count[0] <= MOST_LEFT_OUT * n_rows
        for count in counts
    ]
    # Peeling a few rows off the rest earns a high silhouette, which sets no standard.
    divides = np.array([np.sort(count[1:])[-2] >= _SIZEABLE * n_rows for count in counts])
    standard = _NEARLY_BEST * silhouettes[divides & is_sound].max(initial=0)
    merits = silhouettes * np.sqrt(np.minimum(variance_ratios, np.finfo(float).max))
    return int(np.where((silhouettes >= standard) & is_sound, merits, -np.inf).argmax())


def compare_cuts(tree: Tree, space: Space, max_k: int, min_size: int, size: int | None) -> KChoice:
    """Do as `choose_k`, given the tree's Space."""
    require_count("min_size", min_size, 1, len(tree))
    linkage = tree.linkage_matrix
    # A cut between equal rows means nothing.
    counts = walks.large_cluster_counts(linkage, min_size)[
        np.count_nonzero(linkage[:, walks.HEIGHT] == 0) :
    ]
    ks = np.arange(2, min(max_k, counts.max(), len(tree) - 1) + 1)
    if len(ks) == 0:
        return KChoice(1, False, ks, np.empty(0), np.empty(0), np.empty(0), None)
    cuts = [tree.cut(k=k, min_size=min_size).labels for k in ks.tolist()]
    rows = sample_of(space, cuts, size)
    found = score_cuts(space.take(rows), [labels[rows] for labels in cuts])
    best = _best_cut(cuts, found[0], found[1])
    kept = space.take(np.flatnonzero(cuts[best] >= 0))
    clustered = (
        has_structure(kept) if len(kept) >= _FEWEST_TESTED else bool(found[0][best] >= _STRONG)
    )
    sample_size = len(rows) if len(rows) < len(tree) else None
    return KChoice(int(ks[best]), clustered, ks, *found, sample_size)
