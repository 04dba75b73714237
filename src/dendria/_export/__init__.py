"""A table and its clusters, written as CSV or as a workbook."""
