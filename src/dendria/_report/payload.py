"""The data that the scripts read, compressed so that 100,000 rows still fit in an email."""

import base64
import gzip
import json
from typing import Any

import numpy as np

from dendria._analysis.result import Analysis
from dendria._export.inert import as_inert
from dendria._report.columns import cells_as_text, measured_columns
from dendria._report.cuts import Cut
from dendria._report.outline import cut_outline, top_branches
from dendria._report.wording import column_name
from dendria._text.palette import cluster_colour
from dendria._types import Floats, Ints

_MOST_BYTES = 8_000_000  # the rest of the page stays well under 2 MB
_MOST_COLUMNS = 30
_GRID = 4000  # steps across the scatter, which is more than any screen has pixels for it


def payload_of(analysis: Analysis, cuts: list[Cut], points: Floats, placed: Ints) -> dict[str, Any]:
    """The packed core, and as many packed columns as fit. Rows are all in the input's order."""
    tree = analysis.tree
    names = [str(name) for name in tree.ids]
    places = np.full((2, len(tree)), None)  # a row that was set aside is nowhere on the map
    places[:, placed] = _on_grid(points)
    x, y = places.tolist()
    core = {
        "names": names,
        "inertNames": {
            row: as_inert(name) for row, name in enumerate(names) if as_inert(name) != name
        },
        "order": tree.order.tolist(),
        "x": x,
        "y": y,
        "branches": top_branches(tree),
        "cuts": [cut_outline(tree, cut) for cut in cuts],
        "colours": [cluster_colour(label) for label in range(-1, cuts[-1].k)],
    }
    payload: dict[str, Any] = {"core": _packed(core), "columns": []}
    room = _MOST_BYTES - len(payload["core"])
    for column, cells in measured_columns(analysis.data, _MOST_COLUMNS):
        packed = _packed(cells_as_text(column, cells))
        room -= len(packed)
        if room < 0:
            break
        heading = {"name": column_name(column.name), "isNumber": column.kind == "numeric"}
        payload["columns"].append(heading | {"cells": packed})
    return payload


def _on_grid(points: Floats) -> list[list[int]]:
    """Each axis as whole numbers from 0, both on one scale so that distances stay true."""
    shifted = points - points.min(axis=0)
    return [axis.tolist() for axis in np.rint(shifted / (shifted.max() or 1) * _GRID).astype(int).T]


def _packed(value: object) -> str:
    text = json.dumps(value, separators=(",", ":"), allow_nan=False)
    return base64.b64encode(gzip.compress(text.encode(), 6, mtime=0)).decode()
