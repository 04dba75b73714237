"""The ``dendria`` command.

Each subcommand imports the library only when it runs, so that help and mistakes answer at once.
"""

import gc
import io
import sys
from typing import Annotated

import typer

from dendria._cli.assign import assign
from dendria._cli.cluster import cluster
from dendria._cli.compare import compare
from dendria._cli.computing import with_resources
from dendria._cli.console import plain_speaking, show
from dendria._cli.distances import distances
from dendria._cli.explain import explain
from dendria._cli.language import Language
from dendria._cli.measures import measures
from dendria._cli.wiring import Command, WordedCommand, WordedGroup, described, with_option_groups
from dendria._messages import message

app = typer.Typer(
    cls=WordedGroup, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False
)

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_COMPUTING: tuple[Command, ...] = (cluster, assign, compare, distances, explain)

for command in (*map(with_resources, _COMPUTING), measures):
    app.command(cls=WordedCommand)(plain_speaking()(with_option_groups(command)))


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        with plain_speaking():
            show(f"dendria {version('dendria')}")
        raise typer.Exit


@app.callback()
@described(
    message("help_dendria", "Cluster the rows of a table. Try: dendria cluster --example usarrests")
)
def _options(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_show_version, help=message("help_version", "Show the version.")
        ),
    ] = False,
    lang: Language = None,
) -> None:
    """Take the options that come before a command."""


def main() -> None:
    """Run the command with the process's arguments."""
    # Imports make many objects and little garbage. Searching them for it, as they come and again
    # on exit, would take a quarter of a small job's time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    if sys.stdin is None:  # it is closed, and so has nothing to read
        sys.stdin = io.TextIOWrapper(io.BytesIO())
    try:
        app(prog_name="dendria")
    finally:
        gc.freeze()
