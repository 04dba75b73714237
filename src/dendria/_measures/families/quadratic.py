"""Distances √((x-y)ᵀA(x-y)). With A = LLᵀ they are Euclidean distances between the rows times L."""

import dataclasses
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._jit import kernel
from dendria._measures.cells import as_numbers, require_same_order
from dendria._measures.families.minkowski import EUCLIDEAN
from dendria._measures.measure import Measure, Step
from dendria._measures.ordering import canonical_order
from dendria._measures.scaling import Scaling, typical_cells
from dendria._messages import Argument, Message, message
from dendria._runtime.interrupts import interruptibly
from dendria._runtime.memory import require_available
from dendria._runtime.resources import run_tasks, spans
from dendria._types import Floats

_EPSILON = float(np.finfo(float).eps)
_ROUNDING = 1e-9  # the asymmetry and negativity that a given matrix may owe to rounding
_PRODUCTS_PER_TASK = 2**24

_COVARIANCE = message("the_covariance", "The covariance")
_MATRIX_A = message("the_matrix_a", "The matrix A")
_USE_ZSCORES = message(
    "use_zscores", "Use {option} with the Euclidean distance.", option=Argument("scale", "zscore")
)


@kernel
def _multiply(rows: Floats, matrix: Floats, out: Floats) -> None:
    # BLAS may round a row differently by its place, and equal rows must stay equal.
    for row in range(len(rows)):
        for inner in range(len(matrix)):
            cell = rows[row, inner]
            for column in range(matrix.shape[1]):
                out[row, column] += cell * matrix[inner, column]


