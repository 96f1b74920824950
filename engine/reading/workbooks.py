"""A workbook's sheet as a grid of cells."""

import io
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.wording import find_name
from varsieve.engine.reading.cells import as_text, cell_kind
from varsieve.engine.reading.settings import HEAD_ROWS, MAX_TEXT_BYTES, ReadingLog, check_size

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CELLS_AT_ONCE = 100_000


class SheetGrid:
    def __init__(self, sheet: Any, sheets: tuple[str, ...]) -> None:
        self._sheet, self.sheets = sheet, sheets
        self.head = [[as_text(cell) for cell in row] for row in islice(self._rows(), HEAD_ROWS)]

    def _rows(self) -> Iterator[list[Any]]:
        """calamine yields the empty rows above the cells, but not the empty columns before them."""
        if self._sheet.height:
            margin = [""] * self._sheet.start[1]
            yield from (margin + row for row in self._sheet.iter_rows())

    def body(self, start: int, decimal: str) -> pd.DataFrame:
        """In pieces, so that few cells are Python objects at once, and the window gets turns."""
        rows, pieces = islice(self._rows(), start, None), []
        while piece := list(islice(rows, 1 + _CELLS_AT_ONCE // len(self.head[0]))):
            cells = np.array(piece, object)
            cells[cells == ""] = np.nan
            pieces.append(pd.DataFrame(cells, dtype=object).infer_objects())
        frame = pd.concat(pieces or [pd.DataFrame()]).infer_objects()
        return frame.set_axis(pd.RangeIndex(start + 1, start + 1 + len(frame)))


def open_sheet(raw: bytes, log: ReadingLog) -> SheetGrid:
    """The sheet that was asked for, or else the one with the most values."""
    try:
        _check_declared_size(raw)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        listed = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in listed)
        wanted = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
        if log.asked.sheet is not None:
            wanted = [find_name(log.asked.sheet, names, "sheet")]
        sheet = max(
            (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in wanted or names),
            key=_values_in,
        )
        check_size(sheet.total_height, sheet.total_width)
        log.guesses["sheet"] = sheet.name
        return SheetGrid(sheet, names)
    except (CalamineError, BadZipFile, zlib.error) as error:
        raise InputError(f"The workbook is damaged or protected by a password ({error}).") from None


def _check_declared_size(raw: bytes) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far out would take all memory."""
    if not raw.startswith(SIGNATURES[0]):
        return
    with ZipFile(io.BytesIO(raw)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_TEXT_BYTES:
            raise InputError(
                "The workbook unpacks to more than the limit of 2,000 MB: export less."
            )
        for part in archive.infolist():
            if part.filename.startswith("xl/worksheets/") and not part.is_dir():
                with archive.open(part) as sheet:
                    corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', sheet.read(4000))
                if corner:
                    columns = sum((letter - 64) * 26**k for k, letter in enumerate(corner[1][::-1]))
                    check_size(int(corner[2]), columns)


def _values_in(sheet: Any) -> float:
    if not sheet.height:
        return -1
    rows = list(islice(sheet.iter_rows(), 200))
    kinds = Counter(cell_kind(as_text(cell)) for row in rows for cell in row[:100])
    return float((kinds["number"] + kinds["time"] + kinds["text"] / 20) * sheet.height / len(rows))
