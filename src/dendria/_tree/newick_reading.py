"""Newick text as a linkage matrix, in one pass without recursion."""

import math
import re
import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dendria._errors import DendriaWarning, InputError
from dendria._messages import Message, message
from dendria._tree.importing import checked_ids, places_among
from dendria._tree.walks import HEIGHT
from dendria._types import Floats, Ids

_GAP = r"\s*+(?:\[[^\]]*+\]\s*+)*+"  # white space and comments
_NAME = r"""'(?:[^']|'')*+'|"[^"]*+"|(?:[^()\[\]',:;][^()\[\],:;]*+)?"""
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_TOKEN = re.compile(rf"([(),]){_GAP}({_NAME}){_GAP}(?::{_GAP}({_NUMBER})?{_GAP})?")
"""A bracket or a comma, with the name and the length that follow it."""

_END = re.compile(rf"(?:;{_GAP})?\Z")
_EXCERPT = 30
_ROUNDING = 1e-3
"""The share of a tree's height by which its leaves may be uneven, since lengths are rounded."""


class _Branch(NamedTuple):
    node: int
    """Leaves count down from -1, since their number is not yet known, and merges up from 0."""
    size: int
    nearest: float
    farthest: float
    """The shortest and the longest path from its parent to a leaf."""
    top: float
    """The greatest height within it."""


def read_newick(text: str, ids: Ids | None) -> tuple[Floats, Ids]:
    """The linkage matrix and the row names; see `Tree.from_newick`."""
    if not isinstance(text, str):
        raise InputError(
            "newick_not_text",
            "Give the Newick text itself, not a {given}. For a file, pass Path(file).read_text().",
            given=type(text).__name__,
        )
    names, merges, root = _parsed("," + text.removeprefix("\ufeff"))
    merges = merges[order := np.argsort(merges[:, -1], kind="stable")]
    if ids is None and set(names) == set(map(str, range(len(names)))):
        ids = range(len(names))  # as `to_newick` writes rows that have no names
    if ids is None or not any(names):
        rows = np.arange(len(names))
        ids = checked_ids(_all_named(names) if any(names) else ids, len(names))
    else:
        ids = checked_ids(ids, len(ids))
        rows = places_among(names, ids)
    linkage = merges[:, :-1].copy()
    nodes = np.concatenate([len(rows) + np.argsort(order), rows[::-1]])
    linkage[:, :2] = nodes[linkage[:, :2].astype(np.int64)]
    if not ((linkage[:, HEIGHT] >= -_ROUNDING * root.top) & (root.top < math.inf)).all():
        raise InputError(
            "newick_bad_lengths",
            "The branch lengths give a merge a negative or an infinite height. Correct them.",
        )
    linkage[:, HEIGHT] = linkage[:, HEIGHT].clip(0)
    if root.farthest - root.nearest > _ROUNDING * root.top:
        warning = DendriaWarning(
            "newick_not_ultrametric",
            "The leaves are not all equally far from the root, as those of a dendrogram are. The "
            "branching is kept, and each height is twice the longest path down to a leaf.",
        )
        warnings.warn(warning, stacklevel=3)
    return linkage, ids


def _all_named(names: list[str]) -> list[str]:
    if "" in names:
        raise InputError(
            "newick_unnamed_leaf",
            "Leaf {row} of the Newick text, counted from 1, has no name. Name all leaves, or none.",
            row=names.index("") + 1,
        )
    return names


def _parsed(text: str) -> tuple[list[str], Floats, _Branch]:
    """The leaves' names; a line of the linkage matrix and its `top` for each merge; the root."""
    tokens = list(_tokens(text))
    has_lengths = any(length for _, _, length in tokens[:-1])
    names: list[str] = []
    merges: list[tuple[float, ...]] = []
    open_branches: list[list[_Branch]] = [[]]
    following = [mark for mark, _, _ in tokens[1:]] + [";"]
    for (mark, name, written), next_mark in zip(tokens, following, strict=True):
        if mark == "(":
            open_branches.append([])
        # Without lengths, each level of brackets is 1 higher.
        length = float(written or 0) if has_lengths else 0.5
        if mark == ")":
            node, size, nearest, farthest, top = _joined(open_branches.pop(), merges)
            nearest = nearest if has_lengths else farthest
            open_branches[-1].append(_Branch(node, size, nearest + length, farthest + length, top))
        elif next_mark != "(":
            names.append(_unquoted(name))
            open_branches[-1].append(_Branch(-len(names), 1, length, length, 0.0))
    return names, np.array(merges).reshape(-1, 5), open_branches[0][0]


def _joined(parts: list[_Branch], merges: list[tuple[float, ...]]) -> _Branch:
    """Add the merges of some branches, which are all at one height."""
    nodes, sizes, nearest, farthest, tops = zip(*parts, strict=True)
    node, size, height = nodes[0], sizes[0], 2 * max(farthest)
    top = max(tops) if len(parts) == 1 else max(height, *tops)
    for other, other_size in zip(nodes[1:], sizes[1:], strict=True):
        size += other_size
        merges.append((node, other, height, size, top))
        node = len(merges) - 1
    return _Branch(node, size, min(nearest), height / 2, top)


def _tokens(text: str) -> Iterator[tuple[str, str, str]]:
    """The marks, names and lengths of one well-formed tree that follows a comma."""
    place = depth = 0
    may_open = False
    while token := _TOKEN.match(text, place):
        mark, name, length = token.groups("")
        if not (may_open if mark == "(" else depth > 0 or place == 0):
            break
        depth += (mark == "(") - (mark == ")")
        may_open, place = mark != ")" and not name and not length, token.end()
        yield mark, name, length
    if depth or not _END.match(text, place) or not ("(" in text or ";" in text):
        raise InputError(_fault(text, place))


def _fault(text: str, place: int) -> Message:
    if place == len(text) or text[place:].strip() == ";":
        return message(
            "newick_unfinished",
            "The Newick text ends before a tree is complete. Give the text of one whole tree, "
            "such as '((a:1,b:1):2,c:3);', with every bracket closed.",
        )
    return message(
        "newick_unreadable",
        "The Newick text cannot be read from character {place:,} on: {excerpt!r}. Give one tree, "
        "with its brackets in pairs and with quotes around names that hold punctuation.",
        place=place,
        excerpt=text[place : place + _EXCERPT],
    )


def _unquoted(name: str) -> str:
    if name.startswith("'"):
        return name[1:-1].replace("''", "'")
    return name[1:-1] if name.startswith('"') and name.endswith('"') else name.rstrip()
