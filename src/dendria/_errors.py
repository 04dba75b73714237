"""The errors and the warning that dendria raises on purpose."""

import difflib
import numbers
from collections.abc import Collection
from typing import Any


class DendriaError(Exception):
    """Base of every error that dendria raises on purpose.

    Examples
    --------
    >>> import dendria as dn
    >>> issubclass(dn.InputError, dn.DendriaError)
    True
    """


class InputError(DendriaError, ValueError):
    """The data or an argument cannot be used. The message names the place and the remedy.

    Examples
    --------
    >>> import dendria as dn
    >>> try:
    ...     dn.Minkowski(-1)
    ... except dn.InputError as error:
    ...     print(error)
    Minkowski's p must be above 0, not -1.
    """


class ResourceError(DendriaError, MemoryError):
    """The job does not fit in the memory at hand. The message gives its size and a way out.

    Examples
    --------
    >>> import dendria as dn
    >>> issubclass(dn.ResourceError, MemoryError)
    True
    """


class DendriaWarning(UserWarning):
    """The result is right, but something in the data deserves a look.

    Examples
    --------
    >>> import warnings
    >>> import dendria as dn
    >>> with warnings.catch_warnings(action="ignore", category=dn.DendriaWarning):
    ...     dn.distances([[0, 5], [1, 5], [2, 5]], scale="zscore").condensed
    array([1., 2., 1.])
    """


def suggestion(given: Any, names: Collection[str], aliases: Collection[str] = ()) -> str:
    """The remedy for an unknown name: the one that it resembles, or else all of them.

    Examples
    --------
    >>> suggestion("Cosin", ["cosine", "dice"]), suggestion(None, ["cosine", "dice"])
    ("Did you mean 'cosine'?", 'Choose from cosine, dice.')
    """
    typed = given.lower() if isinstance(given, str) else ""
    near = difflib.get_close_matches(typed, [*names, *aliases], n=1)
    return f"Did you mean {near[0]!r}?" if near else f"Choose from {', '.join(names)}."


def require_height(name: str, height: Any) -> None:
    """Refuse a height that is not a number from 0 up."""
    if not isinstance(height, numbers.Real) or not float(height) >= 0:
        raise InputError(f"{name} must be a number from 0 up, not {height!r}.")


def require_count(name: str, count: Any, least: int, most: int | None = None) -> None:
    """Refuse an argument that is not a whole number in a range."""
    whole = isinstance(count, numbers.Integral) and not isinstance(count, bool)
    if not whole or count < least or (most is not None and count > most):
        limit = "up" if most is None else f"to {most}"
        raise InputError(f"{name} must be a whole number from {least} {limit}, not {count!r}.")
