"""The heatmap and the ordered distance matrix."""

import itertools

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.colors import to_hex
from matplotlib.text import Annotation
from scipy.cluster import hierarchy
from scipy.stats import zscore

import dendria as dn
from dendria.plot import cluster_colour

FRAME = pd.DataFrame(
    {"x": [0, 9, 1, 8], "far": [50, 70, None, 72], "y": [1, 9, 2, 9], "side": list("lrlr")},
    index=list("abcd"),
)


def strip(ax, name):
    """The colours along the strip of that name."""
    for band in ax.child_axes:
        if [text.get_text() for text in band.get_xticklabels() + band.get_yticklabels()] == [name]:
            return [to_hex(colour) for colour in band.images[0].get_array().reshape(-1, 4)]
    raise AssertionError(f"There is no strip {name!r}")


def keys(ax):
    legend = ax.get_legend()
    pairs = zip(legend.get_texts(), legend.get_patches(), strict=True)
    return {
        text.get_text(): to_hex(key.get_facecolor()) for text, key in pairs if key.get_visible()
    }


def test_cells_follow_both_trees(texts):
    ax = dn.plot.heatmap(FRAME, k=2)
    rows, columns = texts(ax.get_yticklabels()), texts(ax.get_xticklabels())
    assert (rows, columns) == (list("acbd"), ["far", "x", "y"])
    np.testing.assert_array_equal(ax.images[0].get_array().filled(np.nan), FRAME.loc[rows, columns])
    assert strip(ax, "Cluster") == [cluster_colour(label) for label in (0, 0, 1, 1)]


def test_missing_cells_are_drawn_in_the_legends_colour():
    ax = dn.plot.heatmap(FRAME)
    ax.figure.canvas.draw()
    x, y = ax.transData.transform((0, 1)).astype(int)
    pixel = np.asarray(ax.figure.canvas.buffer_rgba())[-y, x]
    assert to_hex(pixel / 255) == keys(ax)["missing"]


@pytest.mark.parametrize("form", [dict, pd.DataFrame, pl.DataFrame])
def test_annotations_follow_the_rows_and_match_the_legend(form):
    ax = dn.plot.heatmap(
        FRAME,
        annotations=form({"age": ["old", "young", None, "old"]}),
        column_annotations=form({"unit": ["m", "km", "m"]}),
    )
    colour = keys(ax)
    assert len(set(colour.values())) == len(colour) == 7
    assert strip(ax, "side") == [colour[word] for word in "llrr"]
    assert strip(ax, "age") == [colour[word] for word in ("old", "missing", "young", "old")]
    assert strip(ax, "unit") == [colour[word] for word in ("km", "m", "m")]


def test_levels_keep_their_order_and_rare_ones_share_a_colour():
    table = dn.Table([[i, ("low", "high")[i % 2]] for i in range(16)], types={1: ["low", "high"]})
    annotations = {"word": list("abcdefghijklmnoo"), "number": range(0, 32, 2)}
    ax = dn.plot.heatmap(table, False, annotations=annotations)
    assert list(keys(ax)) == ["low", "high", *"abcdefghijko", "3 more", "0", "10", "20", "30"]
    assert strip(ax, "word")[11:14] == [keys(ax)["3 more"]] * 3
    assert strip(ax, "number")[::5] == [keys(ax)[mark] for mark in ("0", "10", "20", "30")]


def test_scaled_cells_are_coloured_about_zero():
    image = dn.plot.heatmap([1, 2, 6], False, scale="robust").images[0]
    assert image.get_array().ravel().tolist() == [-0.4, 0, 1.6]
    assert image.get_clim() == (-1.6, 1.6)


def test_an_extreme_cell_does_not_set_the_scale():
    image = dn.plot.heatmap([-1, 1] * 100 + [500], False).images[0]
    assert (image.get_clim(), image.colorbar.extend) == ((-1.25, 1.25), "max")


