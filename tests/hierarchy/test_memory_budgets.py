"""However little memory the row cache has, the tree is the same to the last bit."""

import tracemalloc

import judges
import numpy as np
import pytest
from judges import samples
from numpy.testing import assert_array_equal
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist, squareform

import dendria as dn
from dendria._hierarchy import routes
from dendria._hierarchy.matrix_cache import replay, row_manager, row_slots

LINKAGES = ["average", "weighted", "complete", "ward", "median", dn.Flexible(-0.25, by_size=True)]
SHAPES = {
    "scattered": samples.scattered(200, 9),
    "tied": samples.tied(200, 9, levels=3),
    "widening gaps": -(1.01 ** np.arange(150)).cumsum()[:, None],
}


@pytest.fixture(autouse=True)
def _row_cache(monkeypatch):
    monkeypatch.setattr(routes, "choose_route", lambda *_: routes.Route.ROW_CACHE)


@pytest.fixture
def dropped_unions(monkeypatch):
    sizes, drop = [], row_manager.drop_rows

    def spy(cache, clusters):
        sizes.extend(size for size in cache.history.membership.sizes[clusters] if size > 1)
        drop(cache, clusters)

    monkeypatch.setattr(row_manager, "drop_rows", spy)
    return sizes


def within(matrix_rows, data, **options):
    with dn.resources(memory=8 * (len(data) + 40) * matrix_rows):
        return dn.agnes(data, **options).linkage_matrix


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("linkage", LINKAGES)
def test_any_budget_gives_the_same_tree(linkage, shape):
    rows = SHAPES[shape]
    ordinary = dn.agnes(rows, linkage=linkage).linkage_matrix
    judges.check_merges(ordinary, judges.square(rows), linkage)
    for matrix_rows in (4, 40, 150):
        assert_array_equal(within(matrix_rows, rows, linkage=linkage), ordinary)


@pytest.mark.parametrize("linkage", ["average", "ward"])
def test_weighted_rows_on_several_threads(dropped_unions, linkage):
    rows, weights = samples.scattered(1500, 30), np.random.default_rng(0).uniform(0.1, 9, 1500)
    ordinary = dn.agnes(rows, linkage=linkage, row_weights=weights).linkage_matrix
    assert not dropped_unions
    with dn.resources(threads=3):
        assert_array_equal(within(100, rows, linkage=linkage, row_weights=weights), ordinary)
    assert dropped_unions


@pytest.mark.parametrize(
    ("data", "metric"),
    [
        (samples.suited_to("yes/no", 200, 40), "jaccard"),
        (samples.with_missing_cells(samples.scattered(200, 6)), "gower"),
        (samples.scattered(60), lambda x, y: abs(x - y).sum()),
        (dn.distances(samples.tied(200, 6)), "euclidean"),
    ],
    ids=["bits", "mixed", "function", "stored"],
)
def test_other_measures(dropped_unions, data, metric):
    ordinary = dn.agnes(data, metric=metric).linkage_matrix
    assert_array_equal(within(6, data, metric=metric), ordinary)
    assert dropped_unions


def test_unions_larger_than_a_block_are_replayed_in_several_calls(dropped_unions, monkeypatch):
    monkeypatch.setattr(row_manager, "_WORK_PER_TASK", 10**4)
    monkeypatch.setattr(replay, "TILE_COLUMNS", 8)
    rows = samples.scattered(300, 2)
    assert_array_equal(within(4, rows), dn.agnes(rows).linkage_matrix)
    assert max(dropped_unions) > 8


@pytest.mark.parametrize("in_batches", [False, True])
def test_half_a_matrix_never_drops_a_union(dropped_unions, monkeypatch, in_batches):
    rows = -(1.01 ** np.arange(900)).cumsum()[:, None]
    ordinary = dn.agnes(rows).linkage_matrix
    monkeypatch.setattr(row_slots, "batches_pay", lambda _: in_batches)
    monkeypatch.setattr(row_slots, "_SMALL_MATRIX", 0)
    monkeypatch.setattr(row_slots, "_SMALL_MATRIX_IN_BATCHES", 0)
    assert_array_equal(dn.agnes(rows).linkage_matrix, ordinary)
    assert not dropped_unions


def test_the_budget_covers_all_that_is_allocated():
    rows, budget = samples.scattered(4000, 8), 6_000_000
    within(4, rows[:100])  # compiling allocates too
    tracemalloc.start()
    try:
        with dn.resources(memory=budget):
            dn.agnes(rows)
        assert budget / 2 < tracemalloc.get_traced_memory()[1] <= budget
    finally:
        tracemalloc.stop()


def test_too_little_is_refused():
    with dn.resources(memory=10_000), pytest.raises(dn.ResourceError, match="single"):
        dn.agnes(samples.scattered(500))


@pytest.mark.parametrize("linkage", ["average", "ward", "median"])
def test_wide_rows_borrow_values_from_other_matrix_rows(monkeypatch, linkage):
    n_lenders, finish = [], row_manager.finish_rows

    def spy(cache, clusters, lenders):
        n_lenders.append(lenders.shape[1])
        finish(cache, clusters, lenders)

    monkeypatch.setattr(row_manager, "finish_rows", spy)
    rows = np.random.default_rng(0).random((500, 220))
    ordinary = dn.agnes(rows, linkage=linkage).linkage_matrix
    assert max(n_lenders) > 0
    judges.check_merges(ordinary, squareform(pdist(rows)), linkage)
    for matrix_rows in (60, 1100):
        assert_array_equal(within(matrix_rows, rows, linkage=linkage), ordinary)


@pytest.mark.parametrize("metric", ["manhattan", "canberra", "cosine"])
def test_sparse_rows_have_one_distance_both_ways(metric):
    rng = np.random.default_rng(0)
    cells = rng.random((100, 60)) * (rng.random((100, 60)) < 0.3)
    near = cells + 1e-3 * rng.random(cells.shape) * (rng.random(cells.shape) < 0.1)
    rows = csr_array(np.vstack([cells, near]))
    square = dn.cross_distances(rows, rows, metric=metric).values
    assert_array_equal(square, square.T)
    with dn.resources(memory=50_000):
        frugal = dn.agnes(rows, metric=metric).linkage_matrix
    assert_array_equal(frugal, dn.agnes(rows, metric=metric).linkage_matrix)
