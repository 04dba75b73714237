"""What the steps of AGNES and DIANA share: cluster names, the matrix, the tree and its cut."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from dendria._explain.subject import Subject
from dendria._quality.evaluation import evaluate
from dendria._text.display import Block, Grid, Heading, Working, counted
from dendria._tree.clusters import Clusters
from dendria._tree.tree import Tree
from dendria._types import Floats

_LONGEST_JOINED_NAME = 14
_BETWEEN = {
    "min": "min (最小距离)",
    "max": "max (最大距离)",
    "average": "average (平均距离)",
    "centroid": "centroid (中心距离)",
}


class Outline:
    """A tree whose nodes have names: the rows first, and then one node for each merge."""

    def __init__(self, subject: Subject, tree: Tree) -> None:
        self.subject, self.tree, n_rows = subject, tree, len(tree)
        self.members = [[row] for row in range(n_rows)]
        self.parts: dict[int, list[int]] = {}
        self.heights: dict[int, float] = {}
        for node, (*parts, height, _) in enumerate(tree.linkage_matrix.tolist(), start=n_rows):
            self.parts[node] = sorted(map(int, parts), key=self.members.__getitem__)
            self.members.append(sorted(row for at in self.parts[node] for row in self.members[at]))
            self.heights[node] = height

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
        return "{" + ", ".join(self.subject.names[row] for row in rows) + "}"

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
        kind = "divisive" if self.tree.recipe.is_divisive else "agglomerative"
        return [
            Heading("The tree (树状图)", 2),
            Working(list(self._branch(len(self.members) - 1))),
            f"Its {kind} coefficient is {self.subject.number(self.tree.coefficient)}: near 1 for "
            "clear clusters, near 0 for none.",
        ]

    def cut(self, clusters: Clusters, height: float | None) -> list[Block]:
        """The clusters of a cut, and the distances within and between them."""
        place = "" if height is None else f" at height {self.subject.number(height)}"
        title = f"Stopping{place} with {counted(clusters.k, 'cluster')}"
        blocks: list[Block] = [Heading(title, 2)]
        if clusters.k == 1:
            return [*blocks, "All rows are in one cluster."]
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
        headings = ["cluster", "average (簇内平均距离)", "diameter (簇内最大距离)", "rows"]
        blocks += ["The distances within each cluster:", Grid(headings, list(within))]
        blocks += ["And between them:", Grid(["clusters", *_BETWEEN.values()], between)]
        tie = "A tie in height decided this cut, so another is just as good."
        return blocks if clusters.unique else [*blocks, tie]

    def _branch(self, node: int) -> Iterator[str]:
        if node not in self.parts:
            yield self.name(node)
            return
        yield f"at {self.subject.number(self.heights[node])}"
        for part, joint, stem in zip(self.parts[node], "├└", "│ ", strict=True):
            first, *rest = self._branch(part)
            yield f"{joint}── {first}"
            yield from (f"{stem}   {line}" for line in rest)
