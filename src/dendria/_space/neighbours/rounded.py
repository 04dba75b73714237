"""The clusters' centroids in float32, as every screen reads them.

A screen with codes of its own needs each point only once, so points are kept only on request.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from dendria._jit import inline, kernel
from dendria._jit.lanes import LANES, lane_sum
from dendria._jit.memory import load, spread
from dendria._jit.powers import add_square
from dendria._measures.cells import require_room_for_copy
from dendria._runtime.jobs import Versioned
from dendria._runtime.resources import run_tasks, spans
from dendria._space.neighbours.centroids import Centroids
from dendria._space.neighbours.origins import Origins
from dendria._types import Array, Floats, Ints

_TOP_EXPONENT = 40  # squares of float32 numbers up to 2^40 add up safely
_CELLS_PER_TASK = 2**18
_MOST_EMPTY = 1 / 32  # of the places


class Places(NamedTuple):
    """Some places, each of which holds a cluster or is empty."""

    clusters: Ints
    norms: Floats
    """The squared lengths of the points, in the rows' own unit. NaN where a place is empty."""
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
    centroids: Centroids, clusters: Ints, origins: Origins, unit: float, points: Array
) -> None:
    factor = 1 / unit
    for number, cluster in enumerate(clusters):
        (highs, lows), _, _ = centroids.part(cluster)
        origin, point = origins.points[origins.number_of[cluster]], points[number]
        for column in range(len(origin)):
            point[column] = ((highs[column] - origin[column]) + lows[column]) * factor


@kernel
def _find_norms(points: Array, norms: Floats) -> None:
    width = points.shape[1]
    for number in range(len(points)):
        squares, rest = spread(0.0), 0.0
        for at in range(0, width - LANES + 1, LANES):
            squares = add_square(squares, load(points, (number, at)))
        for at in range(width - width % LANES, width):
            rest += np.float64(points[number, at]) ** 2
        norms[number] = lane_sum(squares) + rest


