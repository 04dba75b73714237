"""Jobs that draw. Each is timed from the finished tree to the pixels of an Agg canvas."""

from functools import partial

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

import dendria as dn

from . import datasets
from .job import Contender, Job, Target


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


def jobs():
    ours = Contender("dendria", partial(_rendered, _by_dendria, max_leaves=None), None)
    # By default SciPy writes all 5,000 names, and dendria none, as they could not be read.
    # Without names, most of dendria's time is what Matplotlib needs for empty Axes.
    for name, no_labels in [("dendrogram", False), ("dendrogram-unnamed", True)]:
        peer = Contender("SciPy", partial(_rendered, _by_scipy, no_labels=no_labels), None)
        yield Job(f"{name}/5000", 5000, _ward_tree, ours, (peer,), Target(5), verify=_is_whole)
