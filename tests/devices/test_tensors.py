"""PyTorch tensors as data."""

import logging

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_array_equal

import dendria as dn
from dendria._space.neighbours import dispatch
from dendria.compat import scipy, sklearn

ROWS = np.random.default_rng(0).integers(0, 9, (18, 4)) + 20 * (np.arange(18) % 2)[:, None]
WIDE = np.random.default_rng(0).normal(size=(400, 64)).astype(np.float32)


def tree():
    return dn.agnes(ROWS)


USES = {
    "Table": lambda x: dn.Table(x).values,
    "agnes": lambda x: dn.agnes(x).linkage_matrix,
    "diana": lambda x: dn.diana(x).linkage_matrix,
    "analyze": lambda x: dn.analyze(x).clusters.labels,
    "assign": lambda x: dn.analyze(ROWS).assign(x),
    "distances": lambda x: dn.distances(x).condensed,
    "cross_distances": lambda x: dn.cross_distances(x[:3], x).values,
    "similarities": lambda x: dn.similarities(x, metric="cosine").values,
    "standardize": dn.standardize,
    "project": lambda x: dn.project(x).points,
    "evaluate": lambda x: dn.evaluate(x, x[:, 0] > 10).silhouette,
    "choose_k": lambda x: dn.choose_k(tree(), x).silhouette,
    "stability": lambda x: dn.stability(tree(), x, k=2, seed=0, resamples=2).support,
    "cophenetic_correlation": lambda x: dn.cophenetic_correlation(tree(), x),
    "order_leaves": lambda x: dn.order_leaves(tree(), x).order,
    "explain": lambda x: str(dn.explain(x[:4])),
    "row_weights": lambda x: dn.agnes(x, row_weights=x[:, 0] + 1).linkage_matrix,
    "list of rows": lambda x: dn.distances(list(x)).condensed,
    "from_condensed": lambda x: dn.Distances.from_condensed(x[:6, 0]).condensed,
    "from_square": lambda x: dn.Distances.from_square(abs(x[:, :1] - x[:, 0])).condensed,
    "heatmap": lambda x: dn.plot.heatmap(x, ax=Figure().subplots()).images[0].get_array(),
    "pdist": scipy.pdist,
    "cdist": lambda x: scipy.cdist(x, x),
    "linkage": scipy.linkage,
    "fit": lambda x: sklearn.AgglomerativeClustering().fit(x).predict(x),
}


@pytest.fixture
def searched_on(monkeypatch):
    """The device of each search for neighbours. Tensors on the CPU count as lying on a card."""
    devices, screen_for = [], dispatch._screen_for

    def spy(rounded, device, in_float32):
        devices.append(device and device.name)
        return screen_for(rounded, device, in_float32)

    monkeypatch.setattr(dispatch, "_screen_for", spy)
    monkeypatch.setattr("dendria._runtime.devices._CARDS", ("cuda", "mps", "cpu"))
    return devices


@pytest.mark.parametrize("use", USES)
def test_every_function_takes_a_tensor(torch, device, use):
    tensor = torch.tensor(ROWS, dtype=torch.bfloat16, device=device, requires_grad=True)
    assert_array_equal(USES[use](tensor), USES[use](ROWS.astype(np.float32)))
    assert tensor.tolist() == ROWS.tolist()
    assert tensor.requires_grad


def test_clusters_are_written_beside_a_tensor(torch, device, tmp_path):
    dn.write_clusters(dn.analyze(ROWS), tmp_path / "out.csv", torch.tensor(ROWS, device=device))
    assert len((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()) == 1 + len(ROWS)


@pytest.mark.parametrize(
    "dtype", ["float64", "float32", "float16", "bfloat16", "int64", "int16", "uint8", "bool"]
)
def test_every_real_type(torch, device, dtype):
    if (device.type, dtype) == ("mps", "float64"):
        pytest.skip("Apple's cards have no float64")
    cells = ROWS % 2 == 0 if dtype == "bool" else ROWS
    tensor = torch.tensor(cells, dtype=getattr(torch, dtype), device=device).T.contiguous().T
    assert dn.Table(tensor).values.dtype == ("float32" if dtype == "bfloat16" else dtype)
    assert_array_equal(dn.agnes(tensor).linkage_matrix, dn.agnes(cells).linkage_matrix)
    assert tensor.tolist() == cells.tolist()


def test_a_tensor_on_the_cpu_is_not_copied_or_frozen(torch):
    tensor = torch.tensor(WIDE)
    assert np.shares_memory(dn.Table(tensor).values, tensor.numpy())
    analysis = dn.analyze(tensor, k=2)
    tensor.zero_()
    assert_array_equal(analysis.data.values, WIDE)


def test_sparse_tensors_and_packed_bits(torch):
    assert_array_equal(dn.Table(torch.tensor(ROWS).to_sparse()).values, ROWS)
    assert_array_equal(dn.PackedBits(torch.tensor(ROWS, dtype=torch.uint8)).packed, ROWS)


def test_tensors_that_are_no_table(torch):
    with pytest.raises(dn.InputError, match="Complex numbers"):
        dn.agnes(torch.ones(3, 2, dtype=torch.complex64))
    with pytest.raises(dn.InputError, match="3 dimensions"):
        dn.agnes(torch.ones(3, 2, 2))
    with pytest.raises(dn.InputError, match="meta tensor"):
        dn.agnes(torch.ones(3, 2, device="meta"))


@pytest.mark.parametrize(
    "job", [lambda x: dn.agnes(x, linkage="ward"), lambda x: dn.analyze(x, k=2).tree]
)
def test_the_card_of_a_tensor_is_used_unless_a_device_is_named(
    torch, device, searched_on, caplog, job
):
    tensor = torch.tensor(WIDE, device=device)
    found = job(tensor)
    assert set(searched_on) == {str(tensor.device)}
    searched_on.clear()
    with dn.resources(device="cpu"), dn.resources(threads=1):
        assert_array_equal(job(tensor).linkage_matrix, found.linkage_matrix)
    job(WIDE)
    assert not any(searched_on)
    dn.agnes(tensor[:9], linkage="complete")
    assert "ran on the CPU" not in caplog.text


def test_a_tensor_on_the_cpu_is_just_an_array(torch, monkeypatch):
    monkeypatch.setattr("dendria._runtime.resources._using", None)
    dn.agnes(torch.tensor(WIDE), linkage="ward")


@pytest.mark.parametrize("use", ["distances", "cross_distances", "similarities"])
def test_distances_say_once_that_they_ran_on_the_cpu(device, caplog, use):
    with caplog.at_level(logging.WARNING, "dendria"), dn.resources(device=device):
        USES[use](ROWS)
        USES[use](ROWS)
    (said,) = caplog.messages
    assert "ran on the CPU" in said


@pytest.mark.parametrize("rows", [WIDE, WIDE[:, :20].round()])
def test_an_analysis_whose_tree_used_the_device_says_nothing(device, caplog, rows):
    with caplog.at_level(logging.WARNING, "dendria"), dn.resources(device=device):
        analysis = dn.analyze(rows)
        repr(analysis), analysis.assign(rows[:5])
    assert caplog.messages == []
