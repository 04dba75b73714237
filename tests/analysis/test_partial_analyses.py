"""A tree that stops at a height is used as far as it goes, and refused where that is too short."""

import matplotlib.pyplot as plt
import pytest

import dendria as dn

ROWS = [[0], [1], [3], [50], [51], [53], [100]]
EVEN = list(range(10))


@pytest.fixture
def analysis():
    analysis = dn.analyze(ROWS, height=5, scale=None, whole_tree=False)
    assert analysis.tree.is_partial
    return analysis


def test_it_is_described_saved_and_assigned_to_like_the_whole(analysis, tmp_path):
    whole = dn.analyze(ROWS, height=5, scale=None)
    analysis.save(tmp_path / "model")
    for partial in (analysis, dn.load(tmp_path / "model")):
        assert repr(partial.profile()) == repr(whole.profile())
        assert (repr(partial), partial._repr_html_()) == (repr(analysis), analysis._repr_html_())
        assert dict(partial.choices) == {**whole.choices, "max_height": 5}
        assert "max_height=5" in partial.choices.call
        assert partial.quality.mean_silhouette == whole.quality.mean_silhouette
        assert partial.assign([[2], [49], [97], [90]]).tolist() == [0, 1, 2, -1]


@pytest.mark.parametrize(
    "use",
    [
        lambda analysis, folder: analysis.k_choice,
        lambda analysis, folder: analysis.report(folder / "report.html"),
        lambda analysis, folder: dn.plot.overview(analysis),
        lambda analysis, folder: dn.plot.save_overview(analysis, folder / "overview.png"),
    ],
)
def test_what_needs_the_whole_analysis_says_so(analysis, use, tmp_path):
    figures = plt.get_fignums()
    with pytest.raises(dn.InputError, match="whole_tree=True"):
        use(analysis, tmp_path)
    assert (list(tmp_path.iterdir()), plt.get_fignums()) == ([], figures)


@pytest.mark.parametrize(
    "use",
    [
        lambda tree: tree.plot(),
        lambda tree: dn.plot.heatmap(ROWS, tree),
        lambda tree: dn.plot.heatmap([[row[0] for row in ROWS]], column_tree=tree),
        lambda tree: dn.plot.distance_matrix(tree, ROWS),
        lambda tree: dn.choose_k(tree, ROWS),
        lambda tree: dn.cophenetic_correlation(tree, ROWS),
        lambda tree: dn.stability(tree, ROWS, k=3, seed=0),
        lambda tree: dn.order_leaves(tree, ROWS),
    ],
)
def test_what_needs_the_whole_tree_says_so(analysis, use):
    with pytest.raises(dn.InputError, match="stops at 3 clusters, because it ends at max_height=5"):
        use(analysis.tree)


def test_resamples_may_rise_above_a_height_that_the_tree_stayed_under():
    whole, stopped = (dn.agnes(EVEN, linkage="single", max_height=top) for top in (None, 1))
    found, expected = (dn.stability(tree, EVEN, k=2, seed=0) for tree in (stopped, whole))
    assert found.support.tolist() == expected.support.tolist()
