"""``dendria assign``: new rows into the clusters of a saved analysis."""

import json
from pathlib import Path
from typing import Annotated

import typer

import dendria as dn
from dendria._cli.console import show, tell
from dendria._cli.reading import Reading
from dendria._cli.writing import check_room, check_table_destination, write_csv, write_labelled
from dendria._errors import InputError


def assign(
    model: Annotated[Path, typer.Argument(help="A file from 'dendria cluster --save'.")],
    reading: Reading,
    out: Annotated[
        Path | None, typer.Option(help="Write the input and its clusters as .csv or .xlsx.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Put new rows into the clusters of a saved analysis, and print each row's cluster."""
    if out is not None:
        check_table_destination(out, reading.source, model, xlsx=True)
    if reading.file is not None and Path(reading.file).suffix == ".dendria" != model.suffix:
        raise InputError(f"The model comes first: dendria assign {reading.file} {model}")
    analysis = dn.load(model)
    if not isinstance(analysis, dn.Analysis):
        raise InputError(f"{model} holds a tree without its rows. Use 'dendria cluster --save'.")
    table = reading.read(verbatim=out is not None, **analysis.reading_options())
    check_room(table, out)
    labels = analysis.assign(table).tolist()
    if isinstance(analysis.data, dn.Table):
        from dendria._analysis.advice import advice_on_new_rows

        for sentence in advice_on_new_rows(table, analysis.data):
            tell(f"Warning: {sentence}")
    if out is not None:
        write_labelled(table, labels, out)
        tell(f"Wrote {out}.")
    if as_json:
        show(json.dumps({"ids": list(table.ids), "labels": labels, "k": analysis.clusters.k}))
    elif out is None:
        write_csv([("id", "cluster"), *zip(table.ids, labels, strict=True)], None)
