"""The errors and the warning that dendria raises on purpose."""

import difflib
import numbers
from collections.abc import Collection
from typing import Any

from dendria._messages import Listing, Message, message


class _Coded(Exception):  # noqa: N818 (warnings have it too)
    """An exception whose one argument is a `Message`: give that, or the arguments of `message`."""

    def __init__(self, said: str, text: str | None = None, /, **values: Any) -> None:
        super().__init__(said if text is None else message(said, text, **values))

    @property
    def code(self) -> str | None:
        """What kind of fault this is, in any language."""
        return next((part.code for part in self.args if isinstance(part, Message)), None)

    @property
    def row(self) -> Any:
        """The row at fault as the message names it, or None."""
        return self._value("row")

    @property
    def column(self) -> Any:
        """The column at fault as the message names it, or None."""
        return self._value("column")

    def _value(self, name: str) -> Any:
        parts = [part for part in self.args if isinstance(part, Message)]
        for part in parts:  # the place may be in a sentence that this one quotes
            if name in part.values and not isinstance(part.values[name], Message):
                return part.values[name]
            parts += [value for value in part.values.values() if isinstance(value, Message)]
        return None


class DendriaError(_Coded):
    """Base of every error that dendria raises on purpose.

    Attributes
    ----------
    code : str
        What kind of fault this is. It stays the same when the wording changes.
    row, column
        The place at fault, as the message names it. None where there is no such place.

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


class DendriaWarning(_Coded, UserWarning):
    """The result is right, but something in the data deserves a look.

    Examples
    --------
    >>> import warnings
    >>> import dendria as dn
    >>> with warnings.catch_warnings(action="ignore", category=dn.DendriaWarning):
    ...     dn.distances([[0, 5], [1, 5], [2, 5]], scale="zscore").condensed
    array([1., 2., 1.])
    """


def suggestion(given: Any, names: Collection[str], aliases: Collection[str] = ()) -> Message:
    """The remedy for an unknown name: the one that it resembles, or else all of them.

    Examples
    --------
    >>> suggestion("Cosin", ["cosine", "dice"]), suggestion(None, ["cosine", "dice"])
    ("Did you mean 'cosine'?", 'Choose from cosine, dice.')
    """
    typed = given.lower() if isinstance(given, str) else ""
    near = difflib.get_close_matches(typed, [*names, *aliases], n=1)
    if near:
        return message("did_you_mean", "Did you mean {name!r}?", name=near[0])
    return message("choose_from", "Choose from {names}.", names=Listing(tuple(names)))


def require_height(name: str, height: Any) -> None:
    """Refuse a height that is not a number from 0 up."""
    if not isinstance(height, numbers.Real) or not float(height) >= 0:
        raise InputError(
            "bad_height",
            "{name} must be a number from 0 up, not {given!r}.",
            name=name,
            given=height,
        )


def require_count(name: str, count: Any, least: int, most: int | None = None) -> None:
    """Refuse an argument that is not a whole number in a range."""
    whole = isinstance(count, numbers.Integral) and not isinstance(count, bool)
    if whole and least <= count and (most is None or count <= most):
        return
    if most is None:
        raise InputError(
            "bad_count",
            "{name} must be a whole number from {least} up, not {given!r}.",
            name=name,
            least=least,
            given=count,
        )
    raise InputError(
        "count_out_of_range",
        "{name} must be a whole number from {least} to {most}, not {given!r}.",
        name=name,
        least=least,
        most=most,
        given=count,
    )
