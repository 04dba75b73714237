"""The data that the scripts read, compressed so that 100,000 rows still fit in an email."""

import base64
import gzip
import json
from typing import Any

import numpy as np

from dendria._analysis.result import Analysis
from dendria._distances.datasets import dataset_of
from dendria._export.tables import as_inert
from dendria._messages import message
from dendria._report.columns import cells_as_text, measured_columns
from dendria._report.cuts import Cut
from dendria._report.wording import column_name, script_words
from dendria._text.palette import cluster_colour
from dendria._tree.layout import Layout, cut_height, node_labels
from dendria._tree.tree import Tree
from dendria._types import Floats, Ints

_MOST_BYTES = 8_000_000  # the rest of the page stays well under 2 MB
_MOST_COLUMNS = 30
_MOST_TIPS = 161  # so that the drawn tree does not grow with the rows
_GRID = 4000  # steps across the scatter, which is more than any screen has pixels for it


def payload_of(analysis: Analysis, cuts: list[Cut], points: Floats, placed: Ints) -> dict[str, Any]:
    """The packed core, and as many packed columns as fit. Rows are all in the input's order."""
    tree = analysis.tree
    names = [str(name) for name in tree.ids]
    places = np.full((2, len(tree)), None)  # a row that was set aside is nowhere on the map
    places[:, placed] = _on_grid(points)
    x, y = places.tolist()
    unlabelled = node_labels(tree.linkage_matrix, None)
    layout = Layout.of(tree.linkage_matrix, unlabelled, min(len(tree), _MOST_TIPS), to_scale=True)
    core = {
        "words": script_words(),
        "names": names,
        "inertNames": {
            row: as_inert(name) for row, name in enumerate(names) if as_inert(name) != name
        },
        "order": tree.order.tolist(),
        "x": x,
        "y": y,
        "branches": _branches(layout),
        "cuts": [_drawn_cut(tree, layout, cut) for cut in cuts],
        "colours": [cluster_colour(label) for label in range(-1, cuts[-1].k)],
    }
    payload: dict[str, Any] = {"core": _packed(core), "columns": []}
    room = _MOST_BYTES - len(payload["core"])
    for column, cells in measured_columns(dataset_of(analysis.data), _MOST_COLUMNS):
        packed = _packed(cells_as_text(column, cells))
        room -= len(packed)
        if room < 0:
            break
        heading = {"name": column_name(column.name), "isNumber": column.kind == "numeric"}
        payload["columns"].append(heading | {"cells": packed})
    return payload


def _branches(layout: Layout) -> list[dict[str, Any]]:
    """The tips, which may hold many rows, and then the merges."""
    places = (layout.places + 0.5).tolist()  # the script counts from the left edge
    children = [[]] * layout.n_tips + layout.children.tolist()
    facts = zip(places, layout.heights.tolist(), layout.sizes.tolist(), children, strict=True)
    return [dict(zip(("place", "height", "size", "children"), each, strict=True)) for each in facts]


def _drawn_cut(tree: Tree, layout: Layout, cut: Cut) -> dict[str, Any]:
    """A cut's line, and its labels: of the branches, and of the rows as runs in the drawn order."""
    of_nodes = node_labels(tree.linkage_matrix, cut.clusters.labels)
    in_order = cut.clusters.labels[tree.order]
    starts = np.flatnonzero(np.diff(in_order, prepend=-2))
    if "height" in cut.choices:
        height: float | None = float(cut.choices["height"])
    else:
        height = cut_height(tree.linkage_matrix, of_nodes)
    return {
        "k": cut.k,
        "starts": starts.tolist(),
        "labels": in_order[starts].tolist(),
        "branchLabels": of_nodes[layout.nodes].tolist(),
        "height": height,
        "caption": message("report_cut_line", "cut into {k:,}", k=cut.k),
        "names": cut.clusters.names,
        "inertNames": [as_inert(name) for name in cut.clusters.names or ()],
        "described": [profile.cluster for profile in cut.profiles],
    }


def _on_grid(points: Floats) -> list[list[int]]:
    """Each axis as whole numbers from 0, both on one scale so that distances stay true."""
    shifted = points - points.min(axis=0)
    return [axis.tolist() for axis in np.rint(shifted / (shifted.max() or 1) * _GRID).astype(int).T]


def _packed(value: object) -> str:
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
