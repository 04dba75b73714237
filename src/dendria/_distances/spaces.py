"""From data in any form, stored distances included, to a Space."""

import dataclasses

import numpy as np

from dendria._distances.results import Distances
from dendria._errors import InputError
from dendria._measures.cells import PackedBits, cells_of, stacked_cells
from dendria._measures.encoder import Encoder
from dendria._space.space import Space
from dendria._space.stored import stored_space
from dendria._table import Table
from dendria._types import Data, Ints


def holds_distances(data: Data) -> bool:
    """Whether the data is distances already."""
    return isinstance(data, Distances) or (isinstance(data, Table) and data.holds_distances)


def count_rows(data: Data) -> int:
    """The number of rows in a table, a sparse matrix, packed bits or stored distances."""
    return len(data.ids) if isinstance(data, Table | Distances | PackedBits) else int(data.shape[0])


def placed_rows(set_aside: tuple[int, ...], n_rows: int) -> Ints:
    """The numbers of the rows that are not set aside."""
    return np.delete(np.arange(n_rows), list(set_aside))


def space_of(data: Data, encoder: Encoder) -> Space:
    """The Space of some rows under a measure, or of stored distances."""
    if isinstance(data, Table) and data.holds_distances:
        data = Distances.from_square(data)
    if not isinstance(data, Distances):
        cells = cells_of(data)
        return Space(*encoder.encode(cells), cells.ids)
    if encoder != Encoder():
        raise InputError(
            "options_for_stored_distances",
            "These are distances already, so metric, scale and missing do not apply.",
            shell="These are distances already, so --metric, --scale and --missing do not apply.",
        )
    return stored_space(data.condensed, data.ids, data._euclidean)


def checked_space(data: Data, encoder: Encoder, set_aside: tuple[int, ...] = ()) -> Space:
    """A Space in which every pair has a distance, as algorithms assume.

    Rows that are set aside are not read. The first of the others stands in for each.
    """
    if not set_aside or holds_distances(data):
        space = space_of(data, encoder)
        space.require_defined(space)
        return space
    cells = cells_of(data)
    placed = placed_rows(set_aside, len(cells.ids))
    kept = cells.take(placed)
    space = Space(*encoder.encode(kept), kept.ids)
    space.require_defined(space)
    stand_ins = np.zeros(len(cells.ids), np.int64)
    stand_ins[placed] = range(len(placed))
    return dataclasses.replace(space.take(stand_ins), ids=cells.ids)


def cross_spaces(rows: Data, reference: Data, encoder: Encoder) -> tuple[Space, Space]:
    """Spaces of some rows and of the reference, on which alone anything is fitted."""
    if holds_distances(rows) or holds_distances(reference):
        raise InputError(
            "rows_needed_to_compare", "This compares rows, which stored distances do not hold."
        )
    ids, known, both = stacked_cells(rows, reference)
    encoded, comparison = encoder.encode(both, known)
    new, old = encoded[: len(ids)], encoded[len(ids) :]
    return Space(new, comparison, ids), Space(old, comparison, known.ids)
