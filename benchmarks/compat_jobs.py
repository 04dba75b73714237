"""The adapters against the native calls that they wrap, and connectivity against scikit-learn."""

import math
from functools import partial

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial import distance
from sklearn import cluster
from sklearn.feature_extraction.image import grid_to_graph
from sklearn.neighbors import kneighbors_graph

import dendria as dn
from dendria.compat import scipy as like_scipy
from dendria.compat import sklearn as like_sklearn

from . import checks, datasets, measure_jobs
from .job import Contender, Job, Target

AS_NATIVE = Target(within=1.1)
CLUSTERS = 20


def _adapter_job(name, n, make, digest, adapter, native, peer=None):
    """Where no peer is given, the native call's answer is the check."""
    ours, floor = Contender("dendria", adapter, digest), Contender("native", native, digest)
    return Job(f"compat-{name}", n, make, ours, (peer or floor,), AS_NATIVE, floor)


def _pdist_job(metric, n, columns):
    maker = datasets.fingerprints if metric == "jaccard" else datasets.blobs
    return _adapter_job(
        f"pdist-{metric}/{n}x{columns}",
        n,
        lambda n: maker(n, columns),
        checks.condensed_digest,
        partial(like_scipy.pdist, metric=metric),
        lambda rows: dn.distances(rows, metric=metric).condensed,
        Contender("SciPy", partial(distance.pdist, metric=metric), checks.condensed_digest),
    )


def _cdist_job(n):
    def digest(matrix):
        return checks.condensed_digest(matrix.ravel())

    return _adapter_job(
        f"cdist/{n}x32",
        n,
        lambda n: np.split(datasets.blobs(2 * n, 32), 2),
        digest,
        lambda sets: like_scipy.cdist(*sets),
        lambda sets: dn.cross_distances(*sets).values,
        Contender("SciPy", lambda sets: distance.cdist(*sets), digest),
    )


def _linkage_job(method, n, stored):
    def native(y):
        data = dn.Distances.from_condensed(y) if stored else y
        return dn.agnes(data, linkage=method).linkage_matrix

    return _adapter_job(
        f"linkage-{method}/{n}{'-stored' if stored else 'x10'}",
        n,
        datasets.stored_distances if stored else partial(datasets.blobs, columns=10),
        checks.tree_digest,
        partial(like_scipy.linkage, method=method),
        native,
        Contender("SciPy", partial(hierarchy.linkage, method=method), checks.tree_digest),
    )


def _hierarchy_jobs(n):
    """The other functions of `scipy.cluster.hierarchy` that are dendria's own."""

    def make(n):
        rows = datasets.blobs(n, 10)
        return rows, distance.pdist(rows), like_scipy.average(rows)

    calls = {
        "ward": (lambda api, rows, y, z: api.ward(rows), checks.tree_digest),
        "cophenet": (lambda api, rows, y, z: api.cophenet(z), checks.condensed_digest),
        "cophenet-correlation": (lambda api, rows, y, z: api.cophenet(z, y)[0], np.ravel),
        "cut_tree": (lambda api, rows, y, z: api.cut_tree(z, range(2, 11)), np.ravel),
        "fclusterdata": (lambda api, rows, y, z: api.fclusterdata(rows, 9, "maxclust"), np.ravel),
        "leaf-order": (lambda api, rows, y, z: api.optimal_leaf_ordering(z, y), checks.tree_digest),
    }
    for name, (call, digest) in calls.items():
        ours, peer = (
            Contender(library, lambda data, call=call, api=api: call(api, *data), digest)
            for library, api in [("dendria", like_scipy), ("SciPy", hierarchy)]
        )
        rows = n // 4 if name == "leaf-order" else n  # its time is cubic
        yield Job(f"hierarchy-{name}/{rows}", rows, make, ours, (peer,), Target(2))


def _estimator_job(name, estimator, build, n):
    return _adapter_job(
        f"{name}/{n}x10",
        n,
        partial(datasets.blobs, columns=10),
        np.ravel,
        lambda rows: estimator(CLUSTERS).fit_predict(rows),
        lambda rows: build(rows).cut(k=CLUSTERS).labels,
    )


def _neighbours(n):
    rows = datasets.uniform(n, 3)
    return rows, kneighbors_graph(rows, 10)


def _image(n):
    """Smooth waves under noise, so that no two links are equally long."""
    side = math.isqrt(n)
    waves = np.sin(datasets.grid(side**2, 2) @ [[9, 2, 5], [3, 8, -6]] / side)
    return waves + 0.1 * datasets.uniform(side**2, 3), grid_to_graph(side, side)


def _connectivity_job(linkage, graph, make, n):
    def heights_by(estimator):
        def run(data):
            options = {"linkage": linkage, "connectivity": data[1], "compute_distances": True}
            return estimator(CLUSTERS, **options).fit(data[0]).distances_

        return run

    ours = Contender("dendria", heights_by(like_sklearn.AgglomerativeClustering), np.sort)
    peer = Contender("scikit-learn", heights_by(cluster.AgglomerativeClustering), np.sort)
    return Job(f"connectivity-{linkage}-{graph}/{n}x3", n, make, ours, (peer,), Target(2))


def jobs():
    for n in (1000, 6000):
        yield _pdist_job("euclidean", n, 8)
        yield _pdist_job("cosine", n, 128)
        yield _pdist_job("jaccard", n, 1024)
        yield _cdist_job(n)
        yield _linkage_job("ward", n, stored=False)
        yield _linkage_job("single", n, stored=True)
        yield _linkage_job("average", n, stored=True)
        yield from _hierarchy_jobs(n)
        ward = partial(dn.agnes, linkage="ward")
        yield _estimator_job("agglomerative", like_sklearn.AgglomerativeClustering, ward, n)
        yield _estimator_job("divisive", like_sklearn.DivisiveClustering, dn.diana, n)
    for linkage in ("ward", "average", "complete", "single"):
        yield _connectivity_job(linkage, "neighbours", _neighbours, 20_000)
        yield _connectivity_job(linkage, "grid", _image, 90_000)
    yield from measure_jobs.jobs()
