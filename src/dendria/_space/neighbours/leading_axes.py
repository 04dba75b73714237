"""Fewer columns for finding the pairs within a short reach: the rows' leading principal axes.

No distance grows when the other axes are left out, so no near pair is lost. A sample says how many
axes it takes to rule out nearly all of the other pairs.
"""

import numpy as np

from dendria._runtime.blas import blas_threads
from dendria._runtime.resources import run_tasks, spans
from dendria._types import Floats

_SAMPLE = 1024
_WIDTHS = (48, 64, 96, 128, 192, 256, 384, 512)
_FALSE_NEIGHBOURS = 2  # that a row may have on average
_LEAST_WORK = 2**37  # in columns of a pair; below it, finding the axes costs more than they save
_ROWS_PER_TASK = 512


def on_leading_axes(rows: Floats, reach: float) -> tuple[Floats, float]:
    """Rows and a reach, within which lie all pairs that lie within the given reach.

    They are the given ones if fewer columns would not pay.
    """
    n_rows, width = rows.shape
    if width < 2 * _WIDTHS[0] or n_rows**2 * width < _LEAST_WORK:
        return rows, reach
    sample = rows[:: 1 + n_rows // _SAMPLE]
    origin = sample.mean(axis=0)
    with blas_threads(1):  # its idle threads would spin beside ours
        if (axes := _fewest_axes(sample - origin, reach, n_rows)) is None:
            return rows, reach
        projected = np.empty((n_rows, axes.shape[1]))

        def project(span: tuple[int, int]) -> float:
            centred = rows[slice(*span)] - origin
            np.matmul(centred, axes, out=projected[slice(*span)])
            return float(max(centred.max(), -centred.min()))

        extent = max(run_tasks(project, spans(0, n_rows, _ROWS_PER_TASK)))
    # Far more than the products can be off by, or the axes from right angles.
    return projected, reach + (reach + extent) * width**2 * 2.0**-48


def _fewest_axes(centred: Floats, reach: float, n_rows: int) -> Floats | None:
    """Half of the sample gives the axes, and the other half tests them."""
    fitted, tested = centred[::2], centred[1::2]
    directions = np.linalg.eigh(fitted @ fitted.T)[1][:, ::-1]
    widths = [width for width in _WIDTHS if 2 * width <= centred.shape[1] and width < len(fitted)]
    axes = np.linalg.qr(fitted.T @ directions[:, : widths[-1]])[0]
    most = _count_near(tested, reach) + _FALSE_NEIGHBOURS * len(tested) ** 2 / n_rows
    return next(
        (axes[:, :k] for k in widths if _count_near(tested @ axes[:, :k], reach) <= most), None
    )


def _count_near(points: Floats, reach: float) -> int:
    products = points @ points.T
    norms = products.diagonal()
    return int(np.count_nonzero(norms[:, None] + norms - 2 * products <= reach**2))
