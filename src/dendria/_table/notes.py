"""What `Table.notes` can say. Saved analyses hold these codes and their fields, so none may go."""

from dendria._messages import lasting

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

# Rows.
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

# What columns are for.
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
LEVEL_COUNTS_AS_YES = lasting("level_counts_as_yes", "In {column!r}, {level!r} counts as yes.")
SPELLINGS_MERGED = lasting(
    "spellings_merged",
    "In {column!r}, {spelling!r} is read as {level!r}. Declare the column nominal to keep them "
    "apart.",
)
