"""Lists for which a screen of short codes is too coarse are noticed, and filled from float32.

That happens where neighbours are much closer to each other than to the middle of the data, as the
centroids of large clusters are in tight groups that lie far apart.
"""

import math

import numpy as np

from dendria._jit import kernel
from dendria._jit.lanes import LANES, first_lane, lane_sum, lowest, true_lanes, where
from dendria._jit.memory import load, spread
from dendria._jit.powers import add_square
from dendria._runtime.resources import run_tasks, spans
from dendria._space.neighbours.block_screen import FloatScreen
from dendria._space.neighbours.candidates import CandidateLists
from dendria._space.neighbours.centroids import linkage_value
from dendria._space.neighbours.rounded import Places, RoundedCentroids
from dendria._space.neighbours.screen import Query
from dendria._types import Ints

_PLACES_PER_TASK = 1024


@kernel
def _count_useful(
    places: Places,
    place_of: Ints,
    queries: Ints,
    unit: float,
    by_weight: bool,
    lists: CandidateLists,
    most: int,
    counts: Ints,
) -> None:
    points, width = places.points, places.points.shape[1]
    for number, place in enumerate(queries):
        cluster, count = places.clusters[place], 0
        bounds, passed = lists.bounds_of(cluster), -math.inf
        while count < most:
            passed = lowest(where(bounds > passed, bounds, math.inf))
            if passed == math.inf:
                count = most if lists.radii[cluster] == math.inf else count
                break
            other = place_of[lists.candidates[cluster, first_lane(true_lanes(bounds == passed))]]
            squares, rest = spread(0.0), 0.0
            for at in range(0, width - LANES + 1, LANES):
                squares = add_square(squares, load(points, (place, at)) - load(points, (other, at)))
            for at in range(width - width % LANES, width):
                rest += np.float64(points[place, at] - points[other, at]) ** 2
            terms = places.size_terms[place], places.size_terms[other]
            value = linkage_value(by_weight, (lane_sum(squares) + rest) * unit**2, *terms)
            count += value < lists.radii[cluster]
        counts[number] = count


def useful_counts(
    rounded: RoundedCentroids, places: Ints, lists: CandidateLists, most: int
) -> Ints:
    """For each place, how many candidates seem to lie within its radius, up to `most`."""
    counts = np.empty(len(places), np.int64)

    def count(span: tuple[int, int]) -> None:
        some, terms = slice(*span), (rounded.unit, rounded.by_weight, lists, most)
        _count_useful(rounded.places, rounded.place_of, places[some], *terms, counts[some])

    run_tasks(count, spans(0, len(places), _PLACES_PER_TASK))
    return counts


def refine(
    floats: FloatScreen, rounded: RoundedCentroids, query: Query, lists: CandidateLists
) -> int:
    """Fill again those of a query's lists that would prove nothing. Return how many they were."""
    places = rounded.filled_places() if query.places is None else query.places
    coarse = places[useful_counts(rounded, places, lists, 1) == 0]
    if len(coarse):
        lists.reset(rounded.places.clusters[coarse])
        floats.fill_lists(rounded, Query(coarse, query.groups), lists)
    return len(coarse)
