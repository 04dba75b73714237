"""The screen of a device, through PyTorch. Only candidates and their bounds come back.

Each point is rounded to a code of as few bits as the fastest matrix units keep, so their products
are exact and only the sums are rounded. That gives a bound as in `rounded.offset_of`. The offsets
ride in three further columns, so one product gives the bounds. It is read only once, for the
minimum of each short segment, and candidates are then picked from the few segments with the lowest
minima.

Nothing here is float64, which Apple's devices lack.
"""

import logging
import math
import threading
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dendria._messages import message
from dendria._runtime.progress import COMPARING, stage
from dendria._runtime.resources import spans
from dendria._space.neighbours.block_screen import FloatScreen
from dendria._space.neighbours.candidates import LIST_LENGTH, CandidateLists
from dendria._space.neighbours.rounded import RoundedCentroids, offset_of
from dendria._space.neighbours.screen import Query
from dendria._types import Array, Ints

_EPSILON = 2.0**-9
_LONGEST = 2.0**14  # of the points, so that codes and offsets are in the range of float16
_SMALLEST_CODE = 2.0**-14  # below this, float16 loses digits and devices may flush it to 0
_MARGIN = 1 - 2.0**-18  # for the few float32 steps after the product
_SEGMENTS_KEPT = LIST_LENGTH + 8
_CELLS_PER_UPLOAD = 2**24
_TILE_CELLS = {"cuda": 2**30, "mps": 2**26}
_CPU_TILE_CELLS = 2**22
_MOST_QUERIES = 2**14
_WAVE = 2**16  # queries between two waits for the device


class _Format(NamedTuple):
    """How codes are held."""

    dtype: torch.dtype
    n_bits: int

    @classmethod
    def of(cls, device: torch.device) -> "_Format":
        if device.type == "cuda" and _sums_halves_in_float32(device):
            return cls(torch.float16, 11)
        # A user's setting may let float32 products round their factors: to TF32, or to bfloat16.
        return cls(
            torch.float32, 8 if torch.backends.mkldnn.matmul.fp32_precision == "bf16" else 11
        )

    @property
    def offset_units(self) -> list[float]:
        """An offset is the sum of a code times each of these."""
        return [2.0 ** (15 - piece * self.n_bits) for piece in range(3)]

    def rounded(self, values: Tensor) -> Tensor:
        """The nearest codes, still in float32."""
        dropped = 24 - self.n_bits
        bits = (values.view(torch.int32) + (1 << (dropped - 1))) & -(1 << dropped)
        return torch.where(values.abs() < _SMALLEST_CODE, 0.0, bits.view(torch.float32))


class _Side(NamedTuple):
    """Some clusters on the device."""

    codes: Tensor
    """Each line is a point's code, its offset's codes, and zeros up to a multiple of 8."""
    offsets: Tensor
    """NaN where a place is empty."""
    lightness: Tensor
    """1 / weight, for Ward."""
    clusters: Tensor

    def part(self, places: Tensor | slice) -> "_Side":
        return _Side._make(tensor[places] for tensor in self)


class _Targets(NamedTuple):
    """The present clusters in segments. Copies of the last one fill up the last segment."""

    codes: Tensor
    """The first of every segment, then the second, and so on. A card finds minima faster so."""
    lightness: Tensor
    clusters: Tensor
    groups: Tensor
    padding: Tensor
    """Infinite for those copies, and 0 elsewhere."""
    lightest: Tensor
    sole_group: Tensor
    """For each segment, the group of all its clusters, or -1."""


