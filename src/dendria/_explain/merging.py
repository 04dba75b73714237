"""AGNES merge by merge: the library's tree, with the matrix that its linkage rule implies."""

from collections.abc import Iterator

import numpy as np

from dendria._explain.outline import Outline
from dendria._text.display import Block, Heading, Working
from dendria._tree.linkages import SINGLE, Rule, entry_of
from dendria._tree.ties import TIE_RTOL
from dendria._types import Floats


def explain_merges(outline: Outline) -> list[Block]:
    """The first matrix, and after each merge the new distances and the matrix that is left."""
    subject, entry = outline.subject, entry_of(outline.tree.recipe.rule)
    values, nodes = node_distances(outline), list(range(len(outline.tree)))
    blocks: list[Block] = [
        Heading(f"AGNES (凝聚) with {entry.name} linkage ({entry.term})"),
        "Every row starts as a cluster of its own, and the two closest clusters merge again and "
        f"again. {entry.idea}",
        f"{subject.matrix_caption} The smallest is marked.",
    ]
    for step, (union, parts) in enumerate(outline.parts.items(), start=1):
        first, second = map(outline.name, parts)
        height = subject.number(outline.heights[union])
        blocks.append(outline.matrix(values, nodes, parts))
        blocks.append(Heading(f"Step {step}: {first} and {second} merge at {height}", 2))
        blocks += _remarks(outline, values[np.ix_(nodes, nodes)], union)
        nodes = [node for node in nodes if node not in parts]
        if nodes:
            blocks.append(
                Working([_update(outline, values, entry.update, union, at) for at in nodes])
            )
        nodes = sorted([*nodes, union], key=outline.members.__getitem__)
    return blocks


def node_distances(outline: Outline) -> Floats:
    """The linkage's distance between every two nodes that are clusters at the same time."""
    rule, square = entry_of(outline.tree.recipe.rule).rule, outline.subject.square()
    on_squares, n_rows = rule.needs_squares(), len(square)
    unit = np.ldexp(1.0, np.frexp(square.max())[1])  # keeps squares in range, and rounds nothing
    sizes = np.array([len(rows) for rows in outline.members], float)
    values = np.zeros((len(sizes), len(sizes)))
    values[:n_rows, :n_rows] = (square / unit) ** (2 if on_squares else 1)
    for union, (first, second) in outline.parts.items():
        a, b = values[first], values[second]
        if rule.kind == SINGLE:  # the library finds these trees as spanning trees, with no update
            updated = np.minimum(a, b)
        else:
            updated = Rule.to_union(rule, a, b, a[second], sizes[first], sizes[second], sizes)
        values[union] = values[:, union] = updated
    return np.asarray(unit * (np.sqrt(values.clip(0)) if on_squares else values))


def _update(outline: Outline, values: Floats, formula: str, union: int, third: int) -> str:
    number, (first, second) = outline.subject.number, outline.parts[union]
    m, n, q = (len(outline.members[node]) for node in (first, second, third))
    a, b, h = map(number, (values[third, first], values[third, second], values[first, second]))
    filled = formula.format(a=a, b=b, h=h, m=m, n=n, q=q, mn=m + n)
    pair = f"{outline.name(third)}, {outline.name(union)}"
    return f"D({pair}) = {filled} = {number(values[third, union])}"


def _remarks(outline: Outline, matrix: Floats, union: int) -> Iterator[str]:
    height = outline.heights[union]
    if outline.name(union) != outline.joined(union):
        yield f"Call {outline.listed(outline.members[union])} {outline.name(union)} for short."
    if (
        np.isclose(matrix[np.tril_indices(len(matrix), -1)], height, rtol=TIE_RTOL, atol=0).sum()
        > 1
    ):
        yield "Another pair is just as close, and merging that first would be as right."
    if height < outline.heights.get(union - 1, 0) * (1 - TIE_RTOL):
        yield "This is lower than the merge before: the new centre lies nearer than its parts did."
