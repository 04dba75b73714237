"""Moved to `compositional`."""

from dendria._measures.families.compositional import relative_difference

relative_gap = relative_difference
