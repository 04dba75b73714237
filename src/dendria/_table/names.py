"""The names of rows and columns as JSON, and back."""

import math
from collections.abc import Hashable
from typing import Any

import numpy as np


def stored_name(name: Hashable) -> Any:
    """A row's or column's name as JSON. What JSON cannot hold, such as a date, becomes text."""
    if isinstance(name, tuple):
        return [stored_name(part) for part in name]
    if isinstance(name, np.bool_ | np.number):
        name = name.item()
    is_plain = isinstance(name, str | int | None) or (
        isinstance(name, float) and math.isfinite(name)
    )
    return name if is_plain else str(name)


def restored_name(stored: Any) -> Hashable:
    """Undo `stored_name`."""
    if isinstance(stored, dict):
        raise ValueError("a name cannot be an object")
    return tuple(map(restored_name, stored)) if isinstance(stored, list) else stored
