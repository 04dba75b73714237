"""``dendria distances``: every pair of rows, written as it is computed."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Annotated

import typer

from dendria._cli.choices import Measuring, described, measure_arguments
from dendria._cli.console import tell
from dendria._cli.reading import Reading
from dendria._cli.writing import as_inert, check_destination, write_csv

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
        check_destination(out, reading.source)
    table = reading.read()
    choices = measuring.choose(table)
    for line in described(choices):
        tell(line)

    from dendria._results.compute import stripes

    blocks = stripes(table, similarity=similarity, **measure_arguments(choices))
    rows = (row.tolist() for _, block in blocks for row in block)
    # Most faults show in the first block, and then not even a header is written.
    numbers = itertools.chain([next(rows)], rows)
    names = [str(name) if out is None else as_inert(str(name)) for name in table.ids]
    heading = "similarity" if similarity else "distance"
    write_csv(_as_pairs(names, numbers, heading) if pairs else _as_square(names, numbers), out)


def _as_square(names: Sequence[str], numbers: Iterable[list[float]]) -> _Rows:
    yield ["id", *names]
    for name, row in zip(names, numbers, strict=True):
        yield [name, *row]


def _as_pairs(names: Sequence[str], numbers: Iterable[list[float]], heading: str) -> _Rows:
    yield ["first", "second", heading]
    for after, (name, row) in enumerate(zip(names, numbers, strict=True), start=1):
        yield from zip(itertools.repeat(name), names[after:], row[after:])
