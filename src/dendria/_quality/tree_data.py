"""Pairing a tree with the data that it was built from."""

from dendria._errors import InputError
from dendria._measures.arguments import require_same_order
from dendria._measures.encoder import Encoder
from dendria._results.spaces import checked_space, holds_distances
from dendria._results.tree import Tree, whole_linkage
from dendria._space.space import Space
from dendria._types import Data


def space_for(tree: Tree, data: Data, user: str) -> Space:
    """As `measured_like`, for a user that works on the whole tree."""
    if not isinstance(tree, Tree):
        raise InputError(f"The first argument must be a Tree, not a {type(tree).__name__}.")
    whole_linkage(tree, user)
    return measured_like(tree, data)


def measured_like(tree: Tree, data: Data) -> Space:
    """The tree's rows under the tree's own measure, or their distances."""
    encoder = Encoder() if holds_distances(data) else tree.recipe.encoder
    if encoder is None:
        raise InputError("This tree was built from Distances. Pass those as the data.")
    space = checked_space(data, encoder)
    if len(space) != len(tree):
        raise InputError(
            f"The tree has {len(tree)} rows, but the data has {len(space)}. "
            "Pass the data that it was built from."
        )
    if not isinstance(space.ids, range) and not isinstance(tree.ids, range):
        for row, (given, known) in enumerate(zip(space.ids, tree.ids, strict=True)):
            if str(given) != str(known):  # saving may have turned a name into text
                raise InputError(
                    f"Row {row} of the data is {given!r}, but of the tree {known!r}. "
                    "Pass the data that it was built from, in the same order."
                )
    require_same_order(tree, space.ids, "The tree")
    return space
