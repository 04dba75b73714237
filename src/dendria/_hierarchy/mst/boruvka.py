"""The Euclidean minimum spanning tree by Borůvka's rounds on a k-d tree, for few columns.

In each round, every component is joined to its nearest other one, which at least halves their
number. A whole leaf searches at once, a point to a lane. Boxes that lie within the leaf's own
component are skipped, and so are points that cannot beat their component's best edge. A point
keeps its neighbour for as long as that stays in another component.

After March, Ram and Gray (2010), Proceedings of KDD, 603-612.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from dendria._hierarchy.merges import Merges, find_root, in_order, leading
from dendria._jit import compiled_methods, inline, kernel
from dendria._jit.lanes import (
    LANES,
    Lanes,
    first_lane,
    highest,
    lowest,
    maximum,
    true_lanes,
    where,
)
from dendria._jit.memory import (
    join,
    keep_order,
    load,
    positions_from,
    repeat,
    spread,
    stack_array,
    store,
    unsigned,
)
from dendria._jit.powers import add_square
from dendria._runtime.progress import JOINING, stage
from dendria._runtime.resources import run_tasks, spans
from dendria._space.neighbours.kdtree import (
    LEAF_PANELS,
    LEAF_SIZE,
    KDTree,
    build_kd_tree,
    separation,
    walk,
)
from dendria._space.ties import NAME_BITS, NAME_MASK, NAMELESS, pair_key
from dendria._types import Floats, Ints

_FULL_SCAN = 4  # from this many points on, a whole panel is quicker than each by itself
_MIXED = -1
_UNFOUND = NAMELESS
_IDLE = -1.0  # the limit of a lane that is not searching


_Query: TypeAlias = tuple[int, Floats, Ints]
"""A leaf, how far each of its points searches, and what each has found."""


@compiled_methods
class _State(NamedTuple):
    """Arrays run over the tree's places. Spare places are in the last point's component.

    It is the `Visitor` for a whole leaf, whose best is the farthest of its points' limits.
    """

    tree: KDTree
    tags: Ints
    """A point's row number and then its place, as one integer. The lowest tag wins a tie."""
    components: Ints
    box_components: Ints
    neighbours: Ints
    """The tag of the nearest point of another component, or `_UNFOUND`."""
    squares: Floats
    """The squared distance to it; or, while there is none, a lower bound."""
    ceilings: Floats
    """For each component, the square of some edge out of it. Threads may overwrite each other's,
    which only makes the bound looser."""

    def boxes_in_reach(
        self, query: _Query, panel: int, skipped: int, reach: float
    ) -> tuple[Lanes, int]:
        own_leaf, limits, _ = query
        return _boxes_in_reach(self, own_leaf, panel, skipped, limits, reach)

    def visit_leaf(self, query: _Query, leaf: int, best: tuple[float]) -> tuple[float]:
        own_leaf, limits, found = query
        return (_visit(self, own_leaf, self.tree.first_leaf + leaf, limits, found),)


@inline
def _place_of(tag: int) -> int:
    return unsigned(tag & NAME_MASK)


@inline
def _start_leaf(state: _State, first: int, limits: Floats) -> float:
    """Decide which points of a leaf search, and how far. Return the farthest."""
    components, neighbours, ceilings = state.components, state.neighbours, state.ceilings
    for place in range(unsigned(first), unsigned(first + LEAF_SIZE)):
        if neighbours[place] != _UNFOUND:
            component = unsigned(components[place])
            if components[_place_of(neighbours[place])] == components[place]:
                neighbours[place] = _UNFOUND
            elif state.squares[place] < ceilings[component]:
                ceilings[component] = state.squares[place]
    reach = _IDLE
    for lane in range(LEAF_SIZE):
        place = unsigned(first + lane)
        ceiling = ceilings[unsigned(components[place])]
        searches = (neighbours[place] == _UNFOUND) & (state.squares[place] <= ceiling)
        limits[lane] = ceiling if searches else _IDLE
        reach = max(reach, limits[lane])
    return reach


@inline
def _to_box(tree: KDTree, panel: int, box: int) -> Lanes:
    """Squared distances from a panel of points to one box."""
    total = spread(0.0)
    for column in range(tree.points.shape[1]):
        x, at = load(tree.points, (panel, column, 0)), (box >> 3, column, box & 7)
        total = add_square(total, separation(x, x, repeat(tree.lows, at), repeat(tree.highs, at)))
        keep_order()
    return total


@inline
def _between_boxes(tree: KDTree, box: int, panel: int) -> Lanes:
    """Squared distances from one box to a panel of boxes."""
    total = spread(0.0)
    for column in range(tree.points.shape[1]):
        at, others = (box >> 3, column, box & 7), (panel, column, 0)
        low, high = repeat(tree.lows, at), repeat(tree.highs, at)
        apart = separation(low, high, load(tree.lows, others), load(tree.highs, others))
        total = add_square(total, apart)
        keep_order()
    return total


