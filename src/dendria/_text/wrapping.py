"""Breaking lines in English, which has spaces between its words, and in Chinese, which has none."""

import re

from rich.cells import cell_len

_HAN = "\u3400-\u9fff"
_OPENING, _CLOSING = "（“", "，。、；：？）”…"

UNBROKEN = re.compile(
    rf"\s*(?=\S)[{_OPENING}]*(?:[{_HAN}]{{1,4}}|[^\s{_HAN}{_OPENING}{_CLOSING}]*)[{_CLOSING}]*\s*"
)
"""A word, or as many Chinese characters as a name usually has, with the punctuation around it."""


def wrapped(text: str, width: int) -> str:
    """A paragraph in lines of so many terminal cells.

    Examples
    --------
    >>> print(wrapped("北京、黑龙江（东北）、上海。", 12))
    北京、黑龙江
    （东北）、
    上海。
    """
    lines = [""]
    for piece in UNBROKEN.findall(re.sub(r"[\t-\r]", " ", text)):
        if lines[-1] and cell_len(lines[-1] + piece.rstrip()) > width:
            lines.append("")
        lines[-1] += piece
    return "\n".join(line.rstrip() for line in lines)
