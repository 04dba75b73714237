"""A tree as Newick text."""

import math
import re

import numpy as np

from dendria._tree.walks import HEIGHT
from dendria._types import Floats, Ids

# An underscore outside quotes would be read as a space.
_PLAIN = re.compile(r"[A-Za-z0-9.+-]+")


def _label(name: object) -> str:
    text = str(name)
    return text if _PLAIN.fullmatch(text) else "'" + text.replace("'", "''") + "'"


def newick(linkage: Floats, ids: Ids, support: Floats | None) -> str:
    """Branches are half the difference in height, so a path is the cophenetic distance."""
    n_rows = len(ids)
    children = linkage[:, :2].astype(np.int64).tolist()
    heights = [0.0] * n_rows + linkage[:, HEIGHT].tolist()
    parts: list[str] = []
    # What is still to write, last first: nodes to open, and text that is ready.
    pending: list[int | str] = [";", len(heights) - 1]
    while pending:
        node = pending.pop()
        if isinstance(node, str):
            parts.append(node)
        elif node < n_rows:
            parts.append(_label(ids[node]))
        else:
            left, right = children[node - n_rows]
            lengths = [(heights[node] - heights[child]) / 2 for child in (left, right)]
            value = math.nan if support is None else support[node - n_rows]
            note = "" if math.isnan(value) else f"{value:.6g}"
            pending += [f":{lengths[1]!r}){note}", right, f":{lengths[0]!r},", left, "("]
    return "".join(parts)
