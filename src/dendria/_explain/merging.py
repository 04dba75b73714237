"""AGNES merge by merge: the library's tree, with the matrix that its linkage rule implies."""

from collections.abc import Iterator

import numpy as np

from dendria._explain.named_tree import NamedTree
from dendria._messages import Message, Wording, message, sentences
from dendria._space.ties import TIE_RTOL
from dendria._text.display import Block, Heading, Working
from dendria._tree.linkages import SINGLE, Rule, entry_of
from dendria._types import Floats

_TITLE = Wording("explain_agnes", "AGNES (凝聚) with {linkage} linkage ({term})")
_METHOD = message(
    "explain_merging",
    "Every row starts as a cluster of its own, and the two closest clusters merge again and again.",
)
_STEP = Wording("explain_merge", "Step {step}: {first} and {second} merge at {height}")


def explain_merges(named: NamedTree) -> list[Block]:
    """The first matrix, and after each merge the new distances and the matrix that is left."""
    subject, entry = named.subject, entry_of(named.tree.recipe.rule)
    values, nodes = node_distances(named), list(range(len(named.tree)))
    blocks: list[Block] = [
        Heading(_TITLE(linkage=entry.name, term=entry.term)),
        sentences(_METHOD, entry.idea),
        sentences(subject.matrix_caption, message("explain_marked", "The smallest is marked.")),
    ]
    for step, (union, parts) in enumerate(named.parts.items(), start=1):
        first, second = map(named.name, parts)
        height = subject.number(named.heights[union])
        blocks.append(named.matrix(values, nodes, parts))
        blocks.append(Heading(_STEP(step=step, first=first, second=second, height=height), 2))
        blocks += _remarks(named, values[np.ix_(nodes, nodes)], union)
        nodes = [node for node in nodes if node not in parts]
        if nodes:
            blocks.append(
                Working([_update(named, values, entry.update, union, at) for at in nodes])
            )
        nodes = sorted([*nodes, union], key=named.members.__getitem__)
    return blocks


def node_distances(named: NamedTree) -> Floats:
    """The linkage's distance between every two nodes that are clusters at the same time."""
    rule, square = entry_of(named.tree.recipe.rule).rule, named.subject.square()
    on_squares, n_rows = rule.needs_squares(), len(square)
    unit = np.ldexp(1.0, np.frexp(square.max())[1])  # keeps squares in range, and rounds nothing
    sizes = np.array([len(rows) for rows in named.members], float)
    values = np.zeros((len(sizes), len(sizes)))
    values[:n_rows, :n_rows] = (square / unit) ** (2 if on_squares else 1)
    for union, (first, second) in named.parts.items():
        a, b = values[first], values[second]
        if rule.kind == SINGLE:  # the library finds these trees as spanning trees, with no update
            updated = np.minimum(a, b)
        else:
            updated = Rule.to_union(rule, a, b, a[second], sizes[first], sizes[second], sizes)
        values[union] = values[:, union] = updated
    return np.asarray(unit * (np.sqrt(values.clip(0)) if on_squares else values))


def _update(named: NamedTree, values: Floats, formula: str, union: int, third: int) -> str:
    number, (first, second) = named.subject.number, named.parts[union]
    m, n, q = (len(named.members[node]) for node in (first, second, third))
    a, b, h = map(number, (values[third, first], values[third, second], values[first, second]))
    filled = formula.format(a=a, b=b, h=h, m=m, n=n, q=q, mn=m + n)
    pair = f"{named.name(third)}, {named.name(union)}"
    return f"D({pair}) = {filled} = {number(values[third, union])}"


def _remarks(named: NamedTree, matrix: Floats, union: int) -> Iterator[Message]:
    height = named.heights[union]
    if named.name(union) != named.joined(union):
        rows = named.listed(named.members[union])
        yield message(
            "explain_short_name", "Call {rows} {name} for short.", rows=rows, name=named.name(union)
        )
    pairs = matrix[np.tril_indices(len(matrix), -1)]
    if np.isclose(pairs, height, rtol=TIE_RTOL, atol=0).sum() > 1:
        yield message(
            "explain_tied_pair",
            "Another pair is just as close, and merging that first would be as right.",
        )
    if height < named.heights.get(union - 1, 0) * (1 - TIE_RTOL):
        yield message(
            "explain_inversion",
            "This is lower than the merge before: the new centre lies nearer than its parts did.",
        )
