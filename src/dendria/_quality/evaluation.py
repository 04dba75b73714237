"""How good a clustering is."""

import dataclasses
import functools
from typing import Any, Literal, NamedTuple

import numpy as np

from dendria._distances.matrix import Matrix
from dendria._distances.spaces import checked_space
from dendria._errors import InputError
from dendria._measures.arguments import require_same_order
from dendria._measures.catalogue import Metric
from dendria._measures.encoder import Encoder, Missing
from dendria._measures.measure import Geometry
from dendria._measures.scaling import Scale
from dendria._quality import scores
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
from dendria._text.display import excerpt_of_columns, html_of, summary_of
from dendria._text.results import ReadOnlyArrays, data_frame, describe_rows
from dendria._tree.clusters import Clusters
from dendria._types import Data, Floats, Ids, Ints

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
        that is the sum of squares about the mean.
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

        Examples
        --------
        >>> import dendria as dn
        >>> dn.evaluate([0, 1, 2, 10, 11], [0, 0, 0, 1, 1]).between("centroid").values
        array([[0. , 9.5],
               [9.5, 0. ]])
        """
        if kind not in _KINDS:
            raise InputError(f"kind must be one of {', '.join(_KINDS)}, not {kind!r}.")
        if self._between is None:
            raise InputError(
                f"Distances between clusters are kept for up to {_MOST_COMPARED:,} of them, not "
                f"{len(self.clusters):,}. Use separation, or label the small clusters -1."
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
        clusters = excerpt_of_columns("cluster", self.clusters, self._columns())
        return html_of([summary_of(self), *clusters])

    def __repr__(self) -> str:
        return (
            f"<Quality of {len(self.clusters):,} clusters in {describe_rows(self.ids)}: silhouette "
            f"{self.mean_silhouette:.3g}, Calinski-Harabasz {self.calinski_harabasz:.3g}, "
            f"Dunn {self.dunn:.3g}>"
        )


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
    space = checked_space(data, Encoder(metric, scale, missing))
    return quality_of(space, *numbered_labels(labels, space.ids))


def numbered_labels(labels: Any, ids: Ids) -> tuple[Ints, Ids]:
    """Labels as numbers from 0, or -1, and the label that each number stands for."""
    plain = labels.labels if isinstance(labels, Clusters) else labels
    is_whole = isinstance(plain, np.ndarray) and plain.dtype.kind in "iu" and not np.ma.isMA(plain)
    given = np.asarray(plain, dtype=None if is_whole else object)
    given = given[:, 0] if given.shape == (len(ids), 1) else given
    if given.shape != (len(ids),):
        raise InputError(f"There are {len(ids)} rows but {given.size} labels. Give one for each.")
    require_same_order(labels, ids, "The list of labels")
    rows: Ints | slice = slice(None)
    if is_whole:  # then the loops below need only see each label once
        given, rows = np.unique(given, return_inverse=True)
    values = [label.item() if isinstance(label, np.generic) else label for label in given]
    for row, label in enumerate(values):
        if label is None or str(label) in ("<NA>", "NaT") or label != label:
            raise InputError(f"Row {ids[row]!r} has no label. Give it one, or -1 for no cluster.")
    try:
        names = sorted(set(values) - {-1}, key=lambda label: (isinstance(label, str), label))
    except TypeError:
        raise InputError("Labels must be numbers or text, one for each row.") from None
    number_of = {name: number for number, name in enumerate(names)} | {-1: -1}
    numbers = np.array([number_of[label] for label in values])[rows]
    return numbers, range(len(names)) if names == list(range(len(names))) else tuple(names)


def quality_of(space: Space, labels: Ints, names: Ids) -> Quality:
    """Score labels that run from 0 without gaps, -1 being no cluster."""
    if len(names) < 2:
        raise InputError(f"Scores compare clusters, and there are {len(names)}. Give two or more.")
    groups = grouped(space, labels)
    sizes, firsts, unit = groups.sizes, groups.starts[:-1], groups.unit
    own, row_silhouettes, gaps, total_squares, between = _one_pass(groups)

    ess = np.add.reduceat(own[:, SQUARES], firsts) / (2 * sizes)
    diameter = np.maximum.reduceat(own[:, FARTHEST], firsts)
    separation = np.minimum.reduceat(gaps, firsts)
    silhouette = np.zeros(len(space))
    silhouette[groups.rows] = row_silhouettes
    medoids = groups.rows[np.lexsort((own[:, SUM], groups.labels))[firsts]]
    if not float(ess.max()) * unit * unit < np.inf:
        raise InputError("The sums of squares are too large for a float. Rescale the columns.")
    return Quality(
        ids=space.ids,
        silhouette=silhouette,
        clusters=names,
        sizes=sizes,
        diameter=diameter * unit,
        average_distance=np.add.reduceat(own[:, SUM], firsts)
        / np.maximum(sizes**2 - sizes, 1)
        * unit,
        separation=separation * unit,
        ess=ess * unit * unit,
        medoids=tuple(space.ids[row] for row in medoids.tolist()),
        mean_silhouette=float(row_silhouettes.mean()),
        calinski_harabasz=scores.calinski_harabasz(
            total_squares / (2 * len(own)), ess.sum(), len(own), len(names)
        ),
        dunn=scores.ratio(separation.min(), diameter.max()),
        _between=None if between is None else _four_distances(between, groups, ess) * unit,
    )


class _Digest(NamedTuple):
    """What `_one_pass` keeps of the summary of some rows."""

    part: slice
    per_row: tuple[Floats, Floats, Floats, Floats]
    clusters: Ints
    between: Floats
    """The summaries of those clusters' rows, pooled; empty if there are too many clusters."""


