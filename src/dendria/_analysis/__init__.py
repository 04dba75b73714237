"""From a table to an answer: choices, profiles, and assigning new rows."""
