import io

import pytest

from dendria._table import read_table


@pytest.fixture
def read():
    """Read a table from its text."""
    return lambda text, **options: read_table(io.BytesIO(text.encode()), **options)


@pytest.fixture
def read_column(read):
    """Read cells as the one measured column of a file."""

    def read_cells(cells, separator=",", **options):
        rows = [f'r{number}{separator}"{cell}"' for number, cell in enumerate(cells)]
        return read("\n".join([f"id{separator}x", *rows]), separator=separator, **options)

    return read_cells
