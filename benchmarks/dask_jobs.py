"""Dask against threads, the bytes that Dask moves, and what a large cluster would need.

Run it as ``python -m benchmarks.dask_jobs``.
"""

import argparse
import math
import statistics
import time
from unittest import mock

import numpy as np
from distributed import Client, LocalCluster

import dendria as dn
from dendria._space.neighbours import search

from . import datasets

COLUMNS, TARGET = 128, 1.3
LARGE_ROWS, LARGE_COLUMNS, LARGE_WORKERS = 10**7, 384, 100
BLOCK_PAIRS = 1024**2
LINK_BYTES_PER_SECOND = 1e9


def ward(rows, **resources):
    with dn.resources(progress=False, **resources):
        return dn.agnes(rows, linkage="ward").linkage_matrix


def timed(call, *arguments, **options):
    start = time.perf_counter()
    result = call(*arguments, **options)
    return time.perf_counter() - start, result


def race(client, n, repeats):
    rows, times = datasets.blobs(n, COLUMNS), {"threads": [], "workers": []}
    for _ in range(1 + repeats):  # the first run loads the kernels
        seconds, expected = timed(ward, rows, threads=2)
        times["threads"].append(seconds)
        # With one thread, the driver cannot stand in for the workers.
        seconds, actual = timed(ward, rows, threads=1, client=client)
        times["workers"].append(seconds)
        assert np.array_equal(actual, expected), "the trees differ"
    threads, workers = (statistics.median(runs[1:]) for runs in times.values())
    print(f"Ward, {n:,} × {COLUMNS}: two threads {threads:.2f} s, two workers {workers:.2f} s")
    print(f"  ratio {workers / threads:.2f}; the target is {TARGET} at 50,000 rows")


def traffic(client, n):
    def count_writes():
        from distributed.comm.tcp import TCP

        async def counted(*arguments, write=TCP.write, **options):
            size = await write(*arguments, **options)
            TCP.bytes_written += size
            return size

        TCP.bytes_written, TCP.write = 0, counted

    def written():
        from distributed.comm.tcp import TCP

        return TCP.bytes_written

    def total():  # the scheduler is in this process
        return written() + sum(client.run(written).values())

    count_writes()
    client.run(count_writes)
    print("Bytes written to all sockets; what passes the scheduler counts twice")
    for size in (n // 2, n, 2 * n):
        before = total()
        ward(datasets.blobs(size, COLUMNS), client=client)
        moved = total() - before
        print(f"  {size:>9,} rows: {moved / 1e6:7,.1f} MB, {moved / size:,.0f} a row")


def seconds_per_block(n):
    rows = datasets.blobs(n, LARGE_COLUMNS)
    with dn.resources(threads=1, progress=False):
        seconds = min(timed(search.NeighbourSearch.of_rows(rows).screen)[0] for _ in range(2))
    return seconds / (n * n / 2 / BLOCK_PAIRS)


def work_of_a_tree(n):
    """Pairs screened as a multiple of n², the rounds, and the driver's seconds for a row."""
    pairs, searching = [], []

    def watched(rounded, query, lists):
        size = len(rounded)
        pairs.append(size * (size / 2 if query.places is None else len(query.places)))
        searching.append(timed(fill_lists, rounded, query, lists)[0])

    fill_lists = search.fill_lists
    with mock.patch.object(search, "fill_lists", watched):
        seconds, _ = timed(ward, datasets.blobs(n, LARGE_COLUMNS), threads=1)
    return sum(pairs) / n**2, len(pairs), (seconds - sum(searching)) / n


def estimate(n):
    block, (share, n_rounds, per_row) = seconds_per_block(n // 3), work_of_a_tree(n)
    print(f"Measured at {LARGE_COLUMNS} columns, on one thread")
    print(f"  a block of 1,024 × 1,024 pairs: {block * 1e3:.1f} ms")
    print(f"  Ward on {n:,} rows: {share:.2f} n² pairs in {n_rounds} rounds")
    print(f"  the driver's own work: {per_row * 1e6:.0f} µs a row")

    searching = share * LARGE_ROWS**2 / BLOCK_PAIRS * block / LARGE_WORKERS
    bands = 2 * math.ceil(math.sqrt(4 * LARGE_WORKERS / 2))
    # Out go the rows and the moved centres as float32; back come lists of 200 bytes: one for each
    # band in the first pass, and about three for a row in all later ones.
    sending = LARGE_ROWS * (3 * 4 * LARGE_COLUMNS + 200 * (bands + 3)) / LINK_BYTES_PER_SECOND
    print(f"Estimate for {LARGE_ROWS:,} rows on {LARGE_WORKERS} single-thread workers")
    print(
        f"  searches {searching / 60:.0f} min, driver {per_row * LARGE_ROWS / 60:.0f} min,", end=" "
    )
    print(f"transfers at 1 GB/s {sending / 60:.0f} min")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=50_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
        Client(cluster) as client,
    ):
        race(client, options.rows, options.repeats)
        traffic(client, options.rows)
    estimate(options.rows)


if __name__ == "__main__":
    main()
