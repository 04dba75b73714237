"""The settings of an analysis, and why each has its value."""

import dataclasses
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from dendria._display import Block, Grid, html_of


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Choices(Mapping[str, Any]):
    """What `analyze` used: a mapping from each setting that applies to its value.

    Attributes
    ----------
    reasons : mapping
        For each setting, why it has this value.
    advice : tuple of str
        What in the data may call for another choice.

    Examples
    --------
    >>> import dendria as dn
    >>> choices = dn.analyze([[0, 5], [1, 9], [9, 5], [10, 9]], k=2).choices
    >>> choices["scale"], choices.reasons["scale"]
    ('range', "so that no column's unit decides")
    >>> print(choices.call)
    dn.agnes(data, linkage='ward', metric='euclidean', scale='range').cut(k=2)
    """

    settings: dict[str, Any]
    reasons: dict[str, str]
    advice: tuple[str, ...] = ()

    @property
    def call(self) -> str:
        """The explicit call that gives the same clusters, after ``import dendria as dn``."""
        defaults = {"scale": None, "missing": "raise", "min_size": 1}

        def arguments(*names: str) -> list[str]:
            given = {name: self[name] for name in names if name in self}
            return [f"{n}={_source(v)}" for n, v in given.items() if v != defaults.get(n, ...)]

        build = ["data", *arguments("linkage", "split", "metric", "scale", "missing", "max_height")]
        cut = arguments("k", "height", "min_size")
        return f"dn.{self['method']}({', '.join(build)}).cut({', '.join(cut)})"

    def __getitem__(self, name: str) -> Any:
        return self.settings[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.settings)

    def __len__(self) -> int:
        return len(self.settings)

    def _blocks(self) -> list[Block]:
        rows = [(name, shown(self[name]), self.reasons[name]) for name in self]
        return [Grid(("setting", "value", "why"), rows), *self.advice]

    def _repr_html_(self) -> str:
        return html_of(self._blocks())

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {shown(self[name])} ({self.reasons[name]})" for name in self)


def shown(value: Any) -> str:
    """A setting for people to read."""
    return "none" if value is None else value if isinstance(value, str) else _source(value)


def _source(value: Any) -> str:
    if dataclasses.is_dataclass(value):
        given = {name: part for name, part in vars(value).items() if part is not None}
        parts = (f"{name}={_source(part)}" for name, part in given.items())
        return f"dn.{type(value).__name__}({', '.join(parts)})"
    if callable(value):
        return str(getattr(value, "__name__", "function"))
    if isinstance(value, float) and math.isinf(value):
        return "float('inf')"
    return repr(np.asarray(value).tolist() if hasattr(value, "__array__") else value)
