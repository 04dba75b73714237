"""From a table and a measure to rows that compiled code can compare."""
