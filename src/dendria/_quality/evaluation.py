"""How good a clustering is."""

import dataclasses
import functools
from typing import Any, Literal, NamedTuple

import numpy as np

from dendria._distances.datasets import dataset_of
from dendria._distances.results import Matrix
from dendria._distances.spaces import checked_space
from dendria._errors import InputError
from dendria._measures.catalogue import Metric
from dendria._measures.cells import require_same_order
from dendria._measures.encoder import Encoder, Missing
from dendria._measures.measure import Geometry
from dendria._measures.scaling import Scale
from dendria._messages import Listing, message
from dendria._quality.scores import Parts, Scores, run_starts, silhouettes_of
from dendria._space.groups import (
    FARTHEST,
    NEAREST,
    SQUARES,
    SUM,
    Groups,
    combined,
    empty_summary,
    grouped,
    pooled,
)
from dendria._space.space import Space
from dendria._table import on_host
from dendria._text.display import excerpt_of_columns, html_of, summary_of
from dendria._text.remarks import CLUSTER_HEADING
from dendria._text.results import ReadOnlyArrays, data_frame, describe_rows
from dendria._tree.clusters import Clusters
from dendria._types import Array, Data, Floats, Ids, Ints

_KINDS = ("min", "max", "average", "centroid")
_MOST_COMPARED = 2000  # clusters; the four matrices between them then take 128 MB


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Quality(ReadOnlyArrays):
    """Scores of a clustering. Get one from `evaluate`.

    Attributes
    ----------
    ids : tuple or range
        The rows that were scored.
    silhouette : numpy.ndarray
        For each row, from -1 (nearer to another cluster) to 1 (well inside its own). It is 0 for
        a row that is alone or in no cluster.
    clusters : tuple or range
        The labels, sorted. The next six attributes have one entry for each.
    sizes, diameter, average_distance : numpy.ndarray
        The number of rows, and their largest and mean distance; 0 for a single row.
    separation : numpy.ndarray
        The smallest distance to a row of another cluster.
    ess : numpy.ndarray
        The sum of squared distances over the pairs, divided by the size. For a Euclidean measure
        that is the sum of squares about the mean. The distances of "sqeuclidean", "cosine",
        "correlation" and "spearman" are squares already, and are summed as they are.
    medoids : tuple
        The id of the row with the least total distance to the others.
    mean_silhouette, calinski_harabasz, dunn : float
        Higher is better. The last two are infinite if every cluster consists of equal rows.

    Examples
    --------
    >>> import dendria as dn
    >>> dn.evaluate([0, 1, 2, 10, 11], [0, 0, 0, 1, 1])
    <Quality of 2 clusters in 5 rows: silhouette 0.873, Calinski-Harabasz 130, Dunn 4>
    """

    ids: Ids
    silhouette: Floats
    clusters: Ids
    sizes: Ints
    diameter: Floats
    average_distance: Floats
    separation: Floats
    ess: Floats
    medoids: Ids
    mean_silhouette: float
    calinski_harabasz: float
    dunn: float
    _between: Floats | None

    def between(self, kind: Literal["min", "max", "average", "centroid"]) -> Matrix:
        """The distances between the clusters, with zeros on the diagonal.

        Parameters
        ----------
        kind : {"min", "max", "average", "centroid"}
            Their closest pair, their farthest pair, the mean over their pairs, or the distance of
            their means. A measure that is not Euclidean has no means, and gets what their
            distance would be: the root of the mean squared cross distance less both spreads.
            Distances that are squares already are neither squared nor rooted.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.evaluate([0, 1, 2, 10, 11], [0, 0, 0, 1, 1]).between("centroid").values
        array([[0. , 9.5],
               [9.5, 0. ]])
        """
        if kind not in _KINDS:
            raise InputError(
                "unknown_cluster_distance",
                "kind must be one of {kinds}, not {given!r}.",
                kinds=Listing(_KINDS),
                given=kind,
            )
        if self._between is None:
            raise InputError(
                "too_many_clusters_to_compare",
                "Distances between clusters are kept for up to {most:,} of them, not {k:,}. "
                "Use separation, or label the small clusters -1.",
                most=_MOST_COMPARED,
                k=len(self.clusters),
            )
        return Matrix(self._between[_KINDS.index(kind)], self.clusters, self.clusters)

    def to_frame(self) -> Any:
        """A pandas frame with a line for each cluster.

        Examples
        --------
        >>> import dendria as dn
        >>> dn.evaluate([0, 1, 2, 10, 11], [0, 0, 0, 1, 1]).to_frame()
           size  diameter  average_distance  separation  ess  medoid
        0     3       2.0          1.333333         8.0  2.0       1
        1     2       1.0          1.000000         8.0  0.5       3
        """
        columns = self._columns()
        return data_frame(columns, self.clusters, list(columns))

    def _columns(self) -> dict[str, Any]:
        spreads = ("diameter", "average_distance", "separation", "ess")
        columns = {name: getattr(self, name) for name in spreads}
        return {"size": self.sizes, **columns, "medoid": list(self.medoids)}

    def _repr_html_(self) -> str:
        clusters = excerpt_of_columns(CLUSTER_HEADING(), self.clusters, self._columns())
        return html_of([summary_of(self), *clusters])

    def __repr__(self) -> str:
        return message(
            "repr_quality",
            "<Quality of {k:,} clusters in {rows}: silhouette {silhouette:.3g}, "
            "Calinski-Harabasz {ratio:.3g}, Dunn {dunn:.3g}>",
            k=len(self.clusters),
            rows=describe_rows(self.ids),
            silhouette=self.mean_silhouette,
            ratio=self.calinski_harabasz,
            dunn=self.dunn,
        ).words()


