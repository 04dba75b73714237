"""Plots and the report."""

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

import dendria as dn

from .cases import K, feature, in_scratch


def _drawn(draw):
    """A job that draws, as far as the pixels. It answers the number of dendria's strokes."""

    def run(case):
        canvas = FigureCanvasAgg(Figure((10, 7), dpi=100))
        draw(case, ax := canvas.figure.add_subplot())
        canvas.draw()
        return sum(len(line.get_xydata()) // 3 for line in ax.lines)

    return run


def _has_every_stroke(case, n_strokes):
    assert n_strokes == 3 * (len(case.tree) - 1), f"there are {n_strokes} strokes"


def jobs():
    yield from feature(
        "dendrogram",
        1000,
        "tied",
        _drawn(lambda c, ax: c.tree.plot(k=K, max_leaves=None, ax=ax)),
        ("SciPy", _drawn(lambda c, ax: hierarchy.dendrogram(c.merges, no_labels=True, ax=ax))),
        verify=_has_every_stroke,
    )
    heatmap = _drawn(lambda c, ax: dn.plot.heatmap(c.rows, c.tree, k=K, ax=ax))
    yield from feature("heatmap", 1000, "wide", heatmap)
    overview = in_scratch(lambda c, out: dn.plot.save_overview(c.analysis, f"{out}.png"))
    yield from feature("overview", 1000, "mixed", overview)
    report = in_scratch(lambda c, out: c.analysis.report(out))
    yield from feature("report", 500, "sparse mixed", report)
