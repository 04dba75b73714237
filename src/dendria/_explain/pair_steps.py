"""One pair's distance, worked out in the way that suits its measure: what each column adds.

Where it can be, a column's term is the library's own distance on that column alone. The total is
always the library's distance, and is never added up here.
"""

import math
from typing import Any

import numpy as np

from dendria._distances.datasets import TableRows
from dendria._explain.counts import work_counts
from dendria._explain.pair import Pair
from dendria._explain.subject import COLUMN, DISTANCE, MEASURE, MOST_COLUMNS, Subject, titled
from dendria._measures.encoder import Encoder
from dendria._measures.families.balanced import Balanced, count_axes, fit_codings
from dendria._measures.families.minkowski import Minkowski
from dendria._messages import Listing, Message, Wording, message, sentences
from dendria._space.space import Space
from dendria._table import Table, table_of_columns
from dendria._text.display import Block, Grid, Heading, Working
from dendria._types import Floats

_POWERS = {"manhattan": 1, "euclidean": 2, "sqeuclidean": 2, "chebyshev": math.inf}
POWER_MEASURES = (*_POWERS, "minkowski")
"""The measures that add up differences in the columns' own units."""

_COMPARED_POWERS = (1, 2, 3, math.inf)
_UNIT_LENGTH = message("explain_unit_rows", "Each row is scaled to length 1, which gives u and v.")
_CENTRED = message(
    "explain_centred_rows",
    "Each row is centred on its mean and scaled to length 1, which gives u and v.",
)
_PREPARATIONS = {
    "cosine": _UNIT_LENGTH,
    "chord": _UNIT_LENGTH,
    "correlation": _CENTRED,
    "abs_correlation": _CENTRED,
    "hellinger": message(
        "explain_root_shares", "The roots of each row's shares of its total are u and v."
    ),
    "aitchison": message(
        "explain_centred_logs", "Each row's logarithms, less their mean, are u and v."
    ),
    "chi_square": message(
        "explain_weighted_shares",
        "Each row's shares of its total, divided by the root of each column's share of the grand "
        "total, are u and v.",
    ),
    "spearman": message(
        "explain_ranked_rows",
        "Each row is ranked, centred on its mean rank and scaled to length 1, which gives u and v.",
    ),
    "jensenshannon": message(
        "explain_closed_rows", "Each row is scaled to add up to 1, which gives u and v."
    ),
}

# The headings of the working.
_DIFFERENCE = message("explain_difference", "difference")
_WEIGHT = message("explain_weight", "weight")
_TERM = message("explain_term", "term")
_SHARE = message("explain_share", "share")
_POWER = Wording("explain_power", "difference{power}")
_WEIGHTED_POWER = Wording("explain_weighted_power", "weight × difference{power}")

_KINDS = {
    "numeric": message("explain_numeric", "numeric"),
    "nominal": message("explain_nominal", "nominal"),
    "ordinal": message("explain_ordinal", "ordinal"),
    "symmetric_binary": message("explain_symmetric", "symmetric binary"),
    "asymmetric_binary": message("explain_asymmetric", "asymmetric binary"),
}
_SAME = message("explain_same", "same")
_DIFFERENT = message("explain_different", "different")
_BOTH_NO = message("explain_both_no", "a shared no says nothing")
_OF_RANGE = Wording("explain_of_range", "difference {difference} of range {span}")


