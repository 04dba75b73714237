"""Data frames and arrays of mixed cells, as sheets."""

import numbers
import sys
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from dendria._errors import InputError
from dendria._table.arrays import NUMBER_DTYPES
from dendria._table.cells import cell_text, yes_or_no
from dendria._table.coded import CodedTexts, coded_texts
from dendria._table.column import Declared
from dendria._table.limits import require_cells, require_values
from dendria._table.numerals import likely_decimal
from dendria._table.quantities import SAMPLE_ROWS
from dendria._table.roles import is_id_heading
from dendria._table.sheet import Conventions, Field, Sheet
from dendria._types import Array, Data, Floats, Ids

_LARGEST_EXACT = 2.0**53
_WHOLE_OR_DOUBLE = np.typecodes["AllInteger"] + "d"


class PlainFrame(NamedTuple):
    """A frame in which nothing is left to decide."""

    values: Floats
    names: tuple[Hashable, ...]
    ids: Ids


def plain_frame(data: Data) -> PlainFrame | None:
    """A pandas frame of ordinary numbers, all at once, where Narwhals takes 0.1 ms a column."""
    pandas = sys.modules.get("pandas")  # if it is not loaded, this is not one of its frames
    if pandas is None or type(data) is not pandas.DataFrame:
        return None
    # As a float64, a narrower float would be spelled otherwise, and so name another category.
    if not all(
        isinstance(kind, np.dtype) and kind.char in _WHOLE_OR_DOUBLE for kind in set(data.dtypes)
    ):
        return None
    names = tuple(data.columns.tolist())
    if len(names) < 2 or not data.columns.is_unique or any(map(is_id_heading, names)):
        return None
    require_cells(*data.shape)
    require_values(*data.shape)
    values = data.to_numpy(np.float64, copy=True)
    if max(np.fmax.reduce(values, None), -np.fmin.reduce(values, None)) >= _LARGEST_EXACT:
        return None  # infinite, or perhaps a long code that a float would round
    return PlainFrame(values, names, _labels_of(data.index) or range(len(values)))


def are_names(headings: Sequence[Hashable]) -> bool:
    """Whether a frame's columns have names, and not just their positions."""
    return list(headings) not in (list(range(len(headings))), [None], [""])


def _labels_of(index: Any) -> Ids | None:
    """The row names of a pandas index, unless it only counts the rows."""
    labels = () if index is None else index.tolist()
    counts_rows = not labels or (not isinstance(labels[0], str) and labels == [*range(len(labels))])
    return None if counts_rows else tuple(labels)


def sheet_of_frame(data: Data) -> Sheet | None:
    """The columns of any frame or series that Narwhals reads, or None for other data."""
    if isinstance(data, np.ndarray | list | tuple | range):
        return None
    import narwhals.stable.v2 as nw

    try:
        frame = nw.from_native(data, pass_through=True, allow_series=True)
    except nw.exceptions.DuplicateError as error:
        raise InputError(
            "repeated_column_names",
            "Give every column a name of its own. {detail}",
            detail=str(error),
        ) from None
    if isinstance(frame, nw.Series):
        frame = frame.to_frame()
    elif isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    elif not isinstance(frame, nw.DataFrame):
        if not hasattr(data, "__arrow_c_stream__"):
            return None
        import pyarrow

        return sheet_of_frame(pyarrow.table(data))  # such as a record batch, unknown to Narwhals
    require_cells(*frame.shape)

    names: list[Hashable] = list(frame.columns)
    fields = [
        _field_of(name, series) for name, series in zip(names, frame.iter_columns(), strict=True)
    ]
    return Sheet(
        fields,
        has_names=are_names(names),
        conventions=_conventions_of(fields),
        index=_labels_of(nw.maybe_get_index(frame)),
    )


def sheet_of_matrix(matrix: Array) -> Sheet:
    """The columns of a two-dimensional array, named by position or by its record fields."""
    rows, names = range(len(matrix)), matrix.dtype.names
    columns = [(name, matrix[name][:, 0]) for name in names] if names else enumerate(matrix.T)
    fields = [
        Field(
            name,
            cells if cells.dtype.kind in NUMBER_DTYPES else _cells_of(name, _objects(cells)),
            rows,
        )
        for name, cells in columns
    ]
    return Sheet(fields, has_names=bool(names), conventions=_conventions_of(fields))


