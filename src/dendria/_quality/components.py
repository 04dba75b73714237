"""Principal components: the eigenvectors of the covariance of rows that are points."""

import numpy as np

from dendria._interrupts import interruptibly
from dendria._jit import kernel
from dendria._memory import require_available
from dendria._quality.embedding import Embedding
from dendria._space.space import Space
from dendria._types import Floats


@kernel
def _centre(rows: Floats, origin: Floats, sums: Floats) -> None:
    """Subtract the mean. It is measured from an origin among the rows, or it would be rounded."""
    for row in range(len(rows)):
        for column in range(len(origin)):
            sums[column] += rows[row, column] - origin[column]
    for column in range(len(origin)):
        sums[column] /= len(rows)
    for row in range(len(rows)):
        for column in range(len(origin)):
            rows[row, column] = (rows[row, column] - origin[column]) - sums[column]


def principal_components(space: Space, dimensions: int) -> tuple[Embedding, Floats]:
    """The embedding and its axes. The rows are overwritten."""
    rows, unit = space.rows, 1.0
    n_rows, n_columns = rows.shape
    purpose = f"PCA of {n_rows:,} rows of {n_columns:,} columns"
    require_available(5 * 8 * min(rows.shape) ** 2, purpose, "Use method='mds'.")
    _centre(rows, rows[0].copy(), np.zeros(n_columns))
    if space.comparison.extreme:
        unit = max(rows.max(), -rows.min()) or 1.0
        rows /= unit
    # The rows' products have the same eigenvalues as the columns', so the smaller matrix serves.
    is_wide = n_columns > n_rows
    tall = rows.T if is_wide else rows
    n_products = tall.size * tall.shape[1]
    squares, vectors = interruptibly(lambda: np.linalg.eigh(tall.T @ tall), n_products)
    squares = np.maximum(squares[::-1], 0)
    vectors = vectors[:, ::-1][:, :dimensions].copy()  # BLAS takes no reversed view
    axes = np.linalg.qr(tall @ vectors).Q if is_wide else vectors
    shares = squares[:dimensions] / (squares.sum() or 1)
    with np.errstate(over="ignore"):
        variances = squares / max(n_rows - 1, 1) * unit * unit
    return Embedding(rows @ axes * unit, variances, shares), axes
