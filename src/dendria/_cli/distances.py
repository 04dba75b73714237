"""``dendria distances``: every pair of rows, written as it is computed."""

import itertools
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import dendria as dn
from dendria._cli.console import SETTING, printed_cell, require_output, tell
from dendria._cli.destinations import check_table_destination
from dendria._cli.options import Measuring
from dendria._cli.reading import Reading
from dendria._cli.transposing import Transpose, transposed
from dendria._cli.wiring import described
from dendria._errors import InputError
from dendria._export.tables import as_inert, write_csv
from dendria._messages import Listing, message
from dendria._runtime.files import require_disk_space
from dendria._runtime.progress import stage

if TYPE_CHECKING:
    from dendria._table import Table

_Rows = Iterator[Sequence[object]]

_SMALLER_FILE = message(
    "shell_smaller_distances",
    "Choose another disk, or a .npy file, which is smaller. 'dendria cluster' needs only the rows.",
)


@described(
    message(
        "help_distances_command",
        "Write the distances or similarities between all rows, which need not fit in memory.",
    )
)
def distances(
    reading: Reading,
    measuring: Measuring,
    transpose: Transpose = False,
    similarity: Annotated[
        bool,
        typer.Option(
            "--similarity",
            "--similarities",
            help=message("help_similarity", "Write similarities instead."),
        ),
    ] = False,
    pairs: Annotated[
        bool,
        typer.Option(
            "--pairs", help=message("help_pairs", "One line for each pair, not a square.")
        ),
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(
            help=message(
                "help_distances_out",
                "Write to a .csv file, or to a .npy file that 'dendria cluster' reads.",
            )
        ),
    ] = None,
    float32: Annotated[
        bool, typer.Option("--float32", help=message("help_float32", "Halve a .npy file's size."))
    ] = False,
) -> None:
    """Run ``dendria distances``."""
    npy = out if out is not None and out.suffix.lower() == ".npy" else None
    if npy is not None and pairs:
        raise InputError(
            "flags_pairs", "--pairs writes lines of text. Leave it out, or name a .csv file."
        )
    if npy is None and float32:
        raise InputError("flags_float32", "--float32 is for a .npy file. Add --out distances.npy.")
    if out is None:
        require_output()
    else:
        check_table_destination(out, reading.source, also=".npy")
    from dendria._table import named_by_line

    table, options = named_by_line(reading.read()), measuring.arguments()
    if transpose:
        table, options = transposed(table, options)
    options = _chosen_measure(table, options)
    if npy is not None:
        _write_array(table, options, similarity, "float32" if float32 else "float64", npy)
    else:
        _write_text(table, options, similarity, pairs, out)


def _chosen_measure(table: "Table", given: dict[str, Any]) -> dict[str, Any]:
    from dendria._analysis.choices import setting_line, shown
    from dendria._analysis.planning.defaults import AUTO, choose_measure
    from dendria._distances.datasets import dataset_of

    if "metric" in given:  # then the numbers are exactly those of that measure
        tell(Listing.of([SETTING(name=name, value=shown(value)) for name, value in given.items()]))
        return given
    chosen = choose_measure(
        dataset_of(table), AUTO, given.get("scale", AUTO), given.get("missing", AUTO)
    )
    for name, (value, reason) in chosen.items():
        tell(setting_line(name, value, reason))
    return {name: choice.value for name, choice in chosen.items()}


def _write_array(
    table: "Table", options: dict[str, Any], similarity: bool, dtype: str, out: Path
) -> None:
    from dendria._distances.api import stripes
    from dendria._distances.npy import write_npy

    if similarity:
        blocks = (block for _, block in stripes(table, similarity=True, **options))
        write_npy(out, (len(table), len(table)), dtype, blocks)
        tell(message("shell_wrote_square", "Wrote {path}: the square matrix.", path=out))
    else:
        dn.distances(table, dtype=dtype, out=out, **options)
        tell(
            message(
                "shell_wrote_condensed",
                "Wrote {path}: one number for each pair, in SciPy's condensed order.",
                path=out,
            )
        )


def _write_text(
    table: "Table", options: dict[str, Any], similarity: bool, pairs: bool, out: Path | None
) -> None:
    from dendria._distances.api import stripes

    blocks = stripes(table, similarity=similarity, **options)
    names = [printed_cell(name) if out is None else as_inert(str(name)) for name in table.ids]
    heading = "similarity" if similarity else "distance"
    # A bar would be torn up by rows that are printed to the same terminal.
    shown_here = out is None and sys.stdout.isatty()
    with (
        dn.resources(progress=False if shown_here else None),
        stage(message("stage_writing_distances", "Writing"), len(table)) as report,
    ):
        rows = _counted(blocks, report)
        # Most faults show in the first block, and then not even a header is written.
        first = next(rows)
        if out is not None:
            require_disk_space(out, _text_size(names, first, pairs), _SMALLER_FILE)
        numbers = itertools.chain([first], rows)
        write_csv(_as_pairs(names, numbers, heading) if pairs else _as_square(names, numbers), out)


def _text_size(names: Sequence[str], first_row: list[float], pairs: bool) -> int:
    """About how many bytes the file takes, if all its numbers are as long as the first row's."""
    n_rows = len(names)
    of_numbers = sum(len(repr(number)) + 1 for number in first_row)
    of_names = sum(len(name.encode(errors="replace")) + 1 for name in names)
    if pairs:
        return (n_rows - 1) * (of_names + (of_numbers + n_rows) // 2)
    return n_rows * of_numbers + 2 * of_names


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
