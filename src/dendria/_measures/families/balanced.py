"""The balanced distance: rows of numbers, categories and blanks, as points.

Since the rows become points, Ward's linkage and the routes that need no matrix apply to any table.
"""

import dataclasses
from collections.abc import Collection, Hashable, Mapping
from typing import Any

import numpy as np

from dendria._errors import InputError
from dendria._measures.cells import Cells, as_numbers, checked_numbers
from dendria._measures.coordinates import COMMON_LEVELS, MOST_DONORS, Coding, fill_in, fit_coding
from dendria._measures.families.minkowski import EUCLIDEAN
from dendria._measures.measure import Measure
from dendria._measures.sampling import fair_sample
from dendria._measures.weights import Weights, weights_for
from dendria._messages import message
from dendria._runtime.memory import require_available
from dendria._table.limits import FEWER_CELLS
from dendria._table.sheet import quoted
from dendria._types import Floats

_AXES = message("the_axes", "The axes")


@dataclasses.dataclass(frozen=True, eq=False)
class Balanced:
    """The distance that `analyze` gives a table, to pass as ``metric``.

    It is Euclidean. A column of many numbers spans 1, without its wild cells. Two categories are a
    third apart, and a column of few numbers lies in between. A missing cell is filled in from the
    five rows that are most alike. Constant columns add nothing.

    Parameters
    ----------
    weights : sequence or mapping, optional
        What each column's squared difference is multiplied by. In a mapping, the others weigh 1.
    logs : sequence of column names, optional
        The numeric columns to take on a logarithmic scale. They may hold 0 and negative numbers.
    axes : mapping, optional
        Further coordinates, each a weighted sum of the others, which stretch the distance along
        some directions. For each column, its factor in each axis; for a nominal column of three
        levels or more, a list of those for each of its coordinates, which up to 56 are its levels.

    Examples
    --------
    >>> import dendria as dn
    >>> rows = [[1, "red"], [1, "blue"], [4, "blue"]]
    >>> dn.distances(rows, metric=dn.Balanced(weights={1: 9})).condensed.round(2)
    array([1.  , 1.05, 0.33])
    """

    weights: Weights = None
    logs: Collection[Hashable] | None = None
    axes: Mapping[Any, Any] | None = None

    def measure(self) -> Measure:
        """The catalogue entry for these parameters."""
        return dataclasses.replace(BALANCED, to_points=self._points)

    def _points(self, cells: Cells, reference: Cells) -> Floats:
        values, _ = checked_numbers(cells, missing_remedy=None)
        known = values[len(values) - len(reference.ids) :]  # the reference rows come last
        codings = fit_codings(self, dataclasses.replace(reference, values=known))
        width, n_axes = sum(coding.width for coding in codings.values()), count_axes(self)
        shape = len(values), max(width + n_axes, 1)
        purpose = message("placing_rows", "Placing {n_rows:,} rows", n_rows=len(values))
        require_available(16 * shape[0] * shape[1], purpose, FEWER_CELLS)
        points = np.zeros(shape)
        start = 0
        factors = np.sqrt(weights_for(self.weights, cells.names))
        for column, coding in codings.items():
            points[:, start : start + coding.width] = coding(values[:, column]) * factors[column]
            start += coding.width
        if np.isnan(points).any():
            donors = points[len(values) - len(known) + fair_sample(known, MOST_DONORS)]
            fill_in(points, donors)
        if n_axes:
            points[:, width:] = _sums(points[:, :width], self._matrix(codings, cells, n_axes))
        return points

    def _matrix(self, codings: dict[int, Coding], cells: Cells, n_axes: int) -> Floats:
        """The axes, with a line for each coordinate."""
        assert self.axes is not None
        _require_columns(self.axes, cells, "axes")
        blocks = [np.zeros((0, n_axes))]
        for column, coding in codings.items():
            name, shape = cells.names[column], (coding.width, n_axes)
            block = np.atleast_2d(as_numbers(self.axes.get(name, np.zeros(shape)), _AXES))
            if len(block) == COMMON_LEVELS < coding.width:  # the rare levels may be left out
                block = np.pad(block, ((0, coding.width - len(block)), (0, 0)))
            if block.shape != shape or not np.isfinite(block).all():
                raise InputError(
                    "bad_axes",
                    "The axes need {width} × {n_axes} finite numbers for column {column!r}. "
                    "Use them with the rows that they were made for, or leave them out.",
                    width=coding.width,
                    n_axes=n_axes,
                    column=name,
                )
            blocks.append(block)
        return np.vstack(blocks)


def fit_codings(metric: Balanced, cells: Cells) -> dict[int, Coding]:
    """The coding of each column that counts, by its place. Their coordinates are in this order."""
    logs = set([metric.logs] if isinstance(metric.logs, str) else metric.logs or ())
    _require_columns(logs, cells, "logs")
    codings = {}
    for column in np.flatnonzero(weights_for(metric.weights, cells.names)).tolist():
        name, kind = cells.names[column], cells.kinds[column]
        if name in logs and kind != "numeric":
            raise InputError(
                "log_of_category",
                "Column {column!r} is {kind}, so it has no logarithm. Take it out of logs.",
                shell="Column {column!r} is {kind}, so it has no logarithm. Leave out its --log.",
                column=name,
                kind=kind,
            )
        if (coding := fit_coding(cells.values[:, column], kind, name in logs)) is not None:
            codings[column] = coding
    return codings


def count_axes(metric: object) -> int:
    """How many of a point's coordinates, the last ones, are the axes of a `Balanced`."""
    if not isinstance(metric, Balanced) or not metric.axes:
        return 0
    return int(np.atleast_1d(as_numbers(next(iter(metric.axes.values())), _AXES)).shape[-1])


def _sums(points: Floats, matrix: Floats) -> Floats:
    """The product, without BLAS, which may round equal rows differently."""
    sums = np.zeros((matrix.shape[1], len(points)))
    for coordinate, factors in zip(points.T, matrix, strict=True):
        sums += factors[:, None] * np.ascontiguousarray(coordinate)
    return sums.T


def _require_columns(given: Collection[Hashable], cells: Cells, parameter: str) -> None:
    if unknown := set(given).difference(cells.names):
        raise InputError(
            "parameter_names_unknown_column",
            "{parameter} names {column!r}, which is not a measured column. Choose from {names}.",
            shell="{column!r} is not a measured column. Choose from {names}.",
            parameter=parameter,
            column=unknown.pop(),
            names=quoted(cells.names, 20),
        )


BALANCED = dataclasses.replace(
    EUCLIDEAN,
    name="balanced",
    formula="√Σ w·(x-y)²",
    term="均衡距离",
    cited=message("balanced_cited", "the balanced distance"),
    aliases=(),
    takes="mixed",
    note=message(
        "balanced_note",
        "A column of many numbers spans 1, and two categories are 1/3 apart. A missing cell is "
        "filled in from the five rows most alike.",
    ),
    to_points=Balanced()._points,
)
MEASURES = (BALANCED,)
