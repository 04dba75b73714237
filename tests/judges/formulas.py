"""Each measure as its formula, with no regard for speed or overflow.

A formula compares `x` with `y` along the last axis, so either may be one row or many.
"""

from functools import cache, partial

import numpy as np
from scipy.special import rel_entr
from scipy.stats import rankdata


def minkowski(x, y, p, weights=1.0):
    gaps = np.abs(x - y)
    if p == np.inf:
        return np.where(np.greater(weights, 0), gaps, 0).max(-1)
    return (weights * gaps**p).sum(-1) ** (1 / p)


def sqeuclidean(x, y):
    return ((x - y) ** 2).sum(-1)


def quadratic(x, y, matrix):
    return np.sqrt((((x - y) @ matrix) * (x - y)).sum(-1))


def cosine(x, y):
    return 1 - (x * y).sum(-1) / np.sqrt((x * x).sum(-1) * (y * y).sum(-1))


def correlation(x, y):
    return cosine(x - x.mean(-1, keepdims=True), y - y.mean(-1, keepdims=True))


def spearman(x, y):
    return correlation(rankdata(x, axis=-1), rankdata(y, axis=-1))


def canberra(x, y):
    return _ratio(np.abs(x - y), np.abs(x) + np.abs(y), undefined=0).sum(-1)


def braycurtis(x, y):
    return _ratio(np.abs(x - y).sum(-1), (x + y).sum(-1), undefined=0)


def jensenshannon(x, y):
    p, q = _shares(x), _shares(y)
    middle = (p + q) / 2
    return np.sqrt((rel_entr(p, middle) + rel_entr(q, middle)).sum(-1) / 2)


def hellinger(x, y):
    return np.sqrt(sqeuclidean(np.sqrt(_shares(x)), np.sqrt(_shares(y))))


def chi_square(x, y, masses):
    return np.sqrt(_ratio((_shares(x) - _shares(y)) ** 2, masses, undefined=0).sum(-1))


def aitchison(x, y):
    return np.log(x / y).std(-1) * np.sqrt(x.shape[-1])


def haversine(x, y):
    """The angle by Vincenty's formula for a sphere, times the Earth's mean radius."""
    a, b, turn = np.radians(x[..., 0]), np.radians(y[..., 0]), np.radians(x[..., 1] - y[..., 1])
    north = np.sin(b - a) + 2 * np.sin(a) * np.cos(b) * np.sin(turn / 2) ** 2
    along = np.sin(a) * np.sin(b) + np.cos(a) * np.cos(b) * np.cos(turn)
    return 6371.0088 * np.arctan2(np.hypot(np.cos(b) * np.sin(turn), north), along)


@cache
def levenshtein(x, y):
    """Of two strings."""
    if not x or not y:
        return len(x) + len(y)
    by_substituting = levenshtein(x[1:], y[1:]) + (x[0] != y[0])
    return min(by_substituting, levenshtein(x[1:], y) + 1, levenshtein(x, y[1:]) + 1)


# Similarities as (numerator, denominator), from the counts of 1-1, 1-0, 0-1 and 0-0.
COEFFICIENTS = {
    "simple_matching": lambda a, b, c, d: (a + d, a + b + c + d),
    "russell_rao": lambda a, b, c, d: (a, a + b + c + d),
    "sokal_sneath": lambda a, b, c, d: (2 * (a + d), 2 * (a + d) + b + c),
    "rogers_tanimoto": lambda a, b, c, d: (a + d, a + d + 2 * (b + c)),
    "jaccard": lambda a, b, c, d: (a, a + b + c),
    "dice": lambda a, b, c, d: (2 * a, 2 * a + b + c),
    "anderberg": lambda a, b, c, d: (a, a + 2 * (b + c)),
    "ochiai": lambda a, b, c, d: (a, np.sqrt((a + b) * (a + c))),
    "kulczynski2": lambda a, b, c, d: (a * (2 * a + b + c), 2 * (a + b) * (a + c)),
    "yule": lambda a, b, c, d: (a * d - b * c, a * d + b * c),
    "hamann": lambda a, b, c, d: (a + d - b - c, a + b + c + d),
    "phi": lambda a, b, c, d: (a * d - b * c, np.sqrt((a + b) * (c + d) * (a + c) * (b + d))),
}


def yes_no_distance(x, y, name):
    """One minus a coefficient. At 0/0 the similarity is 1 for equal rows and 0 for others."""
    a, b, c, d = (((x == i) & (y == j)).sum(-1) for i, j in [(1, 1), (1, 0), (0, 1), (0, 0)])
    return 1 - _ratio(*COEFFICIENTS[name](a, b, c, d), undefined=b + c == 0)


