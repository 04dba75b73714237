"""What the result classes have in common."""

import dataclasses
from typing import Any

import numpy as np

from dendria._errors import DendriaError
from dendria._messages import Listing, Message, message
from dendria._text.remarks import row_count
from dendria._types import Ids

_IDS_SHOWN = 4


class ReadOnlyArrays:
    """A frozen dataclass whose arrays cannot be written either, even after pickling."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False

    def __reduce__(self) -> tuple[Any, ...]:
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        return type(self), tuple(getattr(self, field.name) for field in fields)


def data_frame(values: Any, index: Ids, columns: Ids) -> Any:
    """A pandas frame that holds its own copy of the values."""
    try:
        import pandas as pd
    except ImportError:
        raise DendriaError(
            "needs_pandas", "to_frame() needs pandas. Install it: pip install pandas"
        ) from None
    return pd.DataFrame(values, index=pd.Index(index), columns=pd.Index(columns), copy=True)


def describe_rows(ids: Ids) -> Message:
    """Such as ``50 rows (Alabama, Alaska, Arizona, Arkansas, ...)``."""
    rows = row_count(len(ids))
    if isinstance(ids, range):
        return rows
    return message("rows_and_names", "{rows} ({names})", rows=rows, names=first_names(ids))


def first_names(ids: Ids) -> str:
    """Such as ``Alabama, Alaska, Arizona, Arkansas, ...``."""
    names = Listing.of(ids[:_IDS_SHOWN]).words()
    return message("and_so_on", "{names}, ...", names=names) if len(ids) > _IDS_SHOWN else names
