"""The data that the scripts read, compressed so that 100,000 rows still fit in an email."""

import base64
import gzip
import json
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from dendria._analysis.result import Analysis
from dendria._distances.datasets import dataset_of
from dendria._export.tables import as_inert
from dendria._messages import message
from dendria._report.columns import cells_as_text, first_columns
from dendria._report.comparison import Comparison
from dendria._report.cuts import Cut
from dendria._report.wording import column_name, script_words
from dendria._table import Table
from dendria._table.sheet import Field
from dendria._text.palette import cluster_colour
from dendria._tree import walks
from dendria._tree.layout import cut_height, node_labels
from dendria._tree.tree import Tree
from dendria._types import Floats, Ints

_MOST_BYTES = 7_500_000  # the rest of the page stays under 2.5 MB
_MOST_COLUMNS = 30
_GRID = 4000  # steps across the scatter, which is more than any screen has pixels for it


def payload_of(
    analysis: Analysis, cuts: list[Cut], points: Floats, placed: Ints, carried: list[Field]
) -> dict[str, Any]:
    """The packed core, and as many packed columns as fit. Rows are all in the input's order."""
    tree, order = analysis.tree, analysis.tree.order
    names = [str(name) for name in tree.ids]
    grid = _on_grid(points)
    places = np.full((2, len(tree)), None)  # a row that was set aside is nowhere on the map
    places[:, placed] = grid.T
    data = dataset_of(analysis.data)
    table = first_columns(data, _MOST_COLUMNS)
    comparison = Comparison(analysis, table)
    strips = comparison.of_rows(order)
    core = {
        "words": script_words(),
        "names": names,
        "inertNames": {
            row: as_inert(name) for row, name in enumerate(names) if as_inert(name) != name
        },
        "order": order.tolist(),
        "x": places[0].tolist(),
        "y": places[1].tolist(),
        **_merges(tree.linkage_matrix),
        "axes": comparison.axes(),
        "strips": strips,
        "cuts": [
            _drawn_cut(tree, order, cut)
            | {"centres": _centres(grid, cut.clusters.labels[placed], cut)}
            | comparison.of_cut(cut)
            for cut in cuts
        ],
        "colours": [cluster_colour(label) for label in range(-1, cuts[-1].k)],
    }
    packed = _packed(core)
    columns = _columns(table, carried, _MOST_BYTES - len(packed))
    kept = {column["name"] for column in columns}
    own_names = () if data.table is None else data.table.names
    return {
        "core": packed,
        "columns": columns,
        "nLeftOut": sum(column_name(name) not in kept for name in own_names),
        "nCompared": len(comparison.terms),
        "hasStrips": bool(strips),
    }


def _columns(table: Table | None, carried: list[Field], room: int) -> list[dict[str, Any]]:
    """All that were asked for, and then the table's own as far as there is room."""
    columns = [_column(field.name, field.texts(), is_number=False) for field in carried]
    if table is None:
        return columns
    room -= sum(len(column["cells"]) for column in columns)
    for column, cells in zip(table.columns, table.values.T, strict=True):
        if any(column.name == field.name for field in carried):
            continue
        packed = _column(column.name, cells_as_text(column, cells), column.kind == "numeric")
        room -= len(packed["cells"])
        if room < 0:
            break
        columns.append(packed)
    return columns


def _column(name: Hashable, texts: Sequence[str], is_number: bool) -> dict[str, Any]:
    return {"name": column_name(name), "isNumber": is_number, "cells": _packed(list(texts))}


def _merges(linkage: Floats) -> dict[str, Any]:
    """The whole tree in preorder, where a merge needs only its height and its left part's size."""
    n_rows = len(linkage) + 1
    starts, sizes = walks.node_starts(linkage), walks.node_sizes(linkage)
    preorder = np.lexsort((-sizes[n_rows:], starts[n_rows:]))
    parts = linkage[preorder, :2].astype(np.int64)
    lefts = np.where(starts[parts[:, 0]] < starts[parts[:, 1]], parts[:, 0], parts[:, 1])
    heights = linkage[preorder, walks.HEIGHT].tolist()
    return {
        "leftSizes": sizes[lefts].tolist(),
        "heights": [float(f"{height:.4g}") for height in heights],
    }


def _drawn_cut(tree: Tree, order: Ints, cut: Cut) -> dict[str, Any]:
    """A cut's line, and its labels as runs of rows in the drawn order."""
    in_order = cut.clusters.labels[order]
    starts = np.flatnonzero(np.diff(in_order, prepend=-2))
    if "height" in cut.choices:
        height: float | None = float(cut.choices["height"])
    else:
        of_nodes = node_labels(tree.linkage_matrix, cut.clusters.labels)
        height = cut_height(tree.linkage_matrix, of_nodes)
    return {
        "k": cut.k,
        "starts": starts.tolist(),
        "labels": in_order[starts].tolist(),
        "height": height,
        "caption": message("report_cut_line", "cut into {k:,}", k=cut.k),
        "names": cut.clusters.names,
        "inertNames": [as_inert(name) for name in cut.clusters.names or ()],
        "shown": cut.shown,
    }


def _centres(grid: Ints, labels: Ints, cut: Cut) -> list[list[int]]:
    """The label and the mean place of each described cluster, from the largest down."""
    sums = np.array([np.bincount(labels + 1, axis)[1:] for axis in grid.T]).T
    return [
        [each.cluster, *np.rint(sums[each.cluster] / each.size).astype(int).tolist()]
        for each in sorted(cut.profiles, key=lambda profile: -profile.size)
    ]


def _on_grid(points: Floats) -> Ints:
    """Both axes as whole numbers from 0, on one scale so that distances stay true."""
    shifted = points - points.min(axis=0)
    return np.asarray(np.rint(shifted / (shifted.max() or 1) * _GRID), np.int64)


def _packed(value: object) -> str:
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
