"""SciPy's `pdist`, `cdist` and `linkage`, computed by dendria. SciPy itself is not needed.

Examples
--------
>>> from dendria.compat.scipy import linkage, pdist
>>> linkage(pdist([[0], [2], [7]]), "average")
array([[0., 1., 2., 2.],
       [2., 3., 6., 3.]])
"""

# ruff: noqa: N803  (the arguments have SciPy's names)

import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from dendria._distances.datasets import dataset_of, unambiguous_dataset
from dendria._distances.results import Distances
from dendria._distances.spaces import cross_spaces, space_of
from dendria._errors import InputError
from dendria._hierarchy.building import tree_of
from dendria._measures.cells import is_table_like
from dendria._measures.encoder import Encoder
from dendria._messages import Listing, message
from dendria._quality.leaf_order import order_leaves
from dendria._runtime.resources import require_memory
from dendria._space.space import LARGEST_DISTANCE, require_matrix
from dendria._table import looks_like_distances, on_host
from dendria._table.arrays import NUMBER_DTYPES, as_matrix
from dendria._table.pair_file import most_rows_for
from dendria._tree.linkages import LINKAGES
from dendria._types import Array, Data, Floats
from dendria.compat._metrics import Rows, given, name_of, translate

__all__ = ["cdist", "linkage", "pdist"]

_Metric: TypeAlias = str | Callable[..., Any]

_FEWER_ROWS = message("scipy_fewer_rows", "Work on fewer rows at a time.")


