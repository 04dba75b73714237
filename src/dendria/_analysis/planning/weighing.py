"""How much each column counts, from the structure that it carries."""

import math

import numpy as np

from dendria._quality.structure.evidence import Evidence
from dendria._types import Floats

_WEAK = 0.25  # of the strongest association; weaker columns do not set the standard
_LEAST_STANDARD = 0.3
_LEAST_FACTOR = 0.25
FEWEST_WEIGHED = 20  # rows; with fewer, no evidence says nothing


def column_weights(evidence: Evidence) -> Floats:
    """A weight from 0 to 1 for each column's squared gap.

    A column counts in full if it has several humps, or goes with the others as much as a typical
    column does. With no such evidence, a number keeps a little weight, and more among few rows.
    A category keeps none: its values always look like clusters, and so would decide by accident.
    """
    strength, n_rows = evidence.association.strength, len(evidence.sample)
    if n_rows < FEWEST_WEIGHED:
        return np.ones(len(strength))
    if not evidence.association.is_certain.any():  # among many columns, some pair goes by chance
        strength = np.zeros(len(strength))
    typical = np.median(strength[strength >= _WEAK * strength.max()])
    factors = np.minimum(strength / max(typical, _LEAST_STANDARD), 1)
    factors[evidence.has_humps] = 1
    floor = max(_LEAST_FACTOR, math.sqrt(FEWEST_WEIGHED / n_rows))
    factors = np.where(evidence.is_discrete, factors, np.maximum(factors, floor))
    if not factors.any():
        return np.ones(len(strength))
    return np.asarray(((factors / factors.max()) ** 2).round(2))
