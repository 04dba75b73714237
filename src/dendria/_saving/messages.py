"""Messages as they stand in a saved file, and back: a code and its values, never a wording."""

import math
import numbers
from typing import Any

# Importing these declares the lasting wordings, which a file may hold before anything used them.
import dendria._analysis.advice
import dendria._analysis.planning.plan
import dendria._analysis.planning.turning
import dendria._analysis.reasons
import dendria._quality.choosing.k_choice
import dendria._table.notes  # noqa: F401
from dendria._messages import LASTING, Argument, Listing, Message, verbatim
from dendria._saving.archive import require
from dendria._table.names import restored_name, stored_name

_DEEPEST = 12
"""How far a file may nest values. Each level could double the length of the text."""


def stored_message(text: str) -> dict[str, Any]:
    """A message as JSON. Text with no lasting code, such as a user's own note, keeps its words."""
    if not (isinstance(text, Message) and text.code in LASTING):
        text = verbatim(str(text))
    values = {name: _stored_value(value) for name, value in text.values.items()}
    return {"code": text.code, "values": values}


def restored_message(stored: Any, depth: int = 0) -> Message:
    """Undo `stored_message`. Formats 1 and 2 hold plain text."""
    if isinstance(stored, str):
        return verbatim(stored)
    wording = LASTING[stored["code"]]
    values = {name: _restored_value(value, depth + 1) for name, value in stored["values"].items()}
    require(wording.plural is None or isinstance(values["count"], int))
    restored = Message(wording, values)
    restored.words("shell")  # a value that only the command needs must not fail later
    return restored


def _stored_value(value: Any) -> Any:
    if isinstance(value, Message):
        return stored_message(value)
    if isinstance(value, Argument):
        return {"argument": value.name, "value": _stored_value(value.value), "flag": value.flag}
    if isinstance(value, Listing):
        items = [_stored_value(item) for item in value.items]
        return {"items": items, "n_more": value.n_more, "quoted": value.quoted}
    if isinstance(value, numbers.Real) and (value != value or abs(value) == math.inf):
        return {"float": str(float(value))}  # JSON has no such numbers
    return stored_name(value)


def _restored_value(stored: Any, depth: int) -> Any:
    require(depth <= _DEEPEST)
    match stored:
        case {"code": _}:
            return restored_message(stored, depth)
        case {"argument": str(name), "value": value, "flag": str() | None as flag}:
            return Argument(name, _restored_value(value, depth + 1), flag)
        case {"items": list(items), "n_more": int(n_more), "quoted": bool(quoted)} if n_more >= 0:
            restored = tuple(_restored_value(item, depth + 1) for item in items)
            return Listing(restored, n_more, quoted)
        case {"float": "nan" | "inf" | "-inf" as number}:
            return float(number)
    require(isinstance(stored, str | int | float | list | None))
    return restored_name(stored)
