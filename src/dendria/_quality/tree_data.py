"""Pairing a tree with the data that it was built from."""

from dendria._distances.datasets import Dataset, dataset_of
from dendria._distances.spaces import checked_space
from dendria._errors import InputError
from dendria._measures.cells import NamesInNoOrder, require_same_order
from dendria._measures.encoder import Encoder
from dendria._messages import message
from dendria._space.space import Space
from dendria._space.squares import rooted
from dendria._tree.recipe import SQUARES
from dendria._tree.tree import Tree, placed_part, whole_linkage
from dendria._types import Data


def require_whole(tree: Tree, user: str) -> None:
    """Refuse anything but a whole tree."""
    if not isinstance(tree, Tree):
        raise InputError(
            "not_a_tree",
            "The first argument must be a Tree, not a {given}.",
            given=type(tree).__name__,
        )
    whole_linkage(tree, user)


def require_recipe(tree: Tree, user: str) -> None:
    """Refuse anything but a whole tree that can be built again."""
    require_whole(tree, user)
    if tree.recipe.is_imported:
        raise InputError(
            "imported_tree_has_no_recipe",
            "{user} builds further trees in the same way, but this one was imported, so that way "
            "is unknown. Build the tree with agnes or diana.",
            user=user,
        )


def dataset_for(tree: Tree, data: Data) -> Dataset:
    """Data in any form, read as the tree's measure reads it."""
    encoder = tree.recipe.encoder
    return dataset_of(data) if encoder is None else dataset_of(data, encoder.metric)


def placed_tree_and_space(tree: Tree, data: Dataset) -> tuple[Tree, Space]:
    """The tree and its `measured_like`, both without the rows that were set aside."""
    space = measured_like(tree, data)
    placed, rows = placed_part(tree)
    return placed, space if placed is tree else space.take(rows)


def measured_part(tree: Tree, data: Dataset) -> Dataset:
    """The data without the columns that the tree did not measure."""
    return data.without_columns(tree.recipe.unmeasured)


def measured_like(tree: Tree, data: Dataset) -> Space:
    """The tree's rows under the tree's own measure, or their distances."""
    encoder = Encoder() if data.holds_distances else tree.recipe.encoder
    if encoder is None and tree.recipe.is_imported:
        raise InputError(
            "imported_tree_needs_distances",
            "This tree was imported, so its measure is unknown. "
            "Pass dendria.distances(rows, metric=...) as the data.",
        )
    if encoder is None:
        raise InputError(
            "tree_needs_its_distances",
            "This tree was built from Distances. Pass those as the data.",
        )
    data = measured_part(tree, data)
    if len(data) != len(tree):
        raise InputError(
            "data_and_tree_differ_in_size",
            "The tree has {n_tree} rows, but the data has {n_data}. "
            "Pass the data that it was built from.",
            n_tree=len(tree),
            n_data=len(data),
        )
    space = checked_space(data, encoder, tree.recipe.set_aside)
    if not isinstance(space.ids, range) and not isinstance(tree.ids, range):
        if isinstance(tree.ids, NamesInNoOrder) and tree.ids != tuple(map(str, space.ids)):
            raise InputError(
                "leaves_in_other_order",
                "The Newick tree's leaves are not the data's rows in their order. "
                "Give from_newick the data's names (ids=).",
            )
        for row, (given, known) in enumerate(zip(space.ids, tree.ids, strict=True)):
            if str(given) != str(known):  # saving may have turned a name into text
                raise InputError(
                    "data_and_tree_differ_in_names",
                    "Row {row} of the data is {given!r}, but of the tree {known!r}. "
                    "Pass the data that it was built from, in the same order.",
                    row=row,
                    given=given,
                    known=known,
                )
    require_same_order(tree, space.ids, message("tree_of_data", "The tree"))
    return rooted(space) if tree.recipe.takes_roots and data.metric == SQUARES else space
