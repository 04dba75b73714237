"""The parts of a tree as they stand in a saved file, and back."""

import dataclasses
from collections.abc import Mapping
from typing import Any, get_args

import numpy as np

from dendria._errors import InputError
from dendria._measures.catalogue import Metric, Parametric
from dendria._measures.encoder import Encoder
from dendria._saving.archive import require
from dendria._table.names import restored_name, stored_name
from dendria._tree.importing import linkage_fault
from dendria._tree.linkages import Flexible, Genie, Linkage, entry_of
from dendria._tree.recipe import IMPORTED, Recipe
from dendria._tree.set_aside import checked_rows
from dendria._tree.tree import Tree
from dendria._types import Floats

_WITH_PARAMETERS: dict[str, type[Parametric]] = {
    kind.__name__: kind for kind in get_args(Parametric)
}
_MOST_ROWS = 2**30


def _stored_parameter(name: str, value: Any) -> Any:
    if value is None:
        return None
    if name == "logs":
        return [stored_name(column) for column in ([value] if isinstance(value, str) else value)]
    if isinstance(value, Mapping):
        entries = [
            [stored_name(key), np.array(part, float).tolist()] for key, part in value.items()
        ]
        return {"by_name": entries}
    return np.array(value, float)


def _restored_parameter(stored: Any) -> Any:
    if isinstance(stored, dict):
        return {restored_name(name): part for name, part in stored["by_name"]}
    if isinstance(stored, list):
        return [restored_name(name) for name in stored]
    return None if stored is None else stored.item() if stored.ndim == 0 else stored


def _stored_metric(metric: Metric) -> Any:
    if callable(metric):
        return {"kind": "function"}
    if isinstance(metric, str):
        return metric
    parameters = {name: _stored_parameter(name, value) for name, value in vars(metric).items()}
    return {"kind": type(metric).__name__, **parameters}


def _unsaved_function(first: Floats, second: Floats) -> float:
    raise InputError(
        "function_was_not_saved",
        "This tree was built with a function of your own, which a file cannot hold. "
        "Pass dendria.distances(rows, metric=function) as the data.",
        shell="This tree was built with a function of your own, which a file cannot hold. "
        "Analyse the rows again with a measure that has a name.",
    )


def _restored_metric(stored: Any) -> Metric:
    if isinstance(stored, str):
        return stored
    if stored["kind"] == "function":
        return _unsaved_function
    parameters = {name: _restored_parameter(stored[name]) for name in stored.keys() - {"kind"}}
    return _WITH_PARAMETERS[stored["kind"]](**parameters)


def _restored_rule(stored: Any) -> Linkage:
    if not isinstance(stored, dict):
        return IMPORTED.rule if stored == IMPORTED.rule else entry_of(stored).name
    require(isinstance(stored.get("by_size", True), bool))
    return Genie(**stored) if "threshold" in stored else Flexible(**stored)


def stored_tree(tree: Tree) -> dict[str, Any]:
    """The fields of a tree, for `write_archive`."""
    ids, recipe = tree.ids, tree.recipe
    rule, encoder = recipe.rule, recipe.encoder
    return {
        "linkage_matrix": tree.linkage_matrix,
        "first_tie": tree.first_tie,
        "ids": None if ids == range(len(ids)) else [stored_name(name) for name in ids],
        "rule": rule if isinstance(rule, str) else dataclasses.asdict(rule),
        "measure": recipe.measure,
        "encoder": encoder
        and {
            "metric": _stored_metric(encoder.metric),
            "scale": encoder.scale,
            "missing": encoder.missing,
        },
        "row_weights": recipe.row_weights,
        "n_rows": len(ids),
        "max_height": recipe.max_height,
        "is_linked": recipe.is_linked,
        "set_aside": np.array(recipe.set_aside, np.int64),
        "unmeasured": [stored_name(name) for name in recipe.unmeasured],
    }


def restored_tree(stored: dict[str, Any]) -> Tree:
    """Undo `stored_tree`. Compiled code trusts a linkage matrix, so all of it is checked."""
    linkage, weights, encoder = stored["linkage_matrix"], stored["row_weights"], stored["encoder"]
    n_merges, max_height = len(linkage), stored.get("max_height")
    n_rows = stored.get("n_rows", n_merges + 1)
    require(linkage.dtype == np.float64 and linkage.shape == (n_merges, 4))
    require(n_merges < n_rows <= _MOST_ROWS and (max_height is None or max_height >= 0))
    require(linkage_fault(linkage, n_rows) is None)

    ids = range(n_rows) if stored["ids"] is None else tuple(map(restored_name, stored["ids"]))
    require(len(ids) == n_rows)
    require(weights is None or (weights.shape == (n_rows,) and weights.dtype == np.float64))
    set_aside = checked_rows(stored.get("set_aside", ()), n_rows)
    require(not np.isin(linkage[: n_rows - len(set_aside) - 1, :2], set_aside).any())
    if encoder is not None:
        encoder = Encoder(_restored_metric(encoder["metric"]), encoder["scale"], encoder["missing"])
    recipe = Recipe(
        _restored_rule(stored["rule"]),
        str(stored["measure"]),
        encoder,
        weights,
        max_height,
        is_linked=bool(stored.get("is_linked")),
        set_aside=set_aside,
        unmeasured=tuple(map(restored_name, stored.get("unmeasured", ()))),
    )
    first_tie = stored.get("first_tie")
    return Tree(linkage, ids, recipe, None if first_tie is None else float(first_tie))
