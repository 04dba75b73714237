"""What Calamine does not tell of a zipped workbook, found before it opens one.

Calamine holds a sheet as a full rectangle, and ends the process if it cannot allocate that. So a
tiny file with one stray cell far from the table can take gigabytes.
"""

import dataclasses
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from xml.etree import ElementTree

from dendria._errors import ResourceError
from dendria._messages import message
from dendria._runtime.memory import require_available
from dendria._table.limits import READING_REMEDY, require_unpacked_size

ZIP_START = b"PK\x03\x04"
STRAY_REMEDY = message(
    "delete_stray_cells",
    "Delete any stray cells far from the table (Ctrl+End finds them), or save it as CSV.",
)

_MOST_CELLS = 100_000_000  # Calamine itself refuses more
_MANY_CELLS, _SPARSEST = 2_000_000, 50  # a sheet that spans so many, and so many for each filled
_CELL_BYTES = 32
_BYTES_A_CELL_TAG = 50  # roughly
_PIECE_BYTES, _TAIL_BYTES = 2**18, 2**11

_FILLED_XLSX_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d+)"[^<>/]*>')
_FAR_XLSX_CELL = re.compile(rb'r="[A-Z](?:[A-Z]|\d{6})')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(|-row|-cell)(?=[\s/>])([^<>]*)")
_ODS_REPEATS = re.compile(rb'-repeated="(\d+)"')
_ODS_SPANS = re.compile(rb'(rows|columns)-spanned="(\d+)"')
_MERGED = re.compile(rb"""mergeCell\s+ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)""")
_HIDDEN = re.compile(rb'<(?:\w+:)?(?:row|col) [^<>]*\bhidden="(?:1|true)"')


@dataclasses.dataclass
class Extent:
    """One sheet: the rectangle from its corner to its farthest filled cells, and what is in it."""

    height: int = 0
    width: int = 0
    n_filled: int = 0
    has_hidden: bool = False
    merged: list[tuple[tuple[int, int], tuple[int, int]]] = dataclasses.field(default_factory=list)

    def require_room(self) -> None:
        """Refuse a sheet that is too large, or is nearly all blank space around a stray cell."""
        if (n_cells := self.height * self.width) > _MOST_CELLS:
            raise too_many_cells()
        purpose = message("cells_of_workbook", "{n_cells:,} cells", n_cells=n_cells)
        require_available(_CELL_BYTES * n_cells, purpose, STRAY_REMEDY)
        if n_cells > max(_MANY_CELLS, _SPARSEST * self.n_filled):
            raise ResourceError(
                "sheet_nearly_blank",
                "A sheet spans {n_rows:,} rows and {n_columns:,} columns, but only {n_filled:,} "
                "cells are filled. {remedy}",
                n_rows=self.height,
                n_columns=self.width,
                n_filled=self.n_filled,
                remedy=STRAY_REMEDY,
            )


def too_many_cells() -> ResourceError:
    """The error for a sheet that Calamine will not load."""
    return ResourceError(
        "sheet_too_large",
        "A sheet spans more than {most:,} cells. {remedy}",
        most=_MOST_CELLS,
        remedy=STRAY_REMEDY,
    )


def extents_of(content: bytes) -> list[Extent]:
    """The sheets of an xlsx or ods file, in order. One that unpacks to too much is refused."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [part for part in archive.infolist() if "media/" not in part.filename]
        unpacked = sum(part.file_size for part in parts)
        require_unpacked_size(unpacked)
        purpose = message("unpacking_workbook", "Unpacking the workbook")
        require_available(unpacked, purpose, READING_REMEDY)
        sheets = _xlsx_sheets(archive)
        found = {name: Extent() for name in sheets}
        for part in parts:
            pieces = _pieces_of(archive, part)
            if part.filename == "content.xml":
                extents = _ods_extents(pieces)
                for extent in extents:  # these are all loaded at once
                    extent.require_room()
                if sum(extent.height * extent.width for extent in extents) > _MOST_CELLS:
                    raise too_many_cells()
                found = {str(place): extent for place, extent in enumerate(extents)}
            elif part.filename in sheets:
                found[part.filename] = _xlsx_extent(pieces)
            for _ in pieces:  # a part that is longer than it claims fails its checksum
                pass
    return list(found.values())


def _xlsx_sheets(archive: zipfile.ZipFile) -> list[str]:
    """The name of each sheet's part."""
    book, links = "xl/workbook.xml", "xl/_rels/workbook.xml.rels"
    if not {book, links} <= set(archive.namelist()):
        return []
    targets = {
        link.get("Id"): link.get("Target", "") for link in ElementTree.XML(archive.read(links))
    }
    return [
        "xl/" + targets.get(value, "").removeprefix("/").removeprefix("xl/")
        for sheet in ElementTree.XML(archive.read(book)).iterfind("{*}sheets/{*}sheet")
        for name, value in sheet.items()
        if name.endswith("}id")
    ]


def _pieces_of(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """The unpacked bytes, cut between tags."""
    with archive.open(part) as stream:
        unfinished = b""
        while piece := stream.read(_PIECE_BYTES):
            end = piece.rfind(b">") + 1
            yield unfinished + memoryview(piece)[:end]
            unfinished = piece[end:]


def _xlsx_extent(pieces: Iterable[bytes]) -> Extent:
    extent = Extent()
    for piece in pieces:
        # Near the corner, the last rows of a piece tell enough.
        start = 0 if _FAR_XLSX_CELL.search(piece) else max(0, len(piece) - _TAIL_BYTES)
        extent.n_filled += start // _BYTES_A_CELL_TAG
        if found := _FILLED_XLSX_CELL.findall(piece, start):
            columns, rows = zip(*found, strict=True)
            extent.height = max(extent.height, *map(int, set(rows)))
            extent.width = max(extent.width, *map(_column_number, set(columns)))
            extent.n_filled += len(found)
        # One letter is found far more quickly than a word, and few tags of cells have these.
        if b"h" in piece and b'hidden="' in piece and _HIDDEN.search(piece):
            extent.has_hidden = True
        if b"m" in piece:  # asked for merged cells, Calamine would parse the sheet twice
            for left, top, right, bottom in _MERGED.findall(piece):
                first = (int(top) - 1, _column_number(left) - 1)
                extent.merged.append((first, (int(bottom) - 1, _column_number(right) - 1)))
    return extent


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _ods_extents(pieces: Iterable[bytes]) -> list[Extent]:
    extents: list[Extent] = []
    extent, row, column, n_rows = Extent(), 0, 0, 1
    for piece in pieces:
        for kind, attributes in _ODS_TAG.findall(piece):
            count = int(repeats[1]) if (repeats := _ODS_REPEATS.search(attributes)) else 1
            if kind == b"-cell":
                if spans := {way: int(n) for way, n in _ODS_SPANS.findall(attributes)}:
                    last = (row + spans.get(b"rows", 1) - 2, column + spans.get(b"columns", 1) - 1)
                    extent.merged.append(((row - 1, column), last))
                column += count
                if b"value-type" in attributes:
                    extent.height, extent.width = row, max(extent.width, column)
                    extent.n_filled += count * n_rows
            elif kind == b"-row":
                row, column, n_rows = row + count, 0, count
                extent.has_hidden |= b'visibility="collapse"' in attributes
            else:
                extents.append(extent := Extent())
                row = 0
    return extents