def evaluate(
    data: Data,
    labels: Any,
    *,
    metric: Metric = "euclidean",
    scale: Scale | None = None,
    missing: Missing = "raise",
) -> Quality:
    """Score a clustering, from dendria or from anywhere else, without storing any matrix.

    Parameters
    ----------
    data : rows in any form, or Distances
    labels : Clusters or sequence
        Each row's cluster, as a number or a name, for two clusters or more. Rows with the
        number -1 are in none, and are left out.
    metric, scale, missing
        As in `distances`.

    Returns
    -------
    Quality

    Examples
    --------
    >>> import dendria as dn
    >>> quality = dn.evaluate([0, 1, 2, 10, 11], ["low", "low", "low", "high", "high"])
    >>> quality.clusters
    ('high', 'low')
    >>> quality.diameter
    array([1., 2.])
    """
    space = checked_space(dataset_of(data, metric), Encoder(metric, scale, missing))
    return quality_of(space, *numbered_labels(labels, space.ids))


def numbered_labels(labels: Any, ids: Ids) -> tuple[Ints, Ids]:
    """Labels as numbers from 0, or -1, and the label that each number stands for."""
    plain = labels.labels if isinstance(labels, Clusters) else on_host(labels)
    is_whole = isinstance(plain, np.ndarray) and plain.dtype.kind in "iu" and not np.ma.isMA(plain)
    given = np.asarray(plain, dtype=None if is_whole else object)
    given = given[:, 0] if given.shape == (len(ids), 1) else given
    if given.shape != (len(ids),):
        raise InputError(
            "wrong_number_of_labels",
            "There are {n_rows} rows but {n_labels} labels. Give one for each.",
            n_rows=len(ids),
            n_labels=given.size,
        )
    require_same_order(labels, ids, message("list_of_labels", "The list of labels"))
    rows: Ints | slice = slice(None)
    if is_whole:  # then the loops below need only see each label once
        given, rows = _distinct(given)
    values = [label.item() if isinstance(label, np.generic) else label for label in given]
    for row, label in enumerate(values):
        if label is None or str(label) in ("<NA>", "NaT") or label != label:
            raise InputError(
                "row_has_no_label",
                "Row {row!r} has no label. Give it one, or -1 for no cluster.",
                row=ids[row],
            )
    try:
        names = sorted(set(values) - {-1}, key=lambda label: (isinstance(label, str), label))
    except TypeError:
        raise InputError(
            "bad_labels", "Labels must be numbers or text, one for each row."
        ) from None
    number_of = {name: number for number, name in enumerate(names)} | {-1: -1}
    numbers = np.array([number_of[label] for label in values])[rows]
    return numbers, range(len(names)) if names == list(range(len(names))) else tuple(names)


def _distinct(numbers: Array) -> tuple[Array, Ints]:
    """The distinct whole numbers in order, and the place of each number among them."""
    if numbers.min() < -1 or numbers.max() > len(numbers):
        return np.unique(numbers, return_inverse=True)
    shifted = numbers.astype(np.int64) + 1  # labels such as these can be counted without sorting
    occurs = np.bincount(shifted) > 0
    return np.flatnonzero(occurs) - 1, (np.cumsum(occurs) - 1)[shifted]


