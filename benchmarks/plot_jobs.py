"""Jobs that draw. Each is timed from the finished trees to pixels."""

import subprocess
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

import dendria as dn

from . import datasets
from .branch_jobs import r_has as r_has
from .job import Contender, Job, Outcome, Target

R_SCRIPT = Path(__file__).with_name("plots.R")
INCHES, DPI, K = (10, 10), 100, 4


def _ward_tree(n):
    return dn.agnes(datasets.blobs(n, 2), linkage="ward")


def _rendered(draw, tree, **options):
    """The number of strokes that dendria drew, once they are pixels."""
    canvas = FigureCanvasAgg(Figure((10, 5), dpi=100))
    ax = canvas.figure.add_subplot()
    draw(tree, ax=ax, **options)
    canvas.draw()
    return sum(len(line.get_xydata()) // 3 for line in ax.lines if line.get_gid() != "cut")


def _by_dendria(tree, **options):
    # Coloured from the height at which SciPy colours.
    dn.plot.dendrogram(tree, height=0.7 * tree.linkage_matrix[:, 2].max(), **options)


def _by_scipy(tree, **options):
    hierarchy.dendrogram(tree.linkage_matrix, **options)


def _is_whole(tree, n_strokes):
    assert n_strokes == 3 * (len(tree) - 1), f"{n_strokes} strokes for {len(tree)} leaves"


def _table_and_trees(n, columns):
    """Rows, the trees of the rows and the columns, and a second tree of the rows."""
    rows = datasets.blobs(n, columns)
    noise = np.random.default_rng(0).normal(size=rows.shape) * rows.std() / 4
    return rows, *(dn.agnes(side, linkage="ward") for side in (rows, rows.T, rows + noise))


def _pixels(draw, data):
    canvas = FigureCanvasAgg(Figure(INCHES, dpi=DPI, layout="constrained"))
    ax = canvas.figure.add_subplot()
    draw(*data, ax=ax)
    canvas.draw()
    return ax


def _follows_the_tree(data, ax):
    assert np.array_equal(dn.plot.arrangement(ax).row_order, data[1].order), "another order"


def _has_every_stroke(data, ax):
    strokes = [line for line in ax.lines if line.get_gid() is None]
    _is_whole(data[1], sum(np.isnan(line.get_xdata()).sum() for line in strokes))


def _links_every_row(data, ax):
    ends = np.concatenate([line.get_ydata() for line in ax.lines]).reshape(-1, 3)[:, :2]
    assert (np.arange(len(data[0])) == np.sort(ends, axis=0).T).all(), "a leaf has no line"


def _heatmap(rows, tree, column_tree, _, ax):
    annotations = {"batch": np.arange(len(rows)) % 3}
    dn.plot.heatmap(rows, tree, k=K, column_tree=column_tree, annotations=annotations, ax=ax)


def _clustermap(data):
    import matplotlib.pyplot as plt
    import seaborn

    plt.switch_backend("agg")
    rows, tree, column_tree, _ = data
    colours = np.array(["red", "green", "blue", "grey"])
    grid = seaborn.clustermap(
        rows,
        row_linkage=tree.linkage_matrix,
        col_linkage=column_tree.linkage_matrix,
        row_colors=[colours[tree.cut(K).labels], colours[np.arange(len(rows)) % 3]],
        figsize=INCHES,
    )
    grid.figure.canvas.draw()
    plt.close(grid.figure)


def _circular(_, tree, *others, ax):
    tree.plot(k=K, orientation="circular", max_leaves=None, ax=ax)


def _tanglegram(_, left, column_tree, right, ax):
    dn.plot.tanglegram(left, right, ax=ax)


def _r(package, figure):
    """A tuple of one contender, or of none where the package is not installed."""

    def run(data):
        rows, *trees = data
        with tempfile.TemporaryDirectory() as folder:
            rows.tofile(Path(folder, "rows"))
            for name, tree in zip(("tree", "column_tree", "other_tree"), trees, strict=True):
                np.savetxt(Path(folder, name), tree.linkage_matrix)
            subprocess.run(["Rscript", R_SCRIPT, figure, str(len(rows))], cwd=folder, check=True)
            return Outcome(None, seconds=float(np.fromfile(Path(folder, "reply"))[0]))

    return (Contender(f"R {package}", run, None, is_other_program=True),) if r_has(package) else ()


def _figure_job(name, n, columns, draw, verify, peers):
    ours = Contender("dendria", partial(_pixels, draw), None)
    make = partial(_table_and_trees, columns=columns)
    return Job(f"figures/{name}/{n}", n, make, ours, peers, Target(2), verify=verify)


def jobs():
    peers = (*_r("pheatmap", "heatmap"), Contender("seaborn", _clustermap, None))
    for n, columns in ((50, 10), (10_000, 100)):
        yield _figure_job("heatmap", n, columns, _heatmap, _follows_the_tree, peers)
    for n in (50, 1000):
        yield _figure_job(
            "circular", n, 10, _circular, _has_every_stroke, _r("dendextend", "circular")
        )
    # dendextend would take hours to untangle the large pair, so there it only draws.
    for n, figure in ((30, "untangle"), (1000, "tanglegram")):
        yield _figure_job(
            "tanglegram", n, 10, _tanglegram, _links_every_row, _r("dendextend", figure)
        )

    ours = Contender("dendria", partial(_rendered, _by_dendria, max_leaves=None), None)
    # By default SciPy writes all 5,000 names, and dendria none, as they could not be read.
    # Without names, most of dendria's time is what Matplotlib needs for empty Axes.
    for name, no_labels in [("dendrogram", False), ("dendrogram-unnamed", True)]:
        peer = Contender("SciPy", partial(_rendered, _by_scipy, no_labels=no_labels), None)
        yield Job(f"{name}/5000", 5000, _ward_tree, ours, (peer,), Target(5), verify=_is_whole)
