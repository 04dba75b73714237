"""The user's words are drawn as typed. A glyph that no font has would raise a warning here."""

import io
import os
import pickle

import matplotlib as mpl
import pandas as pd
import pytest
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text

import dendria as dn
from dendria.plot import _lettering


@pytest.fixture
def _cjk_font():
    if not any("CJK" in path for path in font_manager.findSystemFonts()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("fonts-noto-cjk is not installed")


@pytest.fixture
def _stale_font_list(monkeypatch):
    """Matplotlib knows its own fonts alone."""
    own = [f for f in font_manager.fontManager.ttflist if f.fname.startswith(mpl.get_data_path())]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", own)
    _lettering._add_new_fonts.cache_clear()
    yield
    _lettering._add_new_fonts.cache_clear()


def frame_with(word):
    """A table with the word in its row names, column names and categories."""
    cells = {word: [0, 1, 9, 10], "kind": [word, word, "b", "b"]}
    return pd.DataFrame(cells, index=[f"{word} {row}" for row in range(4)])


def every_view(word):
    frame, labels = frame_with(word), [word, word, "b", "b"]
    yield dn.plot.overview(dn.analyze(frame, k=2))
    yield dn.plot.heatmap(frame, clusters=labels, column_annotations={word: [word]}).figure
    yield dn.plot.heatmap(frame, split="kind", names=[f"{word} 1"], title=word).figure
    tree = dn.agnes(frame[[word]])
    yield tree.plot(labels, orientation="circular").figure
    yield dn.plot.tanglegram(tree, tree, labels, headings=[word, word]).figure
    yield dn.plot.silhouette(dn.evaluate(frame[[word]], labels), labels).figure


def test_dollars_are_not_mathematics():
    for figure in every_view(r"$5 to $9 \x_"):
        figure.canvas.draw()
        typed = [text for text in figure.findobj(Text) if "$" in text.get_text()]
        assert typed
        assert all(r"$5 to $9 \x_" in text.get_text() for text in typed)
        assert not any(text.get_parse_math() for text in typed)


@pytest.mark.usefixtures("_cjk_font")
def test_chinese_draws_without_changing_any_setting():
    settings = mpl.rcParams.copy()
    for figure in every_view("北京"):
        figure.canvas.draw()
        assert any("北京" in text.get_text().replace("\n", "") for text in figure.findobj(Text))
    assert mpl.rcParams.copy() == settings


@pytest.mark.usefixtures("_cjk_font", "_stale_font_list")
@pytest.mark.parametrize("ending", ["png", "svg", "pdf"])
def test_a_font_installed_after_matplotlib_is_found(ending):
    ax = dn.agnes(dn.Table([0, 1], ids=["北京", "서울"])).plot()
    ax.figure.savefig(io.BytesIO(), format=ending)
    assert "CJK" in ax.get_xticklabels()[0].get_fontfamily()[-1]


@pytest.mark.usefixtures("_stale_font_list")
def test_without_a_font_one_message_says_what_to_install(monkeypatch, tmp_path):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)
    with pytest.warns(dn.DendriaWarning, match="fonts-noto-cjk") as caught:
        dn.plot.save_overview(dn.analyze(frame_with("北京"), k=2), tmp_path / "a.png")
    assert len(caught) == 1


def test_long_names_are_cut_to_one_line(texts):
    ax = dn.agnes(dn.Table([0, 1], ids=["two\nlines", "x" * 99])).plot()
    assert texts(ax.get_xticklabels()) == ["two lines", "x" * 31 + "…"]


def test_every_figure_takes_a_title_as_typed(line, tree):
    title = r"From $5 to $9 \x_" + " and on" * 20 + "\nsecond line"
    analysis = dn.analyze(line, k=2)
    views = {
        dn.plot.dendrogram: [tree],
        dn.plot.tanglegram: [tree, tree],
        dn.plot.heatmap: [line],
        dn.plot.distance_matrix: [tree, line],
        dn.plot.projection: [dn.project(line)],
        dn.plot.silhouette: [analysis.quality, analysis.clusters],
        dn.plot.scores: [analysis.k_choice],
        dn.plot.scree: [tree],
        dn.plot.profiles: [analysis.profile()],
    }
    for view, arguments in views.items():
        drawn = view(*arguments, title=title, ax=Figure().subplots()).title
        assert (drawn.get_text(), drawn.get_parse_math()) == (title, False)
    assert dn.plot.overview(analysis, title=title).get_suptitle() == title


@pytest.mark.usefixtures("_cjk_font")
@pytest.mark.parametrize("own_figure", [False, True])
def test_chinese_that_is_added_afterwards_draws(tree, own_figure):
    settings = mpl.rcParams.copy()
    ax = tree.plot(ax=Figure().subplots() if own_figure else None)
    added = [
        ax.set_title("标题", fontweight="bold"),
        ax.set_ylabel("距离"),
        ax.text(1, 1, "注释\n两行", family="serif"),
        ax.figure.suptitle("总标题"),
        *ax.legend(ax.lines[:1], ["图例"]).get_texts(),
    ]
    if own_figure:
        ax.figure.tight_layout()
    pickle.loads(pickle.dumps(ax.figure)).savefig(io.BytesIO(), format="svg")
    ax.figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")
    assert all("CJK" in text.get_fontfamily()[-1] for text in added)
    assert added[2].get_fontfamily()[0] == "serif"
    assert mpl.rcParams.copy() == settings


@pytest.mark.usefixtures("_cjk_font")
def test_chinese_names_stand_upright():
    names = ["黑龙江", "样本12", "上海(市)", "a long Latin name 中"]
    ax = dn.agnes(dn.Table([0, 1, 3, 7], ids=names)).plot()
    ax.figure.canvas.draw()
    drawn = {name.get_text(): name.get_rotation() for name in ax.get_xticklabels()}
    assert drawn == {
        "黑\n龙\n江": 0,
        "样\n本\n12": 0,
        "上\n海\n\ufe35\n市\n\ufe36": 0,
        names[3]: 90,
    }


@pytest.mark.usefixtures("_cjk_font", "chinese")
def test_figures_speak_chinese(line, tree, texts):
    assert tree.plot().get_ylabel() == "高度"
    assert dn.plot.tanglegram(tree, tree).get_xlabel() == "5 行\uff0c0 处交叉"
    ax = dn.plot.heatmap(line, split=["a", "a", "b", "b", None])
    assert texts(ax.get_legend().get_texts()) == ["分组", "a", "b", "缺失"]
