"""How long each route takes, by a model that `benchmarks/routes.py` fits to timings."""

import enum
from typing import Literal, NamedTuple, TypeAlias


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
    searched_cells: float
    """Those in the leaves that one search of a k-d tree opens."""

    @classmethod
    def of(cls, n_rows: int, cost: float, n_leaves: float = 0) -> "Terms":
        """The terms of a job, given the cost of one pair."""
        uncached = n_rows * min(n_rows / _CACHED_ROWS, 1)
        return cls(1, 1 / n_rows, cost, n_rows, uncached, n_rows * cost, n_leaves * cost)

    def times(self, other: "Terms") -> float:
        """The weighted sum."""
        return sum(term * weight for term, weight in zip(self, other, strict=True))


MODELS: dict[Family, dict[Route, Terms]] = {
    "single": {
        Route.PRIM: Terms(0, 0, 0, 0, 0, 0.04, 0),
        Route.FILTERED: Terms(2500, 0, 0, 0, 0, 0.013, 0),
        Route.SCREENED: Terms(3000, 0, 10, 0.25, 0, 0.003, 0),
        Route.BORUVKA: Terms(300, 0, 0, 0, 0, 0, 4),
    },
    "centroids": {
        Route.ROW_CACHE: Terms(0, 0, 0, 1.2, 2, 0.04, 0),
        Route.RECIPROCAL_NN: Terms(7000, 0, 0, 0.3, 0, 0.02, 0),
        Route.CENTROID_TREE: Terms(300, 0, 0, 0, 0, 0, 5),
    },
    "centres": {
        Route.ROW_CACHE: Terms(0, 0, 0, 1.2, 2, 0.04, 0),
        Route.CENTROID_TREE: Terms(300, 0, 0, 0, 0, 0, 5),
    },
    "pairs": {
        Route.ROW_CACHE: Terms(0, 0, 0, 1.2, 2, 0.04, 0),
        Route.HEAD_START: Terms(7000, 0, 0, 1, 1, 0.02, 0),
        Route.TWO_STAGE: Terms(2800, 0, 0, 1, 0, 0, 45),
    },
}
"""The last route of each family is the one with a k-d tree."""

ON_A_DEVICE = Terms(3000, 0, 0, 0.005, 0, 0.00001, 0)
"""The same for the screen of a GPU. It is an estimate."""
