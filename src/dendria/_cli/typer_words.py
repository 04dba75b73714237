"""Typer's own headings and errors as messages, since Typer has them only in English."""

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from dendria._cli.console import let_rich_wrap_chinese
from dendria._messages import Message, Wording, message, sentences, verbatim

USAGE = message("typer_usage", "Usage: ")
HELP = message("typer_help", "Show this message and exit.")

_HEADINGS = {
    "ARGUMENTS_PANEL_TITLE": message("typer_arguments", "Arguments"),
    "OPTIONS_PANEL_TITLE": message("typer_options", "Options"),
    "COMMANDS_PANEL_TITLE": message("typer_commands", "Commands"),
    "ERRORS_PANEL_TITLE": message("typer_error", "Error"),
    "REQUIRED_LONG_STRING": message("typer_required", "[required]"),
    # Typer fills in these fields.
    "DEFAULT_STRING": message("typer_default", "[default: {value}]", value="{}"),
    "RICH_HELP": message(
        "typer_try_help", "Try {call} for help.", call="[blue]'{command_path} {help_option}'[/]"
    ),
}

_INVALID = r"Invalid value for (?P<flag>.+?): "
_ERRORS = {
    r"Missing command": Wording("typer_no_command", "Missing command."),
    r"Missing argument (?P<name>.+)\.": Wording("typer_no_argument", "Missing argument {name}."),
    r"No such command (?P<name>'.*?')": Wording("typer_bad_command", "No such command {name}."),
    r"No such option: (?P<flag>\S+)": Wording("typer_bad_option", "No such option: {flag}."),
    r"Got unexpected extra \S+ \((?P<given>.*)\)": Wording(
        "typer_extra_arguments", "Got unexpected extra arguments: {given}."
    ),
    r"Option (?P<flag>.+) requires an argument": Wording(
        "typer_no_value", "Option {flag} requires an argument."
    ),
    r"Option (?P<flag>.+) requires (?P<number>\d+) arguments": Wording(
        "typer_few_values", "Option {flag} requires {number} arguments."
    ),
    r"Option (?P<flag>.+) does not take a value": Wording(
        "typer_needless_value", "Option {flag} does not take a value."
    ),
    _INVALID + r".* is not one of (?P<names>.+)\.": Wording(
        "typer_bad_choice", "Invalid value for {flag}: choose from {names}."
    ),
    _INVALID + r".*(?:greater than or equal to |range x>=)(?P<least>\d+)": Wording(
        "typer_too_small", "Invalid value for {flag}: give {least} or more."
    ),
    _INVALID + r".*valid integer": Wording(
        "typer_bad_integer", "Invalid value for {flag}: give a whole number."
    ),
    _INVALID + r".*valid (?:number|float)": Wording(
        "typer_bad_number", "Invalid value for {flag}: give a number."
    ),
    _INVALID + r"(?P<detail>.*)": Wording("typer_bad_value", "Invalid value for {flag}: {detail}"),
}
_GUESS = re.compile(r"(?:Did you mean|\(Possible options:) (?P<names>.+)[?)]$")


def word_headings() -> None:
    """Set the words that Typer draws around help and errors, and let no text be cut off."""
    from typer import rich_utils

    class Folding(rich_utils.OptionHighlighter):
        """Rich would cut short a line of wide characters that just fills its column."""

        def highlight(self, text: Any) -> None:
            text.overflow = "fold"
            super().highlight(text)

    let_rich_wrap_chinese()
    rich_utils.highlighter = Folding()
    for name, heading in _HEADINGS.items():
        setattr(rich_utils, name, heading.words("shell"))


@contextlib.contextmanager
def worded_errors() -> Iterator[None]:
    """Reword the usage errors that pass through, before Typer shows them."""
    try:
        yield
    except Exception as error:
        if hasattr(error, "format_message"):  # their common class is private to Typer
            said = _as_message(error.format_message())
            error.format_message = lambda: said.words("shell")
            word_headings()
        raise


def _as_message(english: str) -> Message:
    for pattern, wording in _ERRORS.items():
        if found := re.match(pattern, english):
            if guess := _GUESS.search(english):
                remedy = message("typer_guess", "Did you mean {names}?", names=guess["names"])
                return sentences(wording(**found.groupdict()), remedy)
            return wording(**found.groupdict())
    return verbatim(english)
