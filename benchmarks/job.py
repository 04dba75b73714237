"""What a benchmark job is made of."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np


def unchanged(value):
    return value


@dataclass(frozen=True)
class Contender:
    """One library's way of doing a job. Only `run` is timed."""

    name: str
    run: Callable[[Any], Any]
    # Turns the answer into numbers that all contenders must agree on. None: nothing to compare.
    digest: Callable[[Any], np.ndarray] | None
    convert: Callable[[Any], Any] = unchanged
    # The absolute error of its own answers. Even in float64, 1 - cosine has some.
    error: float = 1e-13
    is_other_program: bool = False


class Outcome(NamedTuple):
    """One run of a contender. Another program reports this itself."""

    answer: Any
    seconds: float
    memory: int | None = None


@dataclass(frozen=True)
class Target:
    """What dendria must reach. Each limit that is set must hold."""

    speedup: float | None = None
    within: float | None = None
    seconds: float | None = None
    memory: int | None = None


@dataclass(frozen=True)
class Job:
    """One row of the table."""

    name: str
    rows: int
    make: Callable[[int], Any]
    ours: Contender
    # The likely fastest comes first, so that the slow ones can be dropped after one run.
    peers: tuple[Contender, ...]
    target: Target
    # Not a way to do the job but a bound on all of them; it replaces the fastest peer.
    floor: Contender | None = None
    # Asserts that dendria's answer is right, where no peer's answer can show it.
    verify: Callable[[Any, Any], None] | None = None

    @property
    def contenders(self):
        return [self.ours, *self.peers, *([self.floor] if self.floor else [])]
