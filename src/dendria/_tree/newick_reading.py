"""Newick text as a linkage matrix, in one pass without recursion."""

import itertools
import math
import re
import warnings
from typing import NamedTuple

import numpy as np

from dendria._errors import DendriaWarning, InputError
from dendria._jit import kernel
from dendria._measures.cells import NamesInNoOrder
from dendria._messages import Message, message
from dendria._tree.importing import checked_ids
from dendria._tree.matching import places_among
from dendria._tree.walks import HEIGHT, SIZE
from dendria._types import Array, Flags, Floats, Ids, Ints

_GAP = r"(?:\s++|\[[^\]]*+\])*+"  # white space and comments
_NAME = r"""'(?:[^']|'')*+'|"[^"]*+"|(?:[^()\[\]',:;][^()\[\],:;]*+)?"""
_NUMBER = r"[-+]?+(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]+)?+"
_TOKEN = re.compile(rf"([(),]){_GAP}({_NAME}){_GAP}(?::{_GAP}({_NUMBER})?{_GAP})?")
"""A bracket or a comma, with the name and the length that follow it."""

_END = re.compile(rf"(?:;{_GAP})?\Z")
_ROW_NUMBER = re.compile("[0-9]{1,18}")
_EXCERPT = 30
_ROUNDING = 1e-3
"""The share of a tree's height by which its leaves may be uneven, since lengths are rounded."""


_OPEN, _CLOSE = b"()"

_NODE, _SIZE, _NEAREST, _FARTHEST, _TOP = range(5)
"""What is known of a branch: its node and its size, the shortest and the longest path from its
parent to a leaf, and the greatest height within it."""


class _Tokens(NamedTuple):
    marks: Array
    is_leaf: Flags
    lengths: Floats


def read_newick(text: str, ids: Ids | None) -> tuple[Floats, Ids]:
    """The linkage matrix and the row names; see `Tree.from_newick`."""
    if not isinstance(text, str):
        raise InputError(
            "newick_not_text",
            "Give the Newick text itself, not a {given}. For a file, pass Path(file).read_text().",
            given=type(text).__name__,
        )
    tokens, names, has_lengths = _tokenised("," + text.removeprefix("\ufeff"))
    merges, branches = np.empty((len(names) - 1, 5)), np.empty((len(names), 5))
    _join_branches(tokens, np.empty(len(tokens.marks), np.int64), branches, merges)
    nearest, farthest, top = branches[0, _NEAREST:].tolist()
    merges = merges[order := np.argsort(merges[:, _TOP], kind="stable")]
    if ids is None and "0" in names and set(names) == set(map(str, range(len(names)))):
        ids = range(len(names))  # as `to_newick` writes rows that have no names
    elif ids is None and all(map(_ROW_NUMBER.fullmatch, names)):
        ids = sorted(names, key=int) if len(set(names)) == len(names) else None  # as R numbers rows
    if ids is None or not any(names):
        rows = np.arange(len(names))
        ids = NamesInNoOrder(_all_named(names)) if any(names) else checked_ids(ids, len(names))
    else:
        ids = checked_ids(ids, len(ids))
        rows = places_among(names, ids)
    linkage = merges[:, :_TOP].copy()
    nodes = np.concatenate([rows, len(rows) + np.argsort(order)])
    linkage[:, :2] = nodes[linkage[:, :2].astype(np.int64)]
    if not ((linkage[:, HEIGHT] >= -_ROUNDING * top) & (top < math.inf)).all():
        raise InputError(
            "newick_bad_lengths",
            "The branch lengths give a merge a negative or an infinite height. Correct them.",
        )
    linkage[:, HEIGHT] = linkage[:, HEIGHT].clip(0)
    if has_lengths and farthest - nearest > _ROUNDING * top:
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


@kernel
def _join_branches(tokens: _Tokens, opened: Ints, branches: Floats, merges: Floats) -> None:
    """Fill in the lines of the linkage matrix, each with its `_TOP`, and leave the root first.

    `branches` is a stack of those whose bracket is still open, and `opened` says where each
    bracket's own begin.
    """
    depth = count = n_leaves = n_merges = 0
    for mark, is_leaf, length in zip(tokens.marks, tokens.is_leaf, tokens.lengths):  # noqa: B905
        if mark == _OPEN:
            opened[depth] = count
            depth += 1
        if is_leaf:
            leaf = branches[count]
            leaf[_NODE], leaf[_SIZE], leaf[_TOP] = n_leaves, 1, 0
            leaf[_NEAREST] = leaf[_FARTHEST] = length
            count, n_leaves = count + 1, n_leaves + 1
        elif mark == _CLOSE:
            depth -= 1
            union, others = branches[opened[depth]], branches[opened[depth] + 1 : count]
            for part in others:
                union[_NEAREST] = min(union[_NEAREST], part[_NEAREST])
                union[_FARTHEST] = max(union[_FARTHEST], part[_FARTHEST])
                union[_TOP] = max(union[_TOP], part[_TOP], 2 * union[_FARTHEST])
            for part in others:
                union[_SIZE] += part[_SIZE]
                merge = merges[n_merges]
                merge[0], merge[1], merge[_TOP] = union[_NODE], part[_NODE], union[_TOP]
                merge[HEIGHT], merge[SIZE] = 2 * union[_FARTHEST], union[_SIZE]
                union[_NODE] = len(branches) + n_merges
                n_merges += 1
            union[_NEAREST] += length
            union[_FARTHEST] += length
            count -= len(others)


def _tokenised(text: str) -> tuple[_Tokens, list[str], bool]:
    """The tokens of one tree that follows a comma, its leaves' names, and if it has lengths."""
    pieces = _TOKEN.split(text)
    marks = np.frombuffer("".join(pieces[1::4]).encode(), np.uint8)
    names, lengths, unread = (np.array(pieces[first::4], object) for first in (2, 3, 4))
    has_length, opens = lengths.astype(bool), marks == _OPEN
    depths = np.cumsum(opens) - np.cumsum(marks == _CLOSE)
    may_open = (marks != _CLOSE) & ~names.astype(bool) & ~has_length
    is_faulty = unread.astype(bool)
    is_faulty[:-1] |= np.where(opens[1:], ~may_open[:-1], depths[:-1] == 0)
    is_faulty[-1] = depths[-1] > 0 or not _END.match(unread[-1]) or not re.search("[(;]", text)
    if is_faulty.any():
        last_read = next(itertools.islice(_TOKEN.finditer(text), int(is_faulty.argmax()), None))
        raise InputError(_fault(text, last_read.end()))
    # Without lengths, each level of brackets is 1 higher. The root's own length says nothing.
    has_lengths = bool(has_length[:-1].any())
    numbers = (
        np.where(has_length, lengths, 0).astype(float) if has_lengths else np.full(len(marks), 0.5)
    )
    is_leaf = (marks != _CLOSE) & ~np.append(opens[1:], False)
    clean = _unquoted if "'" in text or '"' in text else str.rstrip
    return _Tokens(marks, is_leaf, numbers), list(map(clean, names[is_leaf])), has_lengths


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
