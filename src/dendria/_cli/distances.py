"""``dendria distances``: every pair of rows, written as it is computed."""

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

import dendria as dn
from dendria._cli.choices import Measuring
from dendria._cli.console import tell
from dendria._cli.reading import Reading
from dendria._cli.writing import check_table_destination, write_csv
from dendria._inert import as_inert
from dendria._progress import stage

_Rows = Iterator[Sequence[object]]


def distances(
    reading: Reading,
    measuring: Measuring,
    similarity: Annotated[
        bool, typer.Option("--similarity", "--similarities", help="Write similarities instead.")
    ] = False,
    pairs: Annotated[
        bool, typer.Option("--pairs", help="One line for each pair, not a square.")
    ] = False,
    out: Annotated[Path | None, typer.Option(help="Write to this file.")] = None,
) -> None:
    """Write the distances or similarities between all rows, as CSV."""
    if out is not None:
        check_table_destination(out, reading.source)
    table = reading.read()
    from dendria._analysis.choices import shown
    from dendria._analysis.defaults import AUTO, choose_measure
    from dendria._results.compute import stripes

    given = measuring.arguments()
    if "metric" in given:  # then the numbers are exactly those of that measure
        options = given
        tell(", ".join(f"{name}: {shown(value)}" for name, value in given.items()))
    else:
        chosen = choose_measure(table, AUTO, given.get("scale", AUTO), given.get("missing", AUTO))
        options = {name: choice.value for name, choice in chosen.items()}
        for name, (value, reason) in chosen.items():
            tell(f"{name}: {shown(value)} ({reason})")
    blocks = stripes(table, similarity=similarity, **options)
    names = [str(name) if out is None else as_inert(str(name)) for name in table.ids]
    heading = "similarity" if similarity else "distance"
    # A bar would be torn up by rows that are printed to the same terminal.
    shown_here = out is None and sys.stdout.isatty()
    with (
        dn.resources(progress=False if shown_here else None),
        stage("Writing", len(table)) as report,
    ):
        rows = _counted(blocks, report)
        # Most faults show in the first block, and then not even a header is written.
        numbers = itertools.chain([next(rows)], rows)
        write_csv(_as_pairs(names, numbers, heading) if pairs else _as_square(names, numbers), out)


def _counted(
    blocks: Iterable[tuple[int, Any]], report: Callable[[float], None]
) -> Iterator[list[float]]:
    for first, block in blocks:
        for number, row in enumerate(block, start=first):
            report(number)
            yield row.tolist()


def _as_square(names: Sequence[str], numbers: Iterable[list[float]]) -> _Rows:
    yield ["id", *names]
    for name, row in zip(names, numbers, strict=True):
        yield [name, *row]


def _as_pairs(names: Sequence[str], numbers: Iterable[list[float]], heading: str) -> _Rows:
    yield ["first", "second", heading]
    for after, (name, row) in enumerate(zip(names, numbers, strict=True), start=1):
        yield from zip(itertools.repeat(name), names[after:], row[after:])
