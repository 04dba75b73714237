"""Moved to `cells`."""

from dendria._measures.cells import as_numbers as as_numbers
from dendria._measures.cells import require_same_order as require_same_order
