import importlib
import os

import pytest


@pytest.fixture(scope="session")
def torch():
    """PyTorch is large, so only CI insists on it."""
    return (
        importlib.import_module("torch") if os.environ.get("CI") else pytest.importorskip("torch")
    )


@pytest.fixture
def device(torch, large_from_256_rows):
    """PyTorch's CPU device, or the card that DENDRIA_TEST_DEVICE names."""
    return torch.device(os.environ.get("DENDRIA_TEST_DEVICE", "cpu"))
