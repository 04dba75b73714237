"""What the steps of AGNES and DIANA both need: cluster names, the matrix, the tree and its cut."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from dendria._explain.subject import MOST_ROWS, Subject
from dendria._messages import Listing, Message, Wording, message
from dendria._quality.evaluation import evaluate
from dendria._text.display import Block, Grid, Heading, Working
from dendria._text.remarks import cluster_count, row_count, tie_remark
from dendria._tree.clusters import Clusters
from dendria._tree.tree import Tree
from dendria._types import Floats

_LONGEST_JOINED_NAME = 14
_MOST_DRAWN = 50  # rows; of more, only the top of the tree is drawn
_NAMED = 4
_BETWEEN = {
    "min": message("between_min", "min (最小距离)"),
    "max": message("between_max", "max (最大距离)"),
    "average": message("between_average", "average (平均距离)"),
    "centroid": message("between_centroid", "centroid (中心距离)"),
}
_WITHIN = (
    message("within_cluster", "cluster"),
    message("within_average", "average (簇内平均距离)"),
    message("within_diameter", "diameter (簇内最大距离)"),
    message("within_rows", "rows"),
)
_AGGLOMERATIVE = Wording(
    "explain_agglomerative_coefficient",
    "Its agglomerative coefficient is {value}: near 1 for clear clusters, near 0 for none.",
)
_DIVISIVE = Wording(
    "explain_divisive_coefficient",
    "Its divisive coefficient is {value}: near 1 for clear clusters, near 0 for none.",
)


def left_out(steps: range) -> Heading:
    """What stands in place of the steps that are not shown."""
    title = message(
        "explain_steps_left_out",
        "Step {first} is left out",
        plural="Steps {first} to {last} are left out",
        first=steps[0],
        last=steps[-1],
        count=len(steps),
    )
    return Heading(title, 2)


class NamedTree:
    """A tree whose nodes have names: the rows first, and then one node for each merge."""

    def __init__(self, subject: Subject, tree: Tree, n_shown: int) -> None:
        self.subject = subject
        self.tree = tree
        self.n_shown = n_shown
        n_rows = len(tree)
        self.members = [[row] for row in range(n_rows)]
        self.parts: dict[int, list[int]] = {}
        self.heights: dict[int, float] = {}
        for node, (*parts, height, _) in enumerate(tree.linkage_matrix.tolist(), start=n_rows):
            self.parts[node] = sorted(map(int, parts), key=self.members.__getitem__)
            self.members.append(sorted(row for at in self.parts[node] for row in self.members[at]))
            self.heights[node] = height

    def hidden(self, n_steps: int) -> range:
        """Of so many steps, from 1, those that lie between the first and the last to be shown."""
        return range(self.n_shown + 1, n_steps - self.n_shown + 1)

    def joined(self, node: int) -> str:
        """The names of a node's rows, with plus signs between them."""
        return "+".join(self.subject.names[row] for row in self.members[node])

    def name(self, node: int) -> str:
        """Such as ``3+4``; or, where that would be long, ``G2`` for the group of step 2."""
        joined = self.joined(node)
        is_short = node < len(self.tree) or len(joined) <= _LONGEST_JOINED_NAME
        return joined if is_short else f"G{node - len(self.tree) + 1}"

    def listed(self, rows: Sequence[int]) -> str:
        """Such as ``{3, 4}``."""
        names = Listing.of([self.subject.names[row] for row in rows], MOST_ROWS)
        return "{" + names.words() + "}"

    def matrix(self, values: Floats, nodes: Sequence[int], marked: Sequence[int] = ()) -> Grid:
        """The lower triangle for some nodes, with the cell of one pair of them marked."""
        rows = [
            [self.name(node), *values[node, nodes[:place]], *[None] * (len(nodes) - 1 - place)]
            for place, node in enumerate(nodes)
        ]
        places = sorted(nodes.index(node) for node in marked)
        marks = {(places[1] - 1, places[0] + 1)} if places else set()
        return Grid(["", *map(self.name, nodes[:-1])], rows[1:], marks)

    def drawing(self) -> list[Block]:
        """The finished tree, with the height of each fork."""
        coefficient = _DIVISIVE if self.tree.recipe.is_divisive else _AGGLOMERATIVE
        return [
            Heading(message("explain_tree", "The tree (树状图)"), 2),
            Working(list(self._branch(len(self.members) - 1))),
            coefficient(value=self.subject.number(self.tree.coefficient)),
        ]

    def cut(self, clusters: Clusters, height: float | None) -> list[Block]:
        """The clusters of a cut, and the distances within and between them."""
        blocks: list[Block] = [Heading(self._stop(clusters.k, height), 2)]
        if clusters.k == 1:
            return [*blocks, message("explain_one_cluster", "All rows are in one cluster.")]
        if clusters.k > MOST_ROWS:
            return [*blocks, message("explain_many_clusters", "They are too many to compare here.")]
        encoder = self.subject.encoder
        quality = evaluate(
            self.subject.data,
            clusters.labels,
            metric=encoder.metric,
            scale=encoder.scale,
            missing=encoder.missing,
        )
        labels = range(clusters.k)
        members = [self.listed(np.flatnonzero(clusters.labels == at).tolist()) for at in labels]
        within = zip(labels, quality.average_distance, quality.diameter, members, strict=True)
        matrices = [quality.between(kind).values for kind in _BETWEEN]  # type: ignore[arg-type]
        between = [
            [f"{first} – {second}", *(matrix[first, second] for matrix in matrices)]
            for first, second in itertools.combinations(labels, 2)
        ]
        blocks += [
            message("explain_within", "The distances within each cluster:"),
            Grid(_WITHIN, list(within)),
            message("explain_between", "And between them:"),
            Grid([message("between_clusters", "clusters"), *_BETWEEN.values()], between),
        ]
        return blocks if clusters.unique else [*blocks, tie_remark()]

    def _stop(self, k: int, height: float | None) -> Message:
        if height is None:
            return message("explain_stop", "Stopping with {clusters}", clusters=cluster_count(k))
        return message(
            "explain_stop_at",
            "Stopping at height {height} with {clusters}",
            height=self.subject.number(height),
            clusters=cluster_count(k),
        )

    def _branch(self, node: int) -> Iterator[str]:
        if node not in self.parts:
            yield self.name(node)
            return
        if len(self.tree) > _MOST_DRAWN and node <= len(self.members) - MOST_ROWS:
            yield message(
                "explain_folded",
                "{rows}: {names}",
                rows=row_count(len(self.members[node])),
                names=Listing.of([self.subject.names[row] for row in self.members[node]], _NAMED),
            )
            return
        yield message("explain_fork", "at {height}", height=self.subject.number(self.heights[node]))
        for part, joint, stem in zip(self.parts[node], "├└", "│ ", strict=True):
            first, *rest = self._branch(part)
            yield f"{joint}── {first}"
            yield from (f"{stem}   {line}" for line in rest)
