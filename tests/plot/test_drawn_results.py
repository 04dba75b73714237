"""Projections, scores, profiles, and the page that holds them all."""

import itertools
import subprocess
import sys

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Annotation

import dendria as dn
from dendria.examples import example_path
from dendria.plot import cluster_colour

LABELS = [0, 1, 0, 1, -1]


def titles(figure):
    return [ax.get_title("left") for ax in figure.axes]


def test_the_palette_has_thirty_colours_and_a_grey():
    assert len({cluster_colour(label) for label in range(-1, 30)}) == 31
    assert cluster_colour(np.int64(31)) == cluster_colour(1)


def test_points_have_their_clusters_colours(line, texts):
    ax = dn.plot.projection(dn.project(line, dimensions=1), LABELS)
    places = {to_hex(dots.get_color()): (dots.get_xdata() + 10.6).round(9) for dots in ax.lines}
    for label, expected in {0: [0, 1], 1: [10, 12], -1: [30]}.items():
        assert places[cluster_colour(label)].tolist() == expected
    assert texts(ax.get_legend().get_texts()) == ["none (1)", "0 (2)", "1 (2)"]


def test_outlines_go_through_the_corners_alone():
    projected = dn.project([[0, 0], [90, 0], [90, 1], [0, 1], [40, 0.5]])
    (outline,) = dn.plot.projection(projected, [0] * 5).patches
    assert set(map(tuple, outline.get_xy())) == set(map(tuple, projected.points[:4]))


def test_the_names_of_points_do_not_overlap():
    ax = dn.plot.projection(dn.project(dn.read_table(example_path("usarrests")), scale="zscore"))
    ax.figure.canvas.draw()
    boxes = [name.get_window_extent() for name in ax.findobj(Annotation) if name.get_visible()]
    assert len(boxes) >= 40
    assert not any(a.fully_overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_silhouettes_are_sorted_within_their_clusters(line, texts):
    quality = dn.evaluate(line, LABELS)
    ax = dn.plot.silhouette(quality, LABELS)
    assert [to_hex(bars.get_facecolor()) for bars in ax.patches] == ["#0072b2", "#e69f00"]
    expected = [[1 - 1 / 11, 1 - 1 / 10], [1 - 2 / 11.5, 1 - 2 / 9.5]]
    np.testing.assert_allclose([bars.get_data().values for bars in ax.patches], expected)
    assert ax.lines[0].get_xdata()[0] == pytest.approx(np.mean(expected))
    assert texts(ax.get_yticklabels()) == ["0 (2)", "1 (2)"]
    with pytest.raises(dn.InputError, match="not the ones scored"):
        dn.plot.silhouette(quality, [0, 0, 0, 1, 1])


def test_the_silhouettes_of_a_sample_are_matched_by_name(tree, texts):
    quality = dn.evaluate(dn.Table([0, 10, 12], ids=list("abd")), [0, 1, 1])
    ax = dn.plot.silhouette(quality, tree.cut(k=3))
    assert texts(ax.get_yticklabels()) == ["0 (1)", "1 (2)"]


@pytest.mark.parametrize("score", ["silhouette", "calinski_harabasz", "dunn"])
def test_scores_ring_the_chosen_k(line, tree, score):
    choice = dn.choose_k(tree, line)
    curve, ring = dn.plot.scores(choice, score, k=3).lines
    np.testing.assert_array_equal(curve.get_data(), [choice.ks, getattr(choice, score)])
    assert ring.get_xydata().tolist() == [[3, getattr(choice, score)[1]]]


def test_profile_bars_are_correlations_beside_their_traits():
    values = [1, 2, 3, 20, 21, 25]
    ax = dn.plot.profiles(dn.analyze(values).profile())
    r = np.corrcoef(values, [0, 0, 0, 1, 1, 1])[0, 1]
    assert [bars[0].get_width() for bars in ax.containers] == pytest.approx([-r, r])
    (bar,), feature = ax.containers[1], ax.get_yticklabels()[3]
    assert to_hex(bar.get_facecolor()) == cluster_colour(1)
    assert feature.get_text() == "0: high, mean 22 (overall 12)"
    assert feature.get_position()[1] == pytest.approx(bar.get_center()[1])


def test_profiles_say_when_not_all_fit():
    _, ax = plt.subplots(figsize=(6, 2))
    dn.plot.profiles(dn.analyze(np.arange(60.0), k=20).profile(), ax=ax)
    assert ax.get_xlabel().endswith(f"(the {len(ax.containers)} largest of 20)")


@pytest.mark.parametrize(
    ("data", "options", "n_views"),
    [
        ([[1, "a"], [2, "a"], [None, "a"], [8, "b"], [9, "b"]], {"height": 0.5}, 5),
        (dn.Distances.from_condensed([1, 8, 9, 7, 8, 1]), {}, 4),
        ([0, 0, 5, 5, 5], {}, 5),
        ([1, 2], {}, 2),
        ([1], {}, 1),
    ],
    ids=["mixed", "distances", "infinite scores", "two rows", "one row"],
)
def test_the_overview_has_the_views_that_apply(data, options, n_views):
    figure = dn.plot.overview(dn.analyze(data, **options))
    figure.canvas.draw()
    assert len(titles(figure)) == n_views


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_saving_leaves_one_file_and_no_other_trace(line, tmp_path, name, start):
    settings = mpl.rcParams.copy()
    dn.plot.save_overview(dn.analyze(line, k=2), tmp_path / name)
    assert [path.read_bytes()[: len(start)] for path in tmp_path.iterdir()] == [start]
    assert mpl.rcParams.copy() == settings
    assert not plt.get_fignums()


def test_other_formats_are_refused(line, tmp_path):
    with pytest.raises(dn.InputError, match=r"\.png, \.svg or \.pdf"):
        dn.plot.save_overview(dn.analyze(line), tmp_path / "a.docx")


@pytest.mark.parametrize("view", ["dendrogram", "projection", "scores", "profiles", "overview"])
def test_a_wrong_result_is_refused_with_the_source_of_the_right_one(view):
    with pytest.raises(dn.InputError, match=r"not list\. Get one from"):
        getattr(dn.plot, view)([1, 2])


def test_plot_loads_on_first_use_and_without_pyplot():
    script = "import sys, dendria; dendria.plot.heatmap; print('matplotlib.pyplot' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_points_of_very_many_clusters_keep_their_colours():
    projected = dn.project(np.arange(500.0))
    ax = dn.plot.projection(projected, range(500))
    drawn = {x: line.get_color() for line in ax.lines for x in line.get_xdata()}
    assert [drawn[x] for x in projected.points[:, 0]] == list(map(cluster_colour, range(500)))


def test_a_dynamic_cut_is_not_ringed_among_the_level_cuts(tmp_path):
    values = np.random.default_rng(0).normal(size=(90, 2)) + np.repeat([[0], [9], [30]], 30, axis=0)
    for options, is_ringed in (({"k": 3}, True), ({"depth": 2}, False)):
        analysis = dn.analyze(values, **options)
        dn.plot.save_scree(analysis, tmp_path / "scree.svg")
        assert ("k = 3" in (tmp_path / "scree.svg").read_text("utf-8")) == is_ringed
        assert bool(dn.plot.overview(analysis).axes[-1].texts) == is_ringed
