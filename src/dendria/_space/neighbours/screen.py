"""Candidates for nearest neighbours among many wide rows, from a float32 matrix product.

The product only screens. It gives a rigorous lower bound on every linkage value, so a query gets
its most promising candidates together with a radius within which there is no other cluster.

Workers multiply the same blocks as threads would, into lists of their own, which the driver merges.
"""

import contextlib
import functools
import itertools
import math
import threading
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from dendria._jit import kernel
from dendria._jit.lanes import LANES, first_lane, maximum, true_lanes
from dendria._jit.memory import load, stack_array, store
from dendria._runtime.executor import Changing, workers_for
from dendria._runtime.resources import run_tasks, spans
from dendria._space.neighbours.centres import linkage_value
from dendria._space.neighbours.shortlists import Findings, Shortlists
from dendria._types import Array, Floats, Ints

_BLOCK = 1024
_QUERIES_AT_ONCE = 8 * _BLOCK
_TOP_EXPONENT = 40  # squares of float32 numbers up to 2^40 add up safely
_UNDERFLOW = 2.0**-80  # more than one column can lose below the range of float32
_CENTRE_SAMPLE = 255
_PRODUCT_COST = 0.5  # of a column, relative to the Euclidean distance
_ROUND_OVERHEAD = 8  # a search also has to send the centres that moved
_LONG_PART = 256  # each further part fills its lists afresh, and sends them


class _Side(NamedTuple):
    """Some clusters, as one side of a product."""

    points: Array
    clusters: Ints
    norms: Floats
    """Squared lengths, less all that the product can be off by. NaN where there is no cluster."""
    traits: Floats

    def part(self, places: slice | Ints) -> "_Side":
        return _Side._make(array[places] for array in self)

    @property
    def present(self) -> Ints:
        return self.clusters[~np.isnan(self.norms)]


class _Block(NamedTuple):
    side: _Side
    lock: threading.Lock
    """Guards the shortlists of these clusters."""


_Tile = tuple[range, range]
"""The pairs of a block from each range, the first block not after the second."""


def _blocks(side: _Side) -> list[_Block]:
    """Equal blocks in an even number, so that the many short rounds keep two threads busy."""
    size = len(side.points)
    n_blocks = 2 * math.ceil(size / (2 * _BLOCK)) if size > _BLOCK // 4 else 1
    parts = spans(0, size, LANES * math.ceil(size / n_blocks / LANES))
    return [_Block(side.part(slice(*span)), threading.Lock()) for span in parts]


