"""What the summary, the figures, the report and the worked steps all have to say."""

from collections.abc import Sequence

from dendria._messages import Message, Wording, message

NUMBER_OF_CLUSTERS = message("number_of_clusters", "Number of clusters, k")
CLUSTER_HEADING = Wording("cluster_number_heading", "cluster")
CLUSTER_TITLE = Wording("cluster_title", "Cluster {label}")


def cluster_title(label: int, names: Sequence[str] | None) -> str:
    """A cluster's name, or if they have none its number, as a heading."""
    return CLUSTER_TITLE(label=label) if names is None else names[label]


def tie_remark(n_moved: int = 0, n_rows: int = 0) -> Message:
    """The caveat on clusters that are not `unique`, with the rows that were seen to move."""
    if n_moved:
        return message(
            "ties_move_rows",
            "Another choice among tied pairs moves {count:,} of {n_rows:,} rows to another "
            "cluster.",
            plural="Another choice among tied pairs moves {count:,} of {n_rows:,} rows to other "
            "clusters.",
            count=n_moved,
            n_rows=n_rows,
        )
    return message(
        "tie_remark", "A tie may have decided this cut, so other clusters may be just as good."
    )


def sample_remark(n_scored: int, n_rows: int) -> Message | None:
    """The caveat on scores of only some of the rows; None if all were scored."""
    if n_scored >= n_rows:
        return None
    return message(
        "sample_remark",
        "Scores were estimated on a systematic sample of {count:,} rows.",
        count=n_scored,
    )


def row_count(count: int) -> Message:
    """Such as ``1,200 rows``, as a label or as a term in a sentence."""
    return message("n_rows", "{count:,} row", plural="{count:,} rows", count=count)


def cluster_count(count: int) -> Message:
    """Such as ``3 clusters``, as a label or as a term in a sentence."""
    return message("n_clusters", "{count:,} cluster", plural="{count:,} clusters", count=count)
