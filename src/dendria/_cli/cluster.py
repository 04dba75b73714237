"""``dendria cluster``: from a file to clusters."""

import contextlib
import dataclasses
import json
from pathlib import Path
from typing import Annotated, Any

import typer

import dendria as dn
from dendria._cli.choices import Linking, Measuring
from dendria._cli.console import as_flags, show, tell
from dendria._cli.destinations import check_destination, check_table_destination
from dendria._cli.reading import Reading
from dendria._errors import InputError
from dendria._export.tables import check_room, write_labelled

_ENDINGS = {"--plot": (".png", ".svg", ".pdf"), "--report": (".html", ".htm")}
_MANY_ROWS = 5000  # from here on, stopping at the height saves time


def cluster(
    reading: Reading,
    measuring: Measuring,
    linking: Linking,
    k: Annotated[int | None, typer.Option("--k", "-k", help="The number of clusters.")] = None,
    height: Annotated[
        float | None, typer.Option("--height", "--threshold", help="Or the height of the cut.")
    ] = None,
    min_size: Annotated[int | None, typer.Option(help="Label rows of smaller clusters -1.")] = None,
    describe: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Profile the clusters by it, but do not measure it."),
    ] = None,
    weight: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=W", help="Its weight, where a typical column has 1."),
    ] = None,
    log: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Take its logarithm.")
    ] = None,
    no_log: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="Do not take its logarithm.")
    ] = None,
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

    Whatever you leave open is chosen from the data, and explained. The options that name a
    COLUMN may be repeated.
    """
    options = measuring.arguments() | linking.arguments()
    if min_size is not None:
        options["min_size"] = min_size
    options["weights"] = dict(map(_named_weight, weight or ()))
    options["logs"] = dict.fromkeys(log or (), True) | dict.fromkeys(no_log or (), False)
    if reading.columns:  # these are measured whatever their headings, and no others are read
        options["describe"] = describe or []
        reading = dataclasses.replace(reading, columns=[*reading.columns, *options["describe"]])
    elif describe:
        options["describe"] = describe
    if out is not None:
        check_table_destination(out, reading.source, xlsx=True)
    _check_other_outputs({"--save": save, "--plot": plot, "--report": report}, reading.source, out)
    table = reading.read(verbatim=out is not None)
    check_room(table, out)
    whole_tree = len(table) < _MANY_ROWS or plot is not None or report is not None
    analysis = dn.analyze(table, k=k, height=height, whole_tree=whole_tree, **options)
    if isinstance(analysis.data, dn.Table):
        for note in analysis.data.notes[len(table.notes) :]:
            tell(as_flags(note))
    if not analysis.clusters.unique:
        tell("Warning: a tie in height decided this cut, so other clusters are just as good.")

    if out is not None:
        details: dict[str, list[Any]] = {}
        if analysis.tree.recipe.set_aside:
            reasons = analysis.unplaced
            details["reason"] = [reasons.get(row, "") for row in range(len(table))]
        write_labelled(table, analysis.clusters.labels.tolist(), out, details)
        tell(f"Wrote {out}.")
    if save is not None:
        analysis.save(save)
        tell(f"Wrote {save}. It holds the row names and every measured or describing cell.")
    if plot is not None:
        dn.plot.save_overview(analysis, plot)
        tell(f"Wrote {plot}.")
    if report is not None:
        analysis.report(report)
        tell(f"Wrote {report}.")
    from dendria._cli import summary

    if as_json:
        show(json.dumps(summary.as_object(table, analysis)))
    else:
        summary.show_choices(table, analysis)
        summary.show_clusters(table, analysis)


def _named_weight(text: str) -> tuple[str, float]:
    name, _, weight = text.rpartition("=")
    with contextlib.suppress(ValueError):
        if name:
            return name, float(weight)
    raise InputError(f"Write --weight as COLUMN=NUMBER, such as age=2, not {text}.")


def _check_other_outputs(outputs: dict[str, Path | None], *taken: str | Path | None) -> None:
    for flag, path in outputs.items():
        if path is not None:
            if flag in _ENDINGS and path.suffix.lower() not in _ENDINGS[flag]:
                raise InputError(f"{flag} needs a name ending in {' or '.join(_ENDINGS[flag])}.")
            check_destination(flag, path, *taken)
            taken += (path,)