def test_many_rows_are_averaged_over_the_cells_that_are_there():
    values = np.arange(3000.0)
    values[2:6] = np.nan
    cells = dn.plot.heatmap(values, False, column_tree=False).images[0].get_array()
    assert (cells.shape, cells[:3, 0].tolist()) == ((1000, 1), [0.5, None, 7])


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_everything_stays_inside_a_given_figure_and_apart(layout):
    figure, ax = plt.subplots(figsize=(6, 4), layout=layout)
    assert dn.plot.heatmap(FRAME.add_suffix(" in 2024"), k=2, ax=ax) is ax
    figure.draw_without_rendering()
    assert figure.bbox.count_contains(ax.get_tightbbox().get_points()) == 2
    names = [name.get_window_extent() for name in ax.get_xticklabels()]
    assert not any(a.overlaps(b) for a, b in itertools.pairwise(names))


@pytest.mark.parametrize("stored", [False, True])
def test_distances_are_in_the_trees_order(line, tree, texts, stored):
    ax = dn.plot.distance_matrix(tree, dn.distances(line) if stored else line, k=3)
    places = np.array([30, 0, 1, 10, 12])
    np.testing.assert_array_equal(ax.images[0].get_array(), abs(places - places[:, None]))
    assert texts(ax.get_xticklabels()) == texts(ax.get_yticklabels()) == list("eacbd")
    squares = {(square.get_x(), square.get_width()) for square in ax.patches}
    assert squares == {(-0.5, 1), (0.5, 2), (2.5, 2)}


def test_many_distances_are_sampled():
    values = np.random.default_rng(0).normal(size=2000)
    tree = dn.agnes(values)
    shown = values[tree.order[::2]]
    cells = dn.plot.distance_matrix(tree, values).images[0].get_array()
    np.testing.assert_allclose(cells, abs(shown - shown[:, None]), atol=1e-12)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (FRAME[["side"]], {}, "numeric or yes/no"),
        ([1, np.inf], {}, "infinite"),
        ([[1, np.nan], [np.nan, 2]], {}, "tree=False"),
        (FRAME, {"tree": False, "k": 2}, "cannot be False"),
        (FRAME, {"annotations": {"age": [1]}}, "each of 4 rows"),
        (FRAME, {"annotations": list("abcd")}, "by name"),
        (FRAME, {"limits": (2, 1)}, "lower one first"),
        (FRAME, {"cmap": "beige"}, "no colour map"),
    ],
)
def test_bad_heatmaps_are_refused(data, options, message):
    with pytest.raises(dn.InputError, match=message):
        dn.plot.heatmap(data, **options)


def test_a_tree_of_other_rows_is_refused(line, tree):
    with pytest.raises(dn.InputError, match="same order"):
        dn.plot.heatmap(dn.Table(line, ids=list("edcba")), tree)


def test_rows_as_z_scores_under_correlation(texts):
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(9, 5)) * rng.uniform(1, 9, (9, 1)) + rng.uniform(0, 90, (9, 1))
    ax = dn.plot.heatmap(cells, metric="correlation", scale="row")
    shown = zscore(cells, axis=1, ddof=1)
    rows, columns = (
        hierarchy.leaves_list(hierarchy.linkage(side, "average", "correlation"))
        for side in (cells, shown.T)
    )
    np.testing.assert_allclose(ax.images[0].get_array(), shown[np.ix_(rows, columns)])


def test_a_flat_row_has_z_scores_of_zero():
    ax = dn.plot.heatmap([[1, 1, 1], [1, 2, 3]], False, column_tree=False, scale="row")
    assert ax.images[0].get_array().tolist() == [[0, 0, 0], [-1, 0, 1]]


def test_support_is_written_on_the_rows_tree(line, tree):
    ax = dn.plot.heatmap(line, tree, support=[0.97, 0.5, 0.25, 1])
    ax.figure.draw_without_rendering()
    written = {text.get_text(): text.xy for text in ax.findobj(Annotation) if text.get_visible()}
    assert written == {"97": (1, 1.5), "50": (2, 3.5), "25": (9, 2.5)}


def test_a_tree_in_the_tables_place_is_put_right(line, tree):
    with pytest.raises(dn.InputError, match=r"heatmap\(data, tree\)"):
        dn.plot.heatmap(tree, line)


def test_a_heatmap_that_would_not_fit_is_refused(line, memory_left):
    memory_left(100)
    with pytest.raises(dn.ResourceError, match="A heatmap of 5 cells"):
        dn.plot.heatmap(line)
