"""Jobs that judge, order and analyse trees."""

from functools import partial

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.metrics import adjusted_rand_score, silhouette_score

import dendria as dn

from . import branch_jobs, datasets
from .job import Contender, Job, Target

KS = range(2, 21)


def _with_tree(n, linkage):
    rows = datasets.blobs(n, 10)
    return rows, dn.agnes(rows, linkage=linkage)


def _with_cuts(n):
    rows, tree = _with_tree(n, "ward")
    return rows, tree, [tree.cut(k=k).labels for k in KS]


def _path_length(rows, order):
    return np.linalg.norm(np.diff(rows[order], axis=0), axis=1).sum()


def _no_longer_than_scipys(data, ordered):
    rows, tree = data
    theirs = hierarchy.leaves_list(
        hierarchy.optimal_leaf_ordering(tree.linkage_matrix, pdist(rows))
    )
    assert _path_length(rows, ordered.order) <= _path_length(rows, theirs) * (1 + 1e-12)
    assert (ordered.cut(k=20).labels == tree.cut(k=20).labels).all()


def _finds_the_blobs(rows, labels, n_numeric=10):
    score = adjusted_rand_score(datasets.blob_labels(len(rows), n_numeric), labels)
    assert score > 0.9, f"the adjusted Rand index is {score:.2f}"


def _mixed_frame(n):
    return datasets.mixed_frame(datasets.mixed(n))


def _analyze(rows):
    analysis = dn.analyze(rows)
    analysis.profile()
    return analysis.clusters.labels


def jobs():
    ours = Contender(
        "dendria", lambda data: dn.evaluate(data[0], data[2][-1]).mean_silhouette, np.ravel
    )
    peer = Contender("scikit-learn", lambda data: silhouette_score(data[0], data[2][-1]), np.ravel)
    yield Job("evaluate/20000x10", 20_000, _with_cuts, ours, (peer,), Target(5))

    ours = Contender(
        "dendria", lambda data: dn.choose_k(data[1], data[0], max_k=KS[-1]).silhouette, np.ravel
    )
    peer = Contender(
        "scikit-learn", lambda data: [silhouette_score(data[0], cut) for cut in data[2]], np.ravel
    )
    yield Job("choose-k/20000x10", 20_000, _with_cuts, ours, (peer,), Target(30))

    # SciPy's order is not always the shortest, so the two need not agree.
    ours = Contender("dendria", lambda data: dn.order_leaves(data[1], data[0]), None)
    peer = Contender(
        "SciPy", lambda data: hierarchy.optimal_leaf_ordering(data[1].linkage_matrix, data[0]), None
    )
    make = partial(_with_tree, linkage="average")
    yield Job(
        "order-leaves/2000x10", 2000, make, ours, (peer,), Target(20), None, _no_longer_than_scipys
    )

    make, ours = partial(datasets.blobs, columns=10), Contender("dendria", _analyze, None)
    yield Job(
        "analyze/100000x10", 100_000, make, ours, (), Target(memory=10**9), None, _finds_the_blobs
    )

    for n, seconds in ((3000, 1), (300_000, 20)):
        target, verify = (
            Target(seconds=seconds, memory=10**9),
            partial(_finds_the_blobs, n_numeric=6),
        )
        yield Job(f"analyze-mixed/{n}x12", n, _mixed_frame, ours, (), target, None, verify)

    yield from branch_jobs.jobs()
