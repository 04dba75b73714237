"""The distances of the rows that are likely to move next, measured at once and on all threads.

A distance has the same bits whenever it is computed, so the guesses change only the time.
"""

import math

import numpy as np

from dendria._hierarchy.merges import NONE
from dendria._hierarchy.splinter.workbench import Workbench, write_gains
from dendria._jit import kernel
from dendria._jit.lanes import LANES
from dendria._jit.memory import copy_items, stack_array
from dendria._measures.blocks import (
    compare,
    panels_for,
)
from dendria._runtime.resources import run_tasks, spans
from dendria._space.tiles import TILE_COLUMNS
from dendria._types import Floats, Ints

_BATCH = 32
_TILE_CELLS = _BATCH * TILE_COLUMNS
_CELLS_PER_TASK = 2**18


@kernel
def _measure(bench: Workbench, queries: Floats, slots: Ints, span: tuple[int, int]) -> None:
    """Fill some slots, for a span of the places that starts with a panel."""
    tile = stack_array(_TILE_CELLS, np.float64).reshape(_BATCH, TILE_COLUMNS)
    for left in range(span[0], span[1], TILE_COLUMNS):
        stop = min(left + TILE_COLUMNS, span[1])
        compare(bench.comparer, queries, bench.panels[left // LANES : panels_for(stop)], tile)
        for line, slot in enumerate(slots):
            copy_items(tile[line, : stop - left], bench.ahead[slot, left:])


def _hand_out_slots(bench: Workbench) -> Ints:
    """Give slots to the places of the greatest gains that have none, and return those places."""
    n_slots, remaining = len(bench.ahead), int(bench.state.n_remaining)
    gains, slot_at = np.empty(remaining + LANES), bench.slot_at[:remaining]
    write_gains(bench, gains)
    gains[bench.state.wanted], bench.state.wanted = math.inf, NONE
    likely = np.argpartition(gains[:remaining], -n_slots)[-n_slots:]
    lacking: Ints = likely[slot_at[likely] == NONE]
    lacking = lacking[np.argsort(-gains[lacking])[:_BATCH]]

    holders = np.flatnonzero(slot_at != NONE)
    promise = np.full(n_slots, -math.inf)
    promise[slot_at[holders]] = gains[holders]
    slots = np.argsort(promise)[: len(lacking)]
    slot_at[holders[np.isin(slot_at[holders], slots)]] = NONE
    slot_at[lacking] = slots
    return lacking


def measure_ahead(benches: list[Workbench]) -> None:
    """Supply benches that have stopped for want of a mover's distances."""
    tasks = []
    for bench in benches:
        places = _hand_out_slots(bench)
        queries, slots = bench.rows[bench.members[places]], bench.slot_at[places]
        length = LANES * (1 + _CELLS_PER_TASK // bench.panels[0].size)
        tasks += [
            (bench, queries, slots, span) for span in spans(0, bench.state.n_remaining, length)
        ]
    run_tasks(lambda task: _measure(*task), tasks)