class TorchScreen:
    """A `Screen` that keeps the points on a device."""

    def __init__(self, device: torch.device) -> None:
        self.device, self.format = device, _Format.of(device)
        self.tile_cells = _TILE_CELLS.get(device.type, _CPU_TILE_CELLS)
        self.held: _Side | None = None
        self.version = 0
        self.scale = 1.0
        """What the rounded centroids are multiplied by."""
        self.floats, self.has_room = FloatScreen(), True
        self.lock = threading.Lock()

    def fill_lists(self, rounded: RoundedCentroids, query: Query, lists: CandidateLists) -> None:
        """See `Screen`. Where the device's memory runs out, the search goes on in smaller tiles."""
        places = rounded.filled_places() if query.places is None else query.places
        waves = [places[slice(*span)] for span in spans(0, len(places), _WAVE)]
        with (
            self.lock,
            torch.no_grad(),
            torch.autocast(self.device.type, enabled=False),
            stage(COMPARING, len(waves)) as report,
        ):
            for number, wave in enumerate(waves, start=1):
                self._fill_wave(rounded, Query(wave, query.groups), lists)
                report(number)

    def _fill_wave(self, rounded: RoundedCentroids, query: Query, lists: CandidateLists) -> None:
        assert query.places is not None
        while self.has_room:
            try:
                candidates, bounds = self._search(rounded, query.places, query.groups)
            except RuntimeError as error:
                if "out of memory" not in str(error) and not isinstance(
                    error, torch.OutOfMemoryError
                ):
                    raise
                self._shrink(len(rounded))
                continue
            clusters = rounded.places.clusters[query.places]
            bounds = bounds * np.float64(
                (1 - _EPSILON) * _MARGIN * (rounded.unit / self.scale) ** 2
            )
            lists.candidates[clusters], lists.bounds[clusters] = candidates, bounds
            lists.radii[clusters] = bounds[:, -1]
            return
        self.floats.fill_lists(rounded, query, lists)

    def _shrink(self, n_places: int) -> None:
        """Make tiles smaller. If even one query's does not fit, leave the search to the threads."""
        if self.tile_cells > n_places:
            self.tile_cells = min(self.tile_cells, _MOST_QUERIES * n_places) // 4
            return
        self.held, self.has_room = None, False
        logging.getLogger("dendria").warning(
            message(
                "device_too_small",
                "The rows do not fit in the memory of {device}, so the job goes on on the CPU.",
                device=str(self.device),
            )
        )

    def _search(
        self, rounded: RoundedCentroids, places: Ints, groups: Ints | None
    ) -> tuple[Array, Array]:
        """Each query's candidates and their rising bounds, in the device's units."""
        held = self._caught_up(rounded)
        own_groups = held.clusters if groups is None else self._sent(groups)[held.clusters]
        targets = _targets_of(held, own_groups, rounded.by_weight, groups is not None)
        queries = self._sent(places)
        n_queries = min(max(1, self.tile_cells // len(targets.codes)), _MOST_QUERIES)
        found = [
            self._search_tile(held.part(some), own_groups[some], targets, rounded)
            for some in queries.split(n_queries)
        ]
        candidates, bounds = (
            torch.cat(pieces).cpu().numpy() for pieces in zip(*found, strict=True)
        )
        return candidates, bounds

    def _search_tile(
        self, queries: _Side, groups: Tensor, targets: _Targets, rounded: RoundedCentroids
    ) -> tuple[Tensor, Tensor]:
        def bounds_of(products: Tensor, lightness: Tensor) -> Tensor:
            squares = (products + queries.offsets[:, None]).clamp_(min=0)
            if rounded.by_weight:
                return squares * (2 / (queries.lightness[:, None] + lightness))
            return squares

        width = rounded.width
        factors = queries.codes * -2
        for piece, unit in enumerate(self.format.offset_units):
            factors[:, width + piece] = unit
        n_segments = len(targets.lightest)
        products = multiply(factors, targets.codes).view(len(factors), -1, n_segments)

        floors = bounds_of(products.amin(1), targets.lightest)
        floors.masked_fill_(targets.sole_group == groups[:, None], math.inf)
        floors, segments = floors.topk(min(_SEGMENTS_KEPT, n_segments), largest=False, sorted=False)

        def in_segments(table: Tensor) -> Tensor:
            return table[segments].flatten(1)

        lines = torch.arange(len(factors), device=self.device)[:, None]
        bounds = bounds_of(products[lines, :, segments].flatten(1), in_segments(targets.lightness))
        bounds += in_segments(targets.padding)
        bounds.masked_fill_(in_segments(targets.groups) == groups[:, None], math.inf)
        bounds, entries = bounds.topk(LIST_LENGTH, largest=False)
        candidates = in_segments(targets.clusters).gather(1, entries)
        if n_segments > _SEGMENTS_KEPT:
            # The other segments are bounded only by the worst one kept, and so is the radius.
            bounds = torch.minimum(bounds, floors.amax(1, keepdim=True))
        return candidates, bounds

    def _caught_up(self, rounded: RoundedCentroids) -> _Side:
        """The device's copy, with all changes since the last search."""
        size, width = len(rounded), rounded.width
        if self.held is None:
            # Centroids stay among the rows, so none is ever longer than the longest is at first.
            squares = rounded.places.norms + (0 if rounded.by_weight else rounded.places.size_terms)
            longest = math.sqrt(np.nanmax(squares)) / rounded.unit
            self.scale = _LONGEST / 2.0 ** math.frexp(max(longest, 1))[1]
            self.held = self._empty_side(size, 8 * math.ceil((width + 3) / 8))
        held = self.held.part(slice(size))
        filled, emptied = rounded.changed_places(self.version)
        held.offsets[self._sent(emptied)] = math.nan
        length = 1 + min(_CELLS_PER_UPLOAD, self.tile_cells) // width
        for span in spans(0, len(filled), length):
            self._upload(rounded, filled[slice(*span)], held)
        self.version = rounded.version
        return held

    def _empty_side(self, size: int, n_columns: int) -> _Side:
        return _Side(
            codes=torch.zeros((size, n_columns), dtype=self.format.dtype, device=self.device),
            offsets=torch.full((size,), math.nan, dtype=torch.float32, device=self.device),
            lightness=torch.ones(size, dtype=torch.float32, device=self.device),
            clusters=torch.zeros(size, dtype=torch.int32, device=self.device),
        )

    def _upload(self, rounded: RoundedCentroids, places: Ints, held: _Side) -> None:
        is_run = places[-1] - places[0] == len(places) - 1  # then the host need not copy them
        some = slice(places[0], places[-1] + 1) if is_run else places
        news, at, width = rounded.places.part(some), self._sent(places), rounded.width
        points = self._sent(rounded.points_at(some)) * self.scale
        codes = self.format.rounded(points)

        # Matrix units may cut a sum short at each step, where float32 would round it.
        summing_error = (width + 16) * 2.0**-21
        norms = codes.square().sum(1)
        errors = (points - codes).square().sum(1).sqrt() * (1 + summing_error)
        offsets = offset_of(norms, errors, _EPSILON) - norms * summing_error
        if rounded.by_weight:
            held.lightness[at] = self._sent(1 / news.size_terms)
        else:
            variances = self._sent(news.size_terms * (self.scale / rounded.unit) ** 2)
            offsets += variances * ((1 - summing_error) / (1 - _EPSILON))
        held.offsets[at], held.clusters[at] = offsets, self._sent(news.clusters)

        # The pieces add up to no more than the offset, though the last of them is rounded as well.
        units, pieces = self.format.offset_units, []
        rest = offsets - offsets.abs() * 2.0**-22 - units[-1] * _SMALLEST_CODE
        for unit in units:
            pieces.append(self.format.rounded(rest / unit))
            rest = rest - pieces[-1] * unit
        lines = torch.cat([codes, torch.stack(pieces, 1)], 1)
        held.codes[at, : lines.shape[1]] = lines.to(self.format.dtype)

    def _sent(self, array: Array) -> Tensor:
        narrow = np.require(array, np.float32 if array.dtype.kind == "f" else np.int32, ["C", "W"])
        return torch.from_numpy(narrow).to(self.device)


def multiply(queries: Tensor, targets: Tensor) -> Tensor:
    """The dot product of each query with each target, summed and given in float32."""
    if queries.dtype == torch.float32:
        return torch.mm(queries, targets.T)
    return torch.mm(queries, targets.T, out_dtype=torch.float32)


def _sums_halves_in_float32(device: torch.device) -> bool:
    """Some builds of PyTorch refuse to, and so does any that was told to sum in float16."""
    ones = torch.ones((8, 8), dtype=torch.float16, device=device)
    try:
        multiply(ones, ones)
    except RuntimeError:
        return False
    return not torch.backends.cuda.matmul.allow_fp16_accumulation


def _targets_of(held: _Side, groups: Tensor, by_weight: bool, by_group: bool) -> _Targets:
    """Sorted so that a segment's minimum says much: few have unlike weights, or mix groups."""
    order = torch.nonzero(~held.offsets.isnan())[:, 0]
    if by_weight or by_group:
        order = order[(groups if by_group else held.lightness)[order].argsort(stable=True)]
    n_present = len(order)
    length = min(max(2 ** round(math.log2(n_present / LIST_LENGTH) / 2), LIST_LENGTH), 256)
    order = torch.cat([order, order[-1:].expand(-n_present % length)])
    padding = torch.zeros(len(order), dtype=torch.float32, device=order.device)
    padding[n_present:] = math.inf
    lightness, clusters, groups = (
        tensor[order].view(-1, length) for tensor in (held.lightness, held.clusters, groups)
    )
    return _Targets(
        codes=held.codes[order.view(-1, length).T.flatten()],
        lightness=lightness,
        clusters=clusters,
        groups=groups,
        padding=padding.view(-1, length),
        lightest=lightness.amax(1),
        sole_group=torch.where(groups.amin(1) == groups.amax(1), groups[:, 0], -1),
    )
