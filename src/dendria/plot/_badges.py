"""Each cluster's name on a patch of its colour.

Badges have a lane of their own beside the leaves, so they can cover no merge and no name.
"""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.text import Annotation
from matplotlib.transforms import Transform
from rich.cells import cell_len

from dendria._text.palette import cluster_colour
from dendria.plot import _canvas as canvas
from dendria.plot._canvas import Direction
from dendria.plot._grouping import MOST_MARKED, Grouping, Runs
from dendria.plot._lettering import typeset
from dendria.plot._names import spread, stand_upright

LANE_INCHES = 0.28

_LUMINANCE = (0.299, 0.587, 0.114)
_SIZE, _PAD = 8, 0.25
_ROOM = 2 * _PAD * _SIZE + 2  # points that a badge needs beyond its text


def draw_lane(ax: Axes, along: Direction, grouping: Grouping, runs: Runs) -> None:
    """Put a bar beside each run of leaves, and the badges on the bars. The names move out."""
    transform, middle = canvas.beside_leaves(ax, along), LANE_INCHES / 2
    ends = np.stack(np.broadcast_arrays(runs.ends, middle), axis=2)
    colours = [cluster_colour(label) for label in runs.labels.tolist()]
    bars = LineCollection(list(canvas.oriented(ends, along)), colors=colours, linewidths=4)
    bars.set(transform=transform, capstyle="butt", in_layout=False, gid="clusters")
    ax.add_artist(bars)
    bars.set_clip_box(canvas.slab(ax, along))
    canvas.axis_of(ax, along).set_tick_params(pad=canvas.POINTS_PER_INCH * LANE_INCHES + 1)
    ax.add_artist(Badges(ax, along, grouping, runs, middle, transform))


def badge(ax: Axes, grouping: Grouping, label: int, point: object, where: Transform) -> Annotation:
    """Add one cluster's badge."""
    colour = cluster_colour(label)
    (name,), style = typeset(ax, [grouping.name(label)])
    shape = "circle" if cell_len(name) <= 2 else "round"
    patch = {"boxstyle": f"{shape},pad={_PAD}", "fc": colour, "ec": "white", "linewidth": 0.8}
    lettering = "black" if np.dot(to_rgb(colour), _LUMINANCE) > 0.55 else "white"
    style |= {"color": lettering, "fontsize": _SIZE, "ha": "center", "va": "center", "zorder": 5}
    return ax.annotate(name, point, xycoords=where, bbox=patch, annotation_clip=False, **style)  # type: ignore[arg-type]


class Badges(Artist):
    """Keeps a lane's badges apart at each drawing.

    From the largest cluster down, a badge is shown if all can still lie on their own clusters.
    `where` takes a place along the lane, and `middle` across it, to the page.
    """

    def __init__(
        self,
        ax: Axes,
        along: Direction,
        grouping: Grouping,
        runs: Runs,
        middle: float,
        where: Transform,
    ) -> None:
        super().__init__()
        self.set_in_layout(False)
        longest = runs.longest(MOST_MARKED)
        self._ax, self._where, self._dimension = ax, where, "xy".index(along)
        ends = canvas.oriented(np.stack(np.broadcast_arrays(longest.ends, middle), axis=2), along)
        self._starts, self._points = ends[:, 0], ends.mean(axis=1)
        self._badges = [
            badge(ax, grouping, label, tuple(point), where)
            for label, point in zip(longest.labels.tolist(), self._points, strict=True)
        ]
        for text in self._badges:
            if along == "y" and cell_len(text.get_text()) > 2 and not stand_upright(text):
                text.set_rotation(90)

    def draw(self, renderer: RendererBase) -> None:
        if not self._badges:
            return
        at, pixels = self._dimension, self._where.transform(self._points)
        low, high = self._ax.bbox.get_points()[:, at]
        for text in self._badges:
            text.set_visible(True)
        lengths = np.array([max(text.get_window_extent(renderer).size) for text in self._badges])
        lengths = lengths + renderer.points_to_pixels(_ROOM)
        wanted, is_shown = pixels[:, at].copy(), np.zeros(len(lengths), bool)
        reach = np.maximum(np.abs(self._where.transform(self._starts)[:, at] - wanted), lengths / 2)
        for candidate in np.flatnonzero((low <= wanted) & (wanted <= high)):
            tried = np.append(np.flatnonzero(is_shown), candidate)
            tried = tried[np.argsort(wanted[tried])]
            middles = spread(wanted[tried], lengths[tried], low, high)
            if (
                lengths[tried].sum() <= high - low
                and (np.abs(middles - wanted[tried]) <= reach[tried]).all()
            ):
                is_shown[candidate], pixels[tried, at] = True, middles
        points = self._where.inverted().transform(pixels)
        for text, point, visible in zip(self._badges, points, is_shown, strict=True):
            text.set(position=tuple(point), visible=visible)
