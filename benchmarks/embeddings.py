"""Time the trees of real embeddings, in units of one matrix product.

    python -m benchmarks.embeddings FILE.npy [JOB ...]

P is the time of one symmetric float32 product of the same rows, in blocks of 2,048, in the same
run. Gaussian blobs would mislead here: they prune far better than real rows, and round far worse.
"""

import argparse
import statistics
import time

import numpy as np
import threadpoolctl

import dendria as dn
from dendria._jit.byte_products import available_instructions

BLOCK = 2048
JOBS = {
    "ward/100000": {"linkage": "ward"},
    "average-cosine/100000": {"linkage": "average", "metric": "cosine"},
    "near-duplicates/100000": {"linkage": "average", "metric": "cosine", "max_height": 0.1},
    "ward/30000": {"linkage": "ward"},
    "average-cosine/30000": {"linkage": "average", "metric": "cosine"},
    "single-cosine/30000": {"linkage": "single", "metric": "cosine"},
    "genie-cosine/30000": {"linkage": "genie", "metric": "cosine"},
    "complete-cosine/30000": {"linkage": "complete", "metric": "cosine"},
    "average/30000": {"linkage": "average"},
    "diana-cosine/30000": {"metric": "cosine"},
    "centroid/30000": {"linkage": "centroid"},
}


def multiply(rows):
    out = np.empty((BLOCK, BLOCK), np.float32)
    for top in range(0, len(rows), BLOCK):
        for left in range(top, len(rows), BLOCK):
            first, second = rows[top : top + BLOCK], rows[left : left + BLOCK]
            np.matmul(first, second.T, out=out[: len(first), : len(second)])


def seconds_of(call, *arguments, **options):
    time.sleep(0.2)  # BLAS's idle threads spin for a while
    started = time.perf_counter()
    call(*arguments, **options)
    return time.perf_counter() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file")
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    embeddings = np.load(given.file, mmap_mode="r")
    blas = {info.get("architecture") for info in threadpoolctl.threadpool_info()}
    print(f"BLAS kernels: {blas}; integer kernels: {[i.feature for i in available_instructions()]}")
    for job in given.jobs or JOBS:
        rows = np.array(embeddings[: int(job.partition("/")[2])], np.float32)
        build = dn.diana if job.startswith("diana") else dn.agnes
        with dn.resources(progress=False):
            build(rows[: len(rows) // 3], **JOBS[job])  # compiles
            runs = [
                (seconds_of(build, rows, **JOBS[job]), seconds_of(multiply, rows))
                for _ in range(given.repeats)
            ]
        tree, product = map(statistics.median, zip(*runs, strict=True))
        print(f"{job}, {len(rows):,} rows: {tree:.2f} s, or {tree / product:.2f} P", flush=True)


if __name__ == "__main__":
    main()
