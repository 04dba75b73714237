"""Small texts beside points, which never overlap."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from dendria._types import Floats
from dendria.plot._lettering import typeset

_ALL_ROUND = ((0, 4), (5, 0), (-5, 0), (0, -4), (3, 3), (-3, 3), (3, -3), (-3, -3))
NO_STROKES = np.empty((0, 2, 2))
_STROKE_MARGIN = 6


class Captions(Artist):
    """Each text takes the first free spot beside its point, or is hidden.

    They are placed afresh at each drawing, so zooming in brings more of them out. Spots are
    offsets in points, and `clearance` is how many points around each point are kept free. No
    text comes near `strokes`, which are level or upright and are given by their two ends, except
    on the sides that face its own point.
    """

    zorder = 4

    def __init__(
        self,
        ax: Axes,
        words: Iterable[Any],
        points: Floats,
        *,
        size: float,
        clearance: float = 0,
        spots: Sequence[tuple[float, float]] = _ALL_ROUND,
        strokes: Floats = NO_STROKES,
    ) -> None:
        super().__init__()
        lines, style = typeset(ax, words)
        self._ax, self._points, self._clearance, self._spots = ax, points, clearance, spots
        self._strokes = strokes
        self._texts = [
            Annotation(line, (x, y), (0, 0), textcoords="offset points", fontsize=size, **style)
            for line, (x, y) in zip(lines, points, strict=True)
        ]
        for text in self._texts:
            text.set_figure(ax.figure)
            text.axes = ax
        self.set_in_layout(False)

    def get_children(self) -> list[Artist]:
        return list(self._texts)

    def draw(self, renderer: RendererBase) -> None:
        radius = renderer.points_to_pixels(self._clearance)
        centres = self._ax.transData.transform(self._points)
        taken = [Bbox([centre - radius, centre + radius]) for centre in centres]
        taken += [text.get_window_extent(renderer).padded(4) for text in self._ax.texts]
        ends = self._ax.transData.transform(self._strokes.reshape(-1, 2)).reshape(-1, 2, 2)
        lows, highs = ends.min(axis=1), ends.max(axis=1)
        for text in self._texts:
            for x, y in self._spots:
                across = "left" if x > 0 else "right" if x < 0 else "center"
                upright = "bottom" if y > 0 else "top" if y < 0 else "center"
                text.set(position=(x, y), ha=across, va=upright, visible=True)
                box = text.get_window_extent(renderer)
                inside = self._ax.bbox.count_contains(box.get_points()) == 2
                away = np.sign([x, y]) * renderer.points_to_pixels(_STROKE_MARGIN)
                low, high = box.min + np.minimum(away, 0), box.max + np.maximum(away, 0)
                is_crossed = ((lows < high) & (highs > low)).all(axis=1).any()
                if inside and not is_crossed and not box.count_overlaps(taken):
                    taken.append(box)
                    text.draw(renderer)
                    break
                text.set_visible(False)
