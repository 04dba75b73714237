"""Figures written straight to a file, with no window."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from dendria._analysis.result import Analysis
from dendria._errors import InputError
from dendria._runtime.files import write_whole
from dendria._types import FilePath
from dendria.plot import _canvas as canvas
from dendria.plot._dendrogram import MOST_NAMED, dendrogram
from dendria.plot._scores import scree

_FORMATS = ("png", "svg", "pdf")
_DPI = 150


@contextmanager
def figure_in_file(path: FilePath, width: float, height: float) -> Iterator[Figure]:
    """An empty figure, which is written whole or not at all once the block has drawn on it."""
    ending = Path(path).suffix.lower().removeprefix(".")
    if ending not in _FORMATS:
        raise InputError(
            "plot_bad_ending",
            "Cannot draw to {path!r}. End the name in .png, .svg or .pdf.",
            path=os.fspath(path),
        )
    figure = Figure((width, height), layout="constrained")
    yield figure
    with write_whole(path) as stream:
        figure.savefig(stream, format=ending, dpi=_DPI)


def save_dendrogram(analysis: Analysis, path: FilePath, *, support: Any = None) -> None:
    """Write the `dendrogram` of an analysis on its side, as `save_overview` writes the overview.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import dendria as dn
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "figure.pdf")
    ...     dn.plot.save_dendrogram(dn.analyze([0, 1, 2, 50, 51, 52]), path)
    ...     path.read_bytes()[:4]
    b'%PDF'
    """
    canvas.require_type("analysis", analysis, Analysis, "dn.analyze")
    tree, height = analysis.tree, analysis.choices.get("height")
    length = 1 + 1.2 * canvas.NAME_INCHES * len(tree) if len(tree) <= MOST_NAMED else 10
    with figure_in_file(path, 7, max(length, 3.5)) as figure:
        options: dict[str, Any] = {"height": height, "support": support, "ax": figure.subplots()}
        dendrogram(tree, analysis.clusters, orientation="horizontal", **options)


def save_scree(analysis: Analysis, path: FilePath) -> None:
    """Write the `scree` plot of an analysis, as `save_overview` writes the overview.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import dendria as dn
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "figure.pdf")
    ...     dn.plot.save_scree(dn.analyze([0, 1, 2, 50, 51, 52]), path)
    ...     path.read_bytes()[:4]
    b'%PDF'
    """
    canvas.require_type("analysis", analysis, Analysis, "dn.analyze")
    with figure_in_file(path, 6, 3.8) as figure:
        scree(analysis.tree, k=max(analysis.clusters.k, 1), ax=figure.subplots())