def _field_of(name: Hashable, series: Any) -> Field:
    import narwhals.stable.v2 as nw

    rows, dtype = range(len(series)), series.dtype
    # NumPy holds whole numbers with missing cells as floats, which would round long ids.
    if dtype.is_integer() and is_id_heading(name) and series.null_count():
        return Field(name, [cell_text(value) for value in _values_of(series)], rows)
    if (dtype.is_integer() and dtype != nw.Int128) or dtype.is_float() or dtype == nw.Boolean:
        cells = series.to_numpy()
        if cells.dtype.kind in NUMBER_DTYPES:
            return Field(name, cells, rows)
    is_pandas = series.implementation.is_pandas()
    if dtype == nw.Categorical and is_pandas and not hasattr(series.to_native(), "cat"):
        import pyarrow

        # Narwhals cannot ask pandas about categories that Arrow holds for it.
        series = nw.from_native(pyarrow.chunked_array(series.to_arrow()), series_only=True)
    declared: Declared | None = None
    if nw.is_ordered_categorical(series):
        declared = series.cat.get_categories().to_list()
    elif dtype == nw.Categorical and any(
        yes_or_no(cell_text(value)) is None
        for value in _values_of(series.unique())
        if value is not None
    ):
        declared = "nominal"
    return Field(name, _arrow_texts(series) or _cells_of(name, _values_of(series)), rows, declared)


def _arrow_texts(series: Any) -> CodedTexts | None:
    """The cells of a column of text that Arrow holds, unless none is filled."""
    if not series.implementation.is_pyarrow() or series.null_count() == len(series):
        return None
    import pyarrow

    column = series.to_native()
    kind = column.type.value_type if pyarrow.types.is_dictionary(column.type) else column.type
    if kind not in (pyarrow.string(), pyarrow.large_string()):
        return None
    return coded_texts(column.cast(pyarrow.large_string()).fill_null("").dictionary_encode())


def _values_of(series: Any) -> list[object]:
    """Each cell as a Python object, with None for all the ways to be missing."""
    import narwhals.stable.v2 as nw

    values: list[object]
    if series.dtype == nw.Categorical and series.implementation.is_pyarrow():
        coded = series.to_native()  # which Arrow lists many times more slowly than its values
        values = coded.cast(coded.type.value_type).to_pylist()
    else:
        values = series.to_list()
    for row in np.flatnonzero(series.is_null().to_numpy()).tolist():
        values[row] = None
    return cast(list[object], values)


def _objects(cells: Array) -> list[object]:
    if cells.dtype.kind in "mM":  # nanoseconds would come out as bare integers
        cells = cells.astype(f"{cells.dtype.kind}8[us]")
    return list(cells.tolist())


def _cells_of(name: Hashable, values: Sequence[object]) -> Array | list[str]:
    """Numbers stay numbers; a column with anything else in it is read as a file's would be."""
    kinds = set(map(type, values)) - {type(None)}
    if kinds == {str}:
        return [value or "" for value in cast(Sequence[str | None], values)]
    if bool not in kinds and all(issubclass(kind, numbers.Real) for kind in kinds):
        exact = None not in values and all(issubclass(kind, numbers.Integral) for kind in kinds)
        cells = np.array(values, dtype=None if exact else np.float64)
        if cells.dtype.kind in NUMBER_DTYPES:
            return cells
    try:
        return [cell_text(value) for value in values]
    except InputError as error:
        raise InputError(
            "unreadable_column",
            "Column {column!r} cannot be read. {fault}",
            column=name,
            fault=error.args[0],
        ) from None


def _conventions_of(fields: Sequence[Field]) -> Conventions:
    sample = (
        text
        for field in fields
        if not isinstance(field.cells, np.ndarray)
        for text in field.cells[:SAMPLE_ROWS]
    )
    return Conventions(likely_decimal=likely_decimal(sample, ","))
