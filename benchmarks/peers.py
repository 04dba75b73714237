"""The other libraries, each called in the modes that can be its fastest.

A mode is left out where it would take many times as long as another on the list.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import fastcluster
import numkong
import numpy as np
import pandas as pd
import quitefastmst
import simsimd
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.metrics import pairwise_distances

from .checks import condensed_digest, edges_digest, square_digest, tree_digest
from .job import Contender

CORES = os.cpu_count()
MATRIX_MODE = "fastcluster"
LARGEST_MATRIX = 20_000
FLOAT32_ERROR = 2**-22


def for_distances(metric, columns, **options):
    """Peers for all distances among float64 rows, with `metric` as SciPy names it."""
    scipy = Contender("SciPy", partial(pdist, metric=metric, **options), condensed_digest)
    if metric not in ("euclidean", "cosine"):
        return scipy, scikit_learn(metric, n_jobs=CORES, **options)
    if columns > 128:
        return (scikit_learn(metric),)
    kernel = "angulars_symmetric" if metric == "cosine" else "euclideans_symmetric"
    # SimSIMD takes a cosine's square roots to about float32's precision.
    error = {"error": FLOAT32_ERROR} if metric == "cosine" else {}
    # scikit-learn's matrix product is threaded already; more jobs only slow it down.
    return (
        scikit_learn(metric),
        scipy,
        Contender("NumKong", partial(_numkong, kernel=kernel), square_digest),
        Contender("SimSIMD", partial(_simsimd, metric=metric), square_digest, **error),
    )


def scikit_learn(metric, **options):
    run = partial(pairwise_distances, metric=metric, **options)
    return Contender("scikit-learn", run, square_digest)


def for_jaccard():
    """Both peers are handed packed bits, and answer in float32."""
    runs = {
        "NumKong": partial(
            _numkong, kernel="jaccards_symmetric", dtype="uint1", out_dtype="float32"
        ),
        "SimSIMD": partial(_simsimd, metric="jaccard", dtype="bin8", out_dtype="float32"),
    }
    pack = partial(np.packbits, axis=1)
    return tuple(
        Contender(name, run, square_digest, pack, FLOAT32_ERROR) for name, run in runs.items()
    )


def for_csv():
    """The default reader of pandas, which is what the target is set against."""
    return (Contender("pandas", pd.read_csv, np.ravel),)


def for_tree(linkage, n, columns, metric="euclidean"):
    """Peers for a tree from rows."""
    work = n * n * columns
    peers = []
    if linkage == "single" and metric == "euclidean":
        if columns <= 20:
            peers.append(_quitefastmst("sesqui_kd_tree"))
        if columns <= 20 and n <= 100_000:
            peers.append(_quitefastmst("single_kd_tree"))
        if work <= 2e10 and columns >= 8:
            peers.append(_quitefastmst("brute"))
        if n > 2000:
            return tuple(peers)
    options = {"method": linkage, "metric": metric}
    if linkage in ("single", "ward", "centroid", "median") and work <= 6e9:
        run = partial(fastcluster.linkage_vector, **options)
        peers.append(Contender("fastcluster vector", run, tree_digest))
    if n <= LARGEST_MATRIX:
        peers.append(Contender(MATRIX_MODE, partial(fastcluster.linkage, **options), tree_digest))
    # SciPy computes the same matrix as fastcluster and then merges more slowly.
    if n <= 2000:
        peers.append(Contender("SciPy", partial(hierarchy.linkage, **options), tree_digest))
    return tuple(peers)


def for_stored_tree(linkage):
    """Like dendria, both leave the caller's distances as they were."""
    return tuple(
        Contender(name, partial(library.linkage, method=linkage), tree_digest)
        for name, library in [(MATRIX_MODE, fastcluster), ("SciPy", hierarchy)]
    )


def matrix_product():
    return Contender("matrix product", lambda rows: rows @ rows.T, None)


def blocked_product(side=4096):
    """One half of the symmetric product, each block written over the one before."""

    def run(rows):
        buffer = np.empty(side * side, rows.dtype)
        blocks = [rows[start : start + side] for start in range(0, len(rows), side)]
        for index, left in enumerate(blocks):
            for right in blocks[index:]:
                out = buffer[: len(left) * len(right)].reshape(len(left), len(right))
                np.matmul(left, right.T, out=out)

    return Contender("float32 product", run, None)


def _quitefastmst(algorithm):
    """Timed to the spanning tree only, without the step from there to a linkage matrix."""
    return Contender(
        f"quitefastmst {algorithm.split('_')[0]}",
        partial(quitefastmst.mst_euclid, algorithm=algorithm),
        lambda tree: edges_digest(pairs=tree[1], heights=tree[0]),
    )


def _simsimd(rows, metric, **options):
    return simsimd.cdist(rows, rows, metric, threads=CORES, **options)


def _numkong(rows, kernel, out_dtype="float64", band=128, **options):
    """NumKong leaves threading to its caller, who hands out bands of the upper triangle."""
    n = len(rows)
    square = np.empty((n, n), out_dtype)
    out = numkong.from_dlpack(square)

    def fill(start):
        end = min(start + band, n)
        getattr(numkong, kernel)(rows, out=out, start_row=start, end_row=end, **options)

    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(fill, range(0, n, band)))
    return square
