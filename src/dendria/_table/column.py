"""What a column of a table is: its name, its kind and its levels."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from dendria._messages import Argument

Kind: TypeAlias = Literal["numeric", "nominal", "ordinal", "symmetric_binary", "asymmetric_binary"]

Declared: TypeAlias = str | Sequence[Hashable]
"""The name of a kind, or the levels of an ordinal column from low to high."""

Types: TypeAlias = Mapping[Any, Declared]
"""Declared kinds, by column name."""

BINARY_KINDS = ("symmetric_binary", "asymmetric_binary")

IGNORED = "ignore"
"""Declared in place of a kind, for a column that is not to be measured."""

DECLARING = Argument("types", flag="--type")
"""The option that gives a column its kind."""

EXCLUDING = Argument("types", flag="--exclude")
"""The option that leaves a column out."""


class Column(NamedTuple):
    """One measured column of a `Table`.

    Attributes
    ----------
    name
        Its heading, or its position where the table has no headings.
    kind
        "numeric", "nominal", "ordinal", "symmetric_binary" or "asymmetric_binary".
    levels
        What the numbers 0, 1, ... stand for in `Table.values`. Empty for a numeric column.
    is_date
        Whether the numbers are days since 1970.

    Examples
    --------
    >>> import dendria as dn
    >>> dn.Table([[True], [False]]).columns[0]
    Column(name=0, kind='symmetric_binary', levels=('0', '1'), is_date=False)
    """

    name: Hashable
    kind: Kind
    levels: tuple[str, ...] = ()
    is_date: bool = False

    def shown(self, value: float) -> float | str:
        """One of `Table.values` as people know it: a number, a date or the name of a category."""
        if math.isnan(value) or not (self.levels or self.is_date):
            return value
        if self.is_date:
            return self.format(value, contrast=0 if value % 1 else math.inf)
        return self.levels[int(value)]

    def format(self, value: float, contrast: float) -> str:
        """A value of a numeric column, with enough digits to show a difference of `contrast`."""
        if self.is_date:
            moment = np.datetime64(round(value * 24 * 60), "m")
            return str(moment if abs(contrast) < 2 else moment.astype("datetime64[D]"))
        decimals = 2 - math.floor(math.log10(min(abs(contrast), abs(value)) or abs(contrast) or 1))
        if decimals > 8 or abs(value) >= 1e15:
            return f"{value:.6g}"
        text = f"{value:,.{max(decimals, 0)}f}"
        return text.rstrip("0").rstrip(".") if "." in text else text
