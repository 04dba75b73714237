"""Clustering the columns (R型聚类): they are scaled, and then the table is turned over."""

import re
from typing import NamedTuple

import numpy as np

from dendria._analysis import reasons
from dendria._analysis.planning.columns import listed
from dendria._analysis.planning.defaults import AUTO, Choice, asked, choose_measure
from dendria._analysis.planning.plan import Request
from dendria._distances.datasets import Dataset, TableRows
from dendria._errors import InputError
from dendria._measures.catalogue import measure_of
from dendria._measures.measure import Measure
from dendria._measures.scaling import standardize
from dendria._messages import Argument, Message, lasting
from dendria._table import Column, Table, table_of_columns, without_columns

TRANSPOSE = Argument("transpose", True, "--transpose")

_BRAY_CURTIS = Argument("metric", "braycurtis")
_CORRELATIONS = ("correlation", "abs_correlation", "spearman")
_HIGHEST_RATING = 10
_TAXON = re.compile(r"(?i)(z?otu|asv)[_ ]?\d+")
_COUNTS = lasting(
    "turned_cells_may_be_counts",
    "If the cells are counts, as of taxa in samples, the usual measure is Bray-Curtis ({option}).",
)
_TAXA = lasting(
    "rows_look_like_taxa",
    "The rows look like taxa. To cluster the samples, turn the table over ({transpose}). The usual "
    "measure for counts is Bray-Curtis ({option}).",
)


class Turned(NamedTuple):
    """The columns as rows, what is left to ask of them, and what was settled in turning."""

    data: Dataset
    request: Request
    chosen: dict[str, Choice]
    advice: tuple[Message, ...]


def turned(data: Dataset, request: Request) -> Turned:
    """Ordinal and yes/no columns count as their level numbers. Nominal ones are left out."""
    is_open = request.metric == AUTO
    metric = Choice("correlation", reasons.GO_TOGETHER()) if is_open else asked(request.metric)
    measure = measure_of(metric.value)
    table = _turnable(data, request, measure)
    chosen = {"transpose": asked(True)}
    if nominal := tuple(column.name for column in table.columns if column.kind == "nominal"):
        chosen["left_out"] = Choice(nominal, reasons.NO_ORDER())
    kept = without_columns(table, nominal)
    if len(kept.names) < 2:
        raise InputError(
            "too_few_columns_to_turn",
            "To cluster the columns, at least two must hold numbers. These are the columns: "
            "{columns}.",
            columns=listed(table.names),
        )
    columns = tuple(Column(name, "numeric") for name in kept.names)
    numbers = table_of_columns(kept.values, columns, kept.ids, has_names=kept.has_names)

    scale = choose_measure(TableRows(numbers), metric.value, request.scale, AUTO)["scale"]
    if request.scale == AUTO and scale.value is not None:
        scale = Choice("zscore", reasons.UNITS())
    elif request.scale == AUTO and measure is not None and measure.name in _CORRELATIONS:
        scale = Choice("zscore", reasons.FOR_PROFILES())
    if scale.value is not None:
        scale = Choice(scale.value, reasons.BEFORE_THE_TURN(reason=scale.reason))
        scaled = standardize(numbers, scale=scale.value)
        numbers = table_of_columns(scaled, columns, kept.ids, has_names=kept.has_names)
    rows = numbers.transpose()
    rows.notes, rows.file = table.notes, table.file
    advice = (_COUNTS(option=_BRAY_CURTIS),) if is_open and _may_be_counts(kept) else ()
    request = request._replace(metric=metric.value, scale=None, describe=())
    return Turned(TableRows(rows), request, chosen | {"metric": metric, "scale": scale}, advice)


def advice_on_turning(data: Dataset) -> tuple[Message, ...]:
    """A sentence for a table that has its samples in the columns, as a count of taxa does."""
    is_taxa = data.table is not None and all(_TAXON.fullmatch(str(name)) for name in data.ids)
    return (_TAXA(transpose=TRANSPOSE, option=_BRAY_CURTIS),) if is_taxa else ()


def _turnable(data: Dataset, request: Request, measure: Measure | None) -> Table:
    if data.table is None:
        raise InputError(
            "only_tables_turn",
            "Only a table has columns to cluster, and distances, sparse rows and packed bits are "
            "taken as they are. Leave out {option}.",
            option=TRANSPOSE,
        )
    if request.describe or request.weights or request.logs:
        raise InputError(
            "column_options_with_transpose",
            "describe, weights and logs name columns, which transpose=True turns into rows. "
            "Leave them out.",
            shell="--describe, --weight and --log name columns, which --transpose turns into rows. "
            "Leave them out. --exclude leaves out a column.",
        )
    if measure is not None and measure.takes in ("mixed", "places", "text"):
        raise InputError(
            "mixed_measure_with_transpose",
            "{measure} depends on what each column holds, so it does not suit {option}. Use a "
            "measure for numbers, such as correlation.",
            measure=measure.name,
            option=TRANSPOSE,
        )
    return data.table


def _may_be_counts(table: Table) -> bool:
    cells = table.values[np.isfinite(table.values)]
    return bool(cells.max(initial=0) > _HIGHEST_RATING and (cells == np.abs(cells.round())).all())