def _even_ranges(count: int, n_ranges: int) -> list[range]:
    cuts = [count * number // n_ranges for number in range(n_ranges + 1)]
    return list(itertools.starmap(range, itertools.pairwise(cuts)))


def _tilings(n_blocks: int, n_parts: int) -> list[list[_Tile]]:
    """All pairs of blocks in about so many equal parts. Squarish ones touch the fewest lists."""
    bands = _even_ranges(n_blocks, min(2 * math.ceil(math.sqrt(n_parts / 2)), n_blocks))
    triangles = [(band, band) for band in bands]
    parts = [[square] for square in itertools.combinations(bands, 2)]
    return parts + [triangles[at : at + 2] for at in range(0, len(bands), 2)]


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


class Screen(Changing):
    """Rounded copies of the clusters' centres."""

    def __init__(self, rows: Floats, traits: Floats, by_weight: bool) -> None:
        n_rows, width = rows.shape
        self.by_weight, self.n_clusters = by_weight, n_rows
        # The error grows with the distance from the origin, so that is put amid the rows.
        self.origin = np.median(rows[:: 1 + n_rows // _CENTRE_SAMPLE], axis=0)
        extent = max(rows.max() - self.origin.min(), self.origin.max() - rows.min())
        self.unit = 2.0 ** (math.frexp(extent)[1] - _TOP_EXPONENT)
        size = LANES * math.ceil(n_rows / LANES)
        points = np.zeros((size, width), np.float32)
        self.side = _Side(points, np.zeros(size, np.int64), np.full(size, np.nan), np.ones(size))
        self.side.clusters[:n_rows] = self.place_of = np.arange(n_rows)
        self.scratch = threading.local()
        self.changed_in = np.zeros(size, np.int64)  # for each place, a version
        self.move(self.place_of, rows, np.zeros((1, width)), traits)

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in ("by_weight", "unit", "side", "n_clusters")}

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields, scratch=threading.local())

    def changes_since(self, version: int) -> Callable[["Screen"], None]:
        """What brings a copy up to date. Only the points of present clusters are sent."""
        size = len(self.side.norms)
        changed, absent = self.changed_in[:size] > version, np.isnan(self.side.norms)
        moved, emptied = np.flatnonzero(changed & ~absent), np.flatnonzero(changed & absent)
        return functools.partial(_update, size, emptied, moved, self.side.part(moved))

    def move(self, clusters: Ints, highs: Floats, lows: Floats, traits: Floats) -> None:
        """Take note of the present centres and traits of some clusters."""
        self.side.traits[self.place_of[clusters]] = traits[clusters]
        self._note_change(self.place_of[clusters])

        def place_some(span: tuple[int, int]) -> None:
            some = clusters[slice(*span)]
            _round_centres(self.side, self.place_of, some, highs, lows, self.origin, self.unit)

        run_tasks(place_some, spans(0, len(clusters), 1 + 2**18 // highs.shape[1]))

    def remove(self, clusters: Ints) -> None:
        """Forget some clusters. Their places are closed up once there are many."""
        self.side.norms[self.place_of[clusters]] = np.nan
        self._note_change(self.place_of[clusters])
        absent = np.isnan(self.side.norms)
        n_alive = len(absent) - np.count_nonzero(absent)
        if n_alive < len(absent) * 31 / 32 - LANES:
            gaps = np.flatnonzero(absent[:n_alive])
            last = n_alive + np.flatnonzero(~absent[n_alive:])
            for array in self.side:
                array[gaps] = array[last]
            self.place_of[self.side.clusters[gaps]] = gaps
            self.side.norms[n_alive:] = np.nan
            self._note_change(np.concatenate([gaps, last]))
            self.side = self.side.part(slice(LANES * math.ceil(n_alive / LANES)))

    def search_all(self, lists: Shortlists) -> None:
        """Fill the list of every cluster, computing each product once for both of its clusters."""
        lists.reset(np.arange(len(lists.radii)))
        numbers = range(len(_blocks(self.side)))
        if (workers := workers_for(self._cost(len(self.side.points) / 2))) is None:
            self._search_tile((numbers, numbers), lists)
        else:
            parts = _tilings(len(numbers), workers.count_parts(_LONG_PART))
            workers.run(self, _tile_searcher, parts, lambda _, found: found.offer_to(lists))

    def search(self, clusters: Ints, lists: Shortlists) -> None:
        """Fill the lists of some clusters."""
        lists.reset(clusters)
        # The shape of a product can change its rounding, so these groups are the same everywhere.
        waves = [
            np.array_split(
                self.place_of[clusters[start:stop]], math.ceil((stop - start) / (_BLOCK // 2))
            )
            for start, stop in spans(0, len(clusters), _QUERIES_AT_ONCE)
        ]
        blocks = _blocks(self.side)
        if (workers := workers_for(self._cost(len(clusters)) / _ROUND_OVERHEAD)) is None:
            for groups in waves:
                self._search_groups(groups, blocks, lists)
        else:
            groups = list(itertools.chain(*waves))
            n_parts = workers.count_parts(_LONG_PART / _ROUND_OVERHEAD)
            parts = [part for part in _even_ranges(len(groups) * len(blocks), n_parts) if part]
            setup = functools.partial(_group_searcher, groups)
            workers.run(self, setup, parts, lambda _, found: found.offer_to(lists))

    def _note_change(self, places: Ints) -> None:
        self.version += 1
        self.changed_in[places] = self.version

    def _cost(self, n_queries: float) -> float:
        n_others, width = self.side.points.shape
        return float(n_queries * n_others * (width + 8) * _PRODUCT_COST)

    def _search_tile(self, tile: _Tile, lists: Shortlists) -> None:
        blocks = _blocks(self.side)
        pairs = [(first, second) for first, second in itertools.product(*tile) if first <= second]
        # Going along diagonals, tasks that run at the same time seldom share a block.
        pairs.sort(key=lambda pair: (pair[1] - pair[0], pair[0] % 2))
        run_tasks(lambda at: self._offer(blocks[at[0]], blocks[at[1]], at[0] < at[1], lists), pairs)

    def _search_groups(
        self, groups: Sequence[Ints], blocks: list[_Block], lists: Shortlists
    ) -> None:
        queries = [_Block(self.side.part(places), threading.Lock()) for places in groups]
        pairs = [(group, block) for block in blocks for group in queries]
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


def _update(size: int, emptied: Ints, moved: Ints, news: _Side, screen: Screen) -> None:
    screen.side = screen.side.part(slice(size))
    screen.side.norms[emptied] = np.nan
    for array, lines in zip(screen.side, news, strict=True):
        array[moved] = lines


def _tile_searcher(screen: Screen) -> Callable[[list[_Tile]], Findings]:
    blocks = _blocks(screen.side)

    def search(tiles: list[_Tile]) -> Findings:
        numbers = sorted({number for tile in tiles for band in tile for number in band})
        clusters = np.concatenate([blocks[number].side.present for number in numbers])
        lists = Shortlists.empty(screen.n_clusters)
        lists.reset(clusters)
        for tile in tiles:
            screen._search_tile(tile, lists)
        return Findings.of(lists, clusters)

    return search


def _group_searcher(groups: list[Ints], screen: Screen) -> Callable[[range], Findings]:
    blocks = _blocks(screen.side)

    def search(pairs: range) -> Findings:
        """Search some of the pairs of a group and a block, which are numbered group by group."""
        numbers = range(pairs[0] // len(blocks), pairs[-1] // len(blocks) + 1)
        clusters = screen.side.clusters[np.concatenate([groups[number] for number in numbers])]
        lists = Shortlists.empty(screen.n_clusters)
        lists.reset(clusters)
        for number in numbers:
            first = number * len(blocks)
            some = blocks[max(pairs.start - first, 0) : pairs.stop - first]
            screen._search_groups([groups[number]], some, lists)
        return Findings.of(lists, clusters)

    return search
