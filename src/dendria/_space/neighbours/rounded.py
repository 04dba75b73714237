"""The clusters' centroids in float32, as every screen reads them."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from dendria._jit import inline, kernel
from dendria._jit.lanes import LANES
from dendria._runtime.jobs import Versioned
from dendria._runtime.resources import run_tasks, spans
from dendria._space.neighbours.centroids import Centroids
from dendria._types import Array, Floats, Ints

_TOP_EXPONENT = 40  # squares of float32 numbers up to 2^40 add up safely
_ORIGIN_SAMPLE = 255
_CELLS_PER_TASK = 2**18
_MOST_EMPTY = 1 / 32  # of the places


class Places(NamedTuple):
    """Some places, each of which holds a cluster or is empty."""

    points: Array
    """Centroids less the origin, in the unit."""
    clusters: Ints
    norms: Floats
    """The squared distances of the exact centroids from the origin. NaN where a place is empty."""
    size_terms: Floats

    def part(self, places: slice | Ints) -> "Places":
        """The listed places."""
        return Places._make(array[places] for array in self)

    @property
    def present(self) -> Ints:
        """The clusters that are here."""
        return self.clusters[~np.isnan(self.norms)]


@inline
def offset_of(norm: Any, error: Any, epsilon: float) -> Any:
    """A point's offset a, given the squared length of its code q, and its distance e from that.

    For any ε, and whether these are numbers or tensors,

        |x - y|² ≥ (|q(x) - q(y)| - e(x) - e(y))²
                 ≥ (1 - ε)·(|q(x) - q(y)|² - 2·(e(x)² + e(y)²)/ε)
                 ≥ (1 - ε)·(a(x) + a(y) - 2·q(x)·q(y)).
    """
    error = error + norm**0.5 * 2.0**-23 + 2.0**-30  # the point itself was rounded to float32
    return norm - error * error * (2.01 / epsilon)


@kernel
def _round(
    places: Places,
    place_of: Ints,
    clusters: Ints,
    centroids: Centroids,
    origin: Floats,
    unit: float,
) -> None:
    factor = 1 / unit
    for cluster in clusters:
        (highs, lows), _, size_term = centroids.part(cluster)
        place = place_of[cluster]
        point, norm = places.points[place], 0.0
        for column in range(len(origin)):
            centred = (highs[column] - origin[column]) + lows[column]
            point[column] = centred * factor
            norm += centred * centred
        places.norms[place], places.size_terms[place] = norm, size_term


class RoundedCentroids(Versioned):
    """Rounded copies of the centroids. A worker or a device keeps its own copy up to date by them.

    The number of places is a multiple of `LANES`.
    """

    def __init__(self, centroids: Centroids) -> None:
        rows = centroids.highs
        n_rows, width = rows.shape
        self.by_weight = centroids.rule.by_weight
        self.n_rows = self.n_present = n_rows
        # The error grows with the distance from the origin, so that is put amid the rows.
        self.origin = np.median(rows[:: 1 + n_rows // _ORIGIN_SAMPLE], axis=0)
        self.unit = 2.0 ** (math.frexp(_extent(rows, self.origin))[1] - _TOP_EXPONENT)
        size = _whole_lanes(n_rows)
        self.places = Places(
            points=np.zeros((size, width), np.float32),
            clusters=np.zeros(size, np.int64),
            norms=np.full(size, np.nan),
            size_terms=np.ones(size),
        )
        self.places.clusters[:n_rows] = self.place_of = np.arange(n_rows)
        self.changed_in = np.zeros(size, np.int64)
        """For each place, the version in which it last changed."""
        self.move(self.place_of, centroids)

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("by_weight", "unit", "places", "n_rows")}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields, version=1)
        self.changed_in = np.ones(len(self.places.norms), np.int64)
        self.place_of = np.empty(self.n_rows, np.int64)
        self.place_of[self.places.present] = self.filled_places()

    def filled_places(self) -> Ints:
        """The places that hold a cluster."""
        return np.flatnonzero(~np.isnan(self.places.norms))

    def changed_places(self, version: int) -> tuple[Ints, Ints]:
        """The places that have a new cluster since a version, and those that were emptied."""
        changed = np.flatnonzero(self.changed_in[: len(self.places.norms)] > version)
        is_empty = np.isnan(self.places.norms[changed])
        return changed[~is_empty], changed[is_empty]

    def changes_since(self, version: int) -> Callable[["RoundedCentroids"], None]:
        """See `Versioned`. Only the points of present clusters are sent."""
        filled, emptied = self.changed_places(version)
        news = self.places.part(filled)
        return functools.partial(_update, len(self.places.norms), emptied, filled, news)

    def move(self, clusters: Ints, centroids: Centroids) -> None:
        """Take note of the present centroids and size terms of some clusters."""

        def round_some(span: tuple[int, int]) -> None:
            some = clusters[slice(*span)]
            _round(self.places, self.place_of, some, centroids, self.origin, self.unit)

        run_tasks(round_some, spans(0, len(clusters), 1 + _CELLS_PER_TASK // len(self.origin)))
        self.note_change(self.place_of[clusters])

    def remove(self, clusters: Ints) -> None:
        """Forget some clusters. Once many places are empty, the last clusters move into them."""
        places = self.places
        places.norms[self.place_of[clusters]] = np.nan
        self.note_change(self.place_of[clusters])
        self.n_present -= len(clusters)
        if self.n_present >= len(places.norms) * (1 - _MOST_EMPTY) - LANES:
            return
        is_empty = np.isnan(places.norms)
        holes = np.flatnonzero(is_empty[: self.n_present])
        last = self.n_present + np.flatnonzero(~is_empty[self.n_present :])

        def move_some(span: tuple[int, int]) -> None:
            for array in places:
                array[holes[slice(*span)]] = array[last[slice(*span)]]

        run_tasks(move_some, spans(0, len(holes), 1 + 4 * _CELLS_PER_TASK // len(self.origin)))
        self.place_of[places.clusters[holes]] = holes
        places.norms[self.n_present :] = np.nan
        self.note_change(np.concatenate([holes, last]))
        self.places = places.part(slice(_whole_lanes(self.n_present)))

    def note_change(self, places: Ints) -> None:
        """Start a new version, in which these places differ."""
        self.version += 1
        self.changed_in[places] = self.version


def _whole_lanes(count: int) -> int:
    return LANES * math.ceil(count / LANES)


def _extent(rows: Floats, origin: Floats) -> float:
    """No coordinate is farther than this from the origin's."""

    def of_some(span: tuple[int, int]) -> float:
        some = rows[slice(*span)]
        return float(max(some.max() - origin.min(), origin.max() - some.min()))

    return max(run_tasks(of_some, spans(0, len(rows), 1 + _CELLS_PER_TASK // len(origin))))


def _update(size: int, emptied: Ints, filled: Ints, news: Places, copy: RoundedCentroids) -> None:
    copy.places = copy.places.part(slice(size))
    copy.places.norms[emptied] = np.nan
    for array, lines in zip(copy.places, news, strict=True):
        array[filled] = lines
    copy.place_of[news.clusters] = filled
    copy.note_change(np.concatenate([emptied, filled]))
