"""Results as people see them: words, tables and colours."""
