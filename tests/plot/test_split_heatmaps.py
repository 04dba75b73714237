"""A heatmap's splits, annotation colours and chosen names, and what it gives back."""

import itertools

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from scipy.stats import zscore

import dendria as dn
from dendria._tree.layout import pruned

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(RANDOM.normal(size=(12, 6)), list("abcdefghijkl"), list("uvwxyz"))
SITES = list("nsnsnsnswnsn")


def drawn(data=FRAME, *arguments, **options):
    return dn.plot.heatmap(data, *arguments, ax=Figure((8, 6)).subplots(), **options)


def colours(**options):
    return dn.plot.arrangement(drawn(tree=False, column_tree=False, **options)).colours


def test_both_sides_are_cut_and_given_back():
    found = dn.plot.arrangement(drawn(k=3, column_k=2))
    sides = [
        (FRAME, 3, found.row_order, found.row_names, found.row_clusters, found.row_tree),
        (
            FRAME.T,
            2,
            found.column_order,
            found.column_names,
            found.column_clusters,
            found.column_tree,
        ),
    ]
    for frame, k, order, names, clusters, tree in sides:
        linkage = hierarchy.linkage(frame, "average")
        np.testing.assert_allclose(tree.linkage_matrix, linkage)
        np.testing.assert_array_equal(order, hierarchy.leaves_list(linkage))
        np.testing.assert_array_equal(clusters.labels, hierarchy.cut_tree(linkage, k).ravel())
        assert (names, clusters.ids) == (tuple(frame.index[order]), tuple(frame.index))


def test_each_cell_lies_at_its_names_and_the_gaps_are_empty():
    ax = dn.plot.heatmap(FRAME, split=SITES, column_k=2)
    ax.figure.canvas.draw()
    pixels, image = np.asarray(ax.figure.canvas.buffer_rgba()), ax.images[0]

    def colour_at(x, y):
        x, y = ax.transData.transform((x, y)).astype(int)
        return tuple(pixels[-y - 1, x])

    for row, column in itertools.product(ax.get_yticklabels(), ax.get_xticklabels()):
        cell = FRAME.loc[row.get_text(), column.get_text()]
        place = column.get_position()[0], row.get_position()[1]
        assert colour_at(*place) == image.cmap(image.norm(cell), bytes=True)
    places = ax.get_yticks()
    assert np.flatnonzero(np.diff(places) > 1.01).tolist() == [5, 10]
    assert colour_at(0, places[5:7].mean()) == (255,) * 4


def test_each_group_gets_its_own_tree_in_the_order_of_the_levels():
    sites = pd.Series(pd.Categorical([*SITES[:-1], None], ["w", "x", "s", "n"]), FRAME.index)
    found = dn.plot.arrangement(drawn(split=sites[::-1]))
    expected = ["i"]
    for site in "sn":
        part = FRAME[sites == site]
        expected += list(part.index[hierarchy.leaves_list(hierarchy.linkage(part, "average"))])
    assert (found.row_names, found.row_tree) == ((*expected, "l"), None)


def test_groups_keep_the_order_of_a_given_tree_or_of_the_table():
    tree, frame = dn.agnes(FRAME, linkage="ward"), FRAME.assign(site=SITES)
    for given, order in ((tree, tree.order), (False, range(12))):
        found = dn.plot.arrangement(drawn(frame, given, split="site"))
        assert found.row_order.tolist() == sorted(order, key=SITES.__getitem__)


def test_the_clusters_of_another_tree_split_too():
    clusters = dn.agnes(FRAME, linkage="ward").cut(k=3)
    order = dn.plot.arrangement(drawn(split=clusters)).row_order
    assert clusters.labels[order].tolist() == sorted(clusters.labels)


def test_a_new_figure_makes_room_for_a_long_legend():
    words = {name: [f"{name} at some length, {row}" for row in range(12)] for name in "abcd"}
    ax = dn.plot.heatmap(FRAME, annotations=words)
    ax.figure.draw_without_rendering()
    assert ax.figure.bbox.count_contains(ax.get_legend().get_window_extent().get_points()) == 2
    assert ax.bbox.width > 2 * ax.figure.dpi


@pytest.mark.parametrize("seed", range(20))
def test_a_pruned_tree_joins_its_rows_at_the_same_heights(seed):
    random = np.random.default_rng(seed)
    linkage = hierarchy.linkage(random.normal(size=(25, 2)), "average")
    rows = np.sort(random.choice(25, 2 + seed, replace=False))
    part = pruned(linkage, rows)
    assert hierarchy.is_valid_linkage(part)
    whole = squareform(hierarchy.cophenet(linkage))
    np.testing.assert_array_equal(squareform(hierarchy.cophenet(part)), whole[np.ix_(rows, rows)])


def test_many_rows_are_never_averaged_across_a_gap():
    groups = np.random.default_rng(0).choice(3, 5000, p=[0.6, 0.399, 0.001])
    cells = drawn(groups * 10.0, False, split=groups).images[0].get_array()
    assert np.unique(cells).tolist() == [0, 10, 20]


