"""Principal components: the eigenvectors of the covariance of rows that are points."""

import numpy as np

from dendria._jit import kernel
from dendria._messages import message
from dendria._projection.mds import NEGLIGIBLE_EIGENVALUE, Embedding
from dendria._runtime.interrupts import interruptibly
from dendria._runtime.memory import require_available
from dendria._runtime.resources import run_tasks, spans
from dendria._space.space import Space
from dendria._types import Floats

_CELLS_AT_ONCE = 2**18


@kernel
def _add_differences(rows: Floats, origin: Floats, sums: Floats) -> None:
    for row in range(len(rows)):
        for column in range(len(origin)):
            sums[column] += rows[row, column] - origin[column]


@kernel
def _subtract(rows: Floats, origin: Floats, offset: Floats) -> None:
    for row in range(len(rows)):
        for column in range(len(origin)):
            rows[row, column] = (rows[row, column] - origin[column]) - offset[column]


def _centre(rows: Floats) -> None:
    """Subtract the mean. It is measured from an origin among the rows, or it would be rounded."""
    parts = [
        rows[slice(*span)] for span in spans(0, len(rows), 1 + _CELLS_AT_ONCE // rows.shape[1])
    ]
    origin, sums = rows[0].copy(), np.zeros((len(parts), rows.shape[1]))
    run_tasks(
        lambda number: _add_differences(parts[number], origin, sums[number]), range(len(parts))
    )
    offset = sums.sum(axis=0) / len(rows)
    run_tasks(lambda part: _subtract(part, origin, offset), parts)


def _eigenpairs(centred: Floats) -> tuple[Floats, Floats]:
    """The sum of squares along each principal axis, from the widest down, and its eigenvector.

    The rows' products have the same eigenvalues as the columns', so the smaller matrix serves.
    With more columns than rows, an axis therefore lies along ``centred.T @ vector``.
    """
    tall = centred.T if _is_wide(centred) else centred
    n_products = tall.size * tall.shape[1]
    squares, vectors = interruptibly(lambda: np.linalg.eigh(tall.T @ tall), n_products)
    return np.maximum(squares[::-1], 0), vectors[:, ::-1]


def _is_wide(rows: Floats) -> bool:
    return bool(rows.shape[1] > len(rows))


def principal_axes(points: Floats) -> tuple[Floats, Floats]:
    """A few points along every axis that they span, and those axes as columns."""
    centred = points - points.mean(axis=0)
    squares, vectors = _eigenpairs(centred)
    spanned = np.flatnonzero(squares > NEGLIGIBLE_EIGENVALUE * squares[0])
    axes = vectors[:, spanned]
    if _is_wide(centred):
        axes = centred.T @ axes / np.sqrt(squares[spanned])
    return centred @ axes, axes


def principal_components(space: Space, dimensions: int) -> tuple[Embedding, Floats]:
    """The embedding and its axes. The rows are overwritten."""
    rows, unit = space.rows, 1.0
    n_rows, n_columns = rows.shape
    purpose = message(
        "pca_of_so_many_cells",
        "PCA of {n_rows:,} rows of {n_columns:,} columns",
        n_rows=n_rows,
        n_columns=n_columns,
    )
    remedy = message("use_mds", "Use method='mds'.", shell="Take fewer rows or columns.")
    require_available(5 * 8 * min(rows.shape) ** 2, purpose, remedy)
    _centre(rows)
    if space.comparison.extreme:
        unit = max(rows.max(), -rows.min()) or 1.0
        rows /= unit
    squares, vectors = _eigenpairs(rows)
    axes = vectors[:, :dimensions].copy()  # BLAS takes no reversed view
    if _is_wide(rows):  # QR also gives a direction to an axis that the rows do not span
        axes = np.linalg.qr(rows.T @ axes).Q
    shares = squares[:dimensions] / (squares.sum() or 1)
    with np.errstate(over="ignore"):
        variances = squares / max(n_rows - 1, 1) * unit * unit
    return Embedding(rows @ axes * unit, variances, shares), axes
