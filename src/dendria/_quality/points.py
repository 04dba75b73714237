"""Small samples of rows as plain points, for the tests that need coordinates."""

import dataclasses

import numpy as np

from dendria._distances.spaces import space_of
from dendria._hierarchy.building import build, sorted_source
from dendria._measures.encoder import Encoder
from dendria._projection.mds import classical_scaling
from dendria._space.space import Space
from dendria._table import Table
from dendria._tree.linkages import Linkage
from dendria._tree.recipe import Recipe
from dendria._tree.tree import Tree
from dendria._types import Floats, Ints


def principal_axes(points: Floats) -> tuple[Floats, Floats]:
    """The points along their principal axes, from the widest down, and those axes as columns."""
    centred = points - points.mean(axis=0)
    is_wide = centred.shape[1] > len(centred)
    squares, vectors = np.linalg.eigh(centred @ centred.T if is_wide else centred.T @ centred)
    spanned = np.flatnonzero(squares > 1e-12 * squares[-1])[::-1]
    axes = vectors[:, spanned]
    if is_wide:
        axes = centred.T @ axes / np.sqrt(squares[spanned])
    return centred @ axes, axes


def points_of(space: Space) -> Floats:
    """The rows along their principal axes, in no particular unit. It takes n³ time at worst."""
    if space.comparison.geometry is None:
        points = classical_scaling(space, len(space)).points
        return np.asarray(in_unit_box(points[:, points.any(axis=0)]))
    return principal_axes(in_unit_box(space.rows))[0]


def in_unit_box(points: Floats) -> Floats:
    """The points moved and shrunk alike on all axes, so that their squares stay within range."""
    moved = points - points[0]
    return np.asarray(moved / (np.abs(moved).max(initial=0) or 1))


def space_of_points(points: Floats) -> Space:
    """The points under the Euclidean distance."""
    space = space_of(Table(points), Encoder())
    return Space(space.rows, dataclasses.replace(space.comparison, serves_analyze=True))


def tree_of_space(space: Space, rule: Linkage) -> Tree:
    """The tree of a Space's rows."""
    recipe = Recipe(rule, space.comparison.name, None)
    return Tree(build(sorted_source(space), recipe), range(len(space)), recipe)


def within_squares(points: Floats, labels: Ints) -> float:
    """The sum of the squared distances from the clusters' means, without the rows in none."""
    members = (labels[:, None] == np.unique(labels[labels >= 0])).astype(float)
    means = members.T @ points / members.sum(axis=0)[:, None]
    return float(((points - members @ means)[labels >= 0] ** 2).sum())
