"""The screen of 8-bit codes, which the threads multiply several times as fast as float32.

Each point x gets a scale of its own and whole numbers, whose products are exact. They stand for a
code q(x) at a known distance e(x) from it, which gives a bound as in `rounded.offset_of`.

A few queries are tried first, and float32 takes over any list, or the whole job, that needs it.
"""

import math
import threading
from typing import Any, NamedTuple

import numpy as np

from dendria._jit import kernel
from dendria._jit.byte_products import Instructions, multiplier
from dendria._measures.blocks import aligned_empty
from dendria._runtime.resources import run_tasks, spans
from dendria._space.neighbours import refining
from dendria._space.neighbours.block_screen import BlockScreen, FloatScreen
from dendria._space.neighbours.candidates import CandidateLists
from dendria._space.neighbours.rounded import RoundedCentroids, offset_of
from dendria._space.neighbours.screen import Query
from dendria._types import Array, Floats, Ints

_TYPICAL_ERROR = 1.6
"""The two errors of a pair, relative to its distance, times the largest code: the best ε."""

_SMALLEST_SCALE = 2.0**-40
_TRIALS = 48
_FEWEST_USEFUL = 4  # candidates within the radius of a typical list; with fewer, lists soon run out
_PLACES_PER_TASK = 1024


class _Codes(NamedTuple):
    """The codes of all places."""

    panels: Array
    """By panel, word and place."""
    scales: Array
    starts: Array
    """What takes a query's shift out of its sum with each place."""
    offsets: Floats
    """In place of the norms. NaN where a place is empty."""


@kernel
def _encode(
    points: Array,
    places: Ints,
    largest: int,
    epsilon: float,
    unit: float,
    codes: _Codes,
    row: Array,
) -> None:
    """`row` is scratch for one point's bytes, with zeros to fill up its last word."""
    panel_width, words = codes.panels.shape[2], row.view(np.int32)
    for place in places:
        point, peak = points[place], np.float32(0.0)
        for column in range(len(point)):
            peak = max(peak, abs(point[column]))
        codes.scales[place] = max(peak / largest, _SMALLEST_SCALE)
        scale = np.float64(codes.scales[place])
        total, squares, error, factor = 0, 0, 0.0, 1 / scale
        for column in range(len(point)):
            row[column] = code = int(np.rint(point[column] * factor))
            total += code
            squares += code * code
            error += (point[column] - code * scale) ** 2
        for word in range(len(words)):
            codes.panels[place // panel_width, word, place % panel_width] = words[word]
        codes.starts[place] = -(largest + 1) * total
        offset = offset_of(squares * scale**2, math.sqrt(error), epsilon)
        codes.offsets[place] = offset * (1 - epsilon) * unit**2


@kernel
def _as_queries(codes: _Codes, places: Ints, shift: int, queries: Array, scales: Array) -> None:
    """Gather some places' codes into lines, shifted so that no byte is negative."""
    panel_width, shifted = codes.panels.shape[2], queries.view(np.uint8)
    for line, place in enumerate(places):
        scales[line] = codes.scales[place]
        for word in range(queries.shape[1]):
            queries[line, word] = codes.panels[place // panel_width, word, place % panel_width]
        for column in range(shifted.shape[1]):
            shifted[line, column] += shift


class ByteScreen(BlockScreen):
    """A `Screen` for wide rows."""

    def __init__(self, instructions: Instructions) -> None:
        super().__init__()
        self.instructions, self.floats = instructions, FloatScreen()
        self.epsilon = _TYPICAL_ERROR / instructions.largest_code
        self.codes: _Codes | None = None
        self.version = 0
        self.pays = True
        self.lock = threading.Lock()

    def fill_lists(self, rounded: RoundedCentroids, query: Query, lists: CandidateLists) -> None:
        """See `Screen`."""
        with self.lock:
            is_first = self.codes is None
            if self.pays:
                self._catch_up(rounded)
            if is_first:
                self.pays = self._passes_trial(rounded)
        if not self.pays:
            self.floats.fill_lists(rounded, query, lists)
            return
        super().fill_lists(rounded, query, lists)
        n_queries = rounded.n_rows if query.places is None else len(query.places)
        if refining.refine(self.floats, rounded, query, lists) > max(_TRIALS, n_queries / 2):
            self.pays = False

    def _passes_trial(self, rounded: RoundedCentroids) -> bool:
        places = rounded.filled_places()
        places, lists = places[:: 1 + len(places) // _TRIALS], CandidateLists.empty(rounded.n_rows)
        lists.reset(rounded.places.clusters[places])
        super().fill_lists(rounded, Query(places), lists)
        counts = refining.useful_counts(rounded, places, lists, _FEWEST_USEFUL)
        return bool(np.mean(counts == _FEWEST_USEFUL) > 3 / 4)

    def _catch_up(self, rounded: RoundedCentroids) -> None:
        size, width = rounded.places.points.shape
        n_words, panel = math.ceil(width / 4), self.instructions.panel
        if self.codes is None:
            n_panels = math.ceil(size / panel)
            panels = aligned_empty(n_panels, n_words, panel // 2).view(np.int32)
            scales, starts = (np.zeros(n_panels * panel, kind) for kind in (np.float32, np.int32))
            self.codes = _Codes(panels, scales, starts, np.full(size, np.nan))
        filled, emptied = rounded.changed_places(self.version)
        self.codes.offsets[emptied] = np.nan
        terms = self.instructions.largest_code, self.epsilon, rounded.unit, self.codes
        run_tasks(
            lambda span: _encode(
                rounded.places.points, filled[slice(*span)], *terms, np.zeros(4 * n_words, np.int8)
            ),
            spans(0, len(filled), _PLACES_PER_TASK),
        )
        self.version = rounded.version

    def norms_of(self, rounded: RoundedCentroids) -> tuple[Floats, float]:
        """See `BlockScreen`."""
        assert self.codes is not None
        return self.codes.offsets[: len(rounded.places.norms)], 1 - self.epsilon

    def factors_of(self, rounded: RoundedCentroids, places: Ints | slice) -> tuple[Array, Array]:
        """See `BlockScreen`."""
        assert self.codes is not None
        if isinstance(places, slice):
            places = np.arange(places.start, places.stop)
        height = self.instructions.n_queries * math.ceil(len(places) / self.instructions.n_queries)
        queries = np.zeros((height, self.codes.panels.shape[1]), np.int32)
        scales = np.zeros(height, np.float32)
        _as_queries(self.codes, places, self.instructions.largest_code + 1, queries, scales)
        return queries, scales

    def multiply(
        self, rounded: RoundedCentroids, factors: Any, targets: slice, room: Array
    ) -> Array:
        """See `BlockScreen`."""
        assert self.codes is not None
        panel, (panels, scales, starts, _) = self.instructions.panel, self.codes
        panels = panels[targets.start // panel : math.ceil(targets.stop / panel)]
        shape = len(factors[0]), len(panels) * panel
        products = room[: math.prod(shape)].reshape(shape)
        multiply_bytes = multiplier(self.instructions)
        multiply_bytes(*factors, panels, starts[targets.start :], scales[targets.start :], products)
        return products
