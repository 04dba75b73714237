"""The adapters, against the libraries that they stand in for."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering

from dendria.compat import scipy as like_scipy
from dendria.compat import sklearn as like_sklearn

from .. import checks
from .cases import BY_VECTORS, K, all_pairs, by_stored_distances, feature, ward_adds_up


def _like_scipy():
    yield from all_pairs(
        "compat-pdist", "wide tied frame", lambda c: like_scipy.pdist(c.rows, c.metric)
    )
    yield from feature(
        "compat-cdist",
        1000,
        "wide tied frame",
        lambda c: like_scipy.cdist(c.rows[:100], c.rows, c.metric),
        ("SciPy", lambda c: cdist(c.rows[:100], c.rows, c.metric)),
        digest=np.ravel,
    )

    def linkage(case):
        return like_scipy.linkage(case.rows, case.linkage, case.metric)

    peer = ("scikit-learn and fastcluster", by_stored_distances)
    yield from feature(
        "compat-linkage", 500, "wide sparse", linkage, peer, digest=checks.tree_digest
    )
    yield from feature(
        "compat-linkage", 1000, "frame", linkage, BY_VECTORS, digest=checks.tree_digest
    )
    yield from feature("compat-linkage", 1000, "tied", linkage, BY_VECTORS, verify=ward_adds_up)


def _sum_of_squares(merges):
    """What all of Ward's trees share, however ties are broken."""
    return np.square(merges[:, 2]).sum(keepdims=True)


def _like_scikit_learn():
    def fitted(estimator, case):
        options = {"metric": case.metric, "linkage": case.linkage, "compute_distances": True}
        model = estimator(K, **options).fit(case.rows)
        return np.column_stack([model.children_, model.distances_])

    ours = partial(fitted, like_sklearn.AgglomerativeClustering)
    peer = ("scikit-learn", partial(fitted, AgglomerativeClustering))
    name = "compat-agglomerative"
    yield from feature(name, 500, "wide frame", ours, peer, digest=checks.tree_digest)
    yield from feature(name, 500, "tied", ours, peer, digest=_sum_of_squares)
    yield from feature(name, 500, "sparse", ours)  # scikit-learn refuses sparse rows
    yield from feature(
        "compat-divisive",
        500,
        "wide sparse tied frame",
        lambda c: like_sklearn.DivisiveClustering(K, metric=c.metric).fit(c.rows).predict(c.rows),
    )


def jobs():
    yield from _like_scipy()
    yield from _like_scikit_learn()
