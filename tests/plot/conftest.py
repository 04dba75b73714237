import matplotlib.pyplot as plt
import pytest

import dendria as dn


@pytest.fixture(autouse=True)
def _close_figures():
    plt.close("all")
    yield
    plt.close("all")


@pytest.fixture
def line():
    """Five named points on a line. Single linkage draws them as e, a, c, b, d."""
    return dn.Table([0, 10, 1, 12, 30], ids=list("abcde"))


@pytest.fixture
def tree(line):
    return dn.agnes(line, linkage="single")


@pytest.fixture
def texts():
    def texts(artists):
        return [artist.get_text() for artist in artists]

    return texts