class RoundedCentroids(Versioned):
    """Each cluster's point: its centroid less its origin, in the unit, as float32.

    A worker or a device keeps its own copy up to date by the versions. The number of places is a
    multiple of `LANES`.
    """

    def __init__(self, centroids: Centroids, clusters: Ints, origins: Origins) -> None:
        self.centroids, self.origins = centroids, origins
        self.n_rows, self.width = centroids.lines.shape
        self.n_present, self.by_weight = len(clusters), centroids.rule.by_weight
        self.unit = 2.0 ** (math.frexp(origins.extent)[1] - _TOP_EXPONENT)
        size = _whole_lanes(self.n_present)
        self.places = Places(np.zeros(size, np.int64), np.full(size, np.nan), np.ones(size))
        self.places.clusters[: self.n_present] = clusters
        self.place_of = np.empty(self.n_rows, np.int64)
        self.place_of[clusters] = np.arange(self.n_present)
        self.kept_points: Array | None = None
        self.changed_in = np.zeros(size, np.int64)
        """For each place, the version in which it last changed."""
        self.move(clusters)

    def __len__(self) -> int:
        return len(self.places.norms)

    def __getstate__(self) -> dict[str, Any]:
        self.keep_points()
        names = "by_weight", "unit", "places", "n_rows", "width", "kept_points"
        return {name: vars(self)[name] for name in names}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields, version=1)
        self.changed_in = np.ones(len(self), np.int64)
        self.place_of = np.empty(self.n_rows, np.int64)
        self.place_of[self.places.present] = self.filled_places()

    def points_at(self, places: Ints | slice) -> Array:
        """The points in some places. What an empty one gives is finite, and means nothing."""
        if self.kept_points is not None:
            return self.kept_points[places]
        highest_name = self.n_rows - 1  # it is never absorbed
        is_empty = np.isnan(self.places.norms[places])
        return self._points_of(np.where(is_empty, highest_name, self.places.clusters[places]))

    def keep_points(self) -> None:
        """Hold all points from now on, for a screen that reads them again and again."""
        if self.kept_points is None:
            require_room_for_copy(len(self) * self.width, 4)
            points = np.empty((len(self), self.width), np.float32)
            self._in_pieces(len(self), lambda part: np.copyto(points[part], self.points_at(part)))
            self.kept_points = points

    def filled_places(self) -> Ints:
        """The places that hold a cluster."""
        return np.flatnonzero(~np.isnan(self.places.norms))

    def changed_places(self, version: int) -> tuple[Ints, Ints]:
        """The places that have a new cluster since a version, and those that were emptied."""
        changed = np.flatnonzero(self.changed_in[: len(self)] > version)
        is_empty = np.isnan(self.places.norms[changed])
        return changed[~is_empty], changed[is_empty]

    def changes_since(self, version: int) -> Callable[["RoundedCentroids"], None]:
        """See `Versioned`. Only the points of present clusters are sent."""
        filled, emptied = self.changed_places(version)
        news = self.places.part(filled), self.points_at(filled)
        return functools.partial(_update, len(self), emptied, filled, *news)

    def move(self, clusters: Ints) -> None:
        """Take note of the present centroids and size terms of some clusters."""
        places, norms = self.place_of[clusters], np.empty(len(clusters))

        def round_some(part: slice) -> None:
            points = self._points_of(clusters[part])
            _find_norms(points, norms[part])
            if self.kept_points is not None:
                self.kept_points[places[part]] = points

        self._in_pieces(len(clusters), round_some)
        self.places.norms[places] = norms * self.unit**2
        self.places.size_terms[places] = self.centroids.size_terms[clusters]
        self.note_change(places)

    def remove(self, clusters: Ints) -> None:
        """Forget some clusters. Once many places are empty, the last clusters move into them."""
        places = self.places
        places.norms[self.place_of[clusters]] = np.nan
        self.note_change(self.place_of[clusters])
        self.n_present -= len(clusters)
        if self.n_present >= len(self) * (1 - _MOST_EMPTY) - LANES:
            return
        is_empty = np.isnan(places.norms)
        holes = np.flatnonzero(is_empty[: self.n_present])
        last = self.n_present + np.flatnonzero(~is_empty[self.n_present :])

        def move_some(part: slice) -> None:
            for array in (*places, self.kept_points):
                if array is not None:
                    array[holes[part]] = array[last[part]]

        self._in_pieces(len(holes), move_some)
        self.place_of[places.clusters[holes]] = holes
        places.norms[self.n_present :] = np.nan
        self.note_change(np.concatenate([holes, last]))
        self.shorten(_whole_lanes(self.n_present))

    def shorten(self, size: int) -> None:
        """Drop the places from this one on."""
        self.places = self.places.part(slice(size))
        if self.kept_points is not None:
            self.kept_points = self.kept_points[:size]

    def note_change(self, places: Ints) -> None:
        """Start a new version, in which these places differ."""
        self.version += 1
        self.changed_in[places] = self.version

    def _points_of(self, clusters: Ints) -> Array:
        points = np.empty((len(clusters), self.width), np.float32)
        _round(self.centroids, clusters, self.origins, self.unit, points)
        return points

    def _in_pieces(self, count: int, work: Callable[[slice], None]) -> None:
        pieces = spans(0, count, 1 + _CELLS_PER_TASK // self.width)
        run_tasks(lambda span: work(slice(*span)), pieces)


def _whole_lanes(count: int) -> int:
    return LANES * math.ceil(count / LANES)


def _update(
    size: int, emptied: Ints, filled: Ints, news: Places, points: Array, copy: RoundedCentroids
) -> None:
    assert copy.kept_points is not None
    copy.shorten(size)
    copy.places.norms[emptied] = np.nan
    for array, lines in zip((*copy.places, copy.kept_points), (*news, points), strict=True):
        array[filled] = lines
    copy.place_of[news.clusters] = filled
    copy.note_change(np.concatenate([emptied, filled]))
