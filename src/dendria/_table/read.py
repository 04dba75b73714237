"""Reading a table from a file."""

import contextlib
import dataclasses
import gc
from collections.abc import Collection, Hashable, Iterator, Sequence

from dendria._errors import InputError
from dendria._messages import Argument, Message, message
from dendria._runtime.progress import job
from dendria._table.bulk import LONG_FILE_BYTES, bulk_sheet
from dendria._table.cells import cell_text, spelling
from dendria._table.column import IGNORED, Types
from dendria._table.content import Source, content_of, file_behind, file_named
from dendria._table.grid import Grid
from dendria._table.header import HeaderRow, find_header
from dendria._table.interpret import IdColumn, interpret
from dendria._table.layout import body_of, columns_of, fields_of, headings_for, with_empty_records
from dendria._table.limits import require_cells
from dendria._table.notes import MAY_BE_CONDENSED
from dendria._table.numerals import likely_decimal
from dendria._table.pair_file import NUMPY_START, open_pairs
from dendria._table.quantities import SAMPLE_ROWS
from dendria._table.sheet import Conventions, Sheet
from dendria._table.square import looks_like_distances
from dendria._table.table import Table, table_of_distances, table_of_sheet
from dendria._table.text import text_grid
from dendria._table.totals import without_totals
from dendria._table.triangles import AS_ROWS, Square, find_distances
from dendria._table.typed import PARQUET_START, typed_sheet
from dendria._table.workbook import WORKBOOK_STARTS, workbook_grid


