"""Candidates for nearest neighbours among many wide rows, from a float32 matrix product.

The product only screens. It gives a rigorous lower bound on every linkage value, so a query gets
its most promising candidates together with a radius within which there is no other cluster.
"""

import contextlib
import math
import threading
from typing import NamedTuple

import numpy as np

from dendria._jit import kernel
from dendria._jit.lanes import LANES, first_lane, maximum, true_lanes
from dendria._jit.memory import load, stack_array, store
from dendria._resources import run_tasks, spans
from dendria._space.centres import linkage_value
from dendria._space.shortlists import Shortlists
from dendria._types import Array, Floats, Ints

_BLOCK = 1024
_QUERIES_AT_ONCE = 8 * _BLOCK
_TOP_EXPONENT = 40  # squares of float32 numbers up to 2^40 add up safely
_UNDERFLOW = 2.0**-80  # more than one column can lose below the range of float32
_CENTRE_SAMPLE = 255


class _Side(NamedTuple):
    """Some clusters, as one side of a product."""

    points: Array
    clusters: Ints
    norms: Floats
    """Squared lengths, less all that the product can be off by. NaN where there is no cluster."""
    traits: Floats

    def part(self, places: slice | Ints) -> "_Side":
        return _Side._make(array[places] for array in self)


class _Block(NamedTuple):
    side: _Side
    lock: threading.Lock
    """Guards the shortlists of these clusters."""


def _blocks(side: _Side, length: int = _BLOCK) -> list[_Block]:
    parts = spans(0, len(side.points), length)
    return [_Block(side.part(slice(*span)), threading.Lock()) for span in parts]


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


@kernel
def _round_centres(
    side: _Side,
    place_of: Ints,
    clusters: Ints,
    highs: Floats,
    lows: Floats,
    origin: Floats,
    unit: float,
) -> None:
    """Store centres as float32. A single line of `lows` stands for all of them."""
    width, factor = len(origin), 1 / unit
    # A float32 dot product of rounded rows is off by less than (width+2)·2^-24·|x||y|.
    discount, slack = 1 - (width + 8) * 2.0**-23.9, width * _UNDERFLOW * unit**2
    for cluster in clusters:
        place, high, low = place_of[cluster], highs[cluster], lows[min(cluster, len(lows) - 1)]
        point, norm = side.points[place], 0.0
        for column in range(width):
            centred = (high[column] - origin[column]) + low[column]
            point[column], norm = centred * factor, norm + centred * centred
        side.norms[place] = norm * discount - slack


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
        points = np.zeros((size, width), np.float32)
        self.side = _Side(points, np.zeros(size, np.int64), np.full(size, np.nan), np.ones(size))
        self.side.clusters[:n_rows] = self.place_of = np.arange(n_rows)
        self.scratch = threading.local()
        self.move(self.place_of, rows, np.zeros((1, width)), traits)

    def move(self, clusters: Ints, highs: Floats, lows: Floats, traits: Floats) -> None:
        """Take note of the present centres and traits of some clusters."""
        self.side.traits[self.place_of[clusters]] = traits[clusters]

        def place_some(span: tuple[int, int]) -> None:
            some = clusters[slice(*span)]
            _round_centres(self.side, self.place_of, some, highs, lows, self.origin, self.unit)

        run_tasks(place_some, spans(0, len(clusters), 1 + 2**18 // highs.shape[1]))

    def remove(self, clusters: Ints) -> None:
        """Forget some clusters. Their places are closed up once there are many."""
        self.side.norms[self.place_of[clusters]] = np.nan
        absent = np.isnan(self.side.norms)
        n_alive = len(absent) - np.count_nonzero(absent)
        if n_alive < len(absent) * 31 / 32 - LANES:
            gaps = np.flatnonzero(absent[:n_alive])
            last = n_alive + np.flatnonzero(~absent[n_alive:])
            for array in self.side:
                array[gaps] = array[last]
            self.place_of[self.side.clusters[gaps]] = gaps
            self.side.norms[n_alive:] = np.nan
            self.side = self.side.part(slice(LANES * math.ceil(n_alive / LANES)))

    def search_all(self, lists: Shortlists) -> None:
        """Fill the list of every cluster, computing each product once for both of its clusters."""
        lists.reset(np.arange(len(lists.radii)))
        blocks = _blocks(self.side)
        # Going along diagonals, tasks that run at the same time seldom share a block.
        firsts, seconds = np.triu_indices(len(blocks))
        order = np.lexsort((firsts % 2, seconds - firsts))
        pairs = list(zip(firsts[order].tolist(), seconds[order].tolist(), strict=True))
        run_tasks(lambda at: self._offer(blocks[at[0]], blocks[at[1]], at[0] < at[1], lists), pairs)

    def search(self, clusters: Ints, lists: Shortlists) -> None:
        """Fill the lists of some clusters."""
        lists.reset(clusters)
        for start, stop in spans(0, len(clusters), _QUERIES_AT_ONCE):
            queries = self.side.part(self.place_of[clusters[start:stop]])
            n_groups = math.ceil((stop - start) / (_BLOCK // 2))
            groups = _blocks(queries, math.ceil((stop - start) / n_groups))
            pairs = [(group, block) for block in _blocks(self.side) for group in groups]
            run_tasks(lambda pair: self._offer(pair[0], pair[1], False, lists), pairs)

    def _offer(self, queries: _Block, others: _Block, both_ways: bool, lists: Shortlists) -> None:
        if not hasattr(self.scratch, "products"):
            self.scratch.products = np.empty(_BLOCK * _BLOCK, np.float32)
        shape = len(queries.side.points), len(others.side.points)
        products = self.scratch.products[: math.prod(shape)].reshape(shape)
        np.matmul(queries.side.points, others.side.points.T, out=products)
        factor, sides = 2 * self.unit**2, (queries.side, others.side)
        with queries.lock, others.lock if both_ways else contextlib.nullcontext():
            _offer_products(products, factor, *sides, self.by_weight, both_ways, lists)
