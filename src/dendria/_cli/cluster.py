"""``dendria cluster``: from a file to clusters."""

import json
import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import dendria as dn
from dendria._cli.choices import Linking, Measuring
from dendria._cli.console import as_flags, show, show_table, tell
from dendria._cli.reading import Reading
from dendria._cli.writing import (
    check_destination,
    check_room,
    check_table_destination,
    write_labelled,
)
from dendria._errors import InputError

if TYPE_CHECKING:
    from dendria import Analysis, Table

_ENDINGS = {"--plot": (".png", ".svg", ".pdf"), "--report": (".html", ".htm")}
_MANY_ROWS = 5000  # from here on, stopping at the height saves time
_MOST_SHOWN = 40
_MOST_NAMED = 8


def cluster(
    reading: Reading,
    measuring: Measuring,
    linking: Linking,
    k: Annotated[int | None, typer.Option("--k", "-k", help="The number of clusters.")] = None,
    height: Annotated[float | None, typer.Option(help="Or the height of the cut.")] = None,
    min_size: Annotated[int | None, typer.Option(help="Label rows of smaller clusters -1.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="Write the input and its clusters as .csv or .xlsx.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(help="Save the analysis, with its data, for 'dendria assign'.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw the clusters as PNG, SVG or PDF.")] = None,
    report: Annotated[Path | None, typer.Option(help="Write a report as one HTML file.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Group the rows of a table, or of a distance matrix, into clusters.

    Whatever you leave open is chosen from the data, and explained.
    """
    options = measuring.arguments() | linking.arguments()
    if min_size is not None:
        options["min_size"] = min_size
    if out is not None:
        check_table_destination(out, reading.source, xlsx=True)
    _check_other_outputs({"--save": save, "--plot": plot, "--report": report}, reading.source, out)
    table = reading.read(verbatim=out is not None)
    check_room(table, out)
    whole_tree = len(table) < _MANY_ROWS or plot is not None or report is not None
    analysis = dn.analyze(table, k=k, height=height, whole_tree=whole_tree, **options)
    if not analysis.clusters.unique:
        tell("Warning: a tie in height decided this cut, so other clusters are just as good.")

    if out is not None:
        write_labelled(table, analysis.clusters.labels.tolist(), out)
        tell(f"Wrote {out}.")
    if save is not None:
        analysis.save(save)
        tell(f"Wrote {save}. It holds the row names and every measured cell.")
    if plot is not None:
        dn.plot.save_overview(analysis, plot)
        tell(f"Wrote {plot}.")
    if report is not None:
        analysis.report(report)
        tell(f"Wrote {report}.")
    if as_json:
        show(json.dumps(_summary(table, analysis)))
    else:
        _show_choices(table, analysis)
        _show_clusters(analysis)


def _check_other_outputs(outputs: dict[str, Path | None], *taken: str | Path | None) -> None:
    for flag, path in outputs.items():
        if path is not None:
            if flag in _ENDINGS and path.suffix.lower() not in _ENDINGS[flag]:
                raise InputError(f"{flag} needs a name ending in {' or '.join(_ENDINGS[flag])}.")
            check_destination(flag, path, *taken)
            taken += (path,)


def _summary(table: "Table", analysis: "Analysis") -> dict[str, object]:
    from dendria._analysis.choices import shown

    clusters, choices, quality = analysis.clusters, analysis.choices, analysis.quality
    plain = str | int | float | None
    scores: Any = quality and {
        "silhouette": quality.mean_silhouette,
        "calinski_harabasz": quality.calinski_harabasz,
        "dunn": quality.dunn,
        "rows_scored": len(quality.ids),
    }
    return {
        "ids": list(table.ids),
        "labels": clusters.labels.tolist(),
        "k": clusters.k,
        "sizes": clusters.sizes.tolist(),
        "unique": clusters.unique,
        "choices": {
            **{name: v if isinstance(v, plain) else shown(v) for name, v in choices.items()},
            "reasons": choices.reasons,
            "call": choices.call,
        },
        "advice": choices.advice,
        "quality": scores and {name: None if math.isinf(v) else v for name, v in scores.items()},
        "profile": [
            profile._asdict() | {"traits": [trait._asdict() for trait in profile.traits]}
            for profile in analysis.profile()
        ],
        "columns": [] if table.holds_distances else [column._asdict() for column in table.columns],
        "notes": table.notes,
    }


def _show_choices(table: "Table", analysis: "Analysis") -> None:
    show(f"rows: {len(table)}")
    if table.holds_distances:
        show("metric: none (the file holds distances)")
    else:
        for kind in dict.fromkeys(table.kinds):
            names = [column.name for column in table.columns if column.kind == kind]
            show(f"{kind} columns: {_first_few(names)}")
    for line in repr(analysis.choices).splitlines():
        show(line)
    show(f"in Python: {analysis.choices.call}")
    for sentence in analysis.choices.advice:
        show(f"Note: {as_flags(sentence)}")
    show()


def _show_clusters(analysis: "Analysis") -> None:
    clusters, quality = analysis.clusters, analysis.quality
    members = defaultdict(list)
    for name, label in zip(clusters.ids, clusters.labels.tolist(), strict=True):
        members[label].append(name)
    rows = [
        (number, size, typical, [trait.text for trait in traits], _first_few(members[number]))
        for number, size, typical, traits in analysis.profile()[:_MOST_SHOWN]
    ]
    show_table(("Cluster", "Size", "Typical row", "Set apart by", "Members"), rows)
    if clusters.k > _MOST_SHOWN:
        show(f"and {clusters.k - _MOST_SHOWN} more clusters. --out and --json give them all.")
    if members[-1]:
        show(f"\nIn no cluster, labelled -1: {_first_few(members[-1])}")
    if quality is not None:
        sample = f", on a sample of {len(quality.ids):,} rows" * (len(quality.ids) < len(clusters))
        show(f"\nMean silhouette {quality.mean_silhouette:.2f}{sample} (1 is best, 0 is overlap).")


def _first_few(names: Sequence[object]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(map(str, names[:_MOST_NAMED])) + more
