"""Every feature at 100 rows, at a usual size and at ten times that, on awkward inputs.

No job may be slower than its peer from 1,000 rows up. Where there is no peer, the three sizes
show how the time grows.
"""

import re
import subprocess
import sys
import tempfile
import time
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import fastcluster
import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances, silhouette_score
from sklearn.neighbors import KNeighborsClassifier

import dendria as dn

from . import checks, datasets
from .job import Contender, Job, Outcome, Target, unchanged

K = 8
# Each kind of input: its maker, and the measure and linkage that a user would give it.
KINDS = {
    "wide": (partial(datasets.blobs, columns=500), "correlation", "average"),
    "sparse": (partial(datasets.tfidf, words=5000), "cosine", "average"),
    "mixed": (lambda n: datasets.mixed_frame(datasets.mixed(n)), "gower", "average"),
    "tied": (lambda n: np.floor(5 * datasets.uniform(n, 6)), "euclidean", "ward"),
    "frame": (lambda n: _named(datasets.heavy_tailed(n, 3)), "euclidean", "single"),
}
# What a user of pandas and SciPy would write in place of a command.
SCRIPT = """
import sys, pandas as pd
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform
rows = pd.read_csv(sys.argv[1])
"""


class Case(NamedTuple):
    """Some rows, and what has been found about them before the timing starts."""

    rows: Any
    metric: str
    linkage: str
    analysis: dn.Analysis
    path: Path | None = None

    @property
    def tree(self):
        return self.analysis.tree

    @property
    def merges(self):
        return self.tree.linkage_matrix.copy()

    @property
    def labels(self):
        return self.analysis.clusters.labels


_folder = cache(tempfile.TemporaryDirectory)  # lasts until the process ends


def _named(cells):
    return pd.DataFrame(cells, index=[f"row {n}" for n in range(len(cells))]).add_prefix("x")


def _case(kind, n):
    make, metric, linkage = KINDS[kind]
    rows = make(n)
    analysis = dn.analyze(rows, k=K, metric=metric, scale=None, linkage=linkage)
    return Case(rows, metric, linkage, analysis)


def _with_file(suffix, kind, n):
    case, path = _case(kind, n), Path(_folder().name, f"{kind}-{n}{suffix}")
    frame = pd.DataFrame(case.rows).add_prefix("x")
    if suffix == ".dendria":
        case.analysis.save(path)
    else:
        writers = {".csv": frame.to_csv, ".xlsx": frame.to_excel, ".parquet": frame.to_parquet}
        writers[suffix](path, index=False)
    return case._replace(path=path)


def _with_model(kind, n):
    case = _with_file(".csv", kind, n)
    dn.analyze(case.path, k=K).save(case.path.with_suffix(".dendria"))
    return case


def _job(name, kind, n, make, ours, peers, verify=None):
    target = Target(speedup=1 if peers and n >= 1000 else None)
    return Job(
        f"width/{name}/{kind}-{n}", n, partial(make, kind), ours, peers, target, None, verify
    )


def _jobs(name, usual, kinds, run, peer=None, *, digest=None, verify=None, make=_case):
    """One feature at each size. `peer` is a name and a function; nobody else takes mixed rows."""
    for kind in kinds.split():
        has_peer = peer is not None and (kind != "mixed" or name.startswith("read"))
        peers = (Contender(*peer, digest),) if has_peer else ()
        for n in (100, usual, 10 * usual):
            yield _job(name, kind, n, make, Contender("dendria", run, digest), peers, verify)


def _in_scratch(write):
    """A job that writes a file, which is then thrown away."""

    def run(case):
        with tempfile.TemporaryDirectory() as folder:
            write(case, Path(folder, "out"))

    return run


def _drawn(draw):
    """A job that draws, as far as the pixels. It answers the number of dendria's strokes."""

    def run(case):
        canvas = FigureCanvasAgg(Figure((10, 7), dpi=100))
        draw(case, ax := canvas.figure.add_subplot())
        canvas.draw()
        return sum(len(line.get_xydata()) // 3 for line in ax.lines)

    return run


def _program(name, digest, *arguments):
    """Python with these arguments, in which FILE and MODEL stand for the case's files."""

    def run(case):
        files = {"FILE": case.path, "MODEL": case.path.with_suffix(".dendria")}
        command = [sys.executable, *(files.get(word, word) for word in arguments)]
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, capture_output=True, check=True)
            seconds = time.perf_counter() - start
            return Outcome(digest and pd.read_csv(Path(folder, "out.csv"), index_col=0), seconds)

    return Contender(name, run, digest, is_other_program=True)


