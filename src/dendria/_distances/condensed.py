"""Moved to `results`."""

from dendria._distances.results import Distances as Distances
