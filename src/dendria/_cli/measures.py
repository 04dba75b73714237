"""``dendria measures``: the catalogue."""

import json
import math
from typing import TYPE_CHECKING, Annotated

import typer

from dendria._cli.console import show, show_table

if TYPE_CHECKING:
    from dendria._measures.measure import Measure


def measures(
    name: Annotated[str | None, typer.Argument(help="Show all about this one.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
) -> None:
    """List the measures of distance and similarity."""
    from dendria._measures.catalogue import CATALOGUE, find_measure

    chosen = list(CATALOGUE.values()) if name is None else [find_measure(name)]
    if as_json:
        show(json.dumps([_facts(measure) for measure in chosen]))
    elif name is None:
        show_table(
            ("Name", "Chinese", "Takes", "Distance", "Range"),
            [(m.name, m.term, m.takes, m.formula, _range(m)) for m in chosen],
        )
        show("\nThere is also minkowski, with --p. 'dendria measures NAME' tells more about one.")
    else:
        for key, fact in (_facts(chosen[0]) | {"range": _range(chosen[0])}).items():
            if fact:
                show(f"{key}: {', '.join(fact) if isinstance(fact, list) else fact}")


def _facts(measure: "Measure") -> dict[str, object]:
    return {
        "name": measure.name,
        "aliases": list(measure.aliases),
        "term": measure.term,
        "takes": measure.takes,
        "formula": measure.formula,
        "range": [None if math.isinf(end) else end for end in measure.range],
        "axioms": sorted(measure.axioms),
        "similarity": measure.similarity,
        "note": measure.note,
    }


def _range(measure: "Measure") -> str:
    return " to ".join(f"{end:.3g}".replace("inf", "∞") for end in measure.range)
