"""How standardising changes which pairs are nearest."""

import itertools

import numpy as np

from dendria._errors import InputError
from dendria._explain.subject import Subject
from dendria._measures.scaling import Scaling, find_scale, standardize
from dendria._messages import Argument, Message, message
from dendria._space.ties import TIE_RTOL
from dendria._text.display import Block, Grid, Heading
from dendria._types import Floats, Ints

_TITLE = message("explain_ranking", "The ranking of pairs, before and after standardising (标准化)")
_RANK = message("ranking_rank", "rank")
_HEADINGS = (
    message("ranking_pair", "pair"),
    message("ranking_before", "as given"),
    _RANK,
    message("ranking_after", "standardised"),
    _RANK,
)


def explain_ranking(subject: Subject) -> list[Block]:
    """The standardised columns, and every pair's rank without and with them."""
    subject.require_few_columns()
    if subject.measure is not None and subject.measure.takes in ("yes/no", "mixed"):
        raise InputError(
            "explain_no_units",
            "{measure} does not depend on units, so standardising changes no rank. "
            "Use {euclidean} on numeric columns.",
            measure=subject.measure.name,
            euclidean=Argument("metric", "euclidean"),
        )
    scale = subject.encoder.scale or "zscore"
    upper = np.triu_indices(len(subject.data), 1)
    before, after = (subject.square(scale=choice)[upper] for choice in (None, scale))
    old, new = _ranks(before), _ranks(after)
    pairs = [" – ".join(names) for names in itertools.combinations(subject.names, 2)]
    moved = np.flatnonzero(old != new).tolist()
    entry = find_scale(scale)
    return [
        Heading(_TITLE),
        message(
            "ranking_formula",
            "Each cell x becomes z = (x - {centre}) / {spread}, which has no unit.",
            centre=entry.centre,
            spread=entry.spread,
        ),
        _standardised(subject),
        message(
            "ranking_measure",
            "The measure is {measure}. Rank 1 is the nearest pair.",
            measure=subject.measure_name,
        ),
        Grid(
            _HEADINGS,
            list(zip(pairs, before, old, after, new, strict=True)),
            {(row, 4) for row in moved},
        ),
        _finding(len(moved), len(pairs)),
    ]


def _finding(n_moved: int, n_pairs: int) -> Message:
    if n_moved == 0:
        return message("ranking_kept", "Here every pair keeps its rank.")
    return message(
        "ranking_changed",
        "{count} of the {n_pairs} pairs change rank. Without standardising, the column with the "
        "largest numbers decides, and so does the choice of its unit.",
        count=n_moved,
        n_pairs=n_pairs,
    )


def _standardised(subject: Subject) -> Grid:
    table, scale = subject.table, subject.encoder.scale or "zscore"
    fitted = Scaling.fit(table.values.astype(float), scale, table.names)
    cells = np.hstack([table.values, standardize(table, scale=scale)]).tolist()
    spreads = np.where(np.isinf(fitted.spreads), 0.0, fitted.spreads)
    blanks = [None] * len(spreads)
    cells += [[*fitted.centres, *blanks], [*spreads, *blanks]]
    entry = find_scale(scale)
    names = [*subject.names, entry.centre, entry.spread]
    scaled = [message("ranking_z", "z of {name}", name=name) for name in subject.column_names]
    return Grid(
        [message("ranking_row", "row"), *subject.column_names, *scaled],
        [[name, *line] for name, line in zip(names, cells, strict=True)],
    )


def _ranks(distances: Floats) -> Ints:
    """From 1 up. Distances that differ by rounding alone all get the lowest of their ranks."""
    return 1 + np.searchsorted(np.sort(distances), distances * (1 - TIE_RTOL))
