"""Pairing a tree with the data that it was built from."""

from dendria._distances.spaces import checked_space, count_rows, holds_distances
from dendria._errors import InputError
from dendria._measures.cells import is_table_like, require_same_order
from dendria._measures.encoder import Encoder
from dendria._messages import message
from dendria._space.space import Space
from dendria._table import as_table, without_columns
from dendria._tree.tree import Tree, placed_part, whole_linkage
from dendria._types import Data


def space_for(tree: Tree, data: Data, user: str) -> Space:
    """As `measured_like`, for a user that works on the whole tree."""
    if not isinstance(tree, Tree):
        raise InputError(
            "not_a_tree",
            "The first argument must be a Tree, not a {given}.",
            given=type(tree).__name__,
        )
    whole_linkage(tree, user)
    return measured_like(tree, data)


def placed_tree_and_space(tree: Tree, data: Data, user: str) -> tuple[Tree, Space]:
    """The tree and its `space_for`, both without the rows that were set aside."""
    space = space_for(tree, data, user)
    placed, rows = placed_part(tree)
    return placed, space if placed is tree else space.take(rows)


def measured_part(tree: Tree, data: Data) -> Data:
    """The data, as a `Table` if it is bare cells, without columns that the tree did not measure."""
    if holds_distances(data) or not is_table_like(data):
        return data
    return without_columns(as_table(data), tree.recipe.unmeasured)


def measured_like(tree: Tree, data: Data) -> Space:
    """The tree's rows under the tree's own measure, or their distances."""
    encoder = Encoder() if holds_distances(data) else tree.recipe.encoder
    if encoder is None:
        raise InputError(
            "tree_needs_its_distances",
            "This tree was built from Distances. Pass those as the data.",
        )
    data = measured_part(tree, data)
    if count_rows(data) != len(tree):
        raise InputError(
            "data_and_tree_differ_in_size",
            "The tree has {n_tree} rows, but the data has {n_data}. "
            "Pass the data that it was built from.",
            n_tree=len(tree),
            n_data=count_rows(data),
        )
    space = checked_space(data, encoder, tree.recipe.set_aside)
    if not isinstance(space.ids, range) and not isinstance(tree.ids, range):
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
    return space