@inline
def _to_four(tree: KDTree, panel: int, first: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Squared distances from a panel of points to each of four points of another panel."""
    a = b = c = d = spread(0.0)
    other, lane = first >> 3, first & 7
    for column in range(tree.points.shape[1]):
        own = load(tree.points, (panel, column, 0))
        a = add_square(a, own - repeat(tree.points, (other, column, lane)))
        b = add_square(b, own - repeat(tree.points, (other, column, lane + 1)))
        c = add_square(c, own - repeat(tree.points, (other, column, lane + 2)))
        d = add_square(d, own - repeat(tree.points, (other, column, lane + 3)))
        keep_order()
    return a, b, c, d


@inline
def _scan(state: _State, panel: int, first: int, limits: Floats, found: Ints, at: int) -> None:
    """Improve a panel's neighbours with the points of a leaf. Its tags rise."""
    own = load(state.components, panel * LANES)
    least, nearest = spread(math.inf), spread(_UNFOUND)
    for place in range(first, first + LEAF_SIZE, 4):
        squares = _to_four(state.tree, panel, place)
        for k in range(4):
            closer = (squares[k] < least) & (own != repeat(state.components, place + k))
            least = where(closer, squares[k], least)
            nearest = where(closer, repeat(state.tags, place + k), nearest)
    limit, before = load(limits, at), load(found, at)
    better = (least < limit) | ((least == limit) & (nearest < before))
    store(limits, at, where(better, least, limit))
    store(found, at, where(better, nearest, before))


@inline
def _scan_for_one(
    state: _State, leaf: int, lane: int, other: int, limits: Floats, found: Ints
) -> None:
    """Do as `_scan` for a single point."""
    place, first = leaf * LEAF_SIZE + lane, other * LEAF_SIZE
    low, high = state.tree.to_leaf(place, other)
    components = join(load(state.components, first), load(state.components, first + LANES))
    squares = join(low, high)
    near = (squares <= limits[lane]) & (components != state.components[place])
    if true_lanes(near):
        least = lowest(where(near, squares, math.inf))
        nearest = state.tags[first + first_lane(true_lanes(near & (squares == least)))]
        if least < limits[lane] or nearest < found[lane]:
            limits[lane], found[lane] = least, nearest


@inline
def _at_least(lanes: int, count: int) -> bool:
    for _ in range(count - 1):
        lanes &= lanes - 1
    return lanes != 0


@inline
def _visit(state: _State, leaf: int, box: int, limits: Floats, found: Ints) -> float:
    """Scan another leaf from each panel that reaches it. Return the farthest limit afterwards."""
    farthest, other = spread(_IDLE), box - state.tree.first_leaf
    for half in range(LEAF_PANELS):
        panel, at = leaf * LEAF_PANELS + half, half * LANES
        near = _to_box(state.tree, panel, box) <= load(limits, at)
        foreign = load(state.components, panel * LANES) != state.box_components[box]
        lanes = true_lanes(near & foreign)
        if _at_least(lanes, _FULL_SCAN):
            _scan(state, panel, other * LEAF_SIZE, limits, found, at)
            lanes = 0
        while lanes:
            _scan_for_one(state, leaf, at + first_lane(lanes), other, limits, found)
            lanes &= lanes - 1
        farthest = maximum(farthest, load(limits, at))
    return float(highest(farthest))


@inline
def _boxes_in_reach(
    state: _State, leaf: int, panel: int, skipped: int, limits: Floats, reach: float
) -> tuple[Lanes, int]:
    """Squared distances from a leaf to a panel of boxes, and the boxes that are worth opening."""
    own_box = state.tree.first_leaf + leaf
    squares, sole = _between_boxes(state.tree, own_box, panel), state.box_components[own_box]
    foreign = (load(state.box_components, panel * LANES) != sole) | (sole == _MIXED)
    eligible = foreign & (positions_from(panel * LANES) != skipped) & (squares < math.inf)
    wanted = true_lanes(eligible & (squares <= reach))
    if _at_least(wanted, 3):  # then asking each point pays
        nearest = lowest(where(eligible, squares, math.inf))
        reaching, needed = true_lanes(join(load(limits, 0), load(limits, LANES)) >= nearest), 0
        while reaching and wanted & ~needed:
            lane = first_lane(reaching)
            reaching &= reaching - 1
            needed |= true_lanes(
                state.tree.to_boxes(leaf * LEAF_SIZE + lane, panel) <= limits[lane]
            )
        wanted &= needed
    return squares, wanted


@inline
def _finish_leaf(state: _State, first: int, limits: Floats, found: Ints) -> None:
    for lane in range(LEAF_SIZE):
        if limits[lane] != _IDLE:
            place = unsigned(first + lane)
            state.neighbours[place], state.squares[place] = found[lane], limits[lane]
            component = unsigned(state.components[place])
            state.ceilings[component] = min(state.ceilings[component], limits[lane])


@kernel
def _search_leaves(state: _State, start: int, stop: int) -> None:
    limits, found = stack_array(LEAF_SIZE, np.float64), stack_array(LEAF_SIZE, np.int64)
    for leaf in range(start, stop):
        reach = _start_leaf(state, leaf * LEAF_SIZE, limits)
        if reach == _IDLE:
            continue
        for at in range(0, LEAF_SIZE, LANES):
            store(found, at, _UNFOUND)
        walk(state.tree, state, (leaf, limits, found), state.tree.first_leaf + leaf, (reach,))
        _finish_leaf(state, leaf * LEAF_SIZE, limits, found)


@inline
def _edge_key(state: _State, place: int) -> int:
    """What orders equally long edges, whichever end they were found from."""
    return pair_key(state.tags[place] >> NAME_BITS, state.neighbours[place] >> NAME_BITS)


@kernel
def _choose_edges(state: _State, ends: Ints) -> None:
    """For each component, find the point at which its shortest edge starts."""
    lengths = state.ceilings
    for at in range(0, len(state.components), LANES):
        found = true_lanes(load(state.neighbours, at) != _UNFOUND)
        while found:
            place = at + first_lane(found)
            found &= found - 1
            component, square = unsigned(state.components[place]), state.squares[place]
            shorter = square < lengths[component]
            if square == lengths[component]:
                shorter = _edge_key(state, place) < _edge_key(state, ends[component])
            ends[component] = place if shorter else ends[component]
            lengths[component] = min(square, lengths[component])


@kernel
def _join_components(state: _State, ends: Ints, parents: Ints, edges: Merges) -> int:
    """Add the chosen edges. Replace `ends` by the components' new numbers, and return how many.

    With edges in a strict order, the only rings are of two components that chose the same edge.
    """
    for component in range(len(ends)):
        parents[component] = state.components[
            _place_of(state.neighbours[unsigned(ends[component])])
        ]
    n_edges, count = len(edges.heights) - len(ends), 0
    for component in range(len(ends)):
        place, parent = ends[component], parents[component]
        is_root = parents[unsigned(parent)] == component
        row, other = state.tags[unsigned(place)], state.neighbours[unsigned(place)]
        edges.record(n_edges, row >> NAME_BITS, other >> NAME_BITS, state.ceilings[component])
        parents[component] = component if is_root else parent
        ends[component] = count
        n_edges += 1 - is_root
        count += is_root
    for component in range(len(ends)):
        root = parents[unsigned(parents[unsigned(parents[component])])]
        while parents[unsigned(root)] != root:
            root = find_root(parents, root)
        parents[component], ends[component] = root, ends[unsigned(root)]
    return count


@kernel
def _relabel_leaves(state: _State, labels: Ints, start: int, stop: int) -> None:
    for leaf in range(start, stop):
        first, box = leaf * LEAF_SIZE, state.tree.first_leaf + leaf
        for place in range(unsigned(first), unsigned(first + LEAF_SIZE)):
            state.components[place] = labels[unsigned(state.components[place])]
        sole, differs = state.components[first], 0
        for at in range(first, first + LEAF_SIZE, LANES):
            differs |= true_lanes(load(state.components, at) != sole)
        state.box_components[box] = _MIXED if differs else sole


@kernel
def _label_branches(state: _State) -> None:
    tree = state.tree
    for box in range(min(tree.first_leaf, len(tree.lows) - 1) - 1, -1, -1):
        below = load(state.box_components, (box + 1) * LANES)
        sole = state.box_components[(box + 1) * LANES]
        differs = true_lanes((below != sole) & (load(tree.lows, (box + 1, 0, 0)) < math.inf))
        state.box_components[box] = _MIXED if differs else sole


def spanning_tree_by_boruvka(rows: Floats) -> Merges:
    """The edges of the minimum spanning tree with their squared lengths, in order."""
    tree, order = build_kd_tree(rows)
    n_components, n_places = len(rows), len(tree.points) * LANES
    state = _State(
        tree=tree,
        tags=np.arange(n_places),
        components=np.minimum(np.arange(n_places), len(rows) - 1),
        box_components=np.full(len(tree.lows) * LANES, _MIXED),
        neighbours=np.full(n_places, _UNFOUND),
        squares=np.zeros(n_places),
        ceilings=np.empty(len(rows)),
    )
    order <<= NAME_BITS
    state.tags[: len(rows)] |= order
    state.squares[len(rows) :] = np.nan  # spare places never search
    edges = Merges.empty(len(rows) + 1)  # with a spare line, edges are written without a branch
    labels, parents = np.empty((2, len(rows)), np.int64)
    n_leaves = n_places // LEAF_SIZE
    searches = spans(0, n_leaves, max(8, 2048 // rows.shape[1] ** 2))
    with stage(JOINING, math.log(len(rows))) as report:
        while n_components > 1:
            state.ceilings[:n_components] = np.inf
            run_tasks(lambda span: _search_leaves(state, *span), searches)
            state.ceilings[:n_components] = np.inf
            _choose_edges(state, labels)
            n_components = _join_components(state, labels[:n_components], parents, edges)
            run_tasks(lambda span: _relabel_leaves(state, labels, *span), spans(0, n_leaves, 2**13))
            _label_branches(state)
            report(math.log(len(rows) / n_components))
    return in_order(leading(edges, len(rows) - 1))
