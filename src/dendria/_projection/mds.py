"""Points whose distances come closest to those of a Space: classical multidimensional scaling.

Torgerson (1952), Psychometrika 17, 401-419. Landmarks are from de Silva and Tenenbaum (2004),
Sparse multidimensional scaling using landmark points.
"""

from typing import NamedTuple

import numpy as np

from dendria._runtime.interrupts import interruptibly
from dendria._runtime.resources import spans
from dendria._space.groups import typical_unit
from dendria._space.space import Space
from dendria._types import Floats, Ints

NEGLIGIBLE_EIGENVALUE = 1e-12
"""As a share of the largest. A smaller one is only rounding."""

_ROWS_AT_ONCE = 2048


class Embedding(NamedTuple):
    """Points, and for each axis its eigenvalue and its share of all positive eigenvalues."""

    points: Floats
    eigenvalues: Floats
    shares: Floats


def classical_scaling(space: Space, dimensions: int, landmarks: Ints | None = None) -> Embedding:
    """Embed the rows; or only the landmarks, and place each row by its distances to those."""
    known = space if landmarks is None else space.take(landmarks)
    unit, n_known = typical_unit(known), len(known)
    squares = (known.against(known, (0, n_known)) / unit) ** 2
    np.fill_diagonal(squares, 0)
    means = squares.mean(axis=0)
    products = (means + means[:, None] - means.mean() - squares) / 2
    eigenvalues, axes = interruptibly(lambda: np.linalg.eigh(products), n_known**3)
    eigenvalues = np.where(eigenvalues > NEGLIGIBLE_EIGENVALUE * eigenvalues[-1], eigenvalues, 0)[
        ::-1
    ]
    roots, axes = np.sqrt(eigenvalues[:dimensions]), axes[:, ::-1][:, :dimensions]
    if landmarks is None:
        points = axes * roots
    else:
        placing = np.divide(axes, 2 * roots, out=np.zeros_like(axes), where=roots > 0)
        parts = spans(0, len(space), _ROWS_AT_ONCE)
        points = np.vstack(
            [(means - (space.against(known, part) / unit) ** 2) @ placing for part in parts]
        )
        points -= points.mean(axis=0)
    shares = roots**2 / (eigenvalues.sum() or 1)
    with np.errstate(over="ignore"):
        return Embedding(points * unit, (roots * unit) ** 2 * (len(space) / n_known), shares)
