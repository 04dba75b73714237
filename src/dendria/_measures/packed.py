"""Moved to `cells`."""

from dendria._measures.cells import PackedBits as PackedBits
