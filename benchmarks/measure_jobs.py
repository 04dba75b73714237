"""The measures for counts, places, texts and variables, each against the library known for it."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import fastcluster
import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from scipy.spatial import distance
from sklearn.metrics.pairwise import haversine_distances

import dendria as dn

from . import checks, datasets
from .job import Contender, Job, Outcome, Target

SPECIES = 100
VEGDIST = f"""
rows <- matrix(readBin("rows", "double", file.size("rows") / 8), ncol = {SPECIES}, byrow = TRUE)
invisible(vegan::vegdist(rows[1:9, ], commandArgs(TRUE)))
start <- Sys.time()
answer <- vegan::vegdist(rows, commandArgs(TRUE))
writeBin(c(as.numeric(Sys.time() - start, units = "secs"), answer), "reply")
"""


def _counts(n):
    return np.random.default_rng(0).negative_binomial(1, 0.05, (n, SPECIES)) + 0.5


def _places(n):
    return np.random.default_rng(0).uniform([-60, -180], [70, 180], (n, 2))


def _names(n):
    """Twenty misspellings of each of some names of 6 to 20 letters."""
    rng, letters = np.random.default_rng(0), list("abcdefghijklmnopqrstuvwxyz ")
    names = [rng.choice(letters, rng.integers(6, 21)) for _ in range(1 + n // 20)]
    return [
        "".join(np.where(rng.random(len(name)) < 0.2, rng.choice(letters, len(name)), name))
        for name in (names[pick] for pick in rng.integers(len(names), size=n))
    ]


def _vegdist(method, rows):
    with tempfile.TemporaryDirectory() as folder:
        rows.tofile(Path(folder, "rows"))
        subprocess.run(["Rscript", "-e", VEGDIST, method], cwd=folder, check=True)
        reply = np.fromfile(Path(folder, "reply"))
    return Outcome(reply[1:], seconds=float(reply[0]))


def _distance_job(metric, n, make, *peers):
    ours = Contender(
        "dendria", lambda rows: dn.distances(rows, metric=metric).condensed, checks.condensed_digest
    )
    return Job(f"measure-{metric}/{n}", n, make, ours, peers, Target(2))


def _count_job(metric, method, n):
    run = partial(_vegdist, method)
    vegan = Contender("vegan", run, checks.condensed_digest, is_other_program=True)
    return _distance_job(metric, n, _counts, *([vegan] if shutil.which("Rscript") else []))


def _haversine_job(n):
    def digest(angles):
        return 6371.0088 * checks.square_digest(angles)

    peer = Contender("scikit-learn", haversine_distances, digest, np.radians, error=1e-6)
    return _distance_job("haversine", n, _places, peer)


def _abs_correlation_job(n):
    def by_numpy(rows):
        return distance.squareform(1 - np.abs(np.corrcoef(rows)), checks=False)

    def by_scipy(rows):
        return 1 - np.abs(1 - distance.pdist(rows, "correlation"))

    return _distance_job(
        "abs_correlation",
        n,
        partial(datasets.blobs, columns=100),
        Contender("NumPy", by_numpy, checks.condensed_digest),
        Contender("SciPy", by_scipy, checks.condensed_digest),
    )


def _levenshtein_job(linkage, n):
    def ours(names):
        return dn.agnes(names, linkage=linkage, metric="levenshtein").linkage_matrix

    def theirs(names):
        square = process.cdist(names, names, scorer=Levenshtein.distance, dtype="u1", workers=-1)
        condensed = distance.squareform(square, checks=False).astype(float)
        return fastcluster.linkage(condensed, linkage, preserve_input=False)

    def adds_up(names, merges):
        """Each pair of rows counts once, at the mean of the merge that joins it."""
        sizes = np.append(np.ones(n), merges[:, 3])[merges[:, :2].astype(int)]
        total = process.cdist(names, names, scorer=Levenshtein.distance, dtype="u1").sum() / 2
        assert np.isclose(sizes.prod(axis=1) @ merges[:, 2], total, rtol=1e-9, atol=0)

    # Edit distances are full of ties, which leave only single linkage's heights the same.
    digest, verify = (checks.tree_digest, None) if linkage == "single" else (None, adds_up)
    peer = Contender("RapidFuzz and fastcluster", theirs, digest)
    name = f"measure-levenshtein-{linkage}/{n}"
    return Job(
        name, n, _names, Contender("dendria", ours, digest), (peer,), Target(2), verify=verify
    )


def jobs():
    for n in (1000, 3000):
        yield _count_job("hellinger", "hellinger", n)
        yield _count_job("chi_square", "chisq", n)
        yield _count_job("aitchison", "aitchison", n)
    for n in (1000, 6000):
        yield _haversine_job(n)
        yield _abs_correlation_job(n)
        yield _levenshtein_job("single", n)
        yield _levenshtein_job("average", n)
