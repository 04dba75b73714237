"""Bands of colour beside a matrix, and their part of the legend."""

import itertools
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
from matplotlib.colors import (
    Colormap,
    LinearSegmentedColormap,
    Normalize,
    is_color_like,
    to_hex,
    to_rgba_array,
)

from dendria._errors import InputError
from dendria._messages import Listing, message
from dendria._text.palette import cluster_colour
from dendria._types import Floats, Ints
from dendria.plot import _canvas as canvas
from dendria.plot._annotations import Annotation, is_finite_number
from dendria.plot._grouping import Grouping, more_keys

MISSING_COLOUR = "#666666"
MISSING_KEY = message("plot_missing", "missing")

# The first are Paul Tol's light scheme, which is told apart from the clusters' strong colours.
_LEVEL_COLOURS = (
    *("#77aadd", "#ee8866", "#eedd88", "#44bb99", "#ffaabb", "#99ddff", "#aaaa00", "#aa88cc"),
    *("#aa7744", "#227788", "#bbeebb", "#bb5566"),
    *("#5566cc", "#ffbb44", "#33ccdd", "#cc44aa", "#ccee44", "#663377", "#66aa44", "#dd3333"),
    *("#774411", "#ddccff", "#667722", "#112255"),
)
_OTHER_COLOUR = "#dddddd"
_RAMPS = ("Greens", "Purples", "Oranges", "Blues", "RdPu", "Greys")
_MOST_NUMBERED_LEVELS = 5
_MOST_COLOURED = 12

_Keys = list[tuple[Any, str]]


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


class Palette:
    """Gives out the colours of one figure's annotations, each of them once while they last.

    The rows' annotations start at one half of the colours and the columns' at the other, so that
    neither side changes the other's.
    """

    def __init__(self, chosen: Any, annotations: Sequence[Annotation]) -> None:
        self._chosen = _checked_choice(chosen, [annotation.name for annotation in annotations])
        self._defaults: dict[tuple[Hashable, Any], str] = {}
        self._taken: list[str] = []
        self.used: dict[Hashable, Any] = {}
        """What was given out, in the form of ``annotation_colours``."""

    def strips(self, annotations: Sequence[Annotation], half: int) -> list[Strip]:
        """A strip for each annotation of the rows (half 0) or of the columns (1)."""
        strips = []
        for annotation in annotations:
            name, (levels, codes) = annotation.name, annotation.coded()
            chosen = self._chosen.get(name)
            is_many = len(levels) > _MOST_NUMBERED_LEVELS and not annotation.levels
            is_graded = is_many if chosen is None else not isinstance(chosen, Mapping)
            if is_graded and len(levels) > 1 and all(map(is_finite_number, levels)):
                colours, keys = self._graded(name, np.array(levels, float), half)
            else:
                colours, keys = self._levelled(name, levels, codes, half)
            if (codes < 0).any():
                keys.append((MISSING_COLOUR, MISSING_KEY))
            strips.append(Strip(name, to_rgba_array([*colours, MISSING_COLOUR])[codes], keys))
        return strips

    def _graded(self, name: Hashable, values: Floats, half: int) -> tuple[Any, _Keys]:
        low, high = values.min(), values.max()
        if name in self._chosen:
            ramp = self._chosen[name]
        else:
            default = self._default((name, None), _RAMPS, half)
            ramp = mpl.colormaps[default](np.linspace(1 / 6, 1, 6)).tolist()  # not from white
        self.used[name] = ramp
        shade, norm = _ramp_of(name, ramp), Normalize(low, high)
        marks = canvas.round_numbers(low, high)
        return shade(norm(values)), [(shade(norm(m)), canvas.plain_number(m)) for m in marks]

    def _levelled(
        self, name: Hashable, levels: list[Any], codes: Ints, half: int
    ) -> tuple[Any, _Keys]:
        """The commonest levels and the chosen ones get a colour each, and the others share one."""
        counts = np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
        commonest = np.sort(np.argsort(-counts, kind="stable")[:_MOST_COLOURED])
        chosen = _level_colours(name, levels, self._chosen.get(name, {}))
        self._taken += chosen.values()
        # Even a level that is absent or has a chosen colour takes its turn, so no other one moves.
        colour_of = {
            levels[place]: self._default((name, levels[place]), _LEVEL_COLOURS, half)
            for place in commonest
        } | chosen
        self.used[name] = self.used.get(name, {}) | colour_of
        present = list(itertools.compress(levels, counts))
        keys = [(colour_of[level], _words_for(level)) for level in present if level in colour_of]
        if n_others := len(present) - len(keys):
            keys.append((_OTHER_COLOUR, more_keys(n_others)))
        return [colour_of.get(level, _OTHER_COLOUR) for level in levels], keys

    def _default(self, key: tuple[Hashable, Any], options: Sequence[str], half: int) -> str:
        """The first of the least used options, from the start of this half."""
        if key not in self._defaults:
            start = half * len(options) // 2
            self._defaults[key] = min([*options[start:], *options[:start]], key=self._taken.count)
            self._taken.append(self._defaults[key])
        return self._defaults[key]


def _words_for(level: Any) -> str:
    return canvas.plain_number(level) if isinstance(level, float) else str(level)


def _checked_choice(chosen: Any, names: list[Hashable]) -> Mapping[Hashable, Any]:
    if not isinstance(chosen, Mapping | None):
        raise InputError(
            "plot_colours_type",
            "Give annotation_colours by the annotations' names: {example}.",
            example="{'region': {'north': 'navy'}, 'age': 'Blues'}",
        )
    # One mapping may serve several figures, so it can hold more than this one shows.
    if chosen and chosen.keys().isdisjoint(names):
        raise InputError(
            "plot_colours_name",
            "annotation_colours has {name!r}, which is not among the annotations: [{known}].",
            name=next(iter(chosen)),
            known=Listing.of(names, 10, quoted=True),
        )
    return chosen or {}


def _level_colours(name: Hashable, levels: list[Any], chosen: Any) -> dict[Any, str]:
    """The chosen colours of the levels, from a mapping or at even steps along a ramp."""
    if not isinstance(chosen, Mapping):
        ramp = _ramp_of(name, chosen)
        if isinstance(chosen, list | tuple) and len(chosen) >= len(levels):
            colours = list(chosen)
        else:
            colours = list(ramp(np.linspace(0, 1, len(levels) + 1)[1:]))
        chosen = dict(zip(levels, colours, strict=False))
    _require_colours(name, list(chosen.values()))
    by_words = {_words_for(level): to_hex(colour) for level, colour in chosen.items()}
    return {level: by_words[words] for level in levels if (words := _words_for(level)) in by_words}


def _ramp_of(name: Hashable, ramp: Any) -> Colormap:
    """A colour map from itself, its name, a list of colours, or one colour to reach from white."""
    if isinstance(ramp, Colormap) or (isinstance(ramp, str) and ramp in mpl.colormaps):
        return mpl.colormaps.get_cmap(ramp)
    colours = list(ramp) if isinstance(ramp, list | tuple) and ramp else [ramp]
    _require_colours(name, colours)
    return LinearSegmentedColormap.from_list(
        "", ["white", *colours] if len(colours) == 1 else colours
    )


def _require_colours(name: Hashable, colours: list[Any]) -> None:
    for colour in colours:
        if not is_color_like(colour):
            raise InputError(
                "plot_bad_colour",
                "Annotation {name!r} cannot have the colour {given!r}. Try 'navy' or '#0072b2'.",
                name=name,
                given=colour,
            )
