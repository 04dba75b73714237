"""From a Dataset to the Spaces that algorithms work in."""

import dataclasses

import numpy as np

from dendria._distances.datasets import Dataset, dataset_of
from dendria._distances.texts import with_new_texts
from dendria._errors import InputError
from dendria._measures.catalogue import Metric, compares_texts
from dendria._measures.cells import stacked_cells, table_cells
from dendria._measures.encoder import Encoder
from dendria._space.space import Space
from dendria._table import Table, aligned_values, table_of_columns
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
    cells = data.read_for(encoder.metric).cells()
    placed = placed_rows(set_aside, len(cells.ids))
    kept = cells.take(placed)
    space = Space(*encoder.encode(kept), kept.ids)
    space.require_defined(space)
    stand_ins = np.zeros(len(cells.ids), np.int64)
    stand_ins[placed] = range(len(placed))
    return dataclasses.replace(space.take(stand_ins), ids=cells.ids)


def aligned_rows(rows: Table, known: Table, metric: Metric) -> Table:
    """New rows in the columns of known ones. For a measure of texts, new texts are new levels."""
    values = aligned_values(rows, known.columns, known.has_names)
    aligned = table_of_columns(values, known.columns, rows.ids, has_names=known.has_names)
    return with_new_texts(aligned, rows) if compares_texts(metric) else aligned


def cross_spaces(
    rows: Dataset, reference: Dataset, encoder: Encoder, *, fits_both: bool = False
) -> tuple[Space, Space]:
    """Spaces of some rows and of the reference. Unless told, only the reference is fitted on."""
    if rows.holds_distances or reference.holds_distances:
        raise InputError(
            "rows_needed_to_compare", "This compares rows, which stored distances do not hold."
        )
    reference = reference.read_for(encoder.metric)
    known = reference.cells()
    if rows.table is not None and reference.table is not None:
        new = table_cells(aligned_rows(rows.table, reference.table, encoder.metric))
    else:
        new = rows.cells()
    both = stacked_cells(new, known)
    del new  # it may be a copy, and much of the memory
    encoded, comparison = encoder.encode(both, None if fits_both else known)
    n_new = len(rows.ids)
    return Space(encoded[:n_new], comparison, rows.ids), Space(
        encoded[n_new:], comparison, known.ids
    )
