"""The parts of an analysis as they stand in a saved file, and back."""

from typing import Any, get_args

import numpy as np

from dendria._analysis.choices import Choices, parts_of
from dendria._distances.datasets import BitRows, Dataset, SparseRows, StoredDistances, TableRows
from dendria._distances.results import Distances, may_be_euclidean
from dendria._measures.cells import PackedBits
from dendria._measures.scaling import SCALES
from dendria._messages import Message
from dendria._quality.tree_data import measured_part
from dendria._saving.archive import require
from dendria._saving.messages import restored_message, stored_message
from dendria._table import Column, Kind, cell_options_of, table_of_columns
from dendria._table.names import restored_name, stored_name
from dendria._tree.tree import Tree
from dendria._types import Ids

_CELL_OPTIONS = {"decimal", "day_first", "missing_marks", "keep_totals"}
_CUT = ("k", "height", "min_size", "depth", "k_range")


def stored_choices(choices: Choices) -> dict[str, Any]:
    """The settings that are not the tree's, the reasons and the advice."""
    turn = {"scale": choices.get("scale"), "left_out": stored_name(choices.get("left_out", ()))}
    return {
        "turn": turn if "transpose" in choices else None,
        "cut": {name: choices[name] for name in _CUT if name in choices},
        "fixed_min_size": choices.fixed_min_size,
        "describe": [stored_name(name) for name in choices.get("describe", ())],
        "reasons": {name: stored_message(why) for name, why in choices.reasons.items()},
        "advice": [stored_message(sentence) for sentence in choices.advice],
    }


def restored_choices(stored: dict[str, Any], tree: Tree, data: Dataset) -> Choices:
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
    if (turn := stored.get("turn")) is not None:
        require(turn["scale"] is None or turn["scale"] in SCALES)
        known |= {
            "transpose": True,
            "scale": turn["scale"],
            "left_out": restored_name(turn["left_out"]),
        }
    if "k_range" in known:
        known["k_range"] = tuple(known["k_range"])
        require(known["k"] in known["k_range"])
    reasons: dict[str, str] = {
        name: restored_message(why) for name, why in stored["reasons"].items()
    }
    if "weights" in reasons:
        known |= parts_of(known["metric"], measured_part(tree, data).cells().names)
    settings = {name: known[name] for name in reasons}
    advice = _restored_messages(stored["advice"])
    # In format 1, one min_size served every k.
    return Choices(settings, reasons, advice, stored.get("fixed_min_size", known["min_size"]))


def stored_data(data: Dataset) -> dict[str, Any]:
    """The cells. Their row names are the tree's."""
    if (table := data.table) is not None:
        columns = [
            column._replace(name=stored_name(column.name))._asdict() for column in table.columns
        ]
        return {
            "form": "table",
            "values": table.values,
            "columns": columns,
            "has_names": table.has_names,
            "notes": [stored_message(note) for note in table.notes],
            "cell_options": cell_options_of(table),
        }
    if isinstance(data, StoredDistances):
        euclidean = may_be_euclidean(data.public)
        return {"form": "distances", "condensed": data.public.condensed, "euclidean": euclidean}
    if isinstance(data, BitRows):
        return {"form": "bits", "packed": data.bits.packed, "n_bits": data.n_columns}
    assert isinstance(data, SparseRows)
    matrix = data.matrix
    arrays = {"values": matrix.data, "indices": matrix.indices, "starts": matrix.indptr}
    return {"form": "sparse", **arrays, "n_columns": data.n_columns}


def restored_data(stored: dict[str, Any], ids: Ids) -> Dataset:
    """Undo `stored_data`."""
    if stored["form"] == "table":
        columns, values = tuple(map(_restored_column, stored["columns"])), stored["values"]
        require(values.shape == (len(ids), len(columns)) and values.dtype.kind in "biuf")
        for column, cells in zip(columns, values.T, strict=True):
            if column.kind != "numeric":
                require(np.isin(cells[cells == cells], range(len(column.levels))).all())
        options = stored["cell_options"]
        require(options.keys() <= _CELL_OPTIONS)
        table = table_of_columns(
            values, columns, ids, has_names=bool(stored["has_names"]), cell_options=options
        )
        table.notes = _restored_messages(stored["notes"])
        return TableRows(table)
    if stored["form"] == "distances":
        checked = Distances.from_condensed(stored["condensed"], ids)
        return StoredDistances(Distances(checked.condensed, ids, None, bool(stored["euclidean"])))
    if stored["form"] == "bits":
        return BitRows(PackedBits(stored["packed"], stored["n_bits"], ids=ids))
    from scipy.sparse import csr_array  # whoever has sparse rows has SciPy

    arrays = (stored["values"], stored["indices"], stored["starts"])
    matrix = csr_array(arrays, shape=(len(ids), stored["n_columns"]))
    matrix.check_format()
    return SparseRows(matrix)


def _restored_messages(stored: Any) -> tuple[Message, ...]:
    require(isinstance(stored, list))
    return tuple(map(restored_message, stored))


def _restored_column(stored: dict[str, Any]) -> Column:
    require(stored["kind"] in get_args(Kind))
    levels = tuple(map(str, stored["levels"]))
    return Column(restored_name(stored["name"]), stored["kind"], levels, bool(stored["is_date"]))
