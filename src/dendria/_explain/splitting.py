"""DIANA split by split, and within a split move by move."""

import numpy as np

from dendria._distances.spaces import checked_space
from dendria._explain.outline import Outline
from dendria._explain.splinter_steps import Move, splinter_moves
from dendria._text.display import Block, Grid, Heading
from dendria._tree.linkages import entry_of
from dendria._types import Floats


def explain_splits(outline: Outline) -> list[Block]:
    """The matrix, and each split from the top down."""
    subject, rule = outline.subject, str(outline.tree.recipe.rule)
    square = subject.square()
    moves = splinter_moves(checked_space(subject.data, subject.encoder)) if rule != "gap" else {}
    blocks: list[Block] = [
        Heading(f"DIANA (分裂) with {rule} splits"),
        entry_of(rule).idea,
        subject.matrix_caption,
        outline.matrix(square, list(range(len(square)))),
    ]
    for step, node in enumerate(reversed(outline.parts), start=1):
        rows, height = outline.members[node], subject.number(outline.heights[node])
        first, second = (outline.members[part] for part in outline.parts[node])
        blocks.append(Heading(f"Step {step}: {outline.listed(rows)} splits at {height}", 2))
        if len(rows) == 2:
            blocks.append("Two rows can part in only one way.")
            continue
        if rule == "gap":
            ends = _extreme_pair(outline, -square, first, second)
            blocks.append(f"The widest gap lies between {ends}: no two rows across it are nearer.")
        else:
            ends = _extreme_pair(outline, np.where(np.eye(len(square)), -1, square), rows, rows)
            blocks.append(f"That is its diameter (簇内最大距离), the distance between {ends}.")
            for move in moves[frozenset(rows)]:
                blocks += _told(outline, move)
        blocks.append(f"The parts are {outline.listed(first)} and {outline.listed(second)}.")
    return blocks


def _extreme_pair(outline: Outline, values: Floats, firsts: list[int], seconds: list[int]) -> str:
    """The names of the two rows, one of each list, that have the greatest value."""
    first, second = divmod(int(values[np.ix_(firsts, seconds)].argmax()), len(seconds))
    return f"{outline.subject.names[firsts[first]]} and {outline.subject.names[seconds[second]]}"


def _told(outline: Outline, move: Move) -> list[Block]:
    names, rows = outline.subject.names, sorted(move.to_rest)
    if len(rows) == 1:
        return [f"Only {names[rows[0]]} is left, so it stays."]
    headings, lines = ["row", "mean to the rest"], [[move.to_rest[row]] for row in rows]
    if move.to_splinter:
        headings += ["mean to the splinter group", "gain"]
        for row, line in zip(rows, lines, strict=True):
            line += [move.to_splinter[row], line[0] - move.to_splinter[row]]
    marked = set() if move.mover is None else {(rows.index(move.mover), len(headings) - 1)}
    if move.mover is None:
        verdict = "No row would gain by moving, so the split is finished."
    elif move.to_splinter:
        verdict = f"{names[move.mover]} gains most, and moves to the splinter group."
    else:
        verdict = f"{names[move.mover]} is farthest from the rest, and starts the splinter group."
    cells = [[names[row], *line] for row, line in zip(rows, lines, strict=True)]
    return [Grid(headings, cells, marked), verdict]
