"""Named numbers that Python and compiled code both read and change."""

import functools
from typing import Any, TypeAlias

import numpy as np

Variables: TypeAlias = Any
"""A NumPy record. Unlike the fields of a named tuple, its attributes can be assigned."""


@functools.cache
def _layout(names: tuple[str, ...], kinds: tuple[type, ...]) -> np.dtype[Any]:
    return np.dtype((np.record, list(zip(names, kinds, strict=True))), align=True)


def variables(**initial: float) -> Variables:
    """A record of these integers, floats and truth values."""
    values = tuple(initial.values())
    return np.array([values], _layout(tuple(initial), tuple(map(type, values))))[0]
