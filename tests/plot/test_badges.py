"""Badges cover no name, no merge and no other badge, by their boxes on the page."""

import itertools

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.text import Annotation

import dendria as dn

VIEWS = ("vertical", "horizontal", "circular", "heatmap")


def drawn(seed):
    """A view of a tree with uneven clusters, some of them named, in a figure of any size."""
    random = np.random.default_rng(seed)
    n_rows, view = int(random.integers(4, 24)), VIEWS[seed % 4]
    values = random.lognormal(sigma=2, size=(n_rows, 2)).round(seed % 3)  # with merges at 0
    table = dn.Table(values, ids=[f"row {'x' * (row % 7)}{row}" for row in range(n_rows)])
    tree = dn.agnes(table, linkage=random.choice(["single", "average", "ward", "centroid"]))
    labels = tree.cut(k=int(random.integers(2, min(n_rows, 14)))).labels
    clusters = [f"group {label}" for label in labels] if seed % 5 == 0 else labels
    ax = Figure(random.uniform(4, 8, 2)).subplots()
    if view == "heatmap":
        return dn.plot.heatmap(table, tree, clusters, column_tree=False, ax=ax)
    folding = {"max_leaves": n_rows // 2, "names": True} if seed % 7 == 0 else {}
    tree.plot(clusters, orientation=view, ax=ax, **folding)
    if view != "circular":
        ax.figure.set_size_inches(random.uniform(3, 8, 2))
    return ax


def outline(text):
    """The corners of a text on the page, however it is turned."""
    text.set_bbox({"boxstyle": "square,pad=0", "visible": False})
    text.update_bbox_position_size(text.figure.canvas.get_renderer())
    return text.get_bbox_patch().get_transform().transform_path(text.get_bbox_patch().get_path())


@pytest.mark.parametrize("seed", range(48))
def test_badges_cover_nothing(seed):
    ax = drawn(seed)
    FigureCanvasAgg(ax.figure).draw()
    texts = [text for text in ax.findobj(Annotation) if text.get_visible()]
    badges = [text.get_bbox_patch().get_window_extent() for text in texts if text.get_bbox_patch()]
    assert badges or (VIEWS[seed % 4] == "circular" and seed % 5 == 0)
    assert not any(one.overlaps(other) for one, other in itertools.combinations(badges, 2))

    names = [*ax.get_xticklabels(), *ax.get_yticklabels()]
    names += [text for text in ax.texts if text.get_gid() == "name"]
    assert names
    lines = [line for axes in (ax, *ax.child_axes) for line in axes.lines if not line.get_gid()]
    branches = [Path(line.get_transform().transform(line.get_xydata())) for line in lines]
    assert branches
    for patch in (text.get_bbox_patch() for text in texts if text.get_bbox_patch()):
        badge = patch.get_transform().transform_path(patch.get_path())
        assert not any(badge.intersects_path(outline(name)) for name in names)
        assert not any(badge.intersects_path(path, filled=False) for path in branches)
        assert not any(badge.contains_points(path.vertices).any() for path in branches)


def test_a_badge_leaves_with_its_cluster_on_zooming(tree):
    ax = tree.plot(k=3)
    ax.set_xlim(0.6, 2.4)
    ax.figure.draw_without_rendering()
    assert [badge.get_text() for badge in ax.texts if badge.get_visible()] == ["0"]
