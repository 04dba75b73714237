"""``dendria cluster``: from a file to clusters."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import dendria as dn
from dendria._cli.choices import Choices, Linking, Measuring, described, measure_arguments
from dendria._cli.console import show, show_table, tell
from dendria._cli.reading import Reading
from dendria._cli.writing import as_inert, check_destination, write_csv
from dendria._errors import InputError

if TYPE_CHECKING:
    from dendria import Clusters, Table, Tree

_MOST_SHOWN = 40
_MOST_NAMED = 8


def cluster(
    reading: Reading,
    measuring: Measuring,
    linking: Linking,
    k: Annotated[int | None, typer.Option("--k", "-k", help="The number of clusters.")] = None,
    height: Annotated[float | None, typer.Option(help="Or the height of the cut.")] = None,
    min_size: Annotated[int, typer.Option(help="Label rows of smaller clusters -1.")] = 1,
    out: Annotated[
        Path | None, typer.Option(help="Write the input as CSV, with a cluster column added.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Group the rows of a table, or of a distance matrix, into clusters."""
    if (k is None) == (height is None):
        raise InputError("Say where to cut the tree, with either --k 4 or --height 1.5.")
    method = linking.choose()
    if out is not None:
        check_destination(out, reading.source)
    table = reading.read(verbatim=out is not None)
    choices = measuring.choose(table) | method
    clusters = _build_tree(table, choices).cut(k=k, height=height, min_size=min_size)
    if not clusters.unique:
        tell("Warning: a tie in height decided this cut, so other clusters are just as good.")

    if out is not None:
        # Whoever saved the input with semicolons has a spreadsheet that expects them.
        separator = ";" if table.sheet.separator == ";" else ","
        write_csv(_labelled_rows(table, clusters.labels.tolist()), out, separator)
        tell(f"Wrote {out}.")
    if as_json:
        show(json.dumps(_summary(table, choices, clusters)))
    else:
        _show_result(table, choices, clusters)


def _build_tree(table: "Table", choices: Choices) -> "Tree":
    values: dict[str, Any] = {name: choice.value for name, choice in choices.items()}
    measure = measure_arguments(choices)
    if values["method"] == "diana":
        return dn.diana(table, split=values["split"], **measure)
    linkage = dn.Flexible(values["beta"]) if "beta" in values else values["linkage"]
    return dn.agnes(table, linkage=linkage, **measure)


def _labelled_rows(table: "Table", labels: Sequence[int]) -> Iterator[list[object]]:
    rows: Iterator[Sequence[str]]
    if table.holds_distances:
        names, rows = ["id"], ([str(name)] for name in table.ids)
    else:
        names, rows = [str(field.name) for field in table.sheet.fields], table.sheet.rows()
    headings = itertools.chain(["cluster"], (f"cluster_{copy}" for copy in itertools.count(2)))
    yield [*map(as_inert, names), next(heading for heading in headings if heading not in names)]
    for cells, label in zip(rows, labels, strict=True):
        yield [*map(as_inert, cells), label]


def _summary(table: "Table", choices: Choices, clusters: "Clusters") -> dict[str, object]:
    measured = () if table.holds_distances else table.columns
    return {
        "ids": list(table.ids),
        "labels": clusters.labels.tolist(),
        "k": clusters.k,
        "sizes": [int(size) for size in clusters.sizes],
        "unique": clusters.unique,
        "choices": {
            **{name: choice.value for name, choice in choices.items()},
            "reasons": {name: choice.reason for name, choice in choices.items()},
        },
        "columns": [column._asdict() for column in measured],
        "notes": table.notes,
    }


def _show_result(table: "Table", choices: Choices, clusters: "Clusters") -> None:
    show(f"rows: {len(table)}")
    if not table.holds_distances:
        for kind in dict.fromkeys(table.kinds):
            names = [column.name for column in table.columns if column.kind == kind]
            show(f"{kind} columns: {_first_few(names)}")
    for line in described(choices):
        show(line)
    show()

    members = defaultdict(list)
    for name, label in zip(table.ids, clusters.labels.tolist(), strict=True):
        members[label].append(name)
    rows = [(label, len(names), _first_few(names)) for label, names in sorted(members.items())]
    show_table(("Cluster", "Size", "Members"), rows[:_MOST_SHOWN])
    if len(rows) > _MOST_SHOWN:
        show(f"and {len(rows) - _MOST_SHOWN} more clusters. --out and --json give them all.")


def _first_few(names: Sequence[object]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(map(str, names[:_MOST_NAMED])) + more
