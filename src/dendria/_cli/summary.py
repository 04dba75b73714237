"""What ``dendria cluster`` prints: text for people, or one object for programs."""

import math
from typing import Any

import numpy as np

from dendria._analysis.choices import shown
from dendria._analysis.placing import sentences_on
from dendria._analysis.result import MOST_CLUSTERS_SCORED, Analysis
from dendria._cli.console import as_flags, show, show_table
from dendria._export.tables import is_wide_array
from dendria._quality.evaluation import Quality
from dendria._quality.tree_data import measured_part
from dendria._table import Table
from dendria._table.names import stored_name
from dendria._text.display import counted, first_few

_MOST_SHOWN = 40
_MOST_NAMED = 8
_LONGEST_CALL = 1000


def as_object(table: Table, analysis: Analysis) -> dict[str, object]:
    """Everything, in values that JSON has."""
    clusters, choices, quality = analysis.clusters, analysis.choices, analysis._cheap_quality
    return {
        "ids": list(table.ids),
        "labels": clusters.labels.tolist(),
        "k": clusters.k,
        "sizes": clusters.sizes.tolist(),
        "unique": clusters.unique,
        "choices": {
            **{name: _as_json(value) for name, value in choices.items()},
            "reasons": choices.reasons,
            "call": choices.call,
        },
        "advice": choices.advice,
        "quality": None if quality is None else _scores(quality),
        "profile": [
            profile._asdict() | {"traits": [trait._asdict() for trait in profile.traits]}
            for profile in analysis.profile(largest=MOST_CLUSTERS_SCORED)
        ],
        "columns": [] if table.holds_distances else [column._asdict() for column in table.columns],
        "notes": [*table.notes, *(note for note in analysis.notes if note not in table.notes)],
        "unplaced": [{"row": row, "reason": why} for row, why in analysis.unplaced.items()],
    }


def show_choices(table: Table, analysis: Analysis) -> None:
    """Print what was measured, and each setting with its reason."""
    show(f"rows: {len(table)}")
    if table.holds_distances:
        show("metric: none (the file holds distances)")
    else:
        measured = measured_part(analysis.tree, analysis.data)
        for kind in dict.fromkeys(measured.kinds):
            names = [column.name for column in measured.columns if column.kind == kind]
            show(f"{kind} columns: {first_few(names, _MOST_NAMED)}")
    show(analysis.choices)
    call = analysis.choices.call
    show(f"in Python: {call if len(call) <= _LONGEST_CALL else 'a long call, which --json gives'}")
    for sentence in analysis.choices.advice:
        show(f"Note: {as_flags(sentence)}")
    show()


def show_clusters(table: Table, analysis: Analysis) -> None:
    """Print a line for each cluster, or for the largest, and the score."""
    clusters, quality = analysis.clusters, analysis._cheap_quality

    def members(label: int) -> str:
        rows = np.flatnonzero(clusters.labels == label).tolist()
        return first_few([clusters.ids[row] for row in rows], _MOST_NAMED)

    if clusters.k > _MOST_SHOWN:
        alone = counted(int(np.count_nonzero(clusters.sizes == 1)), "single row")
        show(
            f"These are the {_MOST_SHOWN} largest of {clusters.k:,} clusters, which include "
            f"{alone}. --out and --json give every row's cluster.\n"
        )
    profile = analysis.profile(largest=_MOST_SHOWN)
    columns: dict[str, list[object]] = {
        "Cluster": [each.cluster for each in profile],
        "Size": [each.size for each in profile],
        "Typical row": [each.typical for each in profile],
        "Set apart by": [[trait.text for trait in each.traits] for each in profile],
        "Members": [members(each.cluster) for each in profile],
    }
    if is_wide_array(table):
        del columns["Set apart by"]  # the columns of an embedding mean nothing to a reader
    show_table(list(columns), zip(*columns.values(), strict=True))
    if has_outliers := bool(unplaced := analysis.unplaced):
        show("\n" + "\n".join(sentences_on(unplaced, clusters.ids)))
    if quality is not None:
        scope = " without those" * has_outliers
        sample = f", on a sample of {len(quality.ids):,} rows" * (len(quality.ids) < len(clusters))
        score = f"{quality.mean_silhouette:.2f}{scope}{sample}"
        show(f"\nMean silhouette {score} (1 is best, 0 is overlap).")


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(column): part for column, part in value.items()}
    if isinstance(value, tuple):
        return [stored_name(part) for part in value]
    return value if isinstance(value, str | int | float | None) else shown(value)


def _scores(quality: Quality) -> dict[str, float | None]:
    scores = {
        "silhouette": quality.mean_silhouette,
        "calinski_harabasz": quality.calinski_harabasz,
        "dunn": quality.dunn,
        "rows_scored": len(quality.ids),
    }
    return {name: None if math.isinf(score) else score for name, score in scores.items()}