def explain_pair(subject: Subject, rows: list[int]) -> list[Block]:
    """The two rows, what each column adds, and the formula filled in."""
    table, measure = subject.table, subject.measure
    is_yes_no = measure is not None and measure.takes == "yes/no"
    if not is_yes_no:
        subject.require_few_columns()
    distance = subject.distance(rows)  # first, since it refuses what cannot be measured
    present = ~np.isnan(table.values[rows].astype(float)).any(axis=0)
    pair = Pair(subject, rows, np.flatnonzero(present), distance)

    blocks = _introduction(pair)
    if not present.all() and not (measure is not None and measure.to_points):
        lacking = [subject.column_names[column] for column in np.flatnonzero(~present)]
        blocks.append(
            message(
                "explain_left_out",
                "Left out for a missing cell: {names}.",
                names=Listing.of(lacking, MOST_COLUMNS),
            )
        )
    if is_yes_no:
        return blocks + work_counts(pair)
    if measure is not None and measure.name in _WORKERS:
        return blocks + _WORKERS[measure.name](pair)
    total = message("explain_bare_distance", "distance = {value}", value=subject.number(distance))
    return [*blocks, pair.grid({}), Working([total])]


def _introduction(pair: Pair) -> list[Block]:
    subject = pair.subject
    first, second = pair.names
    title = message(
        "explain_pair", "The distance between {first} and {second}", first=first, second=second
    )
    blocks: list[Block] = [Heading(title)]
    if subject.measure is None:
        blocks.append(message("explain_own_function", "The measure is your function."))
    else:
        blocks.append(
            message(
                "explain_formula",
                "The measure is {measure}: {formula}.",
                measure=subject.measure_name,
                formula=subject.measure.formula,
            )
        )
    if subject.encoder.scale is not None:
        scaling = message(
            "explain_scaled_first",
            "Each column is first standardised (标准化) by {scale}, over all {count:,} rows. "
            "The steps use those values in place of these:",
            scale=subject.encoder.scale,
            count=len(subject.table),
        )
        blocks += [scaling, pair.grid({}, subject.table.values[pair.rows][:, pair.columns])]
    return blocks


def _work_powers(pair: Pair) -> list[Block]:
    """The Minkowski family: a power of each difference."""
    subject, metric = pair.subject, pair.subject.encoder.metric
    assert subject.measure is not None
    p = metric.p if isinstance(metric, Minkowski) else _POWERS[subject.measure.name]
    differences, weights = pair.by_column("manhattan"), pair.weights()
    is_weighted = not (weights == 1).all()
    working: dict[str, Any] = {_DIFFERENCE: differences}
    if is_weighted:
        working[_WEIGHT] = weights
    if p == math.inf:
        formula = f"max({', '.join(map(subject.number, differences[weights > 0]))})"
        return [pair.grid(working), pair.result(formula), *_other_powers(pair, p)]
    with np.errstate(over="ignore", invalid="ignore"):
        terms = weights * differences**p
    power = {1.0: "", 2.0: "²"}.get(p, f"^{p:g}")
    heading = (_WEIGHTED_POWER if is_weighted else _POWER)(power=power)
    grid = pair.grid(working | {heading: terms, _SHARE: _percentages(terms)})
    total = pair.scaled_up(pair.sum_text(terms))
    if subject.measure.name == "sqeuclidean":
        return [grid, pair.result(total)]
    formula = {1.0: total, 2.0: f"√({total})"}.get(p, f"({total})^(1/{p:g})")
    return [grid, pair.result(formula), *_other_powers(pair, p)]


def _other_powers(pair: Pair, p: float) -> list[Block]:
    metric, differences = pair.subject.encoder.metric, pair.by_column("manhattan")
    if not isinstance(metric, Minkowski) or not differences.any():
        return []
    powers, rows = sorted({*_COMPARED_POWERS, p}), []
    for power in powers:
        other = Minkowski(power, metric.weights)
        distance = pair.subject.distance(pair.rows, metric=other)
        rows.append([f"{power:g}".replace("inf", "∞"), titled(other.measure()), distance])
    return [
        message(
            "explain_powers", "The larger the power, the more the largest difference alone decides:"
        ),
        Grid(["p", MEASURE, DISTANCE], rows, {(powers.index(p), 2)}),
    ]


