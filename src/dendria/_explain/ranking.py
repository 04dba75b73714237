"""How standardising changes which pairs are nearest."""

import itertools

import numpy as np

from dendria._errors import InputError
from dendria._explain.subject import Subject
from dendria._measures.scaling import Scaling, standardize
from dendria._text.display import Block, Grid, Heading
from dendria._tree.ties import TIE_RTOL
from dendria._types import Floats, Ints

_CENTRES_AND_SPREADS = {
    "zscore": ("mean", "standard deviation (n-1)"),
    "mean_deviation": ("mean", "mean absolute deviation"),
    "robust": ("median", "interquartile range"),
    "range": ("minimum", "range"),
    "trimmed_range": ("minimum without wild cells", "range without wild cells"),
}


def explain_ranking(subject: Subject) -> list[Block]:
    """The standardised columns, and every pair's rank without and with them."""
    subject.require_few_columns()
    if subject.measure is not None and subject.measure.takes in ("yes/no", "mixed"):
        raise InputError(
            f"{subject.measure.name} does not depend on units, so standardising changes no rank. "
            "Use metric='euclidean' on numeric columns."
        )
    scale = subject.encoder.scale or "zscore"
    upper = np.triu_indices(len(subject.data), 1)
    before, after = (subject.square(scale=choice)[upper] for choice in (None, scale))
    old, new = _ranks(before), _ranks(after)
    pairs = [" – ".join(names) for names in itertools.combinations(subject.names, 2)]
    moved = np.flatnonzero(old != new).tolist()
    finding = "Here every pair keeps its rank."
    if moved:
        finding = (
            f"{len(moved)} of the {len(pairs)} pairs change rank. Without standardising, the "
            "column with the largest numbers decides, and so does the choice of its unit."
        )
    centre, spread = _CENTRES_AND_SPREADS[scale]
    return [
        Heading("The ranking of pairs, before and after standardising (标准化)"),
        f"Each cell x becomes z = (x - {centre}) / {spread}, which has no unit.",
        _standardised(subject),
        f"The measure is {subject.measure_name}. Rank 1 is the nearest pair.",
        Grid(
            ["pair", "as given", "rank", "standardised", "rank"],
            list(zip(pairs, before, old, after, new, strict=True)),
            {(row, 4) for row in moved},
        ),
        finding,
    ]


def _standardised(subject: Subject) -> Grid:
    table, scale = subject.table, subject.encoder.scale or "zscore"
    fitted = Scaling.fit(table.values.astype(float), scale, table.names)
    cells = np.hstack([table.values, standardize(table, scale=scale)]).tolist()
    spreads = np.where(np.isinf(fitted.spreads), 0.0, fitted.spreads)
    blanks = [None] * len(spreads)
    cells += [[*fitted.centres, *blanks], [*spreads, *blanks]]
    names = [*subject.names, *_CENTRES_AND_SPREADS[scale]]
    return Grid(
        ["row", *subject.column_names, *(f"z of {name}" for name in subject.column_names)],
        [[name, *line] for name, line in zip(names, cells, strict=True)],
    )


def _ranks(distances: Floats) -> Ints:
    """From 1 up. Distances that differ by rounding alone share the lowest of their ranks."""
    return 1 + np.searchsorted(np.sort(distances), distances * (1 - TIE_RTOL))
