"""What each column adds to the distance of two rows of numbers, or of mixed cells.

Where it can be, a column's term is the library's own distance on that column alone. The total is
always the library's distance, and is never added up here.
"""

import math
from typing import Any

import numpy as np

from dendria._distances.spaces import space_of
from dendria._explain.subject import Subject, titled
from dendria._explain.two_rows import Pair
from dendria._measures.cells import cells_of
from dendria._measures.encoder import Encoder
from dendria._measures.families.balanced import Balanced, count_axes, fit_codings
from dendria._measures.families.minkowski import Minkowski
from dendria._space.space import Space
from dendria._table import Table
from dendria._text.display import Block, Grid
from dendria._types import Floats

_POWERS = {"manhattan": 1, "euclidean": 2, "sqeuclidean": 2, "chebyshev": math.inf}
GAP_MEASURES = (*_POWERS, "minkowski")
"""The measures that add up gaps in the columns' own units."""

_COMPARED_POWERS = (1, 2, 3, math.inf)
_PREPARATIONS = {
    "cosine": "scaled to length 1",
    "chord": "scaled to length 1",
    "correlation": "centred on its mean and scaled to length 1",
    "spearman": "ranked, centred on its mean rank and scaled to length 1",
    "jensenshannon": "scaled to add up to 1",
}


def work_gaps(pair: Pair) -> list[Block]:
    """The Minkowski family: a power of each gap."""
    subject, metric = pair.subject, pair.subject.encoder.metric
    assert subject.measure is not None
    p = metric.p if isinstance(metric, Minkowski) else _POWERS[subject.measure.name]
    gaps, weights = pair.by_column("manhattan"), pair.weights()
    working = {"gap": gaps} | ({} if (weights == 1).all() else {"weight": weights})
    if p == math.inf:
        formula = f"max({', '.join(map(subject.number, gaps[weights > 0]))})"
        return [pair.grid(working), pair.result(formula), *_other_powers(pair, p)]
    with np.errstate(over="ignore", invalid="ignore"):
        terms = weights * gaps**p
    heading = "weight × " * ("weight" in working) + {1.0: "gap", 2.0: "gap²"}.get(p, f"gap^{p:g}")
    grid = pair.grid(working | {heading: terms, "share": _percentages(terms)})
    total = pair.scaled_up(pair.sum_text(terms))
    if subject.measure.name == "sqeuclidean":
        return [grid, pair.result(total)]
    formula = {1.0: total, 2.0: f"√({total})"}.get(p, f"({total})^(1/{p:g})")
    return [grid, pair.result(formula), *_other_powers(pair, p)]


def _other_powers(pair: Pair, p: float) -> list[Block]:
    metric, gaps = pair.subject.encoder.metric, pair.by_column("manhattan")
    if not isinstance(metric, Minkowski) or not gaps.any():
        return []
    powers, rows = sorted({*_COMPARED_POWERS, p}), []
    for power in powers:
        other = Minkowski(power, metric.weights)
        distance = pair.subject.distance(pair.rows, metric=other)
        rows.append([f"{power:g}".replace("inf", "∞"), titled(other.measure()), distance])
    return [
        "The larger the power, the more the widest gap alone decides:",
        Grid(["p", "measure", "distance"], rows, {(powers.index(p), 2)}),
    ]


def work_quadratic(pair: Pair) -> list[Block]:
    """Mahalanobis and the statistical distance: each gap times its entry in A(x-y)."""
    subject = pair.subject
    assert subject.measure is not None
    assert subject.measure.fit is not None
    # The fitted step multiplies rows by a root of A, which gives back the A that is really used.
    step: Any = subject.measure.fit(subject.scaled.copy(), subject.table.names)
    root = step.matrix / step.scaling.spreads[:, None]
    matrix, gaps = root @ root.T, np.subtract(*pair.cells)
    terms = gaps * (matrix @ gaps)
    origin = "as given" if subject.measure.name == "quadratic" else "S⁻¹, the inverse covariance"
    lines = [[name, *line] for name, line in zip(subject.column_names, matrix, strict=True)]
    return [
        f"The matrix A is {origin}:",
        Grid(["A", *subject.column_names], lines),
        "A term can be negative, where one column's gap is partly explained by another's.",
        pair.grid({"x-y": gaps, "A(x-y)": matrix @ gaps, "product": terms}),
        pair.result(f"√({pair.sum_text(terms)})"),
    ]


def _prepared(pair: Pair) -> tuple[Space, str]:
    """The two rows as the kernel sees them, and a sentence that says how."""
    assert pair.subject.measure is not None
    name = pair.subject.measure.name
    sentence = f"Each row is {_PREPARATIONS[name]}, which gives u and v."
    return space_of(Table(pair.cells), Encoder(name)), sentence


