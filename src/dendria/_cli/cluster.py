"""``dendria cluster``: from a file to clusters."""

import contextlib
import dataclasses
import json
from pathlib import Path
from typing import Annotated

import typer

import dendria as dn
from dendria._cli.console import WARNING, WROTE, show, tell
from dendria._cli.destinations import (
    check_destination,
    check_model_destination,
    check_table_destination,
    either,
)
from dendria._cli.options import Linking, Measuring
from dendria._cli.reading import Reading
from dendria._cli.wiring import described
from dendria._errors import InputError
from dendria._export.tables import check_room
from dendria._messages import message
from dendria._text.remarks import tie_remark

_ENDINGS = {"--plot": (".png", ".svg", ".pdf"), "--report": (".html", ".htm")}
_MANY_ROWS = 5000  # from here on, stopping at the height saves time


@described(
    message(
        "help_cluster",
        "Group the rows of a table, or of a distance matrix, into clusters.\n\n"
        "Whatever you leave open is chosen from the data, and explained. The options that name a "
        "COLUMN may be repeated.",
    )
)
def cluster(
    reading: Reading,
    measuring: Measuring,
    linking: Linking,
    k: Annotated[
        int | None, typer.Option("--k", "-k", help=message("help_k", "The number of clusters."))
    ] = None,
    height: Annotated[
        float | None,
        typer.Option(
            "--height", "--threshold", help=message("help_height", "Or the height of the cut.")
        ),
    ] = None,
    min_size: Annotated[
        int | None,
        typer.Option(help=message("help_min_size", "Label rows of smaller clusters -1.")),
    ] = None,
    describe: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN",
            help=message("help_describe", "Profile the clusters by it, but do not measure it."),
        ),
    ] = None,
    weight: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN=W",
            help=message("help_weight", "Its weight, where a typical column has 1."),
        ),
    ] = None,
    log: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help=message("help_log", "Take its logarithm.")),
    ] = None,
    no_log: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help=message("help_no_log", "Do not take its logarithm.")),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            help=message(
                "help_cluster_out", "Write the input and its clusters as .csv, .xlsx or .parquet."
            )
        ),
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(
            help=message("help_save", "Save the analysis, with its data, for 'dendria assign'.")
        ),
    ] = None,
    plot: Annotated[
        Path | None,
        typer.Option(help=message("help_plot", "Draw the clusters as PNG, SVG or PDF.")),
    ] = None,
    report: Annotated[
        Path | None, typer.Option(help=message("help_report", "Write a report as one HTML file."))
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help=message("help_cluster_json", "Print one JSON object."))
    ] = False,
) -> None:
    """Run ``dendria cluster``."""
    options = measuring.arguments() | linking.arguments()
    if min_size is not None:
        options["min_size"] = min_size
    weights = [_named_weight(text) for text in weight or ()]
    _refuse_repeats("--weight", [name for name, _ in weights])
    _refuse_repeats("--log / --no-log", [*set(log or ()), *set(no_log or ())])
    options["weights"] = dict(weights)
    options["logs"] = dict.fromkeys(log or (), True) | dict.fromkeys(no_log or (), False)
    if reading.columns:  # these are measured whatever their headings, and no others are read
        options["describe"] = describe or []
        reading = dataclasses.replace(reading, columns=[*reading.columns, *options["describe"]])
    elif describe:
        options["describe"] = describe
    if out is not None:
        check_table_destination(out, reading.source, also=".xlsx")
    _check_other_outputs({"--save": save, "--plot": plot, "--report": report}, reading.source, out)
    if save is not None:
        check_model_destination(save)
    table = reading.read(verbatim=out is not None, strict=False)
    check_room(table, out)
    whole_tree = len(table) < _MANY_ROWS or plot is not None or report is not None
    from dendria._table import named_by_line

    analysis = dn.analyze(
        named_by_line(table), k=k, height=height, whole_tree=whole_tree, **options
    )
    if isinstance(analysis.data, dn.Table):
        for note in analysis.data.notes[len(table.notes) :]:
            tell(note)
    if not analysis.clusters.unique:
        tell(WARNING(said=tie_remark(analysis.moved_by_ties, len(table))))

    if out is not None:
        dn.write_clusters(analysis, out, table)
        tell(WROTE(path=out))
    if save is not None:
        analysis.save(save)
        tell(
            message(
                "shell_wrote_model",
                "Wrote {path}. It holds the row names and every measured or describing cell.",
                path=save,
            )
        )
    if plot is not None:
        dn.plot.save_overview(analysis, plot)
        tell(WROTE(path=plot))
    if report is not None:
        from dendria._report import write_report

        write_report(analysis, report, None, "shell")
        tell(WROTE(path=report))
    from dendria._cli import summary

    if as_json:
        show(json.dumps(summary.as_object(table, analysis)))
    else:
        summary.show_choices(table, analysis)
        summary.show_clusters(table, analysis)


def _refuse_repeats(flag: str, names: list[str]) -> None:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(
            "flags_column_repeated",
            "{flag} is given more than once for {column!r}. Keep one.",
            flag=flag,
            column=repeated[0],
        )


def _named_weight(text: str) -> tuple[str, float]:
    name, _, weight = text.rpartition("=")
    with contextlib.suppress(ValueError):
        if name:
            return name, float(weight)
    raise InputError(
        "flags_weight", "Write --weight as COLUMN=NUMBER, such as age=2, not {given}.", given=text
    )


def _check_other_outputs(outputs: dict[str, Path | None], *taken: str | Path | None) -> None:
    for flag, path in outputs.items():
        if path is not None:
            if flag in _ENDINGS and path.suffix.lower() not in _ENDINGS[flag]:
                raise InputError(
                    "flags_ending",
                    "{flag} needs a name ending in {endings}.",
                    flag=flag,
                    endings=either(*_ENDINGS[flag]),
                )
            check_destination(flag, path, *taken)
            taken += (path,)