@dataclasses.dataclass(frozen=True)
class _LinearMap:
    scaling: Scaling
    matrix: Floats

    def __call__(self, values: Floats) -> Floats:
        # Where no direction counts, one column of zeros remains.
        matrix = np.ascontiguousarray(self.matrix) if self.matrix.size else np.zeros((1, 1))
        values, out = self.scaling(values), np.zeros((len(values), matrix.shape[1]))
        run_tasks(
            lambda span: _multiply(values[slice(*span)], matrix, out[slice(*span)]),
            spans(0, len(values), 1 + _PRODUCTS_PER_TASK // matrix.size),
        )
        return out


def _require_room(n_rows: int, n_columns: int) -> None:
    needed = 8 * n_columns * (3 * n_rows + 6 * n_columns)  # LAPACK's copies and work space
    purpose = message("decorrelating", "Decorrelating {n_columns:,} columns", n_columns=n_columns)
    require_available(needed, purpose, _USE_ZSCORES)


def _decomposed(decompose: Callable[[Floats], Any], matrix: Floats) -> Any:
    """LAPACK ignores Ctrl-C, so a long decomposition runs on a thread of its own."""
    return interruptibly(lambda: decompose(matrix), matrix.size * matrix.shape[1])


def _eigen_decomposition(
    given: Any, description: Message, names: Sequence[Hashable]
) -> tuple[Floats, Floats, Floats]:
    """The roots of a matrix's diagonal; and, with those divided out, its positive spectrum."""
    require_same_order(given, names, description)
    _require_room(0, len(names))
    matrix, size = as_numbers(given, description), len(names)
    if matrix.shape != (size, size) or not np.isfinite(matrix).all():
        raise InputError(
            "bad_matrix_shape",
            "{subject} must be {size}×{size}, to match the columns, and finite. "
            "Its shape is {shape}.",
            subject=description,
            size=size,
            shape=matrix.shape,
        )
    units = np.sqrt(np.abs(matrix.diagonal()))
    units[units == 0] = 1
    matrix = matrix / units / units[:, None]  # so that no column's unit decides what counts as 0
    if (asymmetry := np.abs(matrix - matrix.T)).max() > _ROUNDING:
        row, column = divmod(int(asymmetry.argmax()), size)
        raise InputError(
            "asymmetric_matrix",
            "{subject} differs between [{row}, {column}] and [{column}, {row}]. "
            "Give a symmetric matrix.",
            subject=description,
            row=row,
            column=column,
        )
    eigenvalues, eigenvectors = _decomposed(np.linalg.eigh, (matrix + matrix.T) / 2)
    if eigenvalues[0] < -_ROUNDING * eigenvalues[-1]:
        raise InputError(
            "indefinite_matrix",
            "{subject} is not positive semi-definite, so some squared distances would be "
            "negative. Give a matrix with no negative eigenvalue.",
            subject=description,
        )
    kept = eigenvalues > 8 * size * _EPSILON * eigenvalues[-1]
    return units, eigenvalues[kept], eigenvectors[:, kept]


def _whiten(values: Floats, names: Sequence[Hashable]) -> Step:
    """Fit the map under which the sample covariance is 1 in every direction that the rows span."""
    n_rows, n_columns = values.shape
    if n_rows <= n_columns:
        raise InputError(
            "too_few_rows_for_covariance",
            "Mahalanobis needs more rows than columns to estimate the covariance, but there are "
            "{n_rows} rows and {n_columns} columns. Use scale='zscore' with the Euclidean "
            "distance, or give Mahalanobis(covariance).",
            shell="Mahalanobis needs more rows than columns to estimate the covariance, but there "
            "are {n_rows} rows and {n_columns} columns. Use --scale zscore with the Euclidean "
            "distance.",
            n_rows=n_rows,
            n_columns=n_columns,
        )
    _require_room(n_rows, n_columns)
    scaling = Scaling.fit(values, "zscore", names)
    scores = scaling(values[canonical_order(values)[0]])
    scores -= scores.mean(axis=0)
    triangle = _decomposed(lambda matrix: np.linalg.qr(matrix, mode="r"), scores)
    _, lengths, directions = _decomposed(np.linalg.svd, triangle)
    spreads = lengths / np.sqrt(n_rows - 1)
    # A direction is spanned if the rows vary along it by more than their cells were rounded.
    rounding = _EPSILON * (np.abs(values).max(axis=0) / scaling.spreads + n_columns)
    spanned = spreads > 16 * (np.abs(directions) @ rounding)
    return _LinearMap(scaling, directions[spanned].T / spreads[spanned])


MAHALANOBIS = dataclasses.replace(
    EUCLIDEAN,
    name="mahalanobis",
    formula="√((x-y)ᵀS⁻¹(x-y))",
    term="马氏距离",
    cited=message("mahalanobis_cited", "Mahalanobis distance"),
    aliases=(),
    note=message(
        "mahalanobis_note",
        "S is the sample covariance (n-1), inverted in the subspace that the rows span.",
    ),
    fit=_whiten,
    allows_missing=False,
    keeps_zeros=False,
)
MEASURES = (MAHALANOBIS,)


@dataclasses.dataclass(frozen=True, eq=False)
class Mahalanobis:
    """The Mahalanobis distance, which corrects for units and correlation, to pass as ``metric``.

    Parameters
    ----------
    covariance : square array, optional
        By default the sample covariance (with n-1), which takes more rows than columns.
        Directions with no variance are ignored.

    Examples
    --------
    >>> import dendria as dn
    >>> dn.distances([[0, 0], [6, 4]], metric=dn.Mahalanobis([[4, 0], [0, 1]])).condensed
    array([5.])
    """

    covariance: Any = None

    def measure(self) -> Measure:
        """The catalogue entry for these parameters."""
        fit = _whiten if self.covariance is None else self._fit
        return dataclasses.replace(MAHALANOBIS, fit=fit)

    def _fit(self, values: Floats, names: Sequence[Hashable]) -> Step:
        units, variances, axes = _eigen_decomposition(self.covariance, _COVARIANCE, names)
        return _LinearMap(Scaling(typical_cells(values), units), axes / np.sqrt(variances))


@dataclasses.dataclass(frozen=True, eq=False)
class Quadratic:
    """The statistical distance √((x-y)ᵀA(x-y)), to pass as ``metric``.

    Parameters
    ----------
    A : square array
        Symmetric and positive semi-definite, with a row and a column for each column of the data.

    Examples
    --------
    >>> import dendria as dn
    >>> dn.distances([[0, 0], [1, 1]], metric=dn.Quadratic([[9, 0], [0, 16]])).condensed
    array([5.])
    """

    A: Any

    def measure(self) -> Measure:
        """The catalogue entry for these parameters."""
        return dataclasses.replace(
            MAHALANOBIS,
            name="quadratic",
            formula="√((x-y)ᵀA(x-y))",
            term="统计距离",
            cited=message("quadratic_cited", "a quadratic-form distance"),
            note="",
            fit=self._fit,
        )

    def _fit(self, values: Floats, names: Sequence[Hashable]) -> Step:
        units, weights, axes = _eigen_decomposition(self.A, _MATRIX_A, names)
        return _LinearMap(Scaling(typical_cells(values), 1 / units), axes * np.sqrt(weights))
