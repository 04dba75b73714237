"""SciPy's own functions, which are imported only once one of them is wanted."""

import importlib
from types import ModuleType
from typing import Any

from dendria._messages import message

_SCIPY_MODULES = ("scipy.cluster.hierarchy", "scipy.spatial.distance")


def scipy_modules() -> list[ModuleType]:
    """The two modules; none if SciPy is not installed."""
    try:
        return [importlib.import_module(name) for name in _SCIPY_MODULES]
    except ImportError:
        return []


def scipys_own(name: str) -> Any:
    """What SciPy has under a public name."""
    modules = scipy_modules()
    for module in modules:
        if name in (*module.__all__, "ClusterWarning") and hasattr(module, name):
            return getattr(module, name)
    if modules:
        raise AttributeError(
            message("scipy_unknown_name", "Neither dendria nor SciPy has {name!r} here.", name=name)
        )
    raise ImportError(
        message(
            "scipy_needed",
            "{name} would be SciPy's own. Run: pip install 'dendria[scipy]'",
            name=name,
        )
    )
