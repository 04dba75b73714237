"""Matching the rows of two trees, or of two labellings, by their names."""

import numpy as np

from dendria._errors import InputError
from dendria._measures.cells import require_matchable
from dendria._messages import Listing, message
from dendria._types import Ids, Ints

_NAMES_SHOWN = 5


def matched_rows(ids: Ids, others: Ids) -> Ints:
    """For each row of the first, its number in the second. Rows without names go by place."""
    require_matchable(ids, others)
    require_matchable(others, ids)
    unnamed = [names for names in (ids, others) if names == range(len(names))]
    if unnamed and len(ids) != len(others):
        raise InputError(
            "compared_sizes_differ",
            "The first has {n_first:,} rows, but the second has {n_second:,}. "
            "Give both the same rows.",
            n_first=len(ids),
            n_second=len(others),
        )
    # The other's names may be these very row numbers, in another order.
    if len(unnamed) == 2 or (unnamed and set(map(str, ids)) != set(map(str, others))):
        return np.arange(len(ids))
    return places_among(ids, others)


def places_among(ids: Ids, others: Ids) -> Ints:
    """Where each name stands among the same names in another order.

    A number and its text are one name, since files turn the one into the other.
    """
    if ids == others:
        return np.arange(len(ids))
    if set(ids) != set(others):
        ids, others = list(map(str, ids)), list(map(str, others))
    places = {name: place for place, name in enumerate(others)}
    known = set(ids)
    if len(known) < len(ids) or len(places) < len(others):
        raise InputError(
            "names_repeat_in_matching",
            "Rows are matched by name, but some names occur twice. Give each row its own.",
        )
    if known != places.keys():
        only_first = [name for name in ids if name not in places]
        only_second = [name for name in others if name not in known]
        none = message("no_names", "none")
        raise InputError(
            "names_differ",
            "Rows are matched by name, but the names differ. Only in the first: {first}. "
            "Only in the second: {second}. Give both the same rows, under the same names.",
            first=Listing.of(only_first, _NAMES_SHOWN, quoted=True) if only_first else none,
            second=Listing.of(only_second, _NAMES_SHOWN, quoted=True) if only_second else none,
        )
    return np.fromiter(map(places.__getitem__, ids), np.int64, len(ids))
