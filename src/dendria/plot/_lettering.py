"""Drawing the user's words as they were typed, in whatever script.

Fonts are chosen for each text and never through ``rcParams``, which belong to the user.
"""

import contextlib
import functools
import warnings
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text

from dendria._errors import DendriaWarning
from dendria._messages import in_words

LONGEST_NAME = 32
_PLACEHOLDER = "□"
# Tried before the other fonts, as they match a sans-serif figure and have Chinese letter forms.
_PREFERRED = (
    "Noto Sans CJK SC",
    "Source Han Sans SC",
    "PingFang SC",
    "Microsoft YaHei",
    "Hiragino Sans GB",
    "Noto Sans CJK JP",
    "WenQuanYi Micro Hei",
    "SimHei",
)

_warned_figures: weakref.WeakSet[Any] = weakref.WeakSet()


def typeset(
    owner: Artist, words: Iterable[Any], longest: int = LONGEST_NAME
) -> tuple[list[str], dict[str, Any]]:
    """Each of the words as one line of text, and the Text properties that draw them all."""
    lines = [" ".join(str(in_words(word)).split()) for word in words]
    lines = [line if len(line) <= longest else line[: longest - 1] + "…" for line in lines]
    families, lacking = _families_for(set("".join(lines)), FontProperties().get_family())
    if lacking:
        _warn_once(owner.get_figure(root=True), lacking)
        # Left in, each of them would get a warning of its own from Matplotlib.
        replacements = dict.fromkeys(map(ord, lacking), _PLACEHOLDER)
        lines = [line.translate(replacements) for line in lines]
    return lines, {"fontfamily": families, "parse_math": False, "usetex": False}


def lend_fonts(figure: Figure) -> None:
    """From now on, give any text on this figure the fonts that it lacks, just before it is drawn.

    Matplotlib has no event that comes before a figure's layout, so two methods are wrapped.
    """
    for method in ("draw", "tight_layout"):
        setattr(figure, method, functools.partial(_with_fonts, figure, method))


def _with_fonts(figure: Figure, method: str, /, *arguments: Any, **options: Any) -> Any:
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            families, _ = _families_for(set(text.get_text()) - {"\n"}, text.get_fontfamily())
            if families != text.get_fontfamily():
                text.set_fontfamily(families)
    return getattr(type(figure), method)(figure, *arguments, **options)


def _families_for(characters: set[str], current: Iterable[str]) -> tuple[list[str], set[str]]:
    """The current font families and any more that are needed; then the characters none has."""
    families = list(current)
    lacking = _absent_from(families, characters)
    for family in _other_families() if lacking else ():
        if (rest := _absent_from([family], lacking)) != lacking:
            families.append(family)
            lacking = rest
        if not lacking:
            break
    return families, lacking


def _absent_from(families: list[str], characters: set[str]) -> set[str]:
    for family in families:
        with contextlib.suppress(ValueError):  # a family that is not installed has nothing
            path = font_manager.findfont(FontProperties(family=[family]), fallback_to_default=False)
            font = font_manager.get_font(path)
            characters = {sign for sign in characters if not font.get_char_index(ord(sign))}
    return characters


def _other_families() -> Iterator[str]:
    _add_new_fonts()
    installed = {
        font.name
        for font in font_manager.fontManager.ttflist
        if font.style == "normal" and font.weight in (400, "normal", "regular")
    }
    yield from (name for name in _PREFERRED if name in installed)
    # "Last Resort" answers for every character, with a box. The cm fonts have their own encoding.
    yield from sorted(n for n in installed if not n.lstrip(".").startswith(("Last", "cm")))


@functools.cache
def _add_new_fonts() -> None:
    """Matplotlib lists the system's fonts once, and so misses any that were installed since."""
    known = {font.fname for font in font_manager.fontManager.ttflist}
    for path in sorted(set(font_manager.findSystemFonts()) - known):
        with contextlib.suppress(OSError, RuntimeError, ValueError):  # bitmaps, or damaged
            font_manager.fontManager.addfont(path)


def _warn_once(figure: Any, lacking: set[str]) -> None:
    if figure not in _warned_figures:
        _warned_figures.add(figure)
        warning = DendriaWarning(
            "plot_no_font",
            "No installed font has the character {character!r}, so boxes are drawn instead. "
            "Install one that does. For Chinese, Japanese and Korean that is Noto Sans CJK: "
            "on Debian and Ubuntu, apt-get install fonts-noto-cjk.",
            character=max(lacking),
        )
        warnings.warn(warning, stacklevel=2)
