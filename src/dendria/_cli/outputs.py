"""The files that ``dendria cluster`` writes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import dendria as dn
from dendria._cli.console import WROTE, tell
from dendria._cli.destinations import (
    check_destination,
    check_model_destination,
    check_table_destination,
    either,
)
from dendria._errors import InputError
from dendria._export.tables import NOT_TEXT, check_room
from dendria._messages import Message, message
from dendria._runtime.files import write_whole

_PANEL = message("help_outputs_panel", "Files to write")
_PICTURE = (".png", ".svg", ".pdf")
_ENDINGS = {
    "tables": (".xlsx",),
    "report": (".html", ".htm"),
    **dict.fromkeys(("plot", "dendrogram", "heatmap", "scree"), _PICTURE),
}


def _file(help: Message) -> Any:
    return typer.Option(help=help, metavar="FILE", rich_help_panel=_PANEL)


@dataclass(frozen=True)
class Outputs:
    """Where to write what. Each field is the flag of its name."""

    out: Annotated[
        Path | None,
        _file(
            message("help_cluster_out", "The input and its clusters, as .csv, .xlsx or .parquet.")
        ),
    ] = None
    save: Annotated[
        Path | None,
        _file(message("help_save", "The analysis, with its data, for 'dendria assign'.")),
    ] = None
    tables: Annotated[
        Path | None,
        _file(message("help_tables", "The schedule, members, means and proximities, as .xlsx.")),
    ] = None
    newick: Annotated[Path | None, _file(message("help_newick", "The tree as Newick text."))] = None
    plot: Annotated[
        Path | None, _file(message("help_plot", "An overview of the clusters, as PNG, SVG or PDF."))
    ] = None
    dendrogram: Annotated[
        Path | None, _file(message("help_dendrogram", "The tree alone, as PNG, SVG or PDF."))
    ] = None
    heatmap: Annotated[
        Path | None,
        _file(message("help_heatmap", "The cells, split by cluster, as PNG, SVG or PDF.")),
    ] = None
    scree: Annotated[
        Path | None,
        _file(message("help_scree", "The schedule's coefficient against k, as PNG, SVG or PDF.")),
    ] = None
    report: Annotated[Path | None, _file(message("help_report", "A report, as one HTML file."))] = (
        None
    )

    @property
    def show_branches(self) -> bool:
        """Whether any has a place for bootstrap values."""
        return any((self.newick, self.plot, self.dendrogram, self.heatmap))

    @property
    def need_whole_tree(self) -> bool:
        """Whether any shows the tree above the cut."""
        return self.show_branches or any((self.tables, self.scree, self.report))

    def check(self, source: str | Path) -> None:
        """Refuse a wrong place, before any work is done."""
        taken = [source]
        for name, path in vars(self).items():
            if path is None:
                continue
            if name in _ENDINGS and path.suffix.lower() not in _ENDINGS[name]:
                raise InputError(
                    "flags_ending",
                    "{flag} needs a name ending in {endings}.",
                    flag=f"--{name}",
                    endings=either(*_ENDINGS[name]),
                )
            if name == "out":
                check_table_destination(path, *taken, also=".xlsx")
            else:
                check_destination(f"--{name}", path, *taken)
            taken.append(path)
        if self.save is not None:
            check_model_destination(self.save)
        if self.newick is not None and self.newick.suffix.lower() in {*NOT_TEXT, *_PICTURE, ".csv"}:
            raise InputError(
                "flags_newick_name",
                "--newick writes a tree as text, so {path} is no name for it. Name it {better}.",
                path=self.newick,
                better=self.newick.with_suffix(".nwk"),
            )

    def check_room(self, table: "dn.Table") -> None:
        """Refuse rows that are too many for a workbook, before they are clustered."""
        check_room(table, self.out)
        if self.tables is not None:
            from dendria._export.course import require_room_for_tables

            require_room_for_tables(len(table))

    def write(
        self, analysis: "dn.Analysis", table: "dn.Table", support: Any, carry: list[str] | None
    ) -> None:
        """Write each file, and say so. `support` labels the branches."""
        if self.out is not None:
            dn.write_clusters(analysis, self.out, table)
            tell(WROTE(path=self.out))
        if self.save is not None:
            analysis.save(self.save)
            tell(
                message(
                    "shell_wrote_model",
                    "Wrote {path}. It holds the row names and every measured or describing cell.",
                    path=self.save,
                )
            )
        if self.tables is not None:
            from dendria._export.course import write_tables_for

            write_tables_for(analysis, self.tables, "shell")
            tell(WROTE(path=self.tables))
        if self.newick is not None:
            with write_whole(self.newick) as file:
                file.write(f"{analysis.tree.to_newick(support)}\n".encode(errors="replace"))
            tell(WROTE(path=self.newick))
        self._draw(analysis, support)
        if self.report is not None:
            from dendria._report import write_report

            write_report(analysis, self.report, None, carry, table, "shell")
            tell(WROTE(path=self.report))

    def _draw(self, analysis: "dn.Analysis", support: Any) -> None:
        if self.plot is not None:
            dn.plot.save_overview(analysis, self.plot, support=support)
            tell(WROTE(path=self.plot))
        if self.dendrogram is not None:
            dn.plot.save_dendrogram(analysis, self.dendrogram, support=support)
            tell(WROTE(path=self.dendrogram))
        if self.heatmap is not None:
            dn.plot.save_heatmap(analysis, self.heatmap, support=support)
            tell(WROTE(path=self.heatmap))
        if self.scree is not None:
            dn.plot.save_scree(analysis, self.scree)
            tell(WROTE(path=self.scree))
