"""How long each route takes, by a model that `benchmarks/routes.py` fits to timings."""

import enum
from typing import Literal, NamedTuple, TypeAlias

from dendria._space.neighbours.dispatch import suits_bytes
from dendria._space.space import Space


class Route(enum.Enum):
    """The algorithms for AGNES. Each has a module of this name, which explains it."""

    SMALL = enum.auto()
    """With weights, equal rows or `max_height`, `PRIM` or `ROW_CACHE` stands in for it."""
    PRIM = enum.auto()
    FILTERED = enum.auto()
    BORUVKA = enum.auto()
    SCREENED = enum.auto()
    ROW_CACHE = enum.auto()
    CENTROID_TREE = enum.auto()
    RECIPROCAL_NN = enum.auto()
    TWO_STAGE = enum.auto()
    HEAD_START = enum.auto()


Family: TypeAlias = Literal["single", "centroids", "centres", "pairs"]
"""Linkages that have the same routes on points: single; Ward and means of squares; centroid and
median; and those that need all pairs of rows."""

_CACHED_ROWS = 8000


class Terms(NamedTuple):
    """What a route's nanoseconds for each row are a weighted sum of, or else those weights."""

    constant: float
    per_job: float
    columns: float
    rows: float
    uncached_rows: float
    cells: float
    cells_without_bytes: float
    searched_cells: float
    """Those in the leaves that one search of a k-d tree opens."""

    @classmethod
    def of(cls, space: Space, n_leaves: float = 0) -> "Terms":
        """The terms of a job."""
        n_rows, cost = len(space), space.comparison.cost
        uncached, cells = n_rows * min(n_rows / _CACHED_ROWS, 1), n_rows * cost
        without_bytes = 0 if suits_bytes(*space.rows.shape) else cells
        return cls(1, 1 / n_rows, cost, n_rows, uncached, cells, without_bytes, n_leaves * cost)

    def times(self, other: "Terms") -> float:
        """The weighted sum."""
        return sum(term * weight for term, weight in zip(self, other, strict=True))


MODELS: dict[Family, dict[Route, Terms]] = {
    "single": {
        Route.PRIM: Terms(0, 0, 1.5, 0, 0, 0.024, 0, 0),
        Route.FILTERED: Terms(1.2e03, 7.5e05, 5.1, 0, 0.018, 0.0069, 0, 0),
        Route.SCREENED: Terms(3.9e03, 0, 11, 0.11, 0, 0, 0, 0),
        Route.BORUVKA: Terms(0, 4.1e04, 31, 0, 0, 0, 0, 1),
    },
    "centroids": {
        Route.ROW_CACHE: Terms(4.2e02, 0, 20, 0.22, 2.4, 0.014, 0, 0),
        Route.RECIPROCAL_NN: Terms(9e03, 0, 23, 0.11, 0, 0.0021, 0, 0),
        Route.CENTROID_TREE: Terms(1.1e02, 7e04, 26, 0, 0, 0.00077, 0, 3.2),
    },
    "centres": {
        Route.ROW_CACHE: Terms(0, 2.1e04, 21, 1.2, 0.73, 0.01, 0, 0),
        Route.CENTROID_TREE: Terms(2.4e02, 5.4e04, 36, 0, 0, 0.0013, 0, 2.8),
    },
    "pairs": {
        Route.ROW_CACHE: Terms(1.6e02, 0, 13, 0.44, 0.2, 0.017, 0, 0),
        Route.HEAD_START: Terms(6.8e03, 0, 51, 0.9, 0.54, 0.0069, 0, 0),
        Route.TWO_STAGE: Terms(0, 8.5e04, 1.3e02, 0, 0, 0.01, 0, 12),
    },
}
"""The last route of each family is the one with a k-d tree."""

ON_A_DEVICE = Terms(3000, 0, 0, 0.005, 0, 0.00001, 0, 0)
"""The same for the screen of a GPU. It is an estimate."""
