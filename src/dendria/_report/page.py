"""Putting the page together from its templates, styles, scripts and data."""

import functools
import importlib.metadata
import importlib.resources

import jinja2
from markupsafe import Markup

from dendria._analysis.choices import shown
from dendria._analysis.result import Analysis
from dendria._distances.spaces import placed_rows
from dendria._projection.api import flat_projection
from dendria._report import columns, wording
from dendria._report.cuts import cuts_of
from dendria._report.method import method_paragraph
from dendria._report.payload import payload_of
from dendria._runtime.files import write_whole
from dendria._runtime.progress import job
from dendria._text.display import counted
from dendria._text.palette import cluster_colour
from dendria._types import FilePath


@job("Writing the report")
def write_report(analysis: Analysis, path: FilePath, title: str | None) -> None:
    """Do as `Analysis.report`."""
    with write_whole(path) as file:  # opened first, so that a wrong path costs no waiting
        page = _render(analysis, title or "Cluster analysis")
        file.write(page.encode("utf-8", "replace"))


def _render(analysis: Analysis, title: str) -> str:
    space = analysis._whole_space("The report")
    cuts = cuts_of(analysis, space)
    # PCA overwrites the Space's rows, so it comes last.
    placed = placed_rows(analysis.tree.recipe.set_aside, len(space))
    projection = flat_projection(space, placed)
    template = _environment().get_template("page.html.jinja")
    return template.render(
        title=title,
        notes=analysis.notes,
        analysis=analysis,
        n_rows=len(analysis.tree),
        is_numbered=isinstance(analysis.tree.ids, range),
        n_columns=columns.column_count(analysis.data),
        cuts=cuts,
        projection=projection,
        source=columns.describe_source(analysis.data, analysis.tree.recipe.unmeasured),
        columns=columns.describe_columns(analysis.data),
        payload=payload_of(analysis, cuts, projection.points, placed),
        version=importlib.metadata.version("dendria"),
    )


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("dendria._report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        inline=_inline,
        headline=wording.headline,
        verdict=wording.verdict,
        method_paragraph=method_paragraph,
    )
    environment.filters.update(
        colour=cluster_colour,
        column_name=wording.column_name,
        counted=counted,
        figure=wording.figure,
        percent=wording.percent,
        setting=shown,
    )
    return environment


def _inline(name: str) -> Markup:
    """One of the package's own styles or scripts, as it is."""
    return Markup(importlib.resources.files("dendria._report").joinpath(name).read_text("utf-8"))
