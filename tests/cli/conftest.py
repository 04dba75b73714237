import pytest
from typer.testing import CliRunner

from dendria._cli import app


@pytest.fixture
def dendria():
    """Run the command, and check its exit status."""

    def run(*arguments, status=0, stdin=None):
        result = CliRunner().invoke(app, [*map(str, arguments)], stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run
