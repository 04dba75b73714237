"""Moved to `tables`."""

from dendria._export.tables import as_inert as as_inert
