"""Putting the page together from its templates, styles, scripts and data."""

import functools
import hashlib
import importlib.metadata
import importlib.resources
import json
from collections.abc import Hashable, Iterable

import jinja2
from markupsafe import Markup

from dendria._analysis.choices import setting_title, shown
from dendria._analysis.result import Analysis, whole_space
from dendria._distances.datasets import dataset_of
from dendria._distances.spaces import placed_rows
from dendria._export.api import checked_destination
from dendria._messages import Listing, Surface, in_words, message, sentences, verbatim
from dendria._projection.api import flat_projection
from dendria._report import columns, wording
from dendria._report.carried import carried_fields, source_of
from dendria._report.cuts import cuts_of
from dendria._report.method import method_paragraph
from dendria._report.payload import payload_of
from dendria._runtime.files import write_whole
from dendria._runtime.progress import job
from dendria._table.sheet import Field
from dendria._text import remarks
from dendria._text.display import percent
from dendria._text.palette import cluster_colour
from dendria._types import Data, FilePath


@job(message("job_report", "Writing the report"))
def write_report(
    analysis: Analysis,
    path: FilePath,
    title: str | None,
    carry: Iterable[Hashable] | None,
    data: Data,
    surface: Surface = "python",
) -> None:
    """Do as `Analysis.report`. Notes and advice name options as they are typed on the `surface`."""
    names = [carry] if isinstance(carry, str) else list(() if carry is None else carry)
    carried = carried_fields(source_of(analysis, data), names) if names else []
    if data is not None:
        path = checked_destination(path, data)
    title = title or message("report_title", "Cluster analysis")
    with write_whole(path) as file:  # opened first, so that a wrong path costs no waiting
        file.write(_render(analysis, title, carried, surface).encode("utf-8", "replace"))


def _render(analysis: Analysis, title: str, carried: list[Field], surface: Surface) -> str:
    space = whole_space(analysis, message("report_itself", "The report"))
    cuts = cuts_of(analysis, space)
    # PCA overwrites the Space's rows, so it comes last.
    placed = placed_rows(analysis.tree.recipe.set_aside, len(space))
    projection = flat_projection(space, placed)
    data = dataset_of(analysis.data)
    payload = payload_of(analysis, cuts, projection.points, placed, carried)
    template = _environment(surface).get_template("page.html.jinja")
    return template.render(
        title=title,
        notes=analysis.notes,
        analysis=analysis,
        n_rows=len(analysis.tree),
        is_numbered=isinstance(analysis.tree.ids, range),
        n_columns=data.n_columns,
        cuts=cuts,
        projection=projection,
        source=columns.describe_source(data, analysis.tree.recipe.unmeasured),
        columns=columns.describe_columns(data),
        payload=payload,
        fingerprint=hashlib.sha256(json.dumps([str(title), payload]).encode()).hexdigest(),
        version=importlib.metadata.version("dendria"),
    )


@functools.cache
def _environment(surface: Surface) -> jinja2.Environment:
    """Templates call `message` just as Python code does, and whatever they print is worded."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("dendria._report"),
        autoescape=True,
        finalize=lambda value: in_words(value, surface),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        inline=_inline,
        message=message,
        sample_remark=remarks.sample_remark,
        projection_name=wording.projection_name,
        around_sibling=wording.around_sibling,
        headline=wording.headline,
        verdict=wording.verdict,
        method_paragraph=method_paragraph,
    )
    environment.filters.update(
        colour=cluster_colour,
        column_name=wording.column_name,
        cluster_name=wording.cluster_name,
        listing=Listing.of,
        paragraph=_paragraph,
        rows=remarks.row_count,
        clusters=remarks.cluster_count,
        figure=wording.figure,
        percent=percent,
        setting_title=setting_title,
        setting=lambda value, name: in_words(shown(value, name)),
    )
    return environment


def _paragraph(lines: Markup) -> Markup:
    """The lines of a template as sentences, with whatever the language puts between them."""
    return Markup(sentences(*(verbatim(line.strip()) for line in lines.strip().splitlines())))


def _inline(name: str) -> Markup:
    """One of the package's styles or scripts, as it is."""
    return Markup(importlib.resources.files("dendria._report").joinpath(name).read_text("utf-8"))
