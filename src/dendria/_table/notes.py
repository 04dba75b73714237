"""What `Table.notes` can say. Saved analyses hold these codes and their fields, so none may go."""

from collections.abc import Sequence

from dendria._messages import Listing, Message, lasting

# The file as a whole.
READ_IN_ENCODING = lasting("read_in_encoding", "The text is read as {encoding}.")
LARGEST_SHEET_READ = lasting(
    "largest_sheet_read", "Sheet {sheet!r} is read, as the largest. There is also {others}."
)
FILE_HOLDS_DISTANCES = lasting(
    "file_holds_distances", "The file holds the distances between {n_rows} rows."
)
MAY_BE_CONDENSED = lasting(
    "may_be_condensed",
    "The numbers are read as one column. If they are the distances between {n_rows} rows, in "
    "condensed form, say so ({option}).",
)

FILE_LISTS_PAIRS = lasting("file_lists_pairs", "Each row of the file is read as one pair.")
MAY_BE_SIMILARITIES = lasting(
    "may_be_similarities",
    "Nothing shows whether the numbers are distances. If larger means more alike, say so "
    "({option}).",
)
SIMILARITIES_TURNED = lasting(
    "similarities_turned",
    "The numbers are similarities. Each distance is {top:g} minus one of them.",
)
HIDDEN_CELLS_READ = lasting(
    "hidden_cells_read",
    "The sheet has hidden rows or columns, and they are read like the others. Delete any that "
    "should not count.",
)

# Rows.
COMMENTS_LEFT_OUT = lasting("comments_left_out", "Comment lines, which begin with #, are left out.")
TOTAL_KEPT = lasting(
    "total_kept", "Row {row} is named like a total, but does not sum up the others, and is kept."
)
TITLES_LEFT_OUT = lasting(
    "titles_left_out", "The table starts at row {row}; the rows above are left out."
)
NO_HEADER_ROW = lasting("no_header_row", "There is no row of column names.")
UNITS_LEFT_OUT = lasting("units_left_out", "Row {row} holds units and is left out.")
FOOTNOTES_LEFT_OUT = lasting(
    "footnotes_left_out", "Row {row} and any below it are footnotes, and are left out."
)
REPEATED_HEADERS_LEFT_OUT = lasting(
    "repeated_headers_left_out", "Rows that repeat the column names are left out."
)
EMPTY_ROWS_LEFT_OUT = lasting(
    "empty_rows_left_out",
    "Row {rows} is empty and is left out.",
    plural="Rows {rows} are empty and are left out.",
)
TOTALS_LEFT_OUT = lasting(
    "totals_left_out",
    "Row {rows} sums up the others and is left out.",
    plural="Rows {rows} sum up the others and are left out.",
)
ROW_MAY_BE_WHOLE = lasting(
    "row_may_be_whole",
    "Row {name!r} may stand for all the others together, and is read as one of them. If it does, "
    "leave it out ({option}).",
)
ROWS_DROPPED = lasting(
    "rows_dropped",
    "Row {names} is left out, as asked.",
    plural="Rows {names} are left out, as asked.",
)

# What columns are for.
COLUMN_IS_SUM = lasting(
    "column_is_sum",
    "Column {column!r} is the sum of {parts}, so those count twice. To count them once, leave it "
    "out ({option}).",
)
COLUMN_NAMES_ROWS = lasting(
    "column_names_rows", "Column {column!r} names the rows and is not measured."
)
COLUMN_COUNTS_ROWS = lasting(
    "column_counts_rows",
    "Column {column!r} counts the rows, and is measured. If it only names them, say so ({option}).",
)
IDS_LEFT_OUT = lasting("ids_left_out", "Column {column!r} is left out: it holds ids.")
NAMES_LEFT_OUT = lasting(
    "names_left_out", "Column {column!r} is left out: it holds names or serial numbers."
)
FREE_TEXT_LEFT_OUT = lasting(
    "free_text_left_out", "Column {column!r} is left out: it holds free text."
)
EMPTY_COLUMN_LEFT_OUT = lasting(
    "empty_column_left_out", "Column {column!r} is left out: it is empty."
)
LABELS_LEFT_OUT = lasting(
    "labels_left_out", "Column {column!r} is left out: it holds cluster labels."
)
NESTED_LEFT_OUT = lasting(
    "nested_left_out", "Column {column!r} is left out: its cells are not single values."
)
EMBEDDING_MEASURED = lasting(
    "embedding_measured",
    "Column {column!r} holds {width:,} numbers for each row, and only those are measured.",
)
HOW_TO_MEASURE_COLUMN = lasting(
    "how_to_measure_column", "To measure a column that is left out, give its kind ({option})."
)

