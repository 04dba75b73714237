"""``dendria explain``: the worked steps of a table."""

from typing import Annotated, Any

import typer

import dendria as dn
from dendria._cli.console import show, tell
from dendria._cli.options import Linking, Measuring
from dendria._cli.reading import Reading
from dendria._cli.transposing import Transpose, transposed
from dendria._cli.wiring import described
from dendria._messages import Listing, message

_MOST_NAMED = 12


@described(
    message(
        "help_explain",
        "Work through a distance, a ranking or a tree step by step.\n\n"
        "Without options it shows one of each. Above 20 rows it shows a tree's first and last "
        "steps. Nothing is scaled unless you ask.",
    )
)
def explain(
    reading: Reading,
    measuring: Measuring,
    linking: Linking,
    transpose: Transpose = False,
    pair: Annotated[
        tuple[str, str] | None,
        typer.Option(
            metavar="ROW ROW",
            help=message("help_pair", "Work out the distance of the rows of these names."),
        ),
    ] = None,
    ranking: Annotated[
        bool,
        typer.Option(
            "--ranking",
            help=message("help_ranking", "Rank all pairs before and after standardising."),
        ),
    ] = False,
    k: Annotated[
        int | None,
        typer.Option("--k", "-k", help=message("help_explain_k", "Cut into so many clusters.")),
    ] = None,
    height: Annotated[
        float | None, typer.Option(help=message("help_explain_height", "Or cut at this height."))
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(help=message("help_steps", "Show only so many first steps, and last ones.")),
    ] = None,
    decimals: Annotated[int, typer.Option(help=message("help_decimals", "How many to print."))] = 4,
) -> None:
    """Run ``dendria explain``."""
    options = measuring.arguments() | linking.arguments()
    from dendria._table import named_by_line

    table = named_by_line(reading.read())
    if transpose:
        table, options = transposed(table, options)
    if "metric" not in options and set(table.kinds) != {"numeric"}:
        options["metric"] = "gower"
        tell(message("explain_chose_gower", "metric: gower (not every column is numeric)"))
    if not table.holds_distances:  # a tree's steps never name them
        names = Listing.of(table.names, _MOST_NAMED)
        tell(message("explain_measured", "measured columns: {names}", names=names))
    topics: dict[str, Any] = {"pair": pair, "ranking": ranking, "k": k, "height": height}
    show(dn.explain(table, steps=steps, decimals=decimals, **topics, **options))
