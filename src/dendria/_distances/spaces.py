"""From a Dataset to the Spaces that algorithms work in."""

import dataclasses

import numpy as np

from dendria._distances.datasets import Dataset, dataset_of
from dendria._errors import InputError
from dendria._measures.cells import Cells, stacked_cells
from dendria._measures.encoder import Encoder
from dendria._space.space import Space
from dendria._table import aligned_values
from dendria._types import Data, Ints


def placed_rows(set_aside: tuple[int, ...], n_rows: int) -> Ints:
    """The numbers of the rows that are not set aside."""
    return np.delete(np.arange(n_rows), list(set_aside))


def space_of(data: Data, encoder: Encoder) -> Space:
    """The Space of data in any form, for callers that need nothing else of it."""
    return dataset_of(data).space(encoder)


def checked_space(data: Dataset, encoder: Encoder, set_aside: tuple[int, ...] = ()) -> Space:
    """A Space in which every pair has a distance, as algorithms assume.

    Rows that are set aside are not read. The first of the others stands in for each.
    """
    if not set_aside or data.holds_distances:
        space = data.space(encoder)
        space.require_defined(space)
        return space
    cells = data.cells()
    placed = placed_rows(set_aside, len(cells.ids))
    kept = cells.take(placed)
    space = Space(*encoder.encode(kept), kept.ids)
    space.require_defined(space)
    stand_ins = np.zeros(len(cells.ids), np.int64)
    stand_ins[placed] = range(len(placed))
    return dataclasses.replace(space.take(stand_ins), ids=cells.ids)


def cross_spaces(
    rows: Dataset, reference: Dataset, encoder: Encoder, *, fits_both: bool = False
) -> tuple[Space, Space]:
    """Spaces of some rows and of the reference. Unless told, only the reference is fitted on."""
    if rows.holds_distances or reference.holds_distances:
        raise InputError(
            "rows_needed_to_compare", "This compares rows, which stored distances do not hold."
        )
    known = reference.cells()
    if rows.table is not None and reference.table is not None:
        values = aligned_values(rows.table, reference.table.columns, reference.table.has_names)
        new = Cells(values, rows.ids, known.names, known.kinds)
    else:
        new = rows.cells()
    both = stacked_cells(new, known)
    del new  # it may be a copy, and much of the memory
    encoded, comparison = encoder.encode(both, None if fits_both else known)
    n_new = len(rows.ids)
    return Space(encoded[:n_new], comparison, rows.ids), Space(
        encoded[n_new:], comparison, known.ids
    )
