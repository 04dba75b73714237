"""How large a table and its file may be. Memory nearly always runs out first."""

from dendria._errors import InputError, ResourceError
from dendria._runtime.memory import require_available, size_text

MOST_ROWS = 1_000_000_000  # a tree's 2n nodes are numbered in 32 bits
MOST_COLUMNS = 10_000_000
MOST_FILE_BYTES = 64_000_000_000
MOST_UNPACKED_BYTES = 8_000_000_000

READING_REMEDY = "Save fewer rows or columns, or save the numbers as Parquet or .npy."
FEWER_CELLS = "Take fewer rows or columns."


def require_cells(rows: int, columns: int) -> None:
    """Refuse a table that has no rows or columns, or too many."""
    for count, most, what in ((rows, MOST_ROWS, "row"), (columns, MOST_COLUMNS, "column")):
        if count == 0:
            raise InputError(f"The data has no {what}s. Give at least one {what} to measure.")
        if count > most:
            raise ResourceError(
                f"The data has {count:,} {what}s, and the limit is {most:,}. Take fewer {what}s."
            )


def require_values(rows: int, columns: int) -> None:
    """Refuse a table whose numbers do not fit in the memory at hand."""
    purpose = f"A table of {rows:,} rows and {columns:,} columns"
    require_available(8 * rows * columns, purpose, FEWER_CELLS)


def require_file_size(size: int) -> None:
    """Refuse a file that cannot be taken into memory, given at least how long it is."""
    if size > MOST_FILE_BYTES:
        raise ResourceError(
            f"The file has {size_text(size)} or more, and the limit is "
            f"{size_text(MOST_FILE_BYTES)}. {FEWER_CELLS}"
        )
    require_available(size, "Reading the file", FEWER_CELLS)


def require_unpacked_size(size: int) -> None:
    """Refuse a workbook that unpacks to more than any real one."""
    if size > MOST_UNPACKED_BYTES:
        raise ResourceError(
            f"The workbook unpacks to {size_text(size)}, and the limit is "
            f"{size_text(MOST_UNPACKED_BYTES)}. Save the table alone, as CSV or Parquet."
        )
