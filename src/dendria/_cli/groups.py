"""Letting commands share a group of options, which Typer cannot do by itself."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of each dataclass parameter, and hand `command` the dataclass."""
    groups: dict[str, Any] = {}
    shown: list[inspect.Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if dataclasses.is_dataclass(parameter.annotation):
            groups[name] = parameter.annotation
            shown += inspect.signature(groups[name]).parameters.values()
        else:
            shown.append(parameter)

    @functools.wraps(command, assigned=("__name__", "__doc__"))
    def run(**options: Any) -> None:
        for name, group in groups.items():
            fields = {field.name: options.pop(field.name) for field in dataclasses.fields(group)}
            options[name] = group(**fields)
        command(**options)

    run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    return run
