"""A tree as Newick text."""

import math
import re
import warnings
from typing import Any

import numpy as np

from dendria._errors import DendriaWarning, InputError
from dendria._measures.cells import as_numbers
from dendria._tree.walks import HEIGHT
from dendria._types import Floats, Ids

# An underscore outside quotes would be read as a space.
_PLAIN = re.compile(r"[A-Za-z0-9.+-]+")


def _label(name: object) -> str:
    text = str(name)
    return text if _PLAIN.fullmatch(text) else "'" + text.replace("'", "''") + "'"


def support_values(support: Any, n_merges: int) -> Floats | None:
    """A number for each merge, or None if no branch is to be labelled."""
    if support is None:
        return None
    if hasattr(support, "support"):  # a Stability
        warning = DendriaWarning(
            "stability_is_no_support",
            "The branches are left unlabelled. Readers take such labels for bootstrap values, and "
            "the shares from dn.stability are not: they can be 100% on noise. Leave out support=, "
            "and report the result's clusters.",
        )
        warnings.warn(warning, stacklevel=3)
        return None
    values = as_numbers(support, "support")
    if values.shape != (n_merges,):
        raise InputError(
            "support_count",
            "support needs one number for each of {count:,} merges, "
            "in the order of the linkage matrix.",
            count=n_merges,
        )
    return values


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
