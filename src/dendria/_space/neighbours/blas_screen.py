"""The screen of this process's threads: float32 matrix products, one block against another."""

import contextlib
import itertools
import math
import threading
from typing import NamedTuple, TypeAlias

import numpy as np

from dendria._jit import kernel
from dendria._jit.lanes import LANES, first_lane, maximum, true_lanes
from dendria._jit.memory import load, stack_array, store
from dendria._runtime.blas import blas_threads
from dendria._runtime.resources import run_tasks, spans
from dendria._space.neighbours.candidates import CandidateLists
from dendria._space.neighbours.centroids import linkage_value
from dendria._space.neighbours.rounded import Places, RoundedCentroids
from dendria._space.neighbours.screen import Query
from dendria._types import Array, Ints

_BLOCK = 1024
_QUERIES_AT_ONCE = 8 * _BLOCK
_UNDERFLOW = 2.0**-80  # more than one column can lose below the range of float32

Tile: TypeAlias = tuple[range, range]
"""The pairs of a block from each range, the first block not after the second."""


class Block(NamedTuple):
    """One side of a product."""

    places: Places
    groups: Ints
    lock: threading.Lock
    """Guards the lists of these clusters."""


def _block(places: Places, groups: Ints | None) -> Block:
    own = places.clusters if groups is None else groups[places.clusters]
    return Block(places, own, threading.Lock())


def blocks_of(places: Places, groups: Ints | None = None) -> list[Block]:
    """Equal blocks in an even number, so that the many short rounds keep two threads busy."""
    size = len(places.points)
    n_blocks = 2 * math.ceil(size / (2 * _BLOCK)) if size > _BLOCK // 4 else 1
    parts = spans(0, size, LANES * math.ceil(size / n_blocks / LANES))
    return [_block(places.part(slice(*span)), groups) for span in parts]


@kernel
def _offer_products(
    products: Array,
    unit: float,
    queries: Places,
    query_groups: Ints,
    others: Places,
    other_groups: Ints,
    by_weight: bool,
    both_ways: bool,
    lists: CandidateLists,
) -> None:
    # A float32 dot product of rounded rows is off by less than (width+2)·2^-24·|x||y|.
    width, factor = queries.points.shape[1], 2 * unit**2
    discount, slack = 1 - (width + 8) * 2.0**-23.9, width * _UNDERFLOW * unit**2
    norms, radii = stack_array(_BLOCK, np.float64), stack_array(_BLOCK, np.float64)
    found_bounds = stack_array(LANES, np.float64)
    for other in range(products.shape[1]):
        norms[other] = others.norms[other] * discount - slack
        radii[other] = lists.radii[others.clusters[other]] if both_ways else -math.inf
    for query in range(len(products)):
        cluster, size_term = queries.clusters[query], queries.size_terms[query]
        norm, radius = queries.norms[query] * discount - slack, lists.radii[cluster]
        for at in range(0, products.shape[1], LANES):
            squares = (load(norms, at) + norm) - load(products, (query, at)) * factor
            bounds = linkage_value(by_weight, squares, size_term, load(others.size_terms, at))
            found = true_lanes(bounds <= maximum(load(radii, at), radius))
            if found:
                found &= true_lanes(load(other_groups, at) != query_groups[query])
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


class BlasScreen:
    """A `Screen`. When all lists are wanted, each product serves both of its clusters."""

    def __init__(self) -> None:
        self.scratch = threading.local()

    def fill_lists(self, rounded: RoundedCentroids, query: Query, lists: CandidateLists) -> None:
        """See `Screen`."""
        blocks = blocks_of(rounded.places, query.groups)
        if query.places is None:
            self.search_tile(rounded, blocks, (range(len(blocks)), range(len(blocks))), lists)
            return
        for span in spans(0, len(query.places), _QUERIES_AT_ONCE):
            wave = query.places[slice(*span)]
            parts = np.array_split(wave, math.ceil(len(wave) / (_BLOCK // 2)))
            queries = [_block(rounded.places.part(part), query.groups) for part in parts]
            pairs = [(own, block, False) for block in blocks for own in queries]
            self._multiply(rounded, pairs, lists)

    def search_tile(
        self, rounded: RoundedCentroids, blocks: list[Block], tile: Tile, lists: CandidateLists
    ) -> None:
        """Offer each pair of a tile to the lists of both of its clusters."""
        numbers = [(first, second) for first, second in itertools.product(*tile) if first <= second]
        # Going along diagonals, tasks that run at the same time seldom share a block.
        numbers.sort(key=lambda pair: (pair[1] - pair[0], pair[0] % 2))
        pairs = [(blocks[first], blocks[second], first < second) for first, second in numbers]
        self._multiply(rounded, pairs, lists)

    def _multiply(
        self,
        rounded: RoundedCentroids,
        pairs: list[tuple[Block, Block, bool]],
        lists: CandidateLists,
    ) -> None:
        def multiply(pair: tuple[Block, Block, bool]) -> None:
            queries, others, both_ways = pair
            if not hasattr(self.scratch, "products"):
                self.scratch.products = np.empty(_BLOCK * _BLOCK, np.float32)
            shape = len(queries.groups), len(others.groups)
            products = self.scratch.products[: math.prod(shape)].reshape(shape)
            np.matmul(queries.places.points, others.places.points.T, out=products)
            sides = (queries.places, queries.groups, others.places, others.groups)
            with queries.lock, others.lock if both_ways else contextlib.nullcontext():
                _offer_products(products, rounded.unit, *sides, rounded.by_weight, both_ways, lists)

        with blas_threads(1):  # the products already run side by side
            run_tasks(multiply, pairs)
