"""The API page lists exactly the public names, with arguments that they really take."""

import inspect
import pkgutil
import re
from pathlib import Path

import pytest

import dendria as dn

PAGE = (Path(__file__).parents[2] / "docs" / "api.md").read_text("utf-8")
ENTRIES = dict(re.findall(r"^\| `([\w.]+)(?:\((.*?)\))?` \|", PAGE, re.MULTILINE))


def public_names(package):
    """The names that a package and its public modules export, as seen from dendria."""
    prefix = f"{package.__name__}.".removeprefix("dendria.")
    for name in getattr(package, "__all__", ()):
        value = getattr(package, name)
        is_scipys = getattr(value, "__module__", "").startswith("scipy.")
        if not inspect.ismodule(value) and not is_scipys:
            yield prefix + name
    for module in pkgutil.iter_modules(getattr(package, "__path__", [])):
        if not module.name.startswith("_"):
            yield from public_names(pkgutil.resolve_name(f"{package.__name__}.{module.name}"))


def test_the_names_are_the_public_ones():
    assert set(ENTRIES) == set(public_names(dn))


@pytest.mark.parametrize("name", [name for name, arguments in ENTRIES.items() if arguments])
def test_the_arguments_are_real(name):
    real = inspect.signature(pkgutil.resolve_name(f"dendria.{name}")).parameters
    written = ENTRIES[name].replace("MEASURE", "metric, scale, missing").split(", ")
    listed = [argument.partition("=") for argument in written if argument not in ("*", "...")]
    shown = len(listed) if "..." in written else len(real)
    assert [argument for argument, _, _ in listed] == list(real)[:shown]
    for argument, _, default in listed:
        assert default.replace('"', "'") in ("", repr(real[argument].default))
