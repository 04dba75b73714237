"""From a heatmap's arguments for its rows, or for its columns, to their order and clusters."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from dendria._errors import InputError
from dendria._hierarchy.agglomerative import agnes
from dendria._measures.catalogue import Metric
from dendria._measures.encoder import Missing
from dendria._messages import Argument, Listing, Message, message
from dendria._table import Table
from dendria._tree import walks
from dendria._tree.clusters import Clusters
from dendria._tree.layout import pruned
from dendria._tree.tree import Tree
from dendria._types import Floats, Ids, Ints
from dendria.plot import _canvas as canvas
from dendria.plot._annotations import Annotation, annotations_of
from dendria.plot._branches import support_texts
from dendria.plot._grouping import grouping_for, grouping_of
from dendria.plot._sides import Part, Side

_MOST_GROUPS = 100


class Arranged(NamedTuple):
    """A side without its strips, their annotations, and the tree of all its rows if it has one."""

    side: Side
    annotations: list[Annotation]
    tree: Tree | None


@dataclasses.dataclass(frozen=True)
class Request:
    """The arguments for one side. Here its columns, too, are called rows."""

    unit: Message
    prefix: str
    """What the arguments' names start with."""
    tree: Tree | bool
    clusters: Any
    k: int | None
    split: Any
    names: Any
    metric: Metric
    support: Any = None

    def arrange(
        self, values: Floats, ids: Ids, keys: Ids, annotations: list[Annotation]
    ) -> Arranged:
        """Order the rows. `keys` are the names by which a list of groups is matched to them."""
        if self.tree is False and not (self.k is None and self.support is None):
            raise InputError(
                "heatmap_needs_tree",
                "{option} needs a tree of the {unit}, so {tree} cannot be False.",
                option="support" if self.k is None else self.prefix + "k",
                unit=self.unit,
                tree=self.prefix + "tree",
            )
        if self.split is not None and self.support is not None:
            raise InputError(
                "heatmap_split_support",
                "support belongs to the whole tree, which split takes apart. Leave one out.",
            )
        groups = [np.arange(len(ids))]
        if self.split is not None:
            annotations, groups = self._split(keys, annotations)
        tree = self._whole_tree(values, ids)
        parts = [self._part(rows, tree, values, ids) for rows in groups]
        order = np.concatenate([_in_order(part) for part in parts])
        if tree is not None:
            grouping = grouping_for(tree, self.clusters, self.k)
        else:
            grouping = None if self.clusters is None else grouping_of(self.clusters, ids)
        supports = [] if tree is None else support_texts(self.support, tree)
        side = Side(ids, order, parts, grouping, supports=supports, named=self._named(ids))
        return Arranged(side, annotations, tree)

    def _split(
        self, keys: Ids, annotations: list[Annotation]
    ) -> tuple[list[Annotation], list[Ints]]:
        """The annotations, with the one that splits among them, and the rows of each group."""
        if np.isscalar(self.split):
            by = next((one for one in annotations if one.name == self.split), None)
            if by is None:
                raise InputError(
                    "heatmap_unknown_split",
                    "No annotation of the {unit} is named {name!r}. Name one of [{known}], or give "
                    "{option} a group for each.",
                    unit=self.unit,
                    name=self.split,
                    known=Listing.of([one.name for one in annotations], 10, quoted=True),
                    option=Argument(self.prefix + "split"),
                )
        else:
            name = getattr(self.split, "name", None) or message("plot_group", "Group")
            (by,) = annotations_of({name: _groups_in(self.split, keys)}, keys, self.unit)
            annotations = [by, *(one for one in annotations if one.name != name)]
        levels, codes = by.coded()
        if len(levels) > _MOST_GROUPS:
            raise InputError(
                "heatmap_many_groups",
                "{name!r} has {count:,} different values, and a heatmap splits into at most "
                "{most}. Gather them into fewer groups.",
                name=by.name,
                count=len(levels),
                most=_MOST_GROUPS,
            )
        groups = (np.flatnonzero(codes == code) for code in [*range(len(levels)), -1])
        return annotations, [rows for rows in groups if len(rows)]

    def _whole_tree(self, values: Floats, ids: Ids) -> Tree | None:
        tree = self.tree
        if isinstance(tree, bool):
            is_needed = tree and (self.split is None or self.k is not None)
            return self._built(values, ids) if is_needed else None
        name = message("heatmap_tree_of", "The tree of the {unit}", unit=self.unit)
        canvas.require_whole_tree(name, tree, message("plot_heatmap", "A heatmap"))
        both_named = not isinstance(ids, range) and not isinstance(tree.ids, range)
        if len(tree) != len(ids) or (
            both_named and list(map(str, ids)) != list(map(str, tree.ids))
        ):
            raise InputError(
                "heatmap_other_tree",
                "The tree's {n_leaves:,} leaves are not the table's {count:,} {unit}. "
                "Pass the data that it was built from, in the same order.",
                n_leaves=len(tree),
                count=len(ids),
                unit=self.unit,
            )
        return tree

    def _part(self, rows: Ints, tree: Tree | None, values: Floats, ids: Ids) -> Part:
        if tree is not None:
            return Part(rows, pruned(tree.linkage_matrix, rows))
        if self.tree is False:
            return Part(rows)
        return Part(rows, self._built(values[rows], [ids[row] for row in rows]).linkage_matrix)

    def _built(self, values: Floats, ids: Ids) -> Tree:
        missing: Missing = "pairwise" if np.isnan(values).any() else "raise"
        try:
            return agnes(Table(values, ids=ids), metric=self.metric, missing=missing)
        except InputError as error:
            raise InputError(
                "heatmap_cannot_cluster",
                "The {unit} cannot be clustered. {fault} Or pass {option}.",
                unit=self.unit,
                fault=error.args[0],
                option=Argument(self.prefix + "tree", False),
            ) from None

    def _named(self, ids: Ids) -> bool | Ints | None:
        if self.names is None or isinstance(self.names, bool | np.bool_):
            return None if self.names is None else bool(self.names)
        chosen = [self.names] if np.isscalar(self.names) else self.names
        wanted, known = dict.fromkeys(map(str, chosen)), list(map(str, ids))
        if unknown := wanted.keys() - known:
            raise InputError(
                "heatmap_unknown_name",
                "{option} lists {name!r}, which is not among the table's {unit}. Correct it.",
                option=Argument(self.prefix + "names"),
                name=next(name for name in wanted if name in unknown),
                unit=self.unit,
            )
        return np.flatnonzero([name in wanted for name in known])


def _groups_in(split: Any, ids: Ids) -> Any:
    """The groups as an annotation, even if they are the clusters of another tree."""
    if not isinstance(split, Clusters):
        return split
    labels, names = grouping_of(split, ids)
    return [None if label < 0 else names[label] for label in labels.tolist()]


def _in_order(part: Part) -> Ints:
    if part.linkage is None:
        return part.rows
    return part.rows[np.argsort(walks.leaf_places(part.linkage)[0])]
