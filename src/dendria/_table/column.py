"""What a column of a table is: its name, its kind and its levels."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["numeric", "nominal", "ordinal", "symmetric_binary", "asymmetric_binary"]

Declared: TypeAlias = str | Sequence[Hashable]
"""The name of a kind, or the levels of an ordinal column from low to high."""

Types: TypeAlias = Mapping[Any, Declared]
"""Declared kinds, by column name."""

BINARY_KINDS = ("symmetric_binary", "asymmetric_binary")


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

    Examples
    --------
    >>> import dendria as dn
    >>> dn.Table([[True], [False]]).columns[0]
    Column(name=0, kind='symmetric_binary', levels=('0', '1'))
    """

    name: Hashable
    kind: Kind
    levels: tuple[str, ...] = ()
