"""The parts of an analysis as they stand in a saved file, and back."""

from typing import Any, get_args

import numpy as np

from dendria._analysis.choices import Choices, parts_of
from dendria._distances.results import Distances
from dendria._measures.cells import PackedBits
from dendria._messages import Message
from dendria._quality.tree_data import measured_part
from dendria._saving.archive import require
from dendria._saving.messages import restored_message, stored_message
from dendria._table import Column, Kind, Table
from dendria._table.names import restored_name, stored_name
from dendria._tree.tree import Tree
from dendria._types import Data, Ids

_CELL_OPTIONS = {"decimal", "day_first", "missing_marks", "keep_totals"}
_CUT = ("k", "height", "min_size")


def stored_choices(choices: Choices) -> dict[str, Any]:
    """The cut, the reasons, the advice and the describing columns. The rest is the tree's."""
    return {
        "cut": {name: choices[name] for name in _CUT if name in choices},
        "fixed_min_size": choices.fixed_min_size,
        "describe": [stored_name(name) for name in choices.get("describe", ())],
        "reasons": {name: stored_message(why) for name, why in choices.reasons.items()},
        "advice": [stored_message(sentence) for sentence in choices.advice],
    }


def restored_choices(stored: dict[str, Any], tree: Tree, data: Data) -> Choices:
    """Undo `stored_choices`."""
    recipe = tree.recipe
    describe = tuple(map(restored_name, stored.get("describe", ())))
    known = {
        **(vars(recipe.encoder) if recipe.encoder else {}),
        "method": "diana" if recipe.is_divisive else "agnes",
        "split" if recipe.is_divisive else "linkage": recipe.rule,
        "max_height": recipe.max_height,
        "set_aside": recipe.set_aside,
        "describe": describe,
        "constant": tuple(name for name in recipe.unmeasured if name not in describe),
        **stored["cut"],
    }
    reasons: dict[str, str] = {
        name: restored_message(why) for name, why in stored["reasons"].items()
    }
    if "weights" in reasons:
        known |= parts_of(known["metric"], measured_part(tree, data).names)
    settings = {name: known[name] for name in reasons}
    advice = _restored_messages(stored["advice"])
    # In format 1, one min_size served every k.
    return Choices(settings, reasons, advice, stored.get("fixed_min_size", known["min_size"]))


def stored_data(data: Data) -> dict[str, Any]:
    """The cells. Their row names are the tree's."""
    if isinstance(data, Table):
        columns = [
            column._replace(name=stored_name(column.name))._asdict() for column in data.columns
        ]
        return {
            "form": "table",
            "values": data.values,
            "columns": columns,
            "has_names": data.has_names,
            "notes": [stored_message(note) for note in data.notes],
            "cell_options": dict(data.cell_options),
        }
    if isinstance(data, Distances):
        return {"form": "distances", "condensed": data.condensed, "euclidean": data._euclidean}
    if isinstance(data, PackedBits):
        return {"form": "bits", "packed": data.packed, "n_bits": data.n_bits}
    arrays = {"values": data.data, "indices": data.indices, "starts": data.indptr}
    return {"form": "sparse", **arrays, "n_columns": data.shape[1]}


def restored_data(stored: dict[str, Any], ids: Ids) -> Data:
    """Undo `stored_data`."""
    if stored["form"] == "table":
        columns, values = tuple(map(_restored_column, stored["columns"])), stored["values"]
        require(values.shape == (len(ids), len(columns)) and values.dtype.kind in "biuf")
        for column, cells in zip(columns, values.T, strict=True):
            if column.kind != "numeric":
                require(np.isin(cells[cells == cells], range(len(column.levels))).all())
        table = Table.of_columns(values, columns, ids, has_names=bool(stored["has_names"]))
        table.notes = _restored_messages(stored["notes"])
        table.cell_options = stored["cell_options"]
        require(table.cell_options.keys() <= _CELL_OPTIONS)
        return table
    if stored["form"] == "distances":
        checked = Distances.from_condensed(stored["condensed"], ids)
        return Distances(checked.condensed, ids, None, bool(stored["euclidean"]))
    if stored["form"] == "bits":
        return PackedBits(stored["packed"], stored["n_bits"], ids=ids)
    from scipy.sparse import csr_array  # whoever has sparse rows has SciPy

    arrays = (stored["values"], stored["indices"], stored["starts"])
    matrix = csr_array(arrays, shape=(len(ids), stored["n_columns"]))
    matrix.check_format()
    return matrix


def _restored_messages(stored: Any) -> tuple[Message, ...]:
    require(isinstance(stored, list))
    return tuple(map(restored_message, stored))


def _restored_column(stored: dict[str, Any]) -> Column:
    require(stored["kind"] in get_args(Kind))
    levels = tuple(map(str, stored["levels"]))
    return Column(restored_name(stored["name"]), stored["kind"], levels, bool(stored["is_date"]))
