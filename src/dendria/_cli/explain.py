"""``dendria explain``: the worked steps for a small table."""

from typing import Annotated

import typer

import dendria as dn
from dendria._cli.choices import Linking, Measuring
from dendria._cli.console import show, tell
from dendria._cli.reading import Reading
from dendria._text.display import first_few

_MOST_NAMED = 12


def explain(
    reading: Reading,
    measuring: Measuring,
    linking: Linking,
    pair: Annotated[
        tuple[str, str] | None,
        typer.Option(metavar="ROW ROW", help="Work out the distance of the rows of these names."),
    ] = None,
    ranking: Annotated[
        bool, typer.Option("--ranking", help="Rank all pairs before and after standardising.")
    ] = False,
    k: Annotated[int | None, typer.Option("--k", "-k", help="Cut into so many clusters.")] = None,
    height: Annotated[float | None, typer.Option(help="Or cut at this height.")] = None,
    decimals: Annotated[int, typer.Option(help="How many to print.")] = 4,
) -> None:
    """Work through a distance, a ranking or a tree step by step, for up to 20 rows.

    Without options it shows one of each. Nothing is scaled unless you ask.
    """
    options = measuring.arguments() | linking.arguments()
    table = reading.read()
    if "metric" not in options and set(table.kinds) != {"numeric"}:
        options["metric"] = "gower"
        tell("metric: gower (not every column is numeric)")
    if not table.holds_distances:  # a tree's steps never name them
        tell(f"measured columns: {first_few(table.names, _MOST_NAMED)}")
    steps = dn.explain(
        table, pair=pair, ranking=ranking, k=k, height=height, decimals=decimals, **options
    )
    show(steps)