def quality_of(space: Space, labels: Ints, names: Ids) -> Quality:
    """Score labels that run from 0 with none skipped, -1 being no cluster."""
    if len(names) < 2:
        raise InputError(
            "too_few_clusters_to_score",
            "Scores compare clusters, and there are {k}. Give two or more.",
            k=len(names),
        )
    groups = grouped(space, labels)
    scores, unit = _OnePass(groups), groups.unit
    ess = scores.squares_in_units
    if not scores.unscaled(float(ess.max())) < np.inf:
        raise InputError(
            "sums_of_squares_overflow",
            "The sums of squares are too large for a float. Rescale the columns.",
        )
    silhouette = np.zeros(len(space))
    silhouette[scores.rows] = scores.silhouettes
    between = scores.between
    return Quality(
        ids=space.ids,
        silhouette=silhouette,
        clusters=names,
        sizes=scores.sizes,
        diameter=scores.diameter,
        average_distance=scores.average_distance,
        separation=scores.separation,
        ess=scores.unscaled(ess),
        medoids=tuple(space.ids[row] for row in scores.medoids.tolist()),
        mean_silhouette=float(scores.silhouettes.mean()),
        calinski_harabasz=scores.calinski_harabasz,
        dunn=scores.dunn,
        _between=None if between is None else _four_distances(between, groups, ess) * unit,
    )


class _Digest(NamedTuple):
    """What is kept of the summary of a stripe of rows."""

    stripe: slice
    parts: Parts
    silhouettes: Floats
    clusters: Ints
    between: Floats
    """The summaries of those clusters' rows, pooled; empty if there are too many clusters."""


def _rows_as_parts(summary: Floats, labels: Ints, squares_at: int) -> Parts:
    own = np.arange(len(summary)), labels
    inside = summary[own]
    to_others = summary[..., NEAREST].copy()
    to_others[own] = np.inf
    return Parts(
        labels=labels,
        sums=inside[:, SUM],
        squares=inside[:, squares_at],
        farthest=inside[:, FARTHEST],
        nearest_other=to_others.min(axis=1),
        all_squares=summary[..., squares_at].sum(axis=1),
    )


def _digest(labels: Ints, sizes: Ints, squares_at: int, stripe: slice, summary: Floats) -> _Digest:
    labels = labels[stripe]
    silhouettes = silhouettes_of(summary[..., SUM], labels, sizes)
    starts = run_starts(labels)
    between = pooled(summary, starts) if len(sizes) <= _MOST_COMPARED else np.empty(0)
    parts = _rows_as_parts(summary, labels, squares_at)
    return _Digest(stripe, parts, silhouettes, labels[starts], between)


class _OnePass(Scores):
    """Scores that keep a few numbers for each row, however many clusters there are."""

    between: Floats | None
    """The summaries between the clusters, if those are few."""

    def __init__(self, groups: Groups) -> None:
        super().__init__(groups.rows, groups.labels, groups)
        n_rows, k = len(self.rows), len(self.sizes)
        self._parts = Parts(np.empty(n_rows, np.int64), *np.empty((5, n_rows)))
        self._silhouettes = np.empty(n_rows)
        self.between = empty_summary(k, k) if k <= _MOST_COMPARED else None
        digest = functools.partial(_digest, self.labels, self.sizes, self.squares_at)
        groups.summarise(digest, self._collect)

    def _collect(self, found: _Digest) -> None:
        for whole, of_stripe in zip(self._parts, found.parts, strict=True):
            whole[found.stripe] = of_stripe
        self._silhouettes[found.stripe] = found.silhouettes
        if self.between is not None:
            self.between[found.clusters] = combined(self.between[found.clusters], found.between)

    @property
    def parts(self) -> Parts:
        return self._parts

    @property
    def inner_sums(self) -> Floats:
        return self._parts.sums

    @property
    def silhouettes(self) -> Floats:
        return self._silhouettes


def _four_distances(between: Floats, groups: Groups, ess: Floats) -> Floats:
    pairs, spreads = np.outer(groups.sizes, groups.sizes), ess / groups.sizes
    if groups.space.comparison.geometry == Geometry(rooted=True):
        means = groups.means(about_first_row=True)
        centres = means.against(means, (0, len(means))) / groups.unit
    elif groups.space.comparison.gives_squares:
        centres = np.maximum(between[..., SUM] / pairs - spreads - spreads[:, None], 0)
    else:
        centres = np.sqrt(np.maximum(between[..., SQUARES] / pairs - spreads - spreads[:, None], 0))
    four = np.stack(
        [between[..., NEAREST], between[..., FARTHEST], between[..., SUM] / pairs, centres]
    )
    upper: Floats = np.triu(four, 1)
    return upper + upper.transpose(0, 2, 1)