def _by_first_row(labels):
    return pd.factorize(labels)[0]


def _first_numbers(table):
    return np.nan_to_num(table.values[:, :6].astype(float))


def _branch_lengths(newick):
    return np.sort(np.array(re.findall(r":([^,)]+)", newick), float))


def _rows_and_clusters(frame):
    """Ties may be broken differently, so the labels themselves need not agree."""
    return np.array([len(frame), frame["cluster"].nunique()])


def _has_every_stroke(case, n_strokes):
    assert n_strokes == 3 * (len(case.tree) - 1), f"there are {n_strokes} strokes"


def _agnes(case):
    return dn.agnes(case.rows, metric=case.metric, linkage=case.linkage).linkage_matrix


def _by_stored_distances(case):
    square = pairwise_distances(case.rows, metric=case.metric)
    return fastcluster.linkage(squareform(square, checks=False), case.linkage)


def _scipy_newick(case):
    """SciPy has no writer, so this is the recipe that goes round, without its recursion."""
    texts = {}
    for node in hierarchy.to_tree(case.merges, rd=True)[1]:
        parts = () if node.is_leaf() else (node.left, node.right)
        inner = ",".join(f"{texts.pop(part.id)}:{(node.dist - part.dist) / 2}" for part in parts)
        texts[node.id] = f"({inner})" if parts else str(case.tree.ids[node.id])
    return texts.popitem()[1] + ";"


def _reading_jobs():
    for suffix, usual, kinds, read in [
        (".csv", 1000, "wide mixed", pd.read_csv),
        (".xlsx", 1000, "mixed", partial(pd.read_excel, engine="calamine")),
        (".parquet", 1000, "mixed", pd.read_parquet),
    ]:
        peer = ("pandas", lambda case, read=read: read(case.path))
        make, name = partial(_with_file, suffix), f"read-{suffix[1:]}"
        yield from _jobs(
            name,
            usual,
            kinds,
            lambda c: dn.read_table(c.path),
            peer,
            digest=_first_numbers,
            make=make,
        )
    make = partial(_with_file, ".dendria")
    yield from _jobs("load", 1000, "mixed", lambda c: dn.load(c.path), make=make)
    yield from _jobs("save", 1000, "mixed", _in_scratch(lambda c, out: c.analysis.save(out)))


def _tree_jobs():
    peer = ("scikit-learn and fastcluster", _by_stored_distances)
    yield from _jobs("agnes", 500, "wide sparse mixed", _agnes, peer, digest=checks.tree_digest)
    yield from _jobs(
        "agnes",
        1000,
        "tied",
        _agnes,
        ("fastcluster", lambda c: fastcluster.linkage_vector(c.rows, c.linkage)),
        verify=lambda c, merges: checks.ward_adds_up(c.rows, merges),
    )
    yield from _jobs("diana", 1000, "tied", lambda c: dn.diana(c.rows, metric=c.metric))
    yield from _jobs(
        "cut",
        10_000,
        "frame",
        lambda c: c.tree.cut(k=K).labels,
        ("SciPy", lambda c: hierarchy.fcluster(c.merges, K, "maxclust")),
        digest=_by_first_row,
    )
    yield from _jobs(
        "cophenetic",
        1000,
        "tied",
        lambda c: c.tree.cophenetic().condensed,
        ("SciPy", lambda c: hierarchy.cophenet(c.merges)),
        digest=checks.condensed_digest,
    )
    peer = ("SciPy", _scipy_newick)
    yield from _jobs(
        "newick", 10_000, "tied", lambda c: c.tree.to_newick(), peer, digest=_branch_lengths
    )


