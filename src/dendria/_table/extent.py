"""How much room a zipped workbook needs, found before Calamine opens it.

Calamine holds a sheet as a full rectangle, and ends the process if it cannot allocate that. So a
tiny file with one stray cell far from the table can take gigabytes.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator

from dendria._errors import ResourceError
from dendria._messages import message
from dendria._runtime.memory import available_of, require_available
from dendria._table.limits import READING_REMEDY, require_unpacked_size

ZIP_START = b"PK\x03\x04"
STRAY_REMEDY = message(
    "delete_stray_cells",
    "Delete any stray cells far from the table (Ctrl+End finds them), or save it as CSV.",
)

_MOST_CELLS = 100_000_000  # Calamine itself refuses more
_CELL_BYTES = 32
_PIECE_BYTES = 2**20

_FILLED_XLSX_CELL = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})(\d+)"[^<>/]*>')
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(|-row|-cell)(?=[\s/>])([^<>]*)")
_ODS_REPEATS = re.compile(rb'-repeated="(\d+)"')


def too_many_cells() -> ResourceError:
    """The error for a sheet that Calamine will not load."""
    return ResourceError(
        "sheet_too_large",
        "A sheet spans more than {most:,} cells. {remedy}",
        most=_MOST_CELLS,
        remedy=STRAY_REMEDY,
    )


def require_room_for(content: bytes) -> None:
    """Refuse an xlsx or ods file that unpacks to too much."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [part for part in archive.infolist() if "media/" not in part.filename]
        unpacked = sum(part.file_size for part in parts)
        require_unpacked_size(unpacked)
        purpose = message("unpacking_workbook", "Unpacking the workbook")
        require_available(unpacked, purpose, READING_REMEDY)
        is_tight = available_of(_CELL_BYTES * _MOST_CELLS) < _CELL_BYTES * _MOST_CELLS
        for part in parts:
            pieces = _pieces_of(archive, part)
            if part.filename == "content.xml":  # of ods, Calamine says only that it cannot open it
                if (n_cells := _ods_cells(pieces)) > _MOST_CELLS:
                    raise too_many_cells()
            else:
                n_cells = _xlsx_cells(pieces) if is_tight else 0
            if n_cells <= _MOST_CELLS:  # a larger sheet does no harm unless it is the one to read
                purpose = message("cells_of_workbook", "{n_cells:,} cells", n_cells=n_cells)
                require_available(_CELL_BYTES * n_cells, purpose, STRAY_REMEDY)
            for _ in pieces:  # a part that is longer than it claims fails its checksum
                pass


def _pieces_of(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """The unpacked bytes, cut between tags."""
    with archive.open(part) as stream:
        unfinished = b""
        while piece := stream.read(_PIECE_BYTES):
            whole, _, rest = (unfinished + piece).rpartition(b">")
            unfinished = rest[-_PIECE_BYTES:]
            yield whole + b">"


def _xlsx_cells(pieces: Iterable[bytes]) -> int:
    """The size of the rectangle from a sheet's corner to its farthest filled cells."""
    height = 0
    letters: set[bytes] = set()
    for piece in pieces:
        if found := _FILLED_XLSX_CELL.findall(piece):
            columns, rows = zip(*found, strict=True)
            height = max(height, *map(int, rows))
            letters.update(columns)
    return height * max(map(_column_number, letters), default=0)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))


def _ods_cells(pieces: Iterable[bytes]) -> int:
    """The same for all sheets together, which are loaded at once."""
    earlier = height = width = row = column = 0
    for piece in pieces:
        for kind, attributes in _ODS_TAG.findall(piece):
            count = int(repeats[1]) if (repeats := _ODS_REPEATS.search(attributes)) else 1
            if kind == b"-cell":
                column += count
                if b"value-type" in attributes:
                    height, width = row, max(width, column)
            elif kind == b"-row":
                row, column = row + count, 0
            else:
                earlier, height, width, row = earlier + height * width, 0, 0, 0
    return earlier + height * width
