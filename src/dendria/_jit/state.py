"""Named numbers that Python and compiled code both read and change."""

import operator
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

if TYPE_CHECKING:  # NumPy's stubs allow no subclass
    _Record = object
else:
    _Record = np.void


class State(_Record):
    """A NumPy record with the fields that a subclass declares, each an int, a float or a bool.

    Unlike those of a named tuple, they can be assigned. A field's value in the class is its
    default.

    Examples
    --------
    >>> class Tally(State):
    ...     total: float
    ...     count: int = 0
    >>> tally = Tally.new(total=2.5)
    >>> tally.count += 1
    >>> int(tally.count), float(tally.total)
    (1, 2.5)
    """

    _layout: ClassVar[np.dtype[Any]]
    _defaults: ClassVar[dict[str, Any]]

    def __init_subclass__(cls) -> None:
        fields = cls.__annotations__
        cls._defaults = {name: vars(cls)[name] for name in fields if name in vars(cls)}
        cls._layout = np.dtype((cls, np.dtype(list(fields.items()), align=True)))
        for name in fields:
            setattr(cls, name, _field(name))

    @classmethod
    def new(cls, **values: float) -> Self:
        """A record with these values, and the defaults for the rest."""
        values = cls._defaults | values
        record: Self = np.array([tuple(map(values.pop, cls.__annotations__))], cls._layout)[0]
        assert not values
        return record


def _field(name: str) -> property:
    def assign(record: Any, value: float) -> None:
        record[name] = value

    return property(operator.itemgetter(name), assign)
