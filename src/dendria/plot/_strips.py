"""Bands of colour beside a matrix, and their part of the legend."""

import numbers
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.colors import Normalize, to_rgba_array

from dendria._messages import Message, message
from dendria._text.palette import cluster_colour
from dendria._types import Floats, Ints
from dendria.plot._annotations import Annotation
from dendria.plot._grouping import Grouping

MISSING_COLOUR = "#666666"
MISSING_KEY = message("plot_missing", "missing")

# Mostly Paul Tol's light scheme, which is told apart from the clusters' strong colours at a glance.
_LEVEL_COLOURS = (
    *("#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb", "#99ddff", "#aaaa00", "#aa88cc"),
    *("#aa7744", "#227788"),
)
_OTHER_COLOUR = "#dddddd"
_RAMPS = ("Greens", "Purples", "Oranges")
_MOST_NUMBERED_LEVELS = 5


class Strip(NamedTuple):
    """One annotation, as an RGBA colour for each row, and the colour and words of each key."""

    name: Hashable
    colours: Floats
    keys: Sequence[tuple[Any, str]] = ()


def cluster_strip(grouping: Grouping) -> Strip:
    """The clusters' colours. Their numbers are written on the strip, so it has no keys."""
    palette = [cluster_colour(label) for label in range(-1, len(grouping.names))]
    return Strip(
        message("plot_cluster_strip", "Cluster"), to_rgba_array(palette)[grouping.labels + 1]
    )


def more_keys(count: int) -> Message:
    """The last line of a legend that cannot list everything."""
    return message("plot_more_keys", "{count:,} more", count=count)


def strips_of(annotations: Sequence[Annotation]) -> Iterator[Strip]:
    """A strip for each annotation. Each goes on through the colours where the last one stopped."""
    n_used = 0
    for number, (name, cells, levels) in enumerate(annotations):
        counts = Counter(cells)
        in_order = levels or sorted(counts, key=_numbers_then_words)
        present = [cell for cell in in_order if cell in counts and not _is_missing(cell)]
        if len(present) > _MOST_NUMBERED_LEVELS and all(map(_is_finite_number, present)):
            colours, keys = _graded(np.array(present, float), _RAMPS[number % len(_RAMPS)])
        else:
            colours, keys = _levelled(present, counts, n_used)
            n_used += len(keys)
        places = {cell: place for place, cell in enumerate(present)}
        codes: Ints = np.array([places.get(cell, -1) for cell in cells])
        if (codes < 0).any():
            keys.append((MISSING_COLOUR, MISSING_KEY))
        yield Strip(name, to_rgba_array([*colours, MISSING_COLOUR])[codes], keys)


def _is_missing(cell: Any) -> bool:
    return cell is None or str(cell) in ("", "nan", "<NA>", "NaT")


def _is_finite_number(cell: Any) -> bool:
    return isinstance(cell, numbers.Real) and bool(np.isfinite(float(cell)))


def _numbers_then_words(cell: Any) -> tuple[int, Any]:
    return (0, cell) if _is_finite_number(cell) else (1, str(cell))


def _graded(values: Floats, ramp: str) -> tuple[list[Any], list[tuple[Any, str]]]:
    # The ramp starts below the least value, which would otherwise be white.
    shade, norm = mpl.colormaps[ramp], Normalize(values.min() - np.ptp(values) / 5, values.max())
    marks = np.linspace(values.min(), values.max(), 3)
    keys = [(shade(norm(mark)), f"{mark:,.6g}") for mark in marks]
    return list(shade(norm(values))), keys


def _levelled(
    levels: list[Any], counts: Counter[Any], n_used: int
) -> tuple[list[Any], list[tuple[Any, str]]]:
    """The commonest levels get a colour each, and the others one between them."""
    kept = set(sorted(levels, key=lambda level: -counts[level])[: len(_LEVEL_COLOURS)])
    common = [level for level in levels if level in kept]
    colour_of = {
        level: _LEVEL_COLOURS[place % len(_LEVEL_COLOURS)]
        for place, level in enumerate(common, n_used)
    }
    keys = [(colour, str(level)) for level, colour in colour_of.items()]
    if n_others := len(levels) - len(common):
        keys.append((_OTHER_COLOUR, more_keys(n_others)))
    return [colour_of.get(level, _OTHER_COLOUR) for level in levels], keys
