"""What dendria computes of `scipy.spatial.distance`."""

# ruff: noqa: N803  (the arguments have SciPy's names)

import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from dendria._distances.datasets import dataset_of
from dendria._distances.spaces import cross_spaces, space_of
from dendria._errors import InputError
from dendria._measures.encoder import Encoder
from dendria._messages import message
from dendria._runtime.resources import require_memory
from dendria._space.space import require_matrix
from dendria._types import Data, Floats
from dendria.compat._arrays import as_reals, as_rows, check_out
from dendria.compat._metrics import Rows, given, means_function, name_of, translate

Metric: TypeAlias = str | Callable[..., Any]

_FEWER_ROWS = message("scipy_fewer_rows", "Work on fewer rows at a time.")


def pdist(
    X: Data, metric: Metric = "euclidean", *, out: Floats | None = None, **kwargs: Any
) -> Floats:
    """Measure the distance between every two rows, like `scipy.spatial.distance.pdist`.

    Parameters
    ----------
    X : two-dimensional array or sparse matrix
        The rows.
    metric : str or function
        Any of SciPy's names, or a function that is called once for each pair of rows.
    out : numpy.ndarray, optional
        A C-contiguous float64 array to fill.
    **kwargs
        ``p`` for "minkowski", the variances ``V`` for "seuclidean", the inverse covariance ``VI``
        for "mahalanobis", and the column weights ``w`` for all but those two and "jensenshannon".
        A function is passed all of them.

    Returns
    -------
    numpy.ndarray
        Row 0 with each later row, then row 1, and so on.

    Examples
    --------
    >>> from dendria.compat.scipy import pdist
    >>> pdist([[0, 0], [3, 4], [6, 0]], "cityblock", w=[1, 10])
    array([43.,  6., 43.])
    """
    name, rows = name_of(metric, kwargs), as_rows(X, "X")
    check_out(out, shape := (math.comb(rows.shape[0], 2),))
    if name is None or 0 in shape:
        return _call_on(itertools.combinations(rows, 2), metric, given(kwargs), shape, out)
    encoder, (rows,) = translated(name, metric, kwargs, rows)
    return space_of(rows, encoder).condensed(out=out)


def cdist(
    XA: Data, XB: Data, metric: Metric = "euclidean", *, out: Floats | None = None, **kwargs: Any
) -> Floats:
    """Measure the distance from each row to each other row, like `scipy.spatial.distance.cdist`.

    Parameters
    ----------
    XA, XB : two-dimensional array or sparse matrix
        The two sets of rows.
    metric, out, **kwargs
        As in `pdist`. By default ``V`` and ``VI`` come from both sets together.

    Returns
    -------
    numpy.ndarray
        One row for each row of `XA`, and one column for each row of `XB`.

    Examples
    --------
    >>> from dendria.compat.scipy import cdist
    >>> cdist([[1, 2, 3, 4]], [[1, 2, 3, 9], [4, 3, 2, 1]], "hamming")
    array([[0.25, 1.  ]])
    """
    name, rows, others = name_of(metric, kwargs), as_rows(XA, "XA"), as_rows(XB, "XB")
    if rows.shape[1] != others.shape[1]:
        raise InputError(
            "scipy_unequal_widths",
            "XA has {first} columns, but XB has {second}. Give both the same.",
            first=rows.shape[1],
            second=others.shape[1],
        )
    check_out(out, shape := (rows.shape[0], others.shape[0]))
    if name is None or 0 in shape:
        return _call_on(itertools.product(rows, others), metric, kwargs, shape, out)
    if out is None:
        require_matrix(shape, _FEWER_ROWS)
    encoder, sets = translated(name, metric, kwargs, rows, others)
    new, old = cross_spaces(dataset_of(sets[0]), dataset_of(sets[1]), encoder, fits_both=True)
    return new.against(old, (0, len(new)), out=out)


def translated(
    name: str, metric: Metric, keywords: Mapping[str, Any], *sets: Rows
) -> tuple[Encoder, Any]:
    """As `translate`, for cells of any type and a metric as the user gave it."""
    sets = tuple(map(as_reals, sets))
    if name == "dice" and means_function(metric):
        # SciPy hands its own function the rows as booleans, but not its compiled loop.
        _, sets = translate("jaccard", {}, *sets)
    return translate(name, keywords, *sets)


def _call_on(
    pairs: Iterable[tuple[Any, Any]],
    function: Any,
    keywords: Mapping[str, Any],
    shape: tuple[int, ...],
    out: Floats | None,
) -> Floats:
    """Unlike `dendria.distances`, SciPy lets a function take any cells and be asymmetric."""
    if out is None:
        size = math.prod(shape)
        purpose = message("scipy_distances", "{count:,} distances", count=size)
        require_memory(8 * size, purpose, _FEWER_ROWS)
        out = np.empty(shape)
    flat = out.reshape(-1)
    for place, pair in enumerate(pairs):
        flat[place] = function(*pair, **keywords)
    return out