def _judging_jobs():
    yield from _jobs(
        "cross-distances",
        1000,
        "sparse",
        lambda c: dn.cross_distances(c.rows[:100], c.rows, metric=c.metric).values,
        ("scikit-learn", lambda c: pairwise_distances(c.rows[:100], c.rows, metric=c.metric)),
        digest=np.ravel,
    )
    yield from _jobs(
        "evaluate",
        500,
        "wide sparse tied",
        lambda c: dn.evaluate(c.rows, c.labels, metric=c.metric).mean_silhouette,
        ("scikit-learn", lambda c: silhouette_score(c.rows, c.labels, metric=c.metric)),
        digest=np.ravel,
    )
    yield from _jobs(
        "cophenetic-correlation",
        500,
        "tied",
        lambda c: dn.cophenetic_correlation(c.tree, c.rows),
        ("SciPy", lambda c: hierarchy.cophenet(c.merges, pdist(c.rows))[0]),
        digest=np.ravel,
    )
    yield from _jobs(
        "pca",
        1000,
        "wide frame",
        lambda c: dn.project(c.rows).points,
        # Its fastest exact solver. By default it would approximate the wide ones.
        ("scikit-learn", lambda c: PCA(2, svd_solver="covariance_eigh").fit_transform(c.rows)),
        digest=lambda points: np.linalg.norm(points, axis=0),
    )
    yield from _jobs(
        "mds", 1000, "mixed", lambda c: dn.project(c.rows, method="mds", metric=c.metric)
    )
    yield from _jobs("stability", 200, "mixed", lambda c: dn.stability(c.tree, c.rows, k=K, seed=0))
    yield from _jobs("order-leaves", 200, "tied", lambda c: dn.order_leaves(c.tree, c.rows))
    yield from _jobs("analyze", 500, "wide sparse mixed", lambda c: dn.analyze(c.rows).profile())
    yield from _jobs("assign", 1000, "mixed", lambda c: c.analysis.assign(c.rows))
    # Under single linkage a new row goes with its nearest neighbour.
    yield from _jobs(
        "assign",
        5000,
        "frame",
        lambda c: c.analysis.assign(c.rows * 1.01),
        (
            "scikit-learn",
            lambda c: KNeighborsClassifier(1).fit(c.rows, c.labels).predict(c.rows * 1.01),
        ),
        digest=unchanged,
    )


def _showing_jobs():
    yield from _jobs(
        "dendrogram",
        1000,
        "tied",
        _drawn(lambda c, ax: c.tree.plot(k=K, max_leaves=None, ax=ax)),
        ("SciPy", _drawn(lambda c, ax: hierarchy.dendrogram(c.merges, no_labels=True, ax=ax))),
        verify=_has_every_stroke,
    )
    heatmap = _drawn(lambda c, ax: dn.plot.heatmap(c.rows, c.tree, k=K, ax=ax))
    yield from _jobs("heatmap", 1000, "wide", heatmap)
    overview = _in_scratch(lambda c, out: dn.plot.save_overview(c.analysis, f"{out}.png"))
    yield from _jobs("overview", 1000, "mixed", overview)
    report = _in_scratch(lambda c, out: c.analysis.report(out))
    yield from _jobs("report", 500, "sparse mixed", report)


def _command_jobs():
    # What the script writes, and what of it must agree with the command's file.
    labelled = f"rows.assign(cluster=fcluster(linkage(rows, 'ward'), {K}, 'maxclust'))"
    labels, square = (
        (labelled, _rows_and_clusters),
        ("pd.DataFrame(squareform(pdist(rows)))", _first_numbers),
    )
    for kind, usual, line, (result, digest) in [
        ("tied", 1000, f"cluster FILE --k {K} --out out.csv", labels),
        ("mixed", 1000, "cluster FILE --out out.xlsx", (None, None)),
        ("mixed", 1000, "assign MODEL FILE", (None, None)),
        ("tied", 200, "distances FILE --metric euclidean --out out.csv", square),
        ("mixed", 1000, "explain FILE --pair 0 1", (None, None)),
    ]:
        ours = _program("dendria", digest, "-m", "dendria", *line.split())
        script = f"{SCRIPT}{result}.to_csv('out.csv')"
        peers = (_program("pandas and SciPy", digest, "-c", script, "FILE"),) if result else ()
        for n in (100, usual, 10 * usual):
            yield _job(f"dendria-{line.split()[0]}", kind, n, _with_model, ours, peers)


def jobs():
    for family in (_reading_jobs, _tree_jobs, _judging_jobs, _showing_jobs, _command_jobs):
        yield from family()