@contextlib.contextmanager
def _collection_paused() -> Iterator[None]:
    """Searching millions of rows for cycles finds none, and ignores Ctrl-C for seconds."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@job(message("reading_table", "Reading"))
@_collection_paused()
def read_table(
    path: Source,
    *,
    id_column: IdColumn = None,
    types: Types | None = None,
    columns: Sequence[Hashable] | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: HeaderRow = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    missing_marks: Collection[str | float] | None = None,
    keep_totals: bool = False,
    distances: bool | None = None,
    verbatim: bool = False,
) -> Table:
    r"""Read a table as people save it: CSV, TSV, xlsx, xls, ods, Parquet or .npy.

    Titles, blank rows, totals, missing marks, decimal commas, ids and the kind of each column
    are recognised. `Table.notes` lists what was decided, and each option below overrides one
    decision. A cell that could be read in two ways is an error, never a guess.

    Parameters
    ----------
    path
        A file name, an open binary file, or "-" for standard input.
    id_column
        The column that names the rows, or False to measure columns that look like ids.
    types
        Kinds by column name, as for `Table`. A column that is given a kind is always measured.
    columns
        The columns to measure, in this order.
    sheet
        The name of a workbook's sheet, or its place from 0. By default the largest.
    encoding
        Needed only if it is not UTF-8, UTF-16, GB18030 (GBK) or Windows-1252.
    separator
        The character between cells.
    header_row
        The row of column names, counted from 1, or False if there is none.
    decimal
        The decimal mark, "." or ",".
    day_first
        Whether 01/02/2024 is in February (True) or in January (False).
    missing_marks
        What means "missing" besides an empty cell, in place of NA, N/A, ? and the like.
    keep_totals
        Keep rows that look like totals.
    distances
        Whether the file is a distance matrix (True) or ordinary rows (False). Condensed distances
        in a .npy file stay on disk.
    verbatim
        Keep the text of every number for `write_clusters`, which is slower for long files, and a
        workbook itself, for its number formats.

    Raises
    ------
    InputError
        If the file is ambiguous or faulty. The message names the cell and the remedy.
    ResourceError
        If it is too large for the memory at hand.

    Examples
    --------
    >>> import io
    >>> import dendria as dn
    >>> saved = "Survey\n\nid;height;member\n007;1,85;yes\n008;N/A;No\n"
    >>> table = dn.read_table(io.BytesIO(saved.encode()))
    >>> table.ids, table.kinds
    (('007', '008'), ('numeric', 'symmetric_binary'))
    >>> table.values.tolist()
    [[1.85, 1.0], [nan, 0.0]]
    """
    if decimal not in (None, ".", ","):
        raise InputError(
            "bad_decimal_mark", "The decimal mark must be '.' or ',', not {given!r}.", given=decimal
        )
    stated = Conventions(decimal=decimal, day_first=day_first, missing_marks=_marks(missing_marks))
    kinds = {kind if isinstance(kind, str) else "ordinal" for kind in (types or {}).values()}
    if distances is None and (columns or kinds - {"numeric", IGNORED}):
        distances = False
    notes: list[Message] = []
    file = file_named(path)
    content = b"" if file else content_of(path)  # a file of distances may not fit in memory
    if distances is not False and (pairs := open_pairs(file or content)):
        if distances or pairs.is_marked:
            return _from_file(table_of_distances(pairs, pairs.ids, notes), path)
        option = Argument("distances", True, "--distances")
        notes.append(MAY_BE_CONDENSED(n_rows=len(pairs.ids), option=option))
    content = content_of(file) if file else content

    # A file is known by its first bytes, so that standard input and misnamed files work too.
    source: Sheet | Square | None = None
    if content.startswith((PARQUET_START, NUMPY_START)):
        source = typed_sheet(content, stated)
    elif content.startswith(WORKBOOK_STARTS):
        grid = workbook_grid(content, sheet, notes)
        grid = grid if verbatim else grid._replace(worksheet=None)
        source = _read_grid(grid, header_row, stated, distances, notes)
    elif len(content) > LONG_FILE_BYTES and not (verbatim or distances):
        source = bulk_sheet(content, encoding, separator, header_row, stated, notes)
    if source is None:
        grid = text_grid(content, encoding, separator, notes)
        source = _read_grid(grid, header_row, stated, distances, notes)
    if isinstance(source, Square):
        return _from_file(_square_table(source, kinds, notes), path)

    if source.untyped and not keep_totals:
        source = without_totals(source, notes)
    names = [columns] if isinstance(columns, str) else columns
    contents = interpret(source, notes, types=types, id_column=id_column, columns=names)
    if not source.untyped and distances is not False:
        rows, width = contents.values.shape
        if looks_like_distances(contents.values) or (distances and rows == width):
            square = Square(contents.values, contents.ids)
            return _from_file(_square_table(square, kinds, notes), path)
    if distances:
        raise InputError(
            "not_a_distance_file",
            "The file does not hold a square or triangular matrix of numbers. "
            "Give each row its distance to every other, or read it as ordinary rows.",
        )
    marks = None if stated.missing_marks is None else sorted(stated.missing_marks)
    given = {"decimal": decimal, "day_first": day_first, "missing_marks": marks}
    given["keep_totals"] = keep_totals or None
    cell_options = {name: value for name, value in given.items() if value is not None}
    return _from_file(table_of_sheet(contents, source, notes, cell_options), path)


def _from_file(table: Table, source: Source) -> Table:
    table.file = file_behind(source)
    return table


def _square_table(square: Square, kinds: Collection[str], notes: list[Message]) -> Table:
    if IGNORED in kinds:
        raise InputError(
            "distances_have_no_columns",
            "The file holds distances, so it has no column to leave out. Delete both the row and "
            "the column, or read it as ordinary rows ({option}).",
            option=AS_ROWS,
        )
    return table_of_distances(*square, notes)


def _marks(marks: Collection[str | float] | None) -> set[str] | None:
    if marks is None:
        return None
    return {spelling(cell_text(mark)) for mark in ([marks] if isinstance(marks, str) else marks)}


def _read_grid(
    grid: Grid,
    header_row: HeaderRow,
    stated: Conventions,
    distances: bool | None,
    notes: list[Message],
) -> Sheet | Square:
    if not grid.rows:
        raise InputError("empty_file", "The file is empty.")
    require_cells(len(grid.rows), max(len(row.cells) for row in grid.rows))
    sample = (cell for row in grid.rows[:SAMPLE_ROWS] for cell in row.cells)
    likely = grid.decimal or likely_decimal(sample, grid.separator)
    conventions = dataclasses.replace(stated, likely_decimal=likely)
    if distances is not False:
        rows = [row for row in grid.rows if row.number >= (header_row or 0)]
        if rows and (square := find_distances(rows, conventions, forced=bool(distances))):
            return square

    header = find_header(grid.rows, header_row, notes)
    body = body_of(grid.rows, header, notes)
    headings = headings_for(body, header)
    body = with_empty_records(body, grid.empty_rows, notes)
    fields = fields_of(columns_of(body, headings), headings, [row.number for row in body])
    return Sheet(
        fields,
        headings is not None,
        conventions,
        untyped=True,
        separator=grid.separator,
        worksheet=grid.worksheet,
    )
