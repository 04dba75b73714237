"""Checks of the arrays that come beside the data: weights, matrices, labels and links."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._types import Floats


def as_numbers(given: Any, description: str) -> Floats:
    """An argument as a new float64 array."""
    try:
        return np.array(given, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(
            "not_only_numbers",
            "{subject} must hold numbers only, in rows of one length.",
            subject=description,
        ) from None


def require_same_order(labelled: Any, names: Sequence[Hashable], description: str) -> None:
    """Refuse a pandas object or a result whose labels are these names in another order."""
    for axis in ("ids", "index", "columns"):
        labels = getattr(labelled, axis, None)
        if labels is None or callable(labels) or len(labels) != len(names):
            continue
        if isinstance(labels, range) and labels == names:
            continue
        if (given := tuple(labels)) != tuple(names) and set(given) == set(names):
            raise InputError(
                "names_in_other_order",
                "{subject} has the same names as the data in another order. "
                "Put both in the same order.",
                subject=description,
            )
