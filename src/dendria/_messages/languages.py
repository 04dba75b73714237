"""The reader's language, and its catalogue: the PO files in the folder of that name."""

import contextlib
import functools
import gettext
import io
import locale
import os
from collections.abc import Iterator
from pathlib import Path

LANGUAGES = ("en", "zh")

_LOCALE_VARIABLES = ("DENDRIA_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")

chosen: str | None = None
"""The language that the user asked for, which overrides the system's."""


def language() -> str:
    """The language in force: "en" or "zh"."""
    return chosen or system_language()


@contextlib.contextmanager
def speaking(code: str | None) -> Iterator[None]:
    """Choose a language inside the block, and go back to the earlier choice after it."""
    global chosen
    before, chosen = chosen, code
    try:
        yield
    finally:
        chosen = before


def language_of(name: str) -> str | None:
    """The language of a locale, if dendria speaks it.

    Examples
    --------
    >>> language_of("zh_CN.UTF-8"), language_of("Chinese (Simplified)_China"), language_of("fr")
    ('zh', 'zh', None)
    """
    code = locale.normalize(name.replace("-", "_")).lower().split(".")[0].split("_")[0]
    if code.startswith("chinese"):  # Windows spells its locales out
        return "zh"
    return code if code in LANGUAGES else None


@functools.cache
def system_language() -> str:
    """The first variable that is set decides, as in gettext. LANGUAGE may list several."""
    names = next(filter(None, map(os.environ.get, _LOCALE_VARIABLES)), None)
    spoken = map(language_of, (names or locale.setlocale(locale.LC_CTYPE)).split(":"))
    return next(filter(None, spoken), "en")


def translations() -> gettext.NullTranslations:
    """The catalogue of the language in force."""
    return _catalogue(language())


@functools.cache
def _catalogue(code: str) -> gettext.NullTranslations:
    """Compiled in memory, so that there is nothing to build. English has no files."""
    catalogue = gettext.NullTranslations()
    for path in sorted(Path(__file__).with_name(code).glob("*.po")):
        from babel.messages import mofile, pofile

        compiled = io.BytesIO()
        mofile.write_mo(compiled, pofile.read_po(io.BytesIO(path.read_bytes())))
        catalogue.add_fallback(gettext.GNUTranslations(io.BytesIO(compiled.getvalue())))
    return catalogue
