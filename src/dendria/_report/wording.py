"""The finding in words, and numbers as a reader wants them."""

import math
import string
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from dendria._messages import Message, Wording, message, sentences
from dendria._projection.api import Projection
from dendria._quality.choosing.k_choice import KChoice
from dendria._text.remarks import CLUSTER_TITLE, cluster_title, row_count

if TYPE_CHECKING:
    from dendria._report.cuts import Cut


_OUTLIERS = Wording("report_outliers", "Outliers")


def headline(cut: "Cut", k_choice: KChoice) -> Message:
    """The finding in a line, which claims no more than the scores support."""
    rows = row_count(len(cut.clusters))
    if cut.k == 0:
        return message(
            "headline_none", "No cluster among the {rows} is large enough to count", rows=rows
        )
    if cut.k == 1:
        return message("headline_one", "{rows} in one cluster", rows=rows)
    if len(k_choice.ks) and not k_choice.has_structure:
        return message(
            "headline_unclear",
            "{rows} divided into {k:,} clusters, with no clear natural grouping",
            rows=rows,
            k=cut.k,
        )
    if cut.k == k_choice.k:
        return message("headline_best", "{rows} fall into {k:,} clusters", rows=rows, k=cut.k)
    return message("headline_other", "{rows} divided into {k:,} clusters", rows=rows, k=cut.k)


def verdict(cut: "Cut", k_choice: KChoice) -> Message:
    """How good this cut is, and how it compares with the best."""
    if cut.k == k_choice.k or cut.assessment is None:
        return k_choice.verdict
    scores = dict(zip(k_choice.ks.tolist(), k_choice.silhouette.tolist(), strict=True))
    score = scores.get(cut.k, cut.assessment.silhouette)
    said = [k_choice.verdict]
    if scores and cut.k not in scores:
        said.append(
            message(
                "report_compared_up_to",
                "That comparison went only up to {k} clusters.",
                k=max(scores),
            )
        )
    said.append(
        message(
            "report_shown_score", "The division shown has a silhouette of {score:.2f}.", score=score
        )
    )
    if cut.k in scores and score > scores.get(k_choice.k, math.inf):
        said.append(
            message(
                "report_higher_score",
                "That is higher, but the choice does not rest on the silhouette alone.",
            )
        )
    return sentences(*said)


def projection_name(projection: Projection) -> Message:
    """How the map was made."""
    if projection.method == "pca":
        return message("report_pca", "Principal components")
    if not projection.landmarks:
        return message("report_mds", "Classical multidimensional scaling")
    return message(
        "report_landmark_mds",
        "Classical multidimensional scaling from {count:,} landmarks",
        count=projection.landmarks,
    )


def cluster_name(label: int, names: Sequence[str] | None = None) -> str:
    """What the page calls a cluster, or the rows that are in none."""
    return _OUTLIERS() if label < 0 else cluster_title(label, names)


def script_words() -> dict[str, str]:
    """What the scripts say. The fields are left for them to fill in."""
    wordings = {
        "cluster": CLUSTER_TITLE,
        "outliers": _OUTLIERS,
        "allClusters": Wording("report_all_clusters", "All clusters"),
        "allRows": Wording("report_all_rows", "All rows"),
        "listed": Wording("report_listed", "Rows {first} to {last} of {total}"),
        "noMatch": Wording("report_no_match", "No row matches"),
        "noSelection": Wording("report_no_selection", "What you choose lights up in every view."),
        "ofOtherCut": Wording("report_of_other_cut", "{cluster} at k = {k}"),
        "branch": Wording("report_branch", "Branch at height {height}"),
        "matching": Wording("report_matching", "Search for “{query}”"),
        "selected": Wording("report_selected", "{some} of {total} rows"),
        "rowInCluster": Wording("report_row_in_cluster", "{name} ({cluster})"),
        "inView": Wording("report_in_view", "{some} of {total} rows in view"),
        "zoomForNames": Wording("report_zoom_for_names", "Zoom in to read the rows' names"),
        "newName": Wording("report_new_name", "New name for {cluster}"),
        "nameTaken": Wording("report_name_taken", "Another cluster has this name."),
    }
    return {key: _unfilled(each) for key, each in wordings.items()}


def _unfilled(wording: Wording) -> str:
    fields = (field for _, field, _, _ in string.Formatter().parse(wording.text) if field)
    return wording(**{field: f"{{{field}}}" for field in fields})


def around_sibling(detail: str, names: Sequence[str] | None) -> tuple[str, int | None, str, str]:
    """A feature's words before any other cluster's name, its label, that name, and the rest."""
    if not isinstance(detail, Message) or "sibling" not in detail.values:
        return str(detail), None, "", ""
    name = detail.values["sibling"]
    before, _, after = detail.wording(**{**detail.values, "sibling": "\0"}).rpartition("\0")
    return before, names.index(name) if names else name.values["label"], name, after


def figure(value: float) -> str:
    """A score or a distance, to about three digits.

    Examples
    --------
    >>> [figure(value) for value in (0.012345, 12345.6, math.inf)]
    ['0.0123', '12,346', '∞']
    """
    if math.isinf(value):
        return "∞"
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"


def column_name(name: Hashable) -> str:
    """A column's heading; a bare position would read as a value."""
    if isinstance(name, int):
        return message("report_numbered_column", "Column {number}", number=name)
    return str(name)