def _digest(labels: Ints, sizes: Ints, part: slice, summary: Floats) -> _Digest:
    labels = labels[part]
    here = np.arange(len(summary)), labels
    nearest = summary[..., NEAREST].copy()
    nearest[here] = np.inf
    silhouettes = scores.silhouettes(summary[..., SUM], labels, sizes)
    per_row = (summary[here], silhouettes, nearest.min(axis=1), summary[..., SQUARES].sum(axis=1))
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    between = pooled(summary, starts) if len(sizes) <= _MOST_COMPARED else np.empty(0)
    return _Digest(part, per_row, labels[starts], between)


def _one_pass(groups: Groups) -> tuple[Floats, Floats, Floats, float, Floats | None]:
    """Per row: the summary of its own cluster, its silhouette and its gap to the others.

    Then the sum of all squared distances, and the summaries between clusters if they are few.
    """
    labels, sizes = groups.labels, groups.sizes
    own, (silhouettes, gaps, squares) = np.empty((len(labels), 4)), np.empty((3, len(labels)))
    between = empty_summary(len(sizes), len(sizes)) if len(sizes) <= _MOST_COMPARED else None

    def collect(found: _Digest) -> None:
        part = found.part
        own[part], silhouettes[part], gaps[part], squares[part] = found.per_row
        if between is not None:
            between[found.clusters] = combined(between[found.clusters], found.between)

    groups.summarise(functools.partial(_digest, labels, sizes), collect)
    return own, silhouettes, gaps, float(squares.sum()), between


def _four_distances(between: Floats, groups: Groups, ess: Floats) -> Floats:
    pairs, spreads = np.outer(groups.sizes, groups.sizes), ess / groups.sizes
    if groups.space.comparison.geometry == Geometry(rooted=True):
        means = groups.means(about_first_row=True)
        centres = means.against(means, (0, len(means))) / groups.unit
    else:
        centres = np.sqrt(np.maximum(between[..., SQUARES] / pairs - spreads - spreads[:, None], 0))
    four = np.stack(
        [between[..., NEAREST], between[..., FARTHEST], between[..., SUM] / pairs, centres]
    )
    upper: Floats = np.triu(four, 1)
    return upper + upper.transpose(0, 2, 1)
