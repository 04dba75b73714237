"""The options that say what a command may use: threads, memory and a Dask cluster."""

import contextlib
import functools
import inspect
import logging
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Any

import typer

import dendria as dn
from dendria._errors import InputError
from dendria._messages import message

_PANEL = message("help_resources_panel", "Resources")
_SIZE = re.compile(r"(\d+\.?\d*|\.\d+) *(?:([kmgt])(i?))?b?", re.IGNORECASE)


@dataclass(frozen=True)
class Computing:
    """What a command may use. Its results are the same whatever that is."""

    threads: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="N",
            help=message("help_threads", "By default one for each core."),
            rich_help_panel=_PANEL,
        ),
    ] = None
    memory: Annotated[
        str | None,
        typer.Option(
            metavar="SIZE",
            help=message(
                "help_memory",
                "The most for stored distances, such as 2GB. By default what is available.",
            ),
            rich_help_panel=_PANEL,
        ),
    ] = None
    scheduler: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            help=message(
                "help_scheduler",
                "Work on the Dask cluster with this scheduler, such as tcp://host:8786.",
            ),
            rich_help_panel=_PANEL,
        ),
    ] = None
    device: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help=message(
                "help_device", "Search wide rows on a GPU: cuda, cuda:1 or mps. It needs PyTorch."
            ),
            rich_help_panel=_PANEL,
        ),
    ] = None

    @contextlib.contextmanager
    def applied(self) -> Iterator[None]:
        """Hold the calls inside the block to these options."""
        memory = None if self.memory is None else _bytes_in(self.memory)
        with (
            contextlib.nullcontext()
            if self.scheduler is None
            else _client_of(self.scheduler) as client,
            dn.resources(threads=self.threads, memory=memory, client=client, device=self.device),
        ):
            yield


def with_resources(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the option group `Computing`, and run it within those limits."""

    @functools.wraps(command, assigned=("__name__", "__doc__"))
    def run(computing: Computing, **options: Any) -> None:
        with computing.applied():
            command(**options)

    own = inspect.signature(command).parameters.values()
    added = inspect.Parameter("computing", inspect.Parameter.KEYWORD_ONLY, annotation=Computing)
    run.__signature__ = inspect.Signature([*own, added])  # type: ignore[attr-defined]
    return run


def _bytes_in(size: str) -> int:
    if (parts := _SIZE.fullmatch(size.strip())) is None:
        raise InputError(
            "flags_memory",
            "--memory takes a size such as 500MB, 2GB or 1.5GiB, not {given!r}.",
            given=size,
        )
    number, prefix, binary = parts.groups()
    power = "kmgt".index(prefix.lower()) + 1 if prefix else 0
    return int(Decimal(number) * (1024 if binary else 1000) ** power)


def _has_no_traceback(record: logging.LogRecord) -> bool:
    """A client logs its failure to reconnect in that way, and the command's error says it too."""
    return not record.exc_info


def _client_of(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "flags_scheduler_needs_dask", "--scheduler needs Dask: pip install 'dendria[dask]'."
        ) from None
    logging.getLogger("distributed.client").addFilter(_has_no_traceback)
    try:
        return Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            "no_scheduler",
            "No Dask scheduler answers at {address!r}: {reason}. Give the address that "
            "'dask scheduler' prints, such as tcp://host:8786.",
            address=address,
            reason=str(error),
        ) from None
