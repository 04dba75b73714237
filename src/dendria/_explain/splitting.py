"""DIANA split by split, and within a split move by move."""

import numpy as np

from dendria._distances.spaces import checked_space
from dendria._explain.named_tree import NamedTree, left_out
from dendria._explain.splinter_steps import Move, splinter_moves
from dendria._explain.subject import MOST_ROWS
from dendria._messages import Wording, message
from dendria._text.display import Block, Grid, Heading
from dendria._tree.linkages import entry_of
from dendria._types import Floats

_STEP = Wording("explain_split", "Step {step}: {rows} splits at {height}")
_WIDEST_GAP = Wording(
    "explain_widest_gap",
    "The widest gap lies between {first} and {second}: no two rows across it are nearer.",
)
_DIAMETER = Wording(
    "explain_diameter",
    "That is its diameter (簇内最大距离), the distance between {first} and {second}.",
)
_PARTS = Wording("explain_parts", "The parts are {first} and {second}.")
_MORE_MOVES = Wording("splinter_more_moves", "In the same way, {rows} follow.")
_EXCERPT = Wording(
    "splinter_excerpt", "Of the {n_rows:,} rows that remain, these {n_shown} come first:"
)
_LIKELIEST = 5
_FIRST_HEADINGS = (message("splinter_row", "row"), message("splinter_to_rest", "mean to the rest"))
_LATER_HEADINGS = (
    *_FIRST_HEADINGS,
    message("splinter_to_group", "mean to the splinter group"),
    message("splinter_gain", "gain"),
)


def explain_splits(named: NamedTree) -> list[Block]:
    """The matrix, and each split from the top down."""
    subject, rule = named.subject, str(named.tree.recipe.rule)
    square = subject.square()
    moves = splinter_moves(checked_space(subject.data, subject.encoder)) if rule != "gap" else {}
    entry = entry_of(rule)
    blocks: list[Block] = [
        Heading(message("explain_diana", "DIANA (分裂) with {splits}", splits=entry.title)),
        entry.idea,
    ]
    if len(square) <= MOST_ROWS:
        blocks += [subject.matrix_caption, named.matrix(square, list(range(len(square))))]
    hidden = named.hidden(len(named.parts))
    for step, node in enumerate(reversed(named.parts), start=1):
        if step in hidden:
            blocks += [left_out(hidden)] if step == hidden[0] else []
            continue
        rows, height = named.members[node], subject.number(named.heights[node])
        first, second = (named.members[part] for part in named.parts[node])
        blocks.append(Heading(_STEP(step=step, rows=named.listed(rows), height=height), 2))
        if len(rows) == 2:
            blocks.append(message("explain_two_part", "Two rows can part in only one way."))
            continue
        if rule == "gap":
            ends = _extreme_pair(named, -square, first, second)
            blocks.append(_WIDEST_GAP(first=ends[0], second=ends[1]))
        else:
            ends = _extreme_pair(named, np.where(np.eye(len(square)), -1, square), rows, rows)
            blocks.append(_DIAMETER(first=ends[0], second=ends[1]))
            blocks += _moves_told(named, moves[frozenset(rows)], is_long=len(rows) > MOST_ROWS)
        blocks.append(_PARTS(first=named.listed(first), second=named.listed(second)))
    return blocks


def _extreme_pair(
    named: NamedTree, values: Floats, firsts: list[int], seconds: list[int]
) -> tuple[str, str]:
    """The names of the two rows, one of each list, that have the greatest value."""
    first, second = divmod(int(values[np.ix_(firsts, seconds)].argmax()), len(seconds))
    return named.subject.names[firsts[first]], named.subject.names[seconds[second]]


def _moves_told(named: NamedTree, moves: list[Move], is_long: bool) -> list[Block]:
    hidden = named.hidden(len(moves)) if is_long else range(0)
    blocks: list[Block] = []
    for number, move in enumerate(moves, start=1):
        if number not in hidden:
            blocks += _told(named, move)
        elif number == hidden[0]:
            movers = [moves[at - 1].mover or 0 for at in hidden]
            blocks.append(_MORE_MOVES(rows=named.listed(movers)))
    return blocks


def _told(named: NamedTree, move: Move) -> list[Block]:
    names, rows = named.subject.names, sorted(move.to_rest)
    if len(rows) == 1:
        return [message("splinter_last", "Only {name} is left, so it stays.", name=names[rows[0]])]
    caption = []
    if len(rows) > MOST_ROWS:
        caption = [_EXCERPT(n_rows=len(rows), n_shown=_LIKELIEST)]
        rows.sort(
            key=lambda row: (row != move.mover, move.to_splinter.get(row, 0) - move.to_rest[row])
        )
        del rows[_LIKELIEST:]
    headings = _LATER_HEADINGS if move.to_splinter else _FIRST_HEADINGS
    lines = [[move.to_rest[row]] for row in rows]
    if move.to_splinter:
        for row, line in zip(rows, lines, strict=True):
            line += [move.to_splinter[row], line[0] - move.to_splinter[row]]
    marked = set() if move.mover is None else {(rows.index(move.mover), len(headings) - 1)}
    if move.mover is None:
        verdict = message(
            "splinter_finished", "No row would gain by moving, so the split is finished."
        )
    elif move.to_splinter:
        verdict = message(
            "splinter_moves",
            "{name} gains most, and moves to the splinter group.",
            name=names[move.mover],
        )
    else:
        verdict = message(
            "splinter_starts",
            "{name} is farthest from the rest, and starts the splinter group.",
            name=names[move.mover],
        )
    cells = [[names[row], *line] for row, line in zip(rows, lines, strict=True)]
    return [*caption, Grid(headings, cells, marked), verdict]