def _work_quadratic(pair: Pair) -> list[Block]:
    """Mahalanobis and the statistical distance: each difference times its entry in A(x-y)."""
    subject = pair.subject
    assert subject.measure is not None
    assert subject.measure.fit is not None
    # The fitted step multiplies rows by a root of A, which gives back the A that is really used.
    step: Any = subject.measure.fit(subject.scaled.copy(), subject.table.names)
    root = step.matrix / step.scaling.spreads[:, None]
    matrix, differences = root @ root.T, np.subtract(*pair.cells)
    terms = differences * (matrix @ differences)
    if subject.measure.name == "quadratic":
        origin = message("explain_given_matrix", "The matrix A is as given:")
    else:
        origin = message(
            "explain_inverse_covariance", "The matrix A is S⁻¹, the inverse covariance:"
        )
    product = message("explain_product", "product")
    lines = [[name, *line] for name, line in zip(subject.column_names, matrix, strict=True)]
    return [
        origin,
        Grid(["A", *subject.column_names], lines),
        message(
            "explain_negative_term",
            "A term can be negative, where one column's difference is partly explained by "
            "another's.",
        ),
        pair.grid({"x-y": differences, "A(x-y)": matrix @ differences, product: terms}),
        pair.result(f"√({pair.sum_text(terms)})"),
    ]


def _prepared(pair: Pair) -> tuple[Space, Message]:
    """The two rows as the kernel sees them, and a sentence that says how."""
    assert pair.subject.measure is not None
    subject, name = pair.subject, pair.subject.measure.name
    if pair.subject.measure.column_factors is not None:  # which rest on all the rows
        return subject.data.space(subject.encoder).take(np.array(pair.rows)), _PREPARATIONS[name]
    return TableRows(Table(pair.cells)).space(Encoder(name)), _PREPARATIONS[name]


def _work_angle(pair: Pair) -> list[Block]:
    """Cosine and the correlations: the products of rows of length 1."""
    space, sentence = _prepared(pair)
    u, v = space.rows
    total = pair.sum_text(u * v)
    is_unsigned = (
        pair.subject.measure is not None and pair.subject.measure.name == "abs_correlation"
    )
    steps = [f"|{total}|" if is_unsigned else total, pair.subject.number(1 - pair.distance)]
    return [sentence, pair.grid({"u": u, "v": v, "u × v": u * v}), pair.from_similarity(steps)]


def _work_chord(pair: Pair) -> list[Block]:
    """The straight line between the prepared rows."""
    space, sentence = _prepared(pair)
    u, v = space.rows
    terms = (u - v) ** 2
    grid = pair.grid({"u": u, "v": v, "(u - v)²": terms})
    return [sentence, grid, pair.result(f"√({pair.sum_text(terms)})")]


def _work_balanced(pair: Pair) -> list[Block]:
    """Each column's coordinates, and then the axes."""
    subject, metric = pair.subject, pair.subject.encoder.metric
    codings = fit_codings(
        metric if isinstance(metric, Balanced) else Balanced(), subject.data.cells()
    )
    squares = np.subtract(*subject.data.space(subject.encoder).rows[pair.rows]) ** 2
    names = [subject.column_names[column] for column in codings]
    if count_axes(metric):
        names.append(message("explain_axes", "axes"))
    parts = np.split(squares, np.cumsum([coding.width for coding in codings.values()]))
    terms = np.array([part.sum() for part in parts[: len(names)]])
    lines = list(zip(names, terms.tolist(), _percentages(terms), strict=True))
    return [
        message(
            "explain_balanced",
            "A column of many numbers spans 1, and two categories are 1/3 apart. A missing cell is "
            "filled in from the rows that are most alike.",
        ),
        Grid([COLUMN, "w·(x-y)²", _SHARE], lines),
        pair.result(f"√({pair.sum_text(terms) or 0})"),
    ]


