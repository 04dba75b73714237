"""Refusing a file or a table that is damaged or too large. Memory nearly always runs out first."""

import sys

from dendria._errors import InputError, ResourceError
from dendria._messages import message
from dendria._runtime.memory import require_available, size_text

MOST_ROWS = 1_000_000_000  # a tree's 2n nodes are numbered in 32 bits
MOST_COLUMNS = 10_000_000
MOST_FILE_BYTES = 64_000_000_000
MOST_UNPACKED_BYTES = 8_000_000_000

READING_REMEDY = message(
    "save_fewer_cells", "Save fewer rows or columns, or save the numbers as Parquet or .npy."
)
FEWER_CELLS = message("take_fewer_cells", "Take fewer rows or columns.")


def unreadable(error: Exception) -> InputError:
    """The error for a damaged file, given what was raised in reading it."""
    return InputError(
        "damaged_table_file",
        "The file cannot be read ({detail}). Save it again.",
        detail=str(error),
    )


def is_address_space_capped() -> bool:
    """Under ``ulimit -v``, Arrow's pool and threads reserve more than there is, and abort."""
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


def require_cells(rows: int, columns: int) -> None:
    """Refuse a table that has no rows or columns, or too many."""
    if rows == 0:
        raise InputError(
            "data_without_rows", "The data has no rows. Give at least one row to measure."
        )
    if rows > MOST_ROWS:
        raise ResourceError(
            "rows_beyond_limit",
            "The data has {count:,} rows, and the limit is {most:,}. Take fewer rows.",
            count=rows,
            most=MOST_ROWS,
        )
    if columns == 0:
        raise InputError(
            "data_without_columns", "The data has no columns. Give at least one column to measure."
        )
    if columns > MOST_COLUMNS:
        raise ResourceError(
            "columns_beyond_limit",
            "The data has {count:,} columns, and the limit is {most:,}. Take fewer columns.",
            count=columns,
            most=MOST_COLUMNS,
        )


def require_values(rows: int, columns: int) -> None:
    """Refuse a table whose numbers do not fit in the memory at hand."""
    purpose = message(
        "table_of_size",
        "A table of {n_rows:,} rows and {n_columns:,} columns",
        n_rows=rows,
        n_columns=columns,
    )
    require_available(8 * rows * columns, purpose, FEWER_CELLS)


def require_file_size(size: int) -> None:
    """Refuse a file that cannot be taken into memory, given at least how long it is."""
    if size > MOST_FILE_BYTES:
        raise ResourceError(
            "file_beyond_limit",
            "The file has {size} or more, and the limit is {most}. {remedy}",
            size=size_text(size),
            most=size_text(MOST_FILE_BYTES),
            remedy=FEWER_CELLS,
        )
    require_available(size, message("reading_file", "Reading the file"), FEWER_CELLS)


def require_unpacked_size(size: int) -> None:
    """Refuse a workbook that unpacks to more than any real one."""
    if size > MOST_UNPACKED_BYTES:
        raise ResourceError(
            "workbook_beyond_limit",
            "The workbook unpacks to {size}, and the limit is {most}. Save the table alone, as CSV "
            "or Parquet.",
            size=size_text(size),
            most=size_text(MOST_UNPACKED_BYTES),
        )
