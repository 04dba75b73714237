"""Candidates for nearest neighbours among many wide rows, from a float32 matrix product.

The product only screens. It gives a rigorous lower bound on every linkage value, so a query gets
its most promising candidates together with a radius within which there is no other cluster.
"""

import contextlib
import math
import threading
from typing import NamedTuple

import numpy as np

from dendria._jit import compiled_methods, kernel
from dendria._jit.lanes import (
    LANES,
    first_lane,
    highest,
    lowest,
    maximum,
    minimum,
    true_lanes,
    where,
)
from dendria._jit.memory import halves, join, load, positions_from, stack_array, store
from dendria._resources import run_tasks, spans
from dendria._space.centres import linkage_value
from dendria._types import Array, Floats, Ints

LIST_LENGTH = 2 * LANES

_BLOCK = 1024
_TOP_EXPONENT = 40  # squares of float32 numbers up to 2^40 add up safely
_UNDERFLOW = 2.0**-80  # more than one column can lose below the range of float32
_CENTRE_SAMPLE = 255


@compiled_methods
class Shortlists(NamedTuple):
    """For each cluster, its candidates with lower bounds on their values.

    A list's radius is the worst bound on it. What a list ends up holding does not depend on the
    order of the offers.
    """

    candidates: Array
    bounds: Floats
    radii: Floats

    def offer(self, cluster: int, candidate: int, bound: float) -> None:
        """Put a candidate on a cluster's list if it beats the worst one there."""
        names, bounds, radius = self.candidates[cluster], self.bounds[cluster], self.radii[cluster]
        found = true_lanes(join(load(bounds, 0), load(bounds, LANES)) == radius)
        worst = first_lane(found)
        while found & (found - 1):  # among equal bounds, the lower numbers stay
            found &= found - 1
            worst = first_lane(found) if names[first_lane(found)] > names[worst] else worst
        if candidate != cluster and (
            bound < radius or (bound == radius and candidate < names[worst])
        ):
            here = join(positions_from(0), positions_from(LANES)) == worst
            low, high = halves(where(here, bound, join(load(bounds, 0), load(bounds, LANES))))
            store(bounds, 0, low)
            store(bounds, LANES, high)
            names[worst], self.radii[cluster] = candidate, highest(maximum(low, high))

    def best_bound(self, cluster: int) -> float:
        """The lowest bound on a cluster's list."""
        return float(
            lowest(minimum(load(self.bounds, (cluster, 0)), load(self.bounds, (cluster, LANES))))
        )

    def reset(self, clusters: Ints) -> None:
        """Empty some lists before a search."""
        self.candidates[clusters], self.bounds[clusters], self.radii[clusters] = -1, np.inf, np.inf


class _Side(NamedTuple):
    """One side of a product."""

    clusters: Ints
    norms: Floats
    """Squared lengths, less all that the product can be off by. NaN where there is no cluster."""
    traits: Floats


@kernel
def _offer_products(
    products: Array,
    factor: float,
    queries: _Side,
    others: _Side,
    by_weight: bool,
    both_ways: bool,
    lists: Shortlists,
) -> None:
    radii, found_bounds = stack_array(_BLOCK, np.float64), stack_array(LANES, np.float64)
    for other in range(products.shape[1]):
        radii[other] = lists.radii[others.clusters[other]] if both_ways else -math.inf
    for query in range(len(products)):
        cluster, norm, trait = queries.clusters[query], queries.norms[query], queries.traits[query]
        radius = lists.radii[cluster]
        for at in range(0, products.shape[1], LANES):
            squares = (load(others.norms, at) + norm) - load(products, (query, at)) * factor
            bounds = linkage_value(by_weight, squares, trait, load(others.traits, at))
            found = true_lanes(bounds <= maximum(load(radii, at), radius))
            if found:
                store(found_bounds, 0, bounds)
            while found:
                lane = first_lane(found)
                found &= found - 1
                other, bound = others.clusters[at + lane], found_bounds[lane]
                if bound <= radius:
                    lists.offer(cluster, other, bound)
                    radius = lists.radii[cluster]
                if bound <= radii[at + lane]:
                    lists.offer(other, cluster, bound)
                    radii[at + lane] = lists.radii[other]


