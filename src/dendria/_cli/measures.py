"""``dendria measures``: the catalogue."""

import json
import math
from typing import TYPE_CHECKING, Annotated

import typer

from dendria._cli.console import SETTING, show, show_table
from dendria._cli.wiring import described
from dendria._messages import Listing, Message, in_words, message

if TYPE_CHECKING:
    from dendria._measures.measure import Measure


_HEADINGS = (
    message("measures_name", "Name"),
    message("measures_term", "Chinese"),
    message("measures_takes", "Takes"),
    message("measures_formula", "Distance"),
    message("measures_range", "Range"),
)
_FACTS = {
    "name": message("fact_name", "name"),
    "aliases": message("fact_aliases", "aliases"),
    "term": message("fact_term", "term"),
    "takes": message("fact_takes", "takes"),
    "formula": message("fact_formula", "formula"),
    "range": message("fact_range", "range"),
    "axioms": message("fact_axioms", "axioms"),
    "similarity": message("fact_similarity", "similarity"),
    "note": message("fact_note", "note"),
}
_CELLS = {
    "numbers": message("takes_numbers", "numbers"),
    "amounts": message("takes_amounts", "amounts"),
    "yes/no": message("takes_yes_no", "yes/no"),
    "mixed": message("takes_mixed", "mixed"),
    "positive": message("takes_positive", "positive amounts"),
    "places": message("takes_places", "places"),
    "text": message("takes_text", "text"),
}
_AXIOMS = {
    "euclidean": message("axiom_euclidean", "euclidean"),
    "identity": message("axiom_identity", "identity"),
    "triangle": message("axiom_triangle", "triangle"),
}


@described(message("help_measures", "List the measures of distance and similarity."))
def measures(
    name: Annotated[
        str | None, typer.Argument(help=message("help_measure_name", "Show all about this one."))
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help=message("help_measures_json", "Print a JSON list."))
    ] = False,
) -> None:
    """Run ``dendria measures``."""
    from dendria._measures.catalogue import CATALOGUE, find_measure

    chosen = list(CATALOGUE.values()) if name is None else [find_measure(name)]
    if as_json:
        show(json.dumps([_facts(measure) for measure in chosen]))
    elif name is None:
        show_table(
            _HEADINGS, [(m.name, m.term, _CELLS[m.takes], m.formula, _range(m)) for m in chosen]
        )
        show()
        show(
            message(
                "measures_more",
                "There is also minkowski, with --p. 'dendria measures NAME' tells more about one.",
            )
        )
    else:
        (measure,) = chosen
        facts = _facts(measure) | {
            "takes": _CELLS[measure.takes],
            "range": _range(measure),
            "axioms": [_AXIOMS[axiom] for axiom in sorted(measure.axioms)],
        }
        for key, fact in facts.items():
            if fact:
                value = Listing.of(fact) if isinstance(fact, list) else fact
                show(SETTING(name=_FACTS[key], value=value))


def _facts(measure: "Measure") -> dict[str, object]:
    return {
        "name": measure.name,
        "aliases": list(measure.aliases),
        "term": measure.term,
        "takes": measure.takes,
        "formula": in_words(measure.formula, "shell"),
        "range": [None if math.isinf(end) else end for end in measure.range],
        "axioms": sorted(measure.axioms),
        "similarity": in_words(measure.similarity, "shell"),
        "note": in_words(measure.note, "shell"),
    }


def _range(measure: "Measure") -> Message:
    low, high = (f"{end:.3g}".replace("inf", "∞") for end in measure.range)
    return message("measures_from_to", "{low} to {high}", low=low, high=high)