def test_default_colours_are_distinct_and_stable():
    rows = {"site": SITES, "word": list("abcdefghiabc")}
    columns = {"dose": list("ABCDEF")}
    full = colours(annotations=rows, column_annotations=columns)
    every = [colour for levels in full.values() for colour in levels.values()]
    assert len(set(every)) == len(every) == 18
    assert colours(column_annotations=columns)["dose"] == full["dose"]
    assert colours(annotations={"site": SITES[::-1]}, split="site")["site"] == full["site"]
    declared = pd.Categorical(["w"] * 12, ["n", "s", "w"])
    assert colours(annotations={"site": declared})["site"]["w"] == full["site"]["w"]
    again = colours(annotations={"site": list("an") * 6}, annotation_colours=full)["site"]
    assert again["a"] != again["n"] == full["site"]["n"]


@pytest.mark.parametrize(
    ("cells", "chosen", "expected"),
    [
        (SITES, {"s": "red", "unseen": "blue"}, {"n": "#77aadd", "s": "#ff0000", "w": "#eedd88"}),
        (SITES, ["r", "b", "k"], {"n": "#ff0000", "s": "#0000ff", "w": "#000000"}),
        ([1.0, 2.0] * 6, {1: "red", 2: "blue"}, {"1": "#ff0000", "2": "#0000ff"}),
        ([0, 1] * 6, "gray", {"0": "#000000", "0.5": "#808080", "1": "#ffffff"}),
    ],
)
def test_chosen_colours_reach_the_strip_and_the_legend(cells, chosen, expected):
    ax = drawn(FRAME, False, annotations={"it": cells}, annotation_colours={"it": chosen})
    keys = zip(ax.get_legend().get_texts()[1:], ax.get_legend().get_patches()[1:], strict=True)
    assert {text.get_text(): to_hex(key.get_facecolor()) for text, key in keys} == expected
    strip = [to_hex(colour) for colour in ax.child_axes[0].images[0].get_array()[:, 0]]
    assert strip == [expected[str(cell).removesuffix(".0")] for cell in cells]


def test_chosen_names_stand_apart_with_lines_to_their_rows():
    ax = drawn(np.arange(900.0), False, names=[899, 3, 0, 1, 2, 450])
    ax.figure.set_figheight(4)
    ax.figure.draw_without_rendering()
    names = ax.get_yticklabels()
    assert [name.get_text() for name in names] == ["0", "1", "2", "3", "450", "899"]
    boxes = [name.get_window_extent() for name in names]
    assert not any(a.overlaps(b) for a, b in itertools.pairwise(boxes))
    leaders = ax.lines[0].get_ydata().reshape(-1, 5)
    assert leaders[:, 0].tolist() == [0, 1, 2, 3, 450, 899]
    assert leaders[:, 3].tolist() == [name.get_position()[1] for name in names]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"split": "site"}, "No annotation of the rows is named 'site'"),
        ({"column_split": [1, 2]}, "each of 6 columns"),
        ({"split": SITES, "support": [1] * 11}, "Leave one out"),
        ({"column_tree": False, "column_k": 2}, "column_tree cannot be False"),
        ({"names": ["a", "zz"]}, "lists 'zz'"),
        ({"annotation_colours": ["red"]}, "by the annotations' names"),
        ({"annotation_colours": {"site": "red"}}, "not among the annotations"),
        ({"split": SITES, "annotation_colours": {"Group": {"n": "reddish"}}}, "'reddish'"),
    ],
)
def test_bad_arguments_are_refused(options, message):
    with pytest.raises(dn.InputError, match=message):
        drawn(**options)


def test_only_a_heatmap_has_an_arrangement():
    with pytest.raises(dn.InputError, match="that heatmap returned"):
        dn.plot.arrangement(Figure().subplots())


@pytest.fixture
def saved(monkeypatch, tmp_path):
    """The Axes that save_heatmap draws for an analysis."""

    def saved(analysis):
        figures = []
        monkeypatch.setattr(Figure, "savefig", lambda figure, *_, **__: figures.append(figure))
        dn.plot.save_heatmap(analysis, tmp_path / "cells.png")
        return figures[0].axes[0]

    return saved


def test_an_analysis_is_drawn_as_it_was_measured(saved):
    analysis = dn.analyze(FRAME.assign(site=SITES), describe=["site", "z"], k=3)
    ax = saved(analysis)
    found = dn.plot.arrangement(ax)
    assert (found.row_tree, list(found.colours)) == (analysis.tree, ["site", "z"])
    expected = zscore(FRAME.loc[list(found.row_names), list(found.column_names)], ddof=1)
    np.testing.assert_allclose(ax.images[0].get_array(), expected)


def test_an_analysis_without_cells_gets_its_distances(saved):
    assert saved(dn.analyze(dn.distances(FRAME), k=2)).images[0].get_array().shape == (12, 12)