def pdist(
    X: Data, metric: _Metric = "euclidean", *, out: Floats | None = None, **kwargs: Any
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
    name, rows = name_of(metric, kwargs), _as_matrix(X, "X")
    _check_out(out, shape := (math.comb(rows.shape[0], 2),))
    if name is None or 0 in shape:
        return _call_on(itertools.combinations(rows, 2), metric, given(kwargs), shape, out)
    encoder, (rows,) = _translated(name, metric, kwargs, rows)
    return space_of(rows, encoder).condensed(out=out)


def cdist(
    XA: Data, XB: Data, metric: _Metric = "euclidean", *, out: Floats | None = None, **kwargs: Any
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
    name, rows, others = name_of(metric, kwargs), _as_matrix(XA, "XA"), _as_matrix(XB, "XB")
    if rows.shape[1] != others.shape[1]:
        raise InputError(
            "scipy_unequal_widths",
            "XA has {first} columns, but XB has {second}. Give both the same.",
            first=rows.shape[1],
            second=others.shape[1],
        )
    _check_out(out, shape := (rows.shape[0], others.shape[0]))
    if name is None or 0 in shape:
        return _call_on(itertools.product(rows, others), metric, kwargs, shape, out)
    if out is None:
        require_matrix(shape, _FEWER_ROWS)
    encoder, sets = _translated(name, metric, kwargs, rows, others)
    new, old = cross_spaces(dataset_of(sets[0]), dataset_of(sets[1]), encoder, fits_both=True)
    return new.against(old, (0, len(new)), out=out)


def linkage(
    y: Data, method: str = "single", metric: _Metric = "euclidean", optimal_ordering: bool = False
) -> Floats:
    """Build the hierarchy from the bottom up, like `scipy.cluster.hierarchy.linkage`.

    Parameters
    ----------
    y : array or sparse matrix
        Rows if it has two dimensions, and distances as from `pdist` if it has one. Rows are
        faster, and take far less memory.
    method : {"single", "complete", "average", "weighted", "centroid", "median", "ward"}
        The linkage. The last three need Euclidean distances.
    metric : str or function
        For rows, as in `pdist`.
    optimal_ordering : bool
        Whether to flip branches so that neighbouring leaves are as close as they can be.

    Returns
    -------
    numpy.ndarray
        A line for each merge: the two nodes, the height and the number of rows.

    Examples
    --------
    >>> from dendria.compat.scipy import linkage
    >>> linkage([[0], [2], [7]], "complete")
    array([[0., 1., 2., 2.],
           [2., 3., 7., 3.]])
    """
    if method not in LINKAGES:
        raise InputError(
            "scipy_unknown_method",
            "There is no method named {given!r}. Choose from {names}.",
            given=method,
            names=Listing(tuple(LINKAGES)),
        )
    y = np.asanyarray(on_host(y)) if is_table_like(y) else y
    data: Rows | Distances
    if y.ndim == 1:
        encoder, data = Encoder(), _as_distances(y)
    else:
        encoder, data = _rows_or_distances(_as_matrix(y, "y"), method, metric)
    tree = tree_of(unambiguous_dataset(data), method, encoder)
    if len(tree) < 2:
        raise InputError(
            "scipy_one_row", "There is nothing to merge. Give at least two rows, or one distance."
        )
    return (order_leaves(tree, data) if optimal_ordering else tree).linkage_matrix.copy()


def _rows_or_distances(
    rows: Rows, method: str, metric: _Metric
) -> tuple[Encoder, Rows | Distances]:
    name = name_of(metric, {})
    if LINKAGES[method].rule.needs_squares() and name != "euclidean":
        raise InputError(
            "scipy_needs_euclidean",
            "The method {method!r} needs metric='euclidean'. Or use 'average'.",
            method=method,
        )
    if name is None and not _are_numbers(rows):  # a function may take any cells
        return Encoder(), _as_distances(pdist(rows, metric))
    if isinstance(rows, np.ndarray) and rows.size and looks_like_distances(_as_numbers(rows)):
        raise InputError(
            "scipy_given_distances",
            "This looks like a matrix of distances, not like rows. If it is, pass squareform(y); "
            "if they are rows, pass pdist(y).",
        )
    if name is None:
        return Encoder(), _as_distances(pdist(rows, metric))
    encoder, (rows,) = _translated(name, metric, {}, rows)
    return encoder, rows


def _as_distances(values: Array) -> Distances:
    """Distances that need no mending are used where they lie."""
    values, n_rows = _as_numbers(as_matrix(values)[:, 0]), most_rows_for(len(values))
    if values.dtype == np.float64 and values.flags.c_contiguous and values.flags.aligned:
        # As unsigned integers, negative numbers and NaN are above every valid distance.
        limit = np.float64(LARGEST_DISTANCE).view(np.uint64)
        if len(values) == math.comb(n_rows, 2) and values.view(np.uint64).max(initial=0) <= limit:
            return Distances(values, range(n_rows))
    return Distances.from_condensed(values)


def _as_matrix(data: Data, name: str) -> Rows:
    """Columns go by position, so a frame loses its names."""
    data = np.asanyarray(on_host(data)) if is_table_like(data) else data.tocsr()
    if data.ndim != 2:
        raise InputError(
            "scipy_not_a_matrix",
            "{name} must have rows and columns, but its shape is {shape}. "
            "Give one row as [[1, 2, 3]], or one column as [[1], [2], [3]].",
            name=name,
            shape=data.shape,
        )
    return as_matrix(data) if isinstance(data, np.ma.MaskedArray | np.matrix) else data


def _are_numbers(rows: Rows) -> bool:
    try:
        _as_numbers(rows)
    except InputError:
        return False
    return True


def _as_numbers(rows: Array) -> Array:
    if rows.dtype.kind in NUMBER_DTYPES:
        return rows
    try:
        return as_matrix(rows).astype(np.float64).reshape(rows.shape)
    except (TypeError, ValueError) as error:
        raise InputError(
            "scipy_not_numbers", "Every cell must be a real number: {reason}", reason=str(error)
        ) from None


def _translated(
    name: str, metric: _Metric, keywords: Mapping[str, Any], *sets: Rows
) -> tuple[Encoder, Any]:
    sets = tuple(map(_as_numbers, sets))
    if name == "dice" and callable(metric):
        # SciPy hands its own function the rows as booleans, but not its compiled loop.
        _, sets = translate("jaccard", {}, *sets)
    return translate(name, keywords, *sets)


def _check_out(out: Any, shape: tuple[int, ...]) -> None:
    if out is None:
        return
    if not (isinstance(out, np.ndarray) and out.flags.carray and out.dtype == np.float64):
        raise InputError("scipy_out_type", "out must be a writable, C-contiguous array of float64.")
    if out.shape != shape:
        raise InputError(
            "scipy_out_shape",
            "out must have the shape {shape}, not {given}.",
            shape=shape,
            given=out.shape,
        )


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
