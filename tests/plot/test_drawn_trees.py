"""The dendrogram's strokes, colours, cut line, support and folding."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.path import Path
from matplotlib.text import Annotation
from scipy.cluster import hierarchy

import dendria as dn
from dendria.plot import cluster_colour


def strokes(ax):
    """The colour of each stroke, by its two ends."""
    return {
        (tuple(start), tuple(stop)): to_hex(line.get_color())
        for line in ax.lines
        if line.get_gid() != "cut"
        for start, stop, _ in line.get_xydata().reshape(-1, 3, 2).tolist()
    }


def cut_lines(ax):
    return [line.get_ydata()[0] for line in ax.lines if line.get_gid() == "cut"]


@pytest.mark.parametrize("linkage", ["ward", "centroid"])
def test_strokes_lie_where_scipy_puts_them(linkage):
    tree = dn.agnes(np.random.default_rng(0).normal(size=(30, 2)), linkage=linkage)
    theirs = hierarchy.dendrogram(tree.linkage_matrix, no_plot=True)
    links = np.stack([(np.array(theirs["icoord"]) - 5) / 10, theirs["dcoord"]], axis=2).tolist()
    expected = {frozenset(map(tuple, link[i : i + 2])) for link in links for i in range(3)}
    assert set(map(frozenset, strokes(tree.plot()))) == expected


def test_clusters_have_their_colours_and_numbers(tree, texts):
    ax = tree.plot(k=3)
    assert texts(ax.get_xticklabels()) == list("eacbd")
    drawn = strokes(ax)
    assert drawn[(1, 1), (2, 1)] == cluster_colour(0)
    assert drawn[(3, 2), (4, 2)] == cluster_colour(1)
    assert drawn[(0, 0), (0, 18)] == cluster_colour(2)
    assert drawn[(1.5, 9), (3.5, 9)] == "#000000"
    assert cut_lines(ax) == [5.5]
    assert {mark.get_text(): mark.xy[0] for mark in ax.texts} == {"0": 1.5, "1": 3.5, "2": 0}


def test_outliers_are_grey(tree):
    assert strokes(tree.plot(tree.cut(k=2, min_size=2)))[(0, 0), (0, 18)] == cluster_colour(-1)


def test_the_line_is_at_the_given_height_even_above_the_tree(tree):
    ax = tree.plot(height=40)
    assert cut_lines(ax) == [40]
    assert ax.get_ylim()[1] > 40


def test_no_line_is_drawn_where_no_height_gives_the_clusters(tree):
    assert cut_lines(dn.agnes([0, 1, 2, 3], linkage="single").plot(k=2)) == []
    assert cut_lines(tree.plot(["x", "y", "y", "x", "x"])) == []


def test_horizontal_is_the_same_tree_turned(tree, texts):
    _, (left, right) = plt.subplots(1, 2)
    assert tree.plot(k=2, ax=left) is left
    tree.plot(k=2, orientation="horizontal", ax=right)
    assert {(a[::-1], b[::-1]): c for (a, b), c in strokes(right).items()} == strokes(left)
    assert texts(right.get_yticklabels()) == list("eacbd")


def test_support_is_written_at_every_merge_but_the_root(tree):
    ax = tree.plot(support=[0.97, 0.5, 0.25, 1])
    ax.figure.draw_without_rendering()
    written = {text.get_text(): text.xy for text in ax.findobj(Annotation) if text.get_visible()}
    assert written == {"97": (1.5, 1), "50": (3.5, 2), "25": (2.5, 9)}


def test_folded_branches_are_wedges_with_their_sizes(tree, texts):
    ax = tree.plot(k=3, max_leaves=3)
    assert texts(ax.get_xticklabels()) == ["e", "(2)", "(2)"]
    wedges, _ = ax.collections
    assert [path.vertices[1].tolist() for path in wedges.get_paths()] == [[1.5, 1], [3.5, 2]]
    assert list(map(to_hex, wedges.get_facecolor())) == [cluster_colour(0), cluster_colour(1)]


def test_outliers_take_only_their_share_of_a_folded_tree():
    random = np.random.default_rng(0)
    values = np.concatenate(
        [random.uniform(0, 1, 600), random.uniform(5, 6, 600), np.arange(5, 58) ** 2]
    )
    tree = dn.agnes(values, linkage="single")
    ax = tree.plot(tree.cut(k=2, min_size=10))
    shares = [np.ptp(bar[:, 0]) / len(values) for bar in ax.collections[-1].get_segments()]
    assert shares == pytest.approx([600 / 1253] * 2)
    assert [name.get_text() for name in ax.get_xticklabels()] == ["(600)", "(600)"]


def test_a_circle_is_the_same_tree_bent(tree):
    def polar(points):  # the place and the height
        turn = (90 - np.degrees(np.arctan2(points[..., 1], points[..., 0]))) % 360
        return np.stack([turn / 340 * 5 - 0.5, (1 - np.hypot(*points.T).T) * 1.04 * 18], axis=-1)

    ax, found = tree.plot(k=3, orientation="circular"), {}
    for line in (line for line in ax.lines if line.get_gid() is None):
        points = polar(line.get_xydata()).round(9)
        for stroke in np.split(points, np.flatnonzero(np.isnan(points[:, 0])) + 1)[:-1]:
            assert np.ptp(stroke[:-1], axis=0).min() == 0  # a radius or an arc
            found[tuple(stroke[0]), tuple(stroke[-2])] = to_hex(line.get_color())
    assert found == strokes(tree.plot(k=3))
    names = [text for text in ax.texts if text.get_gid() == "name"]
    assert [name.get_text() for name in names] == list("eacbd")
    assert polar(np.array([name.get_position() for name in names]))[:, 0] == pytest.approx(range(5))
    assert all(np.cos(np.radians(name.get_rotation())) >= 0 for name in names)


def test_a_million_leaves_fold(tree, texts):
    n = 2**20  # a balanced tree, in which merge i joins nodes 2i and 2i + 1
    sizes = np.repeat(2 ** np.arange(1, 21), n >> np.arange(1, 21))
    linkage = np.column_stack([np.arange(2 * n - 2).reshape(-1, 2), np.arange(1.0, n), sizes])
    ax = dn.Tree(linkage, range(n), tree.recipe).plot(k=4)
    ax.figure.canvas.draw()
    counts = [int(name.strip("()").replace(",", "")) for name in texts(ax.get_xticklabels())]
    assert (len(counts), sum(counts)) == (40, n)
    assert sorted(texts(ax.texts)) == list("0123")


def test_folding_stops_where_the_clusters_part():
    tree = dn.agnes(np.random.default_rng(0).normal(size=(1200, 2)), linkage="ward")
    assert tree.plot(k=70).get_xlabel() == "1,200 rows, folded into 70 branches"


@pytest.mark.parametrize("values", [np.arange(5000.0) ** 2, np.zeros(5000)], ids=["deep", "equal"])
def test_five_thousand_levels_draw_whole(values):
    ax = dn.agnes(values, linkage="single").plot(max_leaves=None)
    ax.figure.canvas.draw()
    assert len(ax.lines[0].get_xydata()) == 3 * 3 * 4999
    assert (ax.get_xticklabels(), ax.get_xlabel()) == ([], "5,000 rows")


def test_one_row_draws(texts):
    dn.agnes([5]).plot(k=1, support=[], orientation="circular").figure.canvas.draw()
    ax = dn.agnes([5]).plot(k=1, support=[])
    ax.figure.canvas.draw()
    assert texts(ax.get_xticklabels()) == ["0"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"orientation": "left"}, "'horizontal' or 'circular'"),
        ({"clusters": [0, 1]}, "5 rows but 2 labels"),
        ({"clusters": [0] * 5, "k": 2}, "not both"),
        ({"height": np.nan}, "finite number"),
        ({"clusters": 2}, r"tree.cut\(k=2\)"),
        ({"support": True}, "each of 4 merges, in the order of the linkage matrix"),
        ({"max_leaves": 0}, "max_leaves must be"),
        ({"ax": "left"}, "plt.subplots"),
    ],
)
def test_bad_arguments_are_refused_before_a_figure_opens(tree, options, message):
    with pytest.raises(dn.InputError, match=message):
        tree.plot(**options)
    assert not plt.get_fignums()


@pytest.mark.parametrize("orientation", ["vertical", "horizontal"])
def test_support_keeps_off_the_lines_of_a_large_tree(orientation):
    rows = np.random.default_rng(0).normal(size=(200, 5)) + np.repeat([[0], [20]], 100, axis=0)
    ax = dn.agnes(rows).plot(support=[0.5] * 196 + [0.98, 0.99, 1], orientation=orientation)
    ax.figure.draw_without_rendering()
    written = [text for text in ax.findobj(Annotation) if text.get_visible()]
    assert {"98", "99"} <= {text.get_text() for text in written}
    paths = [Path(ax.transData.transform(ends)) for ends in strokes(ax)]
    boxes = [text.get_window_extent() for text in written]
    assert not any(path.intersects_bbox(box, filled=False) for path in paths for box in boxes)
