"""One pair's distance, worked out in the way that suits its measure."""

import numpy as np

from dendria._explain import shares
from dendria._explain.counts import work_counts
from dendria._explain.subject import MOST_COLUMNS, Subject
from dendria._explain.two_rows import Pair
from dendria._text.display import Block, Heading, Working

_WORKERS = {
    **dict.fromkeys(shares.GAP_MEASURES, shares.work_gaps),
    **dict.fromkeys(("mahalanobis", "quadratic"), shares.work_quadratic),
    **dict.fromkeys(("cosine", "correlation", "spearman"), shares.work_angle),
    "canberra": shares.work_canberra,
    "braycurtis": shares.work_bray_curtis,
    "jensenshannon": shares.work_jensen_shannon,
    "gower": shares.work_gower,
    "chord": shares.work_chord,
    "balanced": shares.work_balanced,
}


def explain_pair(subject: Subject, rows: list[int]) -> list[Block]:
    """The two rows, what each column adds, and the formula filled in."""
    table, measure = subject.table, subject.measure
    is_yes_no = measure is not None and measure.takes == "yes/no"
    if not is_yes_no:
        subject.require_few_columns()
    distance = subject.distance(rows)  # first, since it refuses what cannot be measured
    present = ~np.isnan(table.values[rows].astype(float)).any(axis=0)
    pair = Pair(subject, rows, np.flatnonzero(present), distance)

    first, second = pair.names
    blocks: list[Block] = [Heading(f"The distance between {first} and {second}")]
    formula = "" if measure is None else f": {measure.formula}"
    blocks.append(f"The measure is {subject.measure_name}{formula}.")
    if subject.encoder.scale is not None:
        blocks.append(
            f"Each column is first standardised (标准化) by {subject.encoder.scale}, over all "
            f"{len(table):,} rows. The steps use those values in place of these:"
        )
        blocks.append(pair.grid({}, table.values[rows][:, pair.columns]))
    if not present.all() and not (measure is not None and measure.to_points):
        lacking = [subject.column_names[column] for column in np.flatnonzero(~present)]
        blocks.append(f"Left out for a missing cell: {', '.join(lacking[:MOST_COLUMNS])}.")
    if is_yes_no:
        return blocks + work_counts(pair)
    if measure is not None and measure.name in _WORKERS:
        return blocks + _WORKERS[measure.name](pair)
    return [*blocks, pair.grid({}), Working([f"distance = {subject.number(distance)}"])]
