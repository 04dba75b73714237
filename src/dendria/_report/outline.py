"""The tree as the scripts draw it, at a size that does not grow with the rows.

Everything is placed along the drawn order of the leaves, in which each branch, and so each cluster
of each cut, is one unbroken run.
"""

from typing import Any

import numpy as np

from dendria._report.cuts import Cut
from dendria._tree import walks
from dendria._tree.branches import cut_height, node_labels
from dendria._tree.tree import Tree

_MOST_MERGES = 160


def top_branches(tree: Tree) -> list[dict[str, Any]]:
    """The last merges and what they join, children first. A childless branch may hold many rows."""
    linkage, n_rows = tree.linkage_matrix, len(tree)
    first_drawn = max(len(linkage) - _MOST_MERGES, 0)
    children = linkage[first_drawn:, :2].astype(np.int64)
    nodes = np.union1d(children, [2 * n_rows - 2]).tolist()
    starts = walks.node_starts(linkage)
    branches = []
    for node in nodes:
        branch = {"start": int(starts[node]), "size": 1, "height": 0.0, "children": []}
        if (merge := node - n_rows) >= 0:
            branch["size"] = int(linkage[merge, walks.SIZE])
            branch["height"] = float(linkage[merge, walks.HEIGHT])
        if merge >= first_drawn:
            branch["children"] = np.searchsorted(nodes, children[merge - first_drawn]).tolist()
        branches.append(branch)
    return branches


def cut_outline(tree: Tree, cut: Cut) -> dict[str, Any]:
    """A cut's labels as runs along the drawn order, and the height of its line."""
    labels = cut.clusters.labels[tree.order]
    starts = np.flatnonzero(np.diff(labels, prepend=-2))
    if "height" in cut.choices:
        height: float | None = float(cut.choices["height"])
    else:
        height = cut_height(
            tree.linkage_matrix, node_labels(tree.linkage_matrix, cut.clusters.labels)
        )
    return {
        "k": cut.k,
        "starts": starts.tolist(),
        "labels": labels[starts].tolist(),
        "height": height,
        "described": [profile.cluster for profile in cut.profiles],
    }
