"""``dendria cluster``: from a file to clusters."""

import json
from pathlib import Path
from typing import Annotated

import typer

import dendria as dn
from dendria._cli.choices import Linking, Measuring
from dendria._cli.console import show, tell
from dendria._cli.reading import Reading
from dendria._cli.writing import (
    check_destination,
    check_room,
    check_table_destination,
    write_labelled,
)
from dendria._errors import InputError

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
    from dendria._cli import summary

    if as_json:
        show(json.dumps(summary.as_object(table, analysis)))
    else:
        summary.show_choices(table, analysis)
        summary.show_clusters(table, analysis)


def _check_other_outputs(outputs: dict[str, Path | None], *taken: str | Path | None) -> None:
    for flag, path in outputs.items():
        if path is not None:
            if flag in _ENDINGS and path.suffix.lower() not in _ENDINGS[flag]:
                raise InputError(f"{flag} needs a name ending in {' or '.join(_ENDINGS[flag])}.")
            check_destination(flag, path, *taken)
            taken += (path,)
