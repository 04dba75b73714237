"""Plot time against the number of rows, for dendria and its fastest peers."""

import argparse
from collections import defaultdict
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FuncFormatter, NullLocator

from .jobs import distance_job, tree_job
from .timing import measure_here

# Title, the job at a given number of rows, and the numbers of rows.
PANELS = [
    (
        "Euclidean distances, 128 columns",
        partial(distance_job, "euclidean", columns=128),
        [500, 1000, 2000, 4000, 8000],
    ),
    (
        "Single linkage, 2 columns",
        partial(tree_job, "single", columns=2),
        [4000, 16_000, 64_000, 250_000, 1_000_000],
    ),
    (
        "Ward linkage, 2 columns",
        partial(tree_job, "ward", columns=2),
        [1000, 3000, 10_000, 30_000, 100_000, 300_000, 1_000_000],
    ),
    (
        "Average linkage, 10 columns",
        partial(tree_job, "average", columns=10),
        [500, 1000, 2000, 4000, 8000, 16_000],
    ),
    (
        "Average linkage, cosine, 384 columns",
        partial(tree_job, "average", columns=384, metric="cosine"),
        [500, 1000, 2000, 4000, 8000, 16_000],
    ),
    (
        "DIANA, 10 columns",
        partial(tree_job, "diana", columns=10),
        [500, 1000, 2000, 4000, 8000, 16_000, 32_000],
    ),
]
# A peer is dropped once quadratic growth would take its next run past this.
PATIENCE_SECONDS = 7
PEERS_DRAWN = 2
# Okabe and Ito's colours, with a marker each so that the plot also reads in grey.
STYLES = {
    "dendria": ("#0072B2", "o"),
    "fastcluster": ("#D55E00", "s"),
    "SciPy": ("#009E73", "^"),
    "scikit-learn": ("#E69F00", "D"),
    "quitefastmst": ("#CC79A7", "v"),
    "NumKong": ("#56B4E9", "P"),
    "SimSIMD": ("#999999", "X"),
    "R": ("#333333", "d"),
}


def measure_curves(job_at, sizes):
    """For each library, its fastest mode's seconds by number of rows."""
    curves = defaultdict(dict)
    # The list of peers shortens as jobs grow; the one at a middling size serves every size.
    contenders = job_at(sizes[2]).contenders
    for n, next_n in zip(sizes, [*sizes[1:], 0], strict=True):
        data = job_at(n).make(n)
        for contender in list(contenders):
            seconds = measure_here(contender, data, repeats=3, hopeless=0.5).seconds
            curve = curves[contender.name.split()[0]]
            curve[n] = min(seconds, curve.get(n, seconds))
            if seconds * (next_n / n) ** 2 > PATIENCE_SECONDS and contender.name != "dendria":
                contenders.remove(contender)
    return curves


def draw_panel(axes, title, curves):
    def furthest_then_fastest(library):
        last = max(curves[library])
        return -last, curves[library][last]

    peers = sorted(curves.keys() - {"dendria"}, key=furthest_then_fastest)[:PEERS_DRAWN]
    for library in [*reversed(peers), "dendria"]:
        colour, marker = STYLES[library]
        axes.loglog(
            *zip(*curves[library].items(), strict=True),
            label=library,
            color=colour,
            marker=marker,
            markersize=4.5,
            linewidth=2.2 if library == "dendria" else 1.3,
        )
    axes.set_title(title, loc="left", fontsize=11)
    axes.legend(frameon=False, loc="best", fontsize=9, reverse=True)
    axes.set_xticks(list(curves["dendria"])[::2])
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(FuncFormatter(_duration))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_minor_locator(NullLocator())
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="0.9", linewidth=0.7)


def _duration(seconds, _):
    return f"{seconds:g} s" if seconds >= 1 else f"{seconds * 1e3:g} ms"


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scaling", description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("docs/scaling.png"))
    parser.add_argument("--quick", action="store_true", help="a smoke run: the three least sizes")
    arguments = parser.parse_args()

    figure = Figure(figsize=(11, 6.4), layout="constrained")
    for axes, (title, job_at, sizes) in zip(figure.subplots(2, 3).flat, PANELS, strict=True):
        print(title, flush=True)
        draw_panel(axes, title, measure_curves(job_at, sizes[:3] if arguments.quick else sizes))
    figure.supxlabel("Rows", fontsize=11)
    figure.supylabel("Time (lower is better)", fontsize=11)
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(arguments.out, dpi=160)


if __name__ == "__main__":
    main()
