"""Moved to `results`."""

from dendria._distances.results import Matrix as Matrix
