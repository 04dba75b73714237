"""``--lang``, which may stand anywhere and must hold before anything is said."""

import itertools
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

import dendria as dn
from dendria._cli.console import WARNING, plain_speaking, tell
from dendria._messages import language, languages, message

Language = Annotated[
    str | None,
    typer.Option(
        "--lang",
        metavar="CODE",
        help=message("help_lang", "en for English, zh for Chinese. By default the system's."),
    ),
]
"""Typer lists the option and accepts it. `choose_language` has acted on it by then."""


def choose_language(arguments: Sequence[str]) -> None:
    """Look ahead for the option, since help and usage errors come while the rest is parsed."""
    options = itertools.takewhile(lambda argument: argument != "--", arguments)
    words = [word for option in options for word in option.split("=", 1)]
    with plain_speaking():
        for flag, value in itertools.pairwise(words):
            if flag == "--lang":
                dn.set_language(value)
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if language() == "zh" and not "中".encode(encoding, errors="ignore"):
        said = message(
            "shell_cannot_show_chinese",
            "The output's encoding, {encoding}, has no Chinese. Set PYTHONIOENCODING=utf-8.",
            encoding=encoding,
        )
        with languages.speaking("en"):
            tell(WARNING(said=said))
