"""An analysis tries whether ties decided its cut, and says how many rows they move."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.optimize import linear_sum_assignment

import dendria as dn
from dendria._analysis import ties
from dendria._analysis.result import tried_cut_at
from dendria._hierarchy.building import sorted_source
from dendria._quality.matching import count_moved
from dendria._quality.points import space_of_points


def answers(seed, n_rows=300):
    return np.random.default_rng(seed).integers(1, 6, (n_rows, 6))


@pytest.fixture
def builds(monkeypatch):
    """A list that gets an entry for each tree that is built again."""
    built, build = [], ties.build
    monkeypatch.setattr(ties, "build", lambda *given: built.append(None) or build(*given))
    return built


@pytest.mark.parametrize("k", [1, 3, 12, 60])
def test_clusters_are_paired_in_the_best_way(k):
    random = np.random.default_rng(k)
    for _ in range(100):
        labels, others = random.integers(-1, k, (2, 80))
        counts = np.zeros((k + 1, k + 1), int)
        np.add.at(counts, (labels + 1, others + 1), 1)
        kept = counts[1:, 1:][linear_sum_assignment(counts[1:, 1:], maximize=True)].sum()
        assert count_moved(labels, others) == 80 - kept - counts[0, 0]


def test_the_middle_of_three_rows_can_go_either_way(tmp_path):
    (tmp_path / "rows.csv").write_text("name,x\na,0\nb,1\nc,2\n")
    analysis = dn.analyze(tmp_path / "rows.csv", k=2)
    assert not analysis.clusters.unique
    assert analysis.moved_by_ties == 1
    analysis.report(tmp_path / "page.html")
    for text in (
        repr(analysis),
        analysis._repr_html_(),
        (tmp_path / "page.html").read_text("utf-8"),
    ):
        assert "Another choice among tied pairs moves 1 of 3 rows to another cluster." in text


@pytest.mark.parametrize("n_rows", [12, 40, 300])
@pytest.mark.parametrize(
    "options", [{"k": 3}, {"k": 4, "linkage": "average", "metric": "manhattan"}]
)
def test_reversed_columns_give_the_same_clusters_or_an_alarm(n_rows, options):
    for seed in range(25):
        rows = answers(seed, n_rows)
        one, other = (dn.analyze(cells, **options) for cells in (rows, rows[:, ::-1]))
        if count_moved(one.clusters.labels, other.clusters.labels):
            assert not one.clusters.unique, seed
            assert one.moved_by_ties > 0, seed


@pytest.mark.parametrize(
    "options", [{}, {"k": 3, "linkage": "complete"}, {"k": 3, "method": "diana"}]
)
def test_well_parted_whole_numbers_raise_no_alarm(options):
    for seed in range(5):
        rows = answers(seed) + 8 * (np.arange(300) % 3)[:, None]
        analysis = dn.analyze(rows, **options)
        assert (analysis.clusters.k, analysis.clusters.unique, analysis.moved_by_ties) == (
            3,
            True,
            0,
        )
        assert "tie" not in repr(analysis)


def test_a_cut_that_the_tree_doubts_can_be_cleared():
    analysis = dn.analyze(Path(__file__).parents[1] / "data/reference/data/iris.csv")
    assert not analysis.tree.cut(3, min_size=analysis.choices["min_size"]).unique
    assert (analysis.clusters.unique, analysis.moved_by_ties) == (True, 0)


def test_a_cut_between_equal_heights_is_never_unique():
    analysis = dn.analyze([0, 0, 0, 9], k=3)
    assert not analysis.clusters.unique
    assert "A tie may have decided this cut" in repr(analysis)


def test_the_order_of_the_rows_does_not_matter():
    rows = answers(0)
    assert dn.analyze(rows, k=4).moved_by_ties == dn.analyze(rows[::-1], k=4).moved_by_ties > 0


def test_equal_rows_stay_together():
    source = sorted_source(space_of_points(answers(0)[:, :2].astype(float)))
    for places, _ in zip(ties._other_orders(source), range(5), strict=False):
        rows = source.space.rows[places]
        assert sorted(places) == list(range(300))
        assert (rows[1:] == rows[:-1]).all(axis=1).tolist() == source.repeats[places][1:].tolist()


def test_trees_are_built_again_late_and_once(builds, tmp_path):
    analysis = dn.analyze(answers(0))
    analysis.assign(answers(1)), analysis.profile(), analysis.quality
    assert not builds
    assert analysis.moved_by_ties > 0
    assert len(builds) == 12
    analysis.report(tmp_path / "page.html")
    analysis.save(tmp_path / "saved")
    loaded = dn.load(tmp_path / "saved")
    assert (loaded.moved_by_ties, loaded.clusters.unique) == (analysis.moved_by_ties, False)
    assert len(builds) == 12
    n_moved = tried_cut_at(analysis, 7, analysis.choices["min_size"]).n_moved
    assert (
        n_moved == dn.analyze(answers(0), k=7, min_size=analysis.choices["min_size"]).moved_by_ties
    )


def test_a_tree_without_ties_is_not_built_again(builds, tmp_path):
    analysis = dn.analyze(np.random.default_rng(0).normal(size=(300, 4)))
    analysis.report(tmp_path / "page.html")
    assert analysis.clusters.unique
    assert not builds


def test_a_large_table_gets_one_try(builds):
    assert dn.analyze(answers(0, 12_000), k=5, metric="euclidean").moved_by_ties > 0
    assert len(builds) == 1


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (dn.distances(answers(0)), {"k": 5}),
        (sparse.csr_array(answers(0) // 4 + np.eye(1, 6)), {"k": 9, "metric": "manhattan"}),
        (dn.PackedBits(np.packbits(answers(0) > 2, axis=1), 6), {"k": 5}),
        (np.vstack([np.full(6, np.nan), answers(0)]), {"k": 5}),
        (answers(0), {"height": 0.6, "whole_tree": False}),
        (answers(0), {"k": 5, "linkage": "genie"}),
        (answers(1), {"k": 20, "method": "diana"}),
    ],
)
def test_every_form_of_data_and_of_cut_is_tried(data, options):
    analysis = dn.analyze(data, **options)
    assert not analysis.clusters.unique
    assert 0 < analysis.moved_by_ties < 300


def test_a_cut_that_cannot_be_tried_stays_in_doubt(tmp_path):
    analysis = dn.analyze([0, 1, 2], k=2, metric=lambda x, y: abs(x - y).sum())
    analysis.save(tmp_path / "saved")
    assert dn.load(tmp_path / "saved").moved_by_ties == 1
    with zipfile.ZipFile(tmp_path / "saved") as old, zipfile.ZipFile(tmp_path / "bare", "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name.endswith(".json"):
                manifest = json.loads(content)
                del manifest["analysis"]["ties"]
                content = json.dumps(manifest)
            new.writestr(name, content)
    loaded = dn.load(tmp_path / "bare")
    assert (loaded.clusters.unique, loaded.moved_by_ties) == (False, 0)
