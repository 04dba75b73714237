"""The typed table that every computation starts from."""

from functools import cached_property

from .._errors import InputError
from .._types import Data, Ids
from .arrays import NUMBER_DTYPES, as_matrix, require_cells
from .column import Column, Kind


class Table:
    """Rows with names, in columns of known kinds."""

    def __init__(self, data: Data, *, ids: Ids | None = None) -> None:
        matrix = as_matrix(data)
        require_cells(*matrix.shape)
        if matrix.dtype.kind not in NUMBER_DTYPES:
            raise InputError("The cells must be numbers.")
        self.values = matrix.view()
        self.values.flags.writeable = False
        self.ids: Ids = range(len(matrix)) if ids is None else tuple(ids)
        self.names = tuple(range(matrix.shape[1]))
        kind: Kind = "symmetric_binary" if matrix.dtype.kind == "b" else "numeric"
        self.kinds = (kind,) * matrix.shape[1]
        self.has_names = self.holds_distances = False
        self.notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """The measured columns."""
        return tuple(
            Column(name, kind, () if kind == "numeric" else ("0", "1"))
            for name, kind in zip(self.names, self.kinds, strict=True)
        )


def as_table(data: Data) -> Table:
    """`data` itself if it is a `Table`, otherwise a `Table` of it."""
    return data if isinstance(data, Table) else Table(data)
