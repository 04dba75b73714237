"""What `agnes` and `diana` do before and after their algorithms."""

from typing import NamedTuple

import numpy as np

from dendria._errors import InputError
from dendria._measures.cells import is_table_like
from dendria._measures.encoder import Encoder
from dendria._measures.ordering import canonical_order
from dendria._results.compute import space_of
from dendria._results.condensed import Distances
from dendria._space.space import Space
from dendria._space.stored import STORED
from dendria._table import Table, as_table, looks_like_distances
from dendria._types import Data, Flags, Ids, Ints


class Source(NamedTuple):
    """Rows in canonical order, so that no tie depends on the order in which they came."""

    space: Space
    order: Ints
    """For each row of the Space, its number in the data."""
    repeats: Flags
    """Whether a row of the Space equals the one before it."""
    ids: Ids
    measure: str


def source_of(data: Data, encoder: Encoder) -> Source:
    """Encode, check and sort the rows. Stored distances keep their order."""
    if not isinstance(data, Table | Distances) and is_table_like(data):
        data = as_table(data)
        if looks_like_distances(data.values):
            raise InputError(
                "This looks like a matrix of distances, not like rows. If it is, pass "
                "dendria.Distances.from_square(data); if they are rows, pass dendria.Table(data)."
            )
    space = space_of(data, encoder)
    space.require_defined()
    measure = (isinstance(data, Distances) and data.metric) or space.comparison.name
    facts = (space.ids, measure)
    if space.comparison.name == STORED:
        return Source(space, np.arange(len(space)), np.zeros(len(space), bool), *facts)
    order, repeats = canonical_order(space.rows)
    return Source(space.take(order), order, repeats, *facts)
