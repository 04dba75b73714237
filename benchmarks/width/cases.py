"""The awkward inputs, and how a feature becomes a job at each size."""

import tempfile
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import fastcluster
import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import pairwise_distances

import dendria as dn

from .. import checks, datasets
from ..job import Contender, Job, Target

K = 8
# Each kind of input: its maker, and the measure and linkage that a user would give it.
KINDS = {
    "wide": (partial(datasets.blobs, columns=500), "correlation", "average"),
    "sparse": (partial(datasets.tfidf, words=5000), "cosine", "average"),
    "mixed": (lambda n: datasets.mixed_frame(datasets.mixed(n)), "gower", "average"),
    "tied": (lambda n: np.floor(5 * datasets.uniform(n, 6)), "euclidean", "ward"),
    "frame": (lambda n: _named(datasets.heavy_tailed(n, 3)), "euclidean", "single"),
}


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


scratch_folder = cache(tempfile.TemporaryDirectory)  # lasts until the process ends


def _named(cells):
    return pd.DataFrame(cells, index=[f"row {n}" for n in range(len(cells))]).add_prefix("x")


def _case(kind, n):
    make, metric, linkage = KINDS[kind]
    rows = make(n)
    analysis = dn.analyze(rows, k=K, metric=metric, scale=None, linkage=linkage)
    return Case(rows, metric, linkage, analysis)


def with_file(suffix, kind, n):
    case, path = _case(kind, n), Path(scratch_folder().name, f"{kind}-{n}{suffix}")
    frame = pd.DataFrame(case.rows).add_prefix("x")
    if suffix == ".dendria":
        case.analysis.save(path)
    else:
        writers = {".csv": frame.to_csv, ".xlsx": frame.to_excel, ".parquet": frame.to_parquet}
        writers[suffix](path, index=False)
    return case._replace(path=path)


def with_model(kind, n):
    case = with_file(".csv", kind, n)
    dn.analyze(case.path, k=K).save(case.path.with_suffix(".dendria"))
    return case


def sizes(usual):
    """The target holds from 1,000 rows, so that size is always among them."""
    return sorted({100, 1000, usual, 10 * usual})


def job(name, kind, n, make, ours, peers, verify=None):
    target = Target(speedup=1 if peers and n >= 1000 else None)
    return Job(
        f"width/{name}/{kind}-{n}", n, partial(make, kind), ours, peers, target, None, verify
    )


def feature(name, usual, kinds, run, peer=None, *, digest=None, verify=None, make=_case):
    """One feature at each size. Nobody else measures mixed rows.

    `peer` is a name and a function, and then a digest if its answer has another form.
    """
    for kind in kinds.split():
        has_peer = peer is not None and (kind != "mixed" or name.startswith("read"))
        peers = (Contender(*(*peer, digest)[:3]),) if has_peer else ()
        for n in sizes(usual):
            yield job(name, kind, n, make, Contender("dendria", run, digest), peers, verify)


def all_pairs(name, dense_kinds, run):
    """Condensed distances. SciPy takes no sparse rows, so there the peer is scikit-learn."""
    scipy = ("SciPy", lambda c: pdist(c.rows, c.metric))
    other = (
        "scikit-learn",
        lambda c: pairwise_distances(c.rows, metric=c.metric),
        checks.square_digest,
    )
    for kinds, peer in [(dense_kinds, scipy), ("sparse", other)]:
        yield from feature(name, 500, kinds, run, peer, digest=checks.condensed_digest)


def in_scratch(write):
    """A job that writes a file, which is then thrown away."""

    def run(case):
        with tempfile.TemporaryDirectory() as folder:
            write(case, Path(folder, "out"))

    return run


def by_first_row(labels):
    return pd.factorize(labels)[0]


def first_numbers(table):
    return np.nan_to_num(table.values[:, :6].astype(float))


def by_stored_distances(case):
    square = pairwise_distances(case.rows, metric=case.metric)
    return fastcluster.linkage(squareform(square, checks=False), case.linkage)


def ward_adds_up(case, merges):
    checks.ward_adds_up(case.rows, merges)


BY_VECTORS = ("fastcluster", lambda case: fastcluster.linkage_vector(case.rows, case.linkage))
