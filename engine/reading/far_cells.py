"""An xlsx workbook without the cells that lie far from its tables.

calamine loads a sheet as a full rectangle, so one stray cell far out would take all memory.
"""

import io
import re
from zipfile import ZipFile, ZipInfo

import numpy as np

from varsieve.engine.core.errors import InputError
from varsieve.engine.reading.settings import MAX_TEXT_BYTES, check_size

_CELL = re.compile(rb'<c\b[^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>]*?(?<!/)>.*?</c>', re.DOTALL)
_SMALL_SHEET = 100_000
_FAR = 100
"""That many empty rows or columns end a table."""


def without_far_cells(raw: bytes) -> tuple[bytes, int]:
    """The workbook, and how many values it has lost."""
    with ZipFile(io.BytesIO(raw)) as archive:
        parts = archive.infolist()
        if sum(part.file_size for part in parts) > MAX_TEXT_BYTES:
            raise InputError(
                "The workbook unpacks to more than the limit of 2,000 MB: export less."
            )
        trimmed = {p: _trimmed(archive.read(p)) for p in parts if _is_mostly_empty(archive, p)}
        if not (lost := sum(cells for _, cells in trimmed.values())):
            return raw, 0
        with ZipFile(packed := io.BytesIO(), "w") as copy:
            for part in parts:
                contents = trimmed[part][0] if part in trimmed else archive.read(part)
                copy.writestr(part.filename, contents)
    return packed.getvalue(), lost


def _is_mostly_empty(archive: ZipFile, part: ZipInfo) -> bool:
    """Whether it is a sheet that declares more cells than it has bytes, or declares none."""
    if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", part.filename):
        return False
    with archive.open(part) as sheet:
        corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4000))
    if not corner:
        return part.file_size < 100 * _SMALL_SHEET  # Searching a larger one would be slow.
    return _column_number(corner[1]) * int(corner[2]) > max(_SMALL_SHEET, part.file_size)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**k for k, letter in enumerate(reversed(letters)))


def _trimmed(sheet: bytes) -> tuple[bytes, int]:
    places = np.array([(int(row), _column_number(name)) for name, row in _CELL.findall(sheet)])
    if not len(places):
        return sheet, 0
    last_row, last_column = (_last_near(along) for along in places.T)
    check_size(last_row, last_column)

    def if_near(cell: re.Match[bytes]) -> bytes:
        near = int(cell[2]) <= last_row and _column_number(cell[1]) <= last_column
        return cell[0] if near else b""

    return _CELL.sub(if_near, sheet), int((places > (last_row, last_column)).any(axis=1).sum())


def _last_near(places: np.ndarray) -> int:
    """The last row or column before a wide gap with only a few cells beyond it."""
    ordered = np.sort(places)
    gaps = np.flatnonzero(np.diff(ordered) > _FAR)
    few_beyond = gaps[len(ordered) - 1 - gaps <= max(1, min(len(ordered) / 5, 1000))]
    return int(ordered[few_beyond[0] if len(few_beyond) else -1])