class Screen:
    """Rounded copies of the clusters' centres."""

    def __init__(self, rows: Floats, traits: Floats, by_weight: bool) -> None:
        n_rows, width = rows.shape
        self.by_weight = by_weight
        # The error grows with the distance from the origin, so that is put amid the rows.
        self.origin = np.median(rows[:: 1 + n_rows // _CENTRE_SAMPLE], axis=0)
        extent = max(rows.max() - self.origin.min(), self.origin.max() - rows.min())
        self.unit = 2.0 ** (math.frexp(extent)[1] - _TOP_EXPONENT)
        size = LANES * math.ceil(n_rows / LANES)
        self.points = np.zeros((size, width), np.float32)
        self.side = _Side(np.zeros(size, np.int64), np.full(size, np.nan), np.ones(size))
        self.side.clusters[:n_rows] = self.place_of = np.arange(n_rows)
        self.scratch = threading.local()
        self.move(self.place_of, rows, None, traits)

    def move(self, clusters: Ints, highs: Floats, lows: Floats | None, traits: Floats) -> None:
        """Take note of the present centres and traits of some clusters."""
        width = highs.shape[1]
        # A float32 dot product of rounded rows is off by less than (width+2)·2^-24·|x||y|.
        discount, slack = 1 - (width + 8) * 2.0**-23.9, width * _UNDERFLOW * self.unit**2

        def move_some(span: tuple[int, int]) -> None:
            some = clusters[slice(*span)]
            centres, places = highs[some] - self.origin, self.place_of[some]
            if lows is not None:
                centres += lows[some]
            self.side.norms[places] = np.einsum("ij,ij->i", centres, centres) * discount - slack
            self.points[places] = centres / self.unit

        run_tasks(move_some, spans(0, len(clusters), 1 + 2**17 // width))
        self.side.traits[self.place_of[clusters]] = traits[clusters]

    def remove(self, clusters: Ints) -> None:
        """Forget some clusters. Their places are closed up once there are many."""
        self.side.norms[self.place_of[clusters]] = np.nan
        absent = np.isnan(self.side.norms)
        n_absent = np.count_nonzero(absent)
        if n_absent > LANES + len(absent) // 32:
            n_alive = len(absent) - n_absent
            size = LANES * math.ceil(n_alive / LANES)
            gaps, last = (
                np.flatnonzero(absent[:n_alive]),
                n_alive + np.flatnonzero(~absent[n_alive:]),
            )
            for array in (self.points, *self.side):
                array[gaps] = array[last]
            self.place_of[self.side.clusters[gaps]] = gaps
            self.side.norms[n_alive:] = np.nan
            self.points, self.side = self.points[:size], _part(self.side, slice(size))

    def search_all(self, lists: Shortlists) -> None:
        """Fill the list of every cluster, computing each product once for both of its clusters."""
        lists.reset(np.arange(len(lists.radii)))
        blocks = [slice(*span) for span in spans(0, len(self.points), _BLOCK)]
        locks = [threading.Lock() for _ in blocks]

        def search(pair: tuple[int, int]) -> None:
            first, second = (blocks[number] for number in pair)
            needed = [locks[number] for number in sorted(set(pair))]
            self._offer(
                self.points[first], _part(self.side, first), second, first != second, lists, needed
            )

        # Going along diagonals, tasks that run at the same time seldom share a block.
        firsts, seconds = np.triu_indices(len(blocks))
        order = np.lexsort((firsts % 2, seconds - firsts))
        run_tasks(search, list(zip(firsts[order].tolist(), seconds[order].tolist(), strict=True)))

    def search(self, clusters: Ints, lists: Shortlists) -> None:
        """Fill the lists of some clusters."""
        lists.reset(clusters)
        blocks = [slice(*span) for span in spans(0, len(self.points), _BLOCK)]
        for span in spans(0, len(clusters), 8 * _BLOCK):
            places = self.place_of[clusters[slice(*span)]]
            groups = [
                (self.points[group], _part(self.side, group), threading.Lock())
                for group in np.array_split(
                    places, 2 * math.ceil(len(places) / _BLOCK / 2) if len(places) > 256 else 1
                )
            ]
            run_tasks(
                lambda task: self._offer(
                    task[0][0], task[0][1], task[1], False, lists, [task[0][2]]
                ),
                [(group, block) for block in blocks for group in groups],
            )

    def _offer(
        self,
        points: Array,
        queries: _Side,
        block: slice,
        both_ways: bool,
        lists: Shortlists,
        locks: list[threading.Lock],
    ) -> None:
        if not hasattr(self.scratch, "products"):
            self.scratch.products = np.empty(_BLOCK * _BLOCK, np.float32)
        others = self.points[block]
        products = self.scratch.products[: len(points) * len(others)].reshape(len(points), -1)
        np.matmul(points, others.T, out=products)
        with contextlib.ExitStack() as held:
            for lock in locks:
                held.enter_context(lock)
            factor = 2 * self.unit**2
            _offer_products(
                products, factor, queries, _part(self.side, block), self.by_weight, both_ways, lists
            )


def _part(side: _Side, places: slice | Ints) -> _Side:
    return _Side(side.clusters[places], side.norms[places], side.traits[places])
