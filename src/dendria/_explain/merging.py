"""AGNES merge by merge: the library's tree, with the matrix that its linkage rule implies."""

from collections.abc import Iterator

import numpy as np

from dendria._explain.outline import Outline
from dendria._hierarchy.linkages import SINGLE, TERMS, Rule, find_rule
from dendria._text.display import Block, Heading, Working
from dendria._tree.recipe import Flexible, Genie
from dendria._types import Floats

# For each linkage: its idea, and how it gets from the distances a and b of a
# union's parts to that of the union. The parts have m and n rows and are h apart; the third has q.
_LINKAGES = {
    "single": ("that of their closest pair of rows", "min({a}, {b})"),
    "complete": ("that of their farthest pair of rows", "max({a}, {b})"),
    "average": ("the mean over all their pairs", "({m}×{a} + {n}×{b})/{mn}"),
    "weighted": ("the plain mean of those of a union's two parts", "({a} + {b})/2"),
    "centroid": (
        "that of their means",
        "√(({m}×{a}² + {n}×{b}²)/{mn} - {m}×{n}×{h}²/{mn}²)",
    ),
    "median": (
        "that of their centres, a union's being midway between its parts'",
        "√(({a}² + {b}²)/2 - {h}²/4)",
    ),
    "ward": (
        "√(2 × the rise in the within-cluster sum of squares that merging them would bring)",
        "√((({m}+{q})×{a}² + ({n}+{q})×{b}² - {q}×{h}²)/({mn}+{q}))",
    ),
}
_TIE = 1e-12


def explain_merges(outline: Outline) -> list[Block]:
    """The first matrix, and after each merge the new distances and the matrix that is left."""
    subject, linkage = outline.subject, outline.tree.recipe.rule
    assert not isinstance(linkage, Genie)
    name, term, idea, update = _described(linkage)
    values, nodes = node_distances(outline), list(range(len(outline.tree)))
    blocks: list[Block] = [
        Heading(f"AGNES (凝聚) with {name} linkage ({term})"),
        "Every row starts as a cluster of its own, and the two closest clusters merge again and "
        f"again. The distance between two clusters is {idea}.",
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
            blocks.append(Working([_update(outline, values, update, union, at) for at in nodes]))
        nodes = sorted([*nodes, union], key=outline.members.__getitem__)
    return blocks


def node_distances(outline: Outline) -> Floats:
    """The linkage's distance between every two nodes that are clusters at the same time."""
    rule, square = find_rule(outline.tree.recipe.rule), outline.subject.square()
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


def _described(linkage: str | Flexible) -> tuple[str, str, str, str]:
    if isinstance(linkage, str):
        return linkage, TERMS[linkage], *_LINKAGES[linkage]
    beta, mean = linkage.beta, _LINKAGES["average" if linkage.by_size else "weighted"][1]
    idea = f"(1-β) × the mean of those of a union's parts + β × that between them, for β = {beta:g}"
    return "flexible", "可变法", idea, f"{1 - beta:g}×{mean} {'+-'[beta < 0]} {abs(beta):g}×{{h}}"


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
    if np.isclose(matrix[np.tril_indices(len(matrix), -1)], height, rtol=_TIE, atol=0).sum() > 1:
        yield "Another pair is just as close, and merging that first would be as right."
    if height < outline.heights.get(union - 1, 0) * (1 - _TIE):
        yield "This is lower than the merge before: the new centre lies nearer than its parts did."
