"""The library's splinter rule, run one step at a time so that its sums can be read."""

from typing import NamedTuple

from dendria._hierarchy.building import sorted_source
from dendria._hierarchy.splinter.looks import looks_of
from dendria._space.space import Space


class Move(NamedTuple):
    """One look at the rows that remain in a cluster."""

    to_rest: dict[int, float]
    """Each remaining row's mean distance to the others that remain."""
    to_splinter: dict[int, float]
    """And to the splinter group. Empty until there is one."""
    mover: int | None
    """None if all stay, which ends the split."""


def splinter_moves(space: Space) -> dict[frozenset[int], list[Move]]:
    """The moves that split each cluster, which is known by its rows."""
    source = sorted_source(space)
    moves: dict[frozenset[int], list[Move]] = {}
    for look in looks_of(source.space):
        rows = source.order[look.members].tolist()
        move = Move(
            dict(zip(rows, look.to_rest.tolist(), strict=False)),
            dict(zip(rows, look.to_splinter.tolist(), strict=False)),
            None if look.mover is None else int(source.order[look.mover]),
        )
        moves.setdefault(frozenset(rows), []).append(move)
    return moves
