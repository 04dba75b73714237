"""What is said of a device that is unknown or not there."""

import sys

import pytest
from typer.testing import CliRunner

import dendria as dn
from dendria._cli import app


def refusals(name):
    """The error in Python, and that of the command."""
    with pytest.raises(dn.InputError) as caught, dn.resources(device=name):
        pass
    result = CliRunner().invoke(app, ["cluster", "-", "--device", name], "x\n0\n1\n9\n")
    assert result.exit_code == 2, result.output
    return str(caught.value), " ".join(result.stderr.split())


def test_without_pytorch(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    python, shell = refusals("cuda")
    assert python == "device='cuda' needs PyTorch. Install it: pip install torch"
    assert "--device cuda needs PyTorch. Install it: pip install torch" in shell
    assert len(dn.agnes([0, 1, 9])) == 3


@pytest.mark.parametrize(
    ("name", "is_built", "lack"),
    [
        ("cuda", False, "a CUDA build of PyTorch"),
        ("cuda:1", True, "an NVIDIA card that PyTorch does not find; it finds 1"),
        ("mps", False, "a Mac with Apple silicon"),
    ],
)
def test_without_the_card(torch, monkeypatch, name, is_built, lack):
    monkeypatch.setattr(torch.backends.cuda, "is_built", lambda: is_built)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
    python, shell = refusals(name)
    assert f"device='{name}' needs {lack}" in python
    assert f"--device {name} needs {lack}" in shell


@pytest.mark.parametrize("name", ["gpu", "cuda:first"])
def test_an_unknown_device(torch, name):
    python, shell = refusals(name)
    assert python.startswith("device must be 'cpu', 'cuda'")
    assert f"--device must be cpu, cuda, cuda:1 and so on, or mps, not '{name}'." in shell


def test_pytorch_is_not_imported_unless_asked_for(run_python):
    program = """
        import sys
        import dendria as dn

        rows = [[0, 1], [1, 1], [8, 9], [9, 9]]
        repr(dn.analyze(rows)), dn.distances(rows)
        with dn.resources(device="cpu"):
            dn.agnes(rows, linkage="ward")
        print("torch" in sys.modules)
    """
    assert run_python(program) == ["False"]
