"""The canonical order of rows is the lexicographic one, whatever bits their cells use."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from dendria._measures.ordering import canonical_order

LEVELS = [[0.0, 1.0], [1.0, 2, 3, 4, 5], [-1e300, -0.1, 0, 1e-300, 1e300], [7.0], [1, 1 + 2**-52]]


@pytest.mark.parametrize("seed", range(20))
def test_rows_are_sorted_column_by_column(seed):
    random = np.random.default_rng(seed)
    choices = [*LEVELS, np.arange(-40.0, 40), random.normal(size=30)]
    picks = random.integers(len(choices), size=random.integers(1, 20))
    rows = np.column_stack([random.choice(choices[pick], 700) for pick in picks])
    order, repeats = canonical_order(rows)
    assert_array_equal(order, np.lexsort(rows.T[::-1]))
    assert_array_equal(repeats[1:], (rows[order][1:] == rows[order][:-1]).all(axis=1))
