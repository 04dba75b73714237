"""Check a GPU against the CPU, and time it.

    python -m benchmarks.device [--device cuda] [--embeddings FILE.npy] [--rows N] [JOB ...]

Each job is first run on a few rows, on the device and without it, and the trees must have the same
bits. Then it is timed on all rows, from a float32 array in the host's memory to the finished tree.
Ward's heights are also held against the rows' sum of squares, to which they must add up.

Rows come from the embeddings if they are given: the first columns, and beyond the file's own rows,
normalised sums of a row and half of another. Otherwise they are Gaussian blobs.
"""

import argparse
import statistics
import sys
import time
from unittest import mock

import numpy as np

import dendria as dn
from dendria._space.neighbours import search

from . import datasets

JOBS = {
    "ward-384": (384, {"linkage": "ward"}),
    "ward-32": (32, {"linkage": "ward"}),
    "average-384": (384, {"linkage": "average", "metric": "cosine"}),
    "single-384": (384, {"linkage": "single", "metric": "cosine"}),
    "genie-384": (384, {"linkage": "genie", "metric": "cosine"}),
    "max-height-384": (384, {"linkage": "average", "metric": "cosine", "max_height": 0.03}),
}


def rows_of(embeddings, n, columns):
    if embeddings is None:
        return datasets.blobs(n, columns, "float32")
    real = np.asarray(embeddings[:n, :columns], np.float32)
    first, second = np.random.default_rng(0).integers(len(real), size=(2, n - len(real)))
    rows = np.concatenate([real, real[first] + real[second] / 2])
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    return rows


def timed_tree(rows, options, device):
    """The linkage matrix, the seconds in all, and the seconds that the screen took."""
    screening, fill_lists = [], search.fill_lists

    def watched(*arguments):
        started = time.perf_counter()
        fill_lists(*arguments)
        screening.append(time.perf_counter() - started)

    with mock.patch.object(search, "fill_lists", watched):
        started = time.perf_counter()
        with dn.resources(device=device, progress=False):
            tree = dn.agnes(rows, **options)
        return tree.linkage_matrix, time.perf_counter() - started, sum(screening)


def adds_up(linkage, rows):
    squares = len(rows) * rows.var(axis=0, dtype=np.float64).sum()
    return np.isclose((linkage[:, 2] ** 2).sum() / 2, squares, rtol=1e-9, atol=0)


def main():
    import torch

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--device", type=torch.device, default=torch.device("cuda"))
    parser.add_argument("--embeddings", type=lambda path: np.load(path, mmap_mode="r"))
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--checked-rows", type=int, default=50_000)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    is_card = given.device.type == "cuda"
    name = torch.cuda.get_device_name(given.device) if is_card else given.device
    print(f"{name}, PyTorch {torch.__version__}")

    all_right = True
    for job in given.jobs or JOBS:
        columns, options = JOBS[job]
        few = rows_of(given.embeddings, given.checked_rows, columns)
        timed_tree(few[:5000], options, given.device)  # compiles, and wakes the device
        found, there, _ = timed_tree(few, options, given.device)
        expected, here, _ = timed_tree(few, options, "cpu")
        is_right = np.array_equal(found, expected)
        verdict = "the same bits" if is_right else "DIFFERENT TREES"
        print(f"{job}, {len(few):,} rows: {there:.2f} s, and {here:.2f} s on the CPU; {verdict}")

        rows = rows_of(given.embeddings, given.rows, columns)
        runs = [timed_tree(rows, options, given.device) for _ in range(given.repeats)]
        seconds, screening = (statistics.median(run[at] for run in runs) for at in (1, 2))
        line = f"{job}, {len(rows):,} rows: {seconds:.1f} s, of which {screening:.1f} s screening"
        if is_card:
            line += f"; {torch.cuda.max_memory_allocated(given.device) / 1e9:.1f} GB on the card"
            torch.cuda.reset_peak_memory_stats(given.device)
        if options["linkage"] == "ward" and not adds_up(runs[0][0], rows):
            is_right, line = False, f"{line}; WRONG HEIGHTS"
        print(line, flush=True)
        all_right &= is_right
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