def _work_jensen_shannon(pair: Pair) -> list[Block]:
    """Each column's part of the divergence from the mixture."""
    space, sentence = _prepared(pair)
    singly = (Space(cells.reshape(2, 1).copy(), space.comparison) for cells in space.rows.T)
    terms = np.array([column.condensed()[0] ** 2 for column in singly])
    working = {"u": space.rows[0], "v": space.rows[1], _TERM: terms, _SHARE: _percentages(terms)}
    term = message(
        "explain_divergence", "A term is ½·u·ln(u/m) + ½·v·ln(v/m), where m is their mean."
    )
    return [
        sentences(sentence, term),
        pair.grid(working),
        pair.result(f"√({pair.sum_text(terms)})"),
    ]


def _work_canberra(pair: Pair) -> list[Block]:
    """Each difference relative to the size of its cells."""
    terms = pair.by_column("canberra")
    working: dict[str, Any] = {
        _DIFFERENCE: pair.by_column("manhattan"),
        _TERM: terms,
        _SHARE: _percentages(terms),
    }
    return [pair.grid(working), pair.result(pair.scaled_up(pair.sum_text(terms)))]


def _work_bray_curtis(pair: Pair) -> list[Block]:
    """All differences relative to all amounts."""
    differences, sums = pair.by_column("manhattan"), pair.cells.sum(axis=0)
    heading = message("explain_sum", "sum")
    blocks: list[Block] = [
        pair.grid({_DIFFERENCE: differences, heading: sums, _SHARE: _percentages(differences)}),
        pair.result(f"({pair.sum_text(differences)}) / ({pair.sum_text(sums)})"),
    ]
    if not sums.any():
        blocks.append(message("explain_zero_rows", "Two rows of zeros are at 0."))
    return blocks


def _work_gower(pair: Pair) -> list[Block]:
    """Each column by the rule of its kind, and then their mean."""
    subject, weights = pair.subject, pair.weights()
    terms, rules = np.zeros(len(weights)), []
    for place, column in enumerate(pair.columns.tolist()):
        values, described = subject.table.values[:, [column]], subject.table.columns[column]
        alone = table_of_columns(values, (described,), subject.table.ids, has_names=True)
        terms[place] = Subject(TableRows(alone), Encoder("gower"), subject.decimals).distance(
            pair.rows
        )
        x, y = pair.cells[:, place]
        if described.kind == "asymmetric_binary" and x == y == 0:
            weights[place] = 0
            rule = _BOTH_NO
        elif x != y and described.kind in ("numeric", "ordinal"):
            difference = abs(x - y)
            span = difference / terms[place]
            rule = _OF_RANGE(difference=subject.number(difference), span=subject.number(span))
        else:
            rule = _SAME if x == y else _DIFFERENT
        rules.append(rule)
    kinds = [_KINDS[subject.table.kinds[column]] for column in pair.columns]
    working = {
        message("explain_kind", "kind"): kinds,
        message("explain_rule", "rule"): rules,
        _TERM: terms,
        "w": weights,
    }
    grid = pair.grid(working)
    if not weights.any():
        return [
            grid,
            message(
                "explain_only_absences",
                "The rows have nothing but absences in common, so they are at 0.",
            ),
        ]
    total = pair.sum_text((weights * terms)[weights > 0])
    return [grid, pair.result(f"({total}) / {subject.number(weights.sum())}")]


def _percentages(terms: Floats) -> list[str]:
    total = terms.sum()
    return [f"{term / total:.1%}".rjust(6) if 0 < total < math.inf else "" for term in terms]


_WORKERS = {
    **dict.fromkeys(POWER_MEASURES, _work_powers),
    **dict.fromkeys(("mahalanobis", "quadratic"), _work_quadratic),
    **dict.fromkeys(("cosine", "correlation", "abs_correlation", "spearman"), _work_angle),
    "canberra": _work_canberra,
    "braycurtis": _work_bray_curtis,
    "jensenshannon": _work_jensen_shannon,
    "gower": _work_gower,
    **dict.fromkeys(("chord", "hellinger", "aitchison", "chi_square"), _work_chord),
    "balanced": _work_balanced,
}
