"""Time every route to an AGNES tree, and say how much the chosen one loses against the best.

    python -m benchmarks.routes [--embeddings FILE.npy]          # on sizes that were not fitted
    python -m benchmarks.routes [--embeddings FILE.npy] --fit    # prints route_times.MODELS

A loss includes the time that choosing takes. The target is at most 1.3.
"""

import argparse
import itertools
import statistics
import time
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares, nnls

import dendria as dn
from dendria._distances.spaces import space_of
from dendria._hierarchy.building import sorted_source
from dendria._hierarchy.route_times import MODELS, Route, Terms
from dendria._hierarchy.routes import choose_route, family_of, find_merges
from dendria._measures.encoder import Encoder
from dendria._space.neighbours.kdtree import leaves_per_search
from dendria._tree.linkages import LINKAGES

from . import datasets

TARGET = 1.3
FITTED = {"rows": (700, 2000, 6000, 18000), "columns": (3, 7, 14, 32, 96, 384)}
CHECKED = {"rows": (1200, 4000, 12000, 24000), "columns": (5, 10, 22, 56, 200)}
JOBS = ("single", "ward", "centroid", "average")
SCREENS = (Route.SCREENED, Route.RECIPROCAL_NN, Route.LISTS_FIRST)
HOPELESS = 3  # times the best; such a route is left out of the next size, unless it is catching up


class Case(NamedTuple):
    name: str
    family: str
    terms: Terms
    n_rows: int
    seconds: dict[Route, float]
    chosen: Route
    choosing: float

    @property
    def loss(self):
        return (self.choosing + self.seconds[self.chosen]) / min(self.seconds.values())


def seconds_of(call, *arguments):
    """The median of up to five runs. Each has its own copy of the Space, which it may overwrite."""
    runs, (space, *others) = [], arguments
    while len(runs) < 5 and sum(runs) < 0.06:
        copy, started = space.take(np.arange(len(space))), time.perf_counter()
        call(copy, *others)
        runs.append(time.perf_counter() - started)
    return statistics.median(runs)


def cases_of(name, make, linkage, sizes):
    rule, lags, left_out = LINKAGES[linkage].rule, {}, set()
    for n_rows in sizes:
        space = sorted_source(space_of(make(n_rows), Encoder())).space
        family, chosen = family_of(space, rule), choose_route(space, rule)
        seconds = {
            route: seconds_of(find_merges, space, rule, np.ones(n_rows), route)
            for route in MODELS[family]
            if route == chosen or route not in left_out
        }
        for route, taken in seconds.items():
            lag = taken / min(seconds.values())
            if lag > max(HOPELESS, lags.get(route, np.inf) / 1.3):
                left_out.add(route)
            lags[route] = lag
        terms = Terms.of(space, leaves_per_search(space.rows))
        choosing = seconds_of(choose_route, space, rule)
        yield Case(f"{linkage}/{name}/{n_rows}", family, terms, n_rows, seconds, chosen, choosing)


def all_cases(grid, embeddings):
    makers = {"uniform": datasets.uniform, "blobs": datasets.blobs}
    if grid is CHECKED:
        makers["heavy-tailed"] = datasets.heavy_tailed
    if embeddings is not None:
        axes = np.linalg.svd(embeddings[:2000] - embeddings[:2000].mean(axis=0), False)[2]
        makers["embeddings"] = lambda n_rows, columns: embeddings[:n_rows] @ axes[:columns].T
    for linkage in JOBS:  # compiles
        list(cases_of("", lambda n_rows: datasets.uniform(n_rows, 200), linkage, [5400]))
        list(cases_of("", lambda n_rows: datasets.blobs(n_rows, 5), linkage, [700]))
    for (name, make), columns, linkage in itertools.product(makers.items(), grid["columns"], JOBS):

        def rows(n_rows, make=make, columns=columns):
            return make(n_rows, columns)

        yield from cases_of(f"{name}x{columns}", rows, linkage, grid["rows"])


def fitted(cases, family, route):
    """Least squares on the logarithms. A case counts the less, the farther the route lags."""
    is_tree, lines, weights = route == list(MODELS[family])[-1], [], []
    for case in cases:
        if case.family == family and route in case.seconds:
            terms = case.terms if is_tree else case.terms._replace(searched_cells=0)
            if route not in SCREENS:
                terms = terms._replace(cells_without_bytes=0)
            lines.append(np.array(terms) / (case.seconds[route] * 1e9 / case.n_rows))
            weights.append((min(case.seconds.values()) / case.seconds[route]) ** 0.5)
    lines, weights = np.array(lines), np.array(weights)
    units = lines.max(axis=0) + 1e-300
    start = nnls(lines / units * weights[:, None], weights)[0] + 1e-9
    found = least_squares(lambda x: np.log(lines / units @ x) * weights, start, bounds=(0, np.inf))
    return np.where((found.x > 0.01) & lines.any(axis=0), found.x / units, 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--embeddings", help="real rows, whose principal axes are then used too")
    parser.add_argument("--fit", action="store_true")
    given = parser.parse_args()
    embeddings = np.load(given.embeddings, mmap_mode="r") if given.embeddings else None
    with dn.resources(progress=False):
        cases = list(all_cases(FITTED if given.fit else CHECKED, embeddings))
    for case in sorted(cases, key=lambda case: case.loss):
        if case.loss > TARGET:
            times = ", ".join(f"{at.name} {taken:.3g} s" for at, taken in case.seconds.items())
            print(f"{case.loss:.2f}  {case.name} took {case.chosen.name}: {times}")
    losses = np.array([case.loss for case in cases])
    print(f"{len(cases)} jobs. Loss: median {np.median(losses):.2f}, worst {losses.max():.2f};")
    print(f"{np.count_nonzero(losses > TARGET)} are above {TARGET}.")
    for family, routes in MODELS.items() if given.fit else ():
        print(f'"{family}": {{')
        for route in routes:
            weights = [float(f"{weight:.2g}") for weight in fitted(cases, family, route)]
            print(f"    {route}: Terms({', '.join(f'{weight:g}' for weight in weights)}),")
        print("},")


if __name__ == "__main__":
    main()