def work_angle(pair: Pair) -> list[Block]:
    """Cosine and the correlations: the products of rows of length 1."""
    (space, sentence), number = _prepared(pair), pair.subject.number
    u, v = space.rows
    similarity = f"similarity = {pair.sum_text(u * v)} = {number(1 - pair.distance)}"
    return [
        sentence,
        pair.grid({"u": u, "v": v, "u × v": u * v}),
        pair.result("1 - similarity", similarity),
    ]


def work_chord(pair: Pair) -> list[Block]:
    """The gaps between rows of length 1."""
    space, sentence = _prepared(pair)
    u, v = space.rows
    terms = (u - v) ** 2
    grid = pair.grid({"u": u, "v": v, "(u - v)²": terms})
    return [sentence, grid, pair.result(f"√({pair.sum_text(terms)})")]


def work_balanced(pair: Pair) -> list[Block]:
    """Each column's coordinates, and then the axes."""
    subject, metric = pair.subject, pair.subject.encoder.metric
    codings = fit_codings(
        metric if isinstance(metric, Balanced) else Balanced(), cells_of(subject.table)
    )
    squares = np.subtract(*space_of(subject.table, subject.encoder).rows[pair.rows]) ** 2
    names = [subject.column_names[column] for column in codings] + ["axes"] * bool(
        count_axes(metric)
    )
    parts = np.split(squares, np.cumsum([coding.width for coding in codings.values()]))
    terms = np.array([part.sum() for part in parts[: len(names)]])
    lines = list(zip(names, terms.tolist(), _percentages(terms), strict=True))
    return [
        "A column of many numbers spans 1, and two categories are 1/3 apart. A missing cell is "
        "filled in from the rows that are most alike.",
        Grid(["column", "w × gap²", "share"], lines),
        pair.result(f"√({pair.sum_text(terms) or 0})"),
    ]


def work_jensen_shannon(pair: Pair) -> list[Block]:
    """Each column's part of the divergence from the mixture."""
    space, sentence = _prepared(pair)
    singly = (Space(cells.reshape(2, 1).copy(), space.comparison) for cells in space.rows.T)
    terms = np.array([column.condensed()[0] ** 2 for column in singly])
    working = {"u": space.rows[0], "v": space.rows[1], "term": terms, "share": _percentages(terms)}
    return [
        f"{sentence} A term is ½·u·ln(u/m) + ½·v·ln(v/m), where m is their mean.",
        pair.grid(working),
        pair.result(f"√({pair.sum_text(terms)})"),
    ]


def work_canberra(pair: Pair) -> list[Block]:
    """Each gap relative to the size of its cells."""
    terms = pair.by_column("canberra")
    working = {"gap": pair.by_column("manhattan"), "term": terms, "share": _percentages(terms)}
    return [pair.grid(working), pair.result(pair.scaled_up(pair.sum_text(terms)))]


def work_bray_curtis(pair: Pair) -> list[Block]:
    """All gaps relative to all amounts."""
    gaps, sums = pair.by_column("manhattan"), pair.cells.sum(axis=0)
    return [
        pair.grid({"gap": gaps, "sum": sums, "share": _percentages(gaps)}),
        pair.result(f"({pair.sum_text(gaps)}) / ({pair.sum_text(sums)})"),
        *["Two rows of zeros are at 0."] * (not sums.any()),
    ]


def work_gower(pair: Pair) -> list[Block]:
    """Each column by the rule of its kind, and then their mean."""
    subject, weights = pair.subject, pair.weights()
    terms, rules = np.zeros(len(weights)), []
    for place, column in enumerate(pair.columns.tolist()):
        values, described = subject.table.values[:, [column]], subject.table.columns[column]
        alone = Table.of_columns(values, (described,), subject.table.ids, has_names=True)
        terms[place] = Subject(alone, Encoder("gower"), subject.decimals).distance(pair.rows)
        x, y = pair.cells[:, place]
        if described.kind == "asymmetric_binary" and x == y == 0:
            weights[place], rule = 0, "a shared no says nothing"
        elif x != y and described.kind in ("numeric", "ordinal"):
            gap = abs(x - y)
            rule = f"gap {subject.number(gap)} of range {subject.number(gap / terms[place])}"
        else:
            rule = "same" if x == y else "different"
        rules.append(rule)
    kinds = [subject.table.kinds[column].replace("_", " ") for column in pair.columns]
    grid = pair.grid({"kind": kinds, "rule": rules, "share": terms, "w": weights})
    if not weights.any():
        return [grid, "The rows have nothing but absences in common, so they are at 0."]
    total = pair.sum_text((weights * terms)[weights > 0])
    return [grid, pair.result(f"({total}) / {subject.number(weights.sum())}")]


def _percentages(terms: Floats) -> list[str]:
    total = terms.sum()
    return [f"{term / total:.1%}".rjust(6) if 0 < total < math.inf else "" for term in terms]