# What cells mean.
READ_AS_MISSING = lasting(
    "read_as_missing",
    "In {column!r}, {marks} is read as missing.",
    plural="In {column!r}, {marks} are read as missing.",
)
READ_AS_DATES = lasting("read_as_dates", "{column!r} holds dates, measured in days.")
COMMA_IS_DECIMAL = lasting("comma_is_decimal", "In {column!r}, a comma is the decimal mark.")
COMMA_PARTS_THOUSANDS = lasting(
    "comma_parts_thousands", "In {column!r}, a comma is a thousands separator."
)
READ_AS_PERCENTAGES = lasting(
    "read_as_percentages", "In {column!r}, percentages are read as shares, so 100% is 1."
)
READ_AS_TIMES = lasting(
    "read_as_times", "In {column!r}, times are read in seconds, so 1:30 is an hour and a half."
)
READ_AS_TICKS = lasting("read_as_ticks", "In {column!r}, a blank is read as a box not ticked.")
READ_AS_SCALE = lasting("read_as_scale", "In {column!r}, the answers are read as an ordered scale.")
CODE_READ_AS_MISSING = lasting(
    "code_read_as_missing",
    "In {column!r}, {code:g} is read as a code for missing. If it is a value, name the marks that "
    "do mean missing ({option}).",
)
STRAYS_READ_AS_MISSING = lasting(
    "strays_read_as_missing",
    "Row {row}, column {column!r}: {cell!r} is not a number or a date, and is read as missing.",
    plural="Row {row}, column {column!r}: {cell!r} is not a number or a date. All {count:,} such "
    "cells are read as missing.",
)
LEVEL_COUNTS_AS_YES = lasting("level_counts_as_yes", "In {column!r}, {level!r} counts as yes.")
SPELLINGS_MERGED = lasting(
    "spellings_merged",
    "In {column!r}, {spelling!r} is read as {level!r}. Declare the column nominal to keep them "
    "apart.",
)

# The same, said once of several columns.
_PLURALS = (
    lasting("ids_left_out_many", "Columns {columns} are left out: they hold ids."),
    lasting(
        "names_left_out_many", "Columns {columns} are left out: they hold names or serial numbers."
    ),
    lasting("free_text_left_out_many", "Columns {columns} are left out: they hold free text."),
    lasting("empty_column_left_out_many", "Columns {columns} are left out: they are empty."),
    lasting("labels_left_out_many", "Columns {columns} are left out: they hold cluster labels."),
    lasting(
        "nested_left_out_many", "Columns {columns} are left out: their cells are not single values."
    ),
    lasting("read_as_dates_many", "{columns} hold dates, measured in days."),
    lasting("comma_is_decimal_many", "In {columns}, a comma is the decimal mark."),
    lasting("comma_parts_thousands_many", "In {columns}, a comma is a thousands separator."),
    lasting(
        "read_as_percentages_many", "In {columns}, percentages are read as shares, so 100% is 1."
    ),
    lasting(
        "read_as_times_many",
        "In {columns}, times are read in seconds, so 1:30 is an hour and a half.",
    ),
    lasting("read_as_ticks_many", "In {columns}, a blank is read as a box not ticked."),
    lasting("read_as_scale_many", "In {columns}, the answers are read as an ordered scale."),
    lasting(
        "read_as_missing_many",
        "In {columns}, {marks} is read as missing.",
        plural="In {columns}, {marks} are read as missing.",
    ),
    lasting(
        "code_read_as_missing_many",
        "In {columns}, numbers such as {code:g} are read as codes for missing. If they are values, "
        "name the marks that do mean missing ({option}).",
    ),
    lasting(
        "strays_read_as_missing_many",
        "In {columns}, words among the numbers are read as missing, such as {cell!r} in row {row}.",
    ),
    lasting(
        "spellings_merged_many",
        "In {columns}, spellings are joined, such as {spelling!r} with {level!r}. Declare a column "
        "nominal to keep them apart.",
    ),
)
_OF_SEVERAL = {wording.code.removesuffix("_many"): wording for wording in _PLURALS}
_MOST_LISTED = 8


def one_of_each_kind(notes: Sequence[Message]) -> list[Message]:
    """The notes, with those that say one thing of several columns joined."""
    kinds: dict[object, list[Message]] = {}
    for place, note in enumerate(notes):
        kinds.setdefault(note.code if note.code in _OF_SEVERAL else place, []).append(note)
    return [alike[0] if len(alike) == 1 else _joined(alike) for alike in kinds.values()]


def _joined(alike: Sequence[Message]) -> Message:
    values = {name: value for name, value in alike[0].values.items() if name != "column"}
    if "marks" in values:
        marks = sorted({mark for note in alike for mark in note.values["marks"].items})
        values |= {"marks": Listing.of(marks, _MOST_LISTED, quoted=True), "count": len(marks)}
    columns = Listing.of([note.values["column"] for note in alike], _MOST_LISTED, quoted=True)
    return _OF_SEVERAL[alike[0].code](columns=columns, **values)
