"""A tree bent into a circle, with its root in the middle."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.text import Text
from rich.cells import cell_len

from dendria._errors import InputError
from dendria._text.palette import cluster_colour
from dendria._tree.layout import Layout
from dendria._types import Floats
from dendria.plot import _canvas as canvas
from dendria.plot._badges import LANE_INCHES, badge
from dendria.plot._branches import draw_lines, draw_wedges, height_limit, merge_points, stroke_width
from dendria.plot._captions import Captions
from dendria.plot._grouping import MOST_MARKED, Grouping, Runs
from dendria.plot._lettering import typeset
from dendria.plot._names import stand_upright, widest

_SWEEP = np.radians(340)  # the rest is an opening for the scale of heights
_STEP = np.radians(2)
_SMALLEST_SHARE = 0.35  # of the radius, which the tree keeps however long the names are


@dataclasses.dataclass(frozen=True)
class Circle:
    """The leaves lie at radius 1, clockwise from the top."""

    ax: Axes
    span: float
    top: float
    inches: float
    """The radius of all that is drawn."""

    @classmethod
    def around(cls, ax: Axes, layout: Layout, reach: float) -> "Circle":
        """Draw the branches, in Axes whose title and legend are there already."""
        if ax.name != "rectilinear":
            raise InputError(
                "plot_circle_axes",
                "A circular tree is drawn in ordinary Axes. Leave out their projection.",
            )
        ax.set(aspect="equal", xlim=(-1, 1), ylim=(-1, 1), xticks=[], yticks=[], frame_on=False)
        canvas.lay_out(ax)
        radius = min(canvas.inches(ax, "x"), canvas.inches(ax, "y")) / 2
        circle = cls(
            ax, layout.widths.sum(), height_limit(layout.heights.max(initial=reach)), radius
        )
        ends, labels = layout.strokes()
        points, owners = circle._bent(ends)
        draw_lines(ax, points, labels[owners], linewidth=stroke_width(layout), snap=False)
        corners, labels = layout.wedges()
        # The foot of a wedge is an arc.
        feet = np.linspace(corners[:, 0], corners[:, 2], 60, axis=1)
        outlines = circle._flat(np.concatenate([feet, corners[:, 1:2]], axis=1))
        draw_wedges(ax, outlines, labels, stroke_width(layout))
        return circle

    @property
    def most_lines(self) -> float:
        """About how many names could be read around it."""
        return canvas.lines_within(_SWEEP * 0.7 * self.inches)

    def draw_cut(self, height: float) -> None:
        """Draw the line at which the tree is cut."""
        points, _ = self._bent(np.array([[[-0.5, height], [self.span - 0.5, height]]]))
        self.ax.plot(*points.T, gid="cut", **canvas.dashed())

    def write_support(self, layout: Layout, texts: Sequence[str]) -> None:
        """Put the texts at the merges that have room."""
        points, words = merge_points(layout, texts)
        self.ax.add_artist(Captions(self.ax, words, self._flat(points), size=6))

    def surround(
        self, names: Sequence[Any], places: Floats, grouping: Grouping | None, runs: Runs
    ) -> None:
        """Draw the clusters' ring and then the names, and shrink the tree to make room."""
        lines, style = typeset(self.ax, names)
        lane = 0.05 if grouping is None else LANE_INCHES
        angle = _SWEEP * np.diff(places).min(initial=self.span) / self.span
        # In inches: a name is as high as its share of the circle, whose size it helps to decide.
        largest = canvas.SMALL_TEXT / canvas.POINTS_PER_INCH
        length = 1.1 * max(widest(lines), 1)
        size = min(largest, angle * self.inches / (1.15 + angle * length))
        size = min(size, (1 - _SMALLEST_SHARE) * self.inches / length)
        radius = max(self.inches - lane - size * length, self.inches / 5)
        limits = -self.inches / radius, self.inches / radius
        self.ax.set(xlim=limits, ylim=limits)
        style |= {"fontsize": max(size * canvas.POINTS_PER_INCH, 1), "rotation_mode": "anchor"}
        for line, angle in zip(lines, self._angles(places), strict=True):
            x, y = (1 + lane / radius) * _towards(angle)
            name = Text(x, y, line, clip_on=False, in_layout=False, gid="name", **style)
            self.ax.add_artist(_pointing_out(name, np.degrees(angle)))
        if grouping is not None:
            self._draw_ring(grouping, runs, -self.top * lane / radius / 2, radius)

    def draw_scale(self, title: str) -> None:
        """Mark some heights in the opening."""
        marks = canvas.round_numbers(0, self.top * 0.8)
        radii = 1 - marks / self.top
        line = {"color": canvas.ink(), "linewidth": 0.6, "markersize": 3, "marker": 0}
        self.ax.plot(np.full(len(radii), -0.01), radii, gid="scale", **line)
        words, style = typeset(self.ax, [title, *map(canvas.plain_number, marks)])
        style |= {"textcoords": "offset points", "fontsize": 7, "ha": "right", "va": "center"}
        self.ax.annotate(words[0], (-0.01, 1), (-2, 10), **style)
        for word, radius in zip(words[1:], radii, strict=True):
            self.ax.annotate(word, (-0.01, radius), (-4, 0), **style)

    def _draw_ring(self, grouping: Grouping, runs: Runs, height: float, radius: float) -> None:
        arcs = np.stack(np.broadcast_arrays(runs.ends, height), axis=2)
        points, owners = self._bent(arcs)
        bars = np.split(points, np.flatnonzero(np.diff(owners)) + 1)[: len(arcs)]
        colours = [cluster_colour(label) for label in runs.labels.tolist()]
        ring = LineCollection(bars, colors=colours, linewidths=4, capstyle="butt", gid="clusters")
        self.ax.add_collection(ring, autolim=False)
        # A long name would stick out of the ring, so only the legend has it.
        for label, (start, stop) in zip(*runs.longest(MOST_MARKED), strict=True):
            has_room = (stop - start) / self.span * _SWEEP * radius >= LANE_INCHES
            if has_room and cell_len(grouping.name(label)) <= 2:
                point = self._flat(np.array([(start + stop) / 2, height]))
                badge(self.ax, grouping, int(label), tuple(point), self.ax.transData)

    def _angles(self, places: Floats) -> Floats:
        angles: Floats = np.pi / 2 - _SWEEP * (places + 0.5) / self.span
        return angles

    def _flat(self, points: Floats) -> Floats:
        """Points of (place, height) as (x, y)."""
        flat: Floats = (1 - points[..., 1:] / self.top) * _towards(self._angles(points[..., 0]))
        return flat

    def _bent(self, ends: Floats) -> tuple[Floats, Any]:
        """Strokes as points in short steps, with a break after each; and each point's stroke."""
        moves = ends[:, 1] - ends[:, 0]
        n_steps = (np.abs(moves[:, 0]) / self.span * _SWEEP / _STEP).astype(np.int64) + 1
        owners = np.repeat(np.arange(len(ends)), n_steps + 2)
        shares = (np.arange(len(owners)) - np.searchsorted(owners, owners)) / n_steps[owners]
        shares[shares > 1] = np.nan
        return self._flat(ends[owners, 0] + shares[:, None] * moves[owners]), owners


def _towards(angles: Any) -> Floats:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def _pointing_out(name: Text, degrees: float) -> Text:
    """Turn a name along its radius, and never upside down."""
    x, y = _towards(np.radians(degrees))
    if abs(y) > abs(x) and stand_upright(name):
        name.set(rotation=degrees - np.sign(y) * 90, ha="center", va="bottom" if y > 0 else "top")
    else:
        name.set(rotation=degrees + 180 * (x < 0), ha="right" if x < 0 else "left", va="center")
    return name