FORMULAS = {
    "euclidean": partial(minkowski, p=2),
    "sqeuclidean": sqeuclidean,
    "manhattan": partial(minkowski, p=1),
    "chebyshev": partial(minkowski, p=np.inf),
    "canberra": canberra,
    "braycurtis": braycurtis,
    "jensenshannon": jensenshannon,
    "cosine": cosine,
    "chord": lambda x, y: np.sqrt(sqeuclidean(_unit(x), _unit(y))),
    "correlation": correlation,
    "abs_correlation": lambda x, y: 1 - np.abs(1 - correlation(x, y)),
    "spearman": spearman,
    "hellinger": hellinger,
    "aitchison": aitchison,
    "haversine": haversine,
    "mismatches": lambda x, y: (x != y).sum(-1),
    "hamming": lambda x, y: (x != y).mean(-1),
    **{name: partial(yes_no_distance, name=name) for name in COEFFICIENTS},
}


def gower(rows, kinds, weights=1.0, reference=None):
    """Gower's distances of `rows` to `reference` (by default to themselves), as a matrix.

    Categories are given as numbers and missing cells as NaN. Ranges come from the reference.
    """
    rows = np.asarray(rows, dtype=float)
    reference = rows if reference is None else np.asarray(reference, dtype=float)
    x, y = rows[:, None], reference[None]
    spans = np.nanmax(reference, axis=0) - np.nanmin(reference, axis=0)
    graded = np.isin(kinds, ["numeric", "ordinal"])
    gaps = np.where(graded, _ratio(np.abs(x - y), spans, undefined=0), x != y)
    shared_absence = np.equal(kinds, "asymmetric_binary") & (x == 0) & (y == 0)
    counted = np.where(np.isnan(x + y) | shared_absence, 0, weights)
    return _ratio((counted * np.nan_to_num(gaps)).sum(-1), counted.sum(-1), undefined=0)


def balanced(rows, kinds, weights=1.0, reference=None):
    """The balanced distances of complete rows without wild cells, as a matrix."""
    rows = np.asarray(rows, dtype=float)
    reference = rows if reference is None else np.asarray(reference, dtype=float)
    x, y = rows[:, None], reference[None]
    steps = np.array([len(set(cells)) - 1 for cells in reference.T])
    spans = np.ptp(reference, axis=0) * _ratio(steps + 2, steps, undefined=0)
    gaps = np.where(np.equal(kinds, "nominal"), (x != y) / 3, _ratio(x - y, spans, undefined=0))
    return np.sqrt((weights * gaps**2).sum(-1))


def cross(rows, reference, metric="euclidean"):
    """Distances of `rows` to `reference` under a catalogue name or one of the formulas above."""
    if metric == "levenshtein":
        return np.array([[levenshtein(x, y) for y in np.ravel(reference)] for x in np.ravel(rows)])
    rows, reference = np.asarray(rows, dtype=float), np.asarray(reference, dtype=float)
    if metric in ("gower", "balanced"):
        mixed = gower if metric == "gower" else balanced
        return mixed(rows, ["numeric"] * rows.shape[1], reference=reference)
    if metric == "mahalanobis":
        metric = partial(quadratic, matrix=np.linalg.inv(np.atleast_2d(np.cov(reference.T))))
    if metric == "chi_square":
        metric = partial(chi_square, masses=_shares(reference.sum(0)))
    formula = metric if callable(metric) else FORMULAS[metric]
    return np.array([formula(row, reference) for row in rows], dtype=float)


def square(rows, metric="euclidean"):
    """All distances among `rows`, with zeros on the diagonal."""
    upper = np.triu(cross(rows, rows, metric), 1)
    return upper + upper.T


def over_shared_columns(rows, metric, power=0.0):
    """Condensed distances, each over the columns that both rows have.

    A distance is multiplied by (all columns / shared columns) ** `power`.
    """
    formula = metric if callable(metric) else FORMULAS[metric]
    values = []
    for i, j in zip(*np.triu_indices(len(rows), 1), strict=True):
        shared = ~np.isnan(rows[i] + rows[j])
        values.append(formula(rows[i, shared], rows[j, shared]) / shared.mean() ** power)
    return np.array(values)


def condense(matrix):
    """The entries above the diagonal, row by row."""
    return np.asarray(matrix)[np.triu_indices(len(matrix), 1)]


def _shares(x):
    return x / x.sum(-1, keepdims=True)


def _unit(x):
    return x / np.sqrt((x * x).sum(-1, keepdims=True))


def _ratio(numerator, denominator, undefined):
    defined = denominator != 0
    return np.where(defined, numerator / np.where(defined, denominator, 1), undefined)
