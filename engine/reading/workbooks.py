"""A workbook's sheet as a grid of cells."""

import io
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any
from zipfile import BadZipFile

import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.wording import count, find_name
from varsieve.engine.reading import ods
from varsieve.engine.reading.cells import as_text, cell_kind
from varsieve.engine.reading.far_cells import without_far_cells
from varsieve.engine.reading.settings import HEAD_ROWS, ReadingLog, check_size

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CELLS_AT_ONCE = 100_000


class SheetGrid:
    def __init__(
        self, sheet: Any, sheets: tuple[str, ...], merged: Iterable[tuple[ods.Place, ods.Place]]
    ) -> None:
        self._sheet, self.sheets = sheet, sheets
        self.spans: dict[tuple[int, int], int] = {}
        self._merged_down: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for (top, left), (bottom, right) in merged:
            self.spans |= {(i, left): right for i in range(top, min(bottom + 1, HEAD_ROWS))}
            if bottom > top:
                self._merged_down[top].append((left, bottom))
        self.head = [[as_text(cell) for cell in row] for row in islice(self._rows(), HEAD_ROWS)]

    def _rows(self) -> Iterator[list[Any]]:
        """A cell that is merged down its rows is in each of them."""
        carried: list[tuple[int, int, Any]] = []
        for i, cells in enumerate(self._sheet.iter_rows() if self._sheet.height else ()):
            # calamine yields the empty rows above the cells, but not the empty columns before them.
            row = [""] * self._sheet.start[1] + cells
            carried = [merged for merged in carried if merged[1] >= i]
            for j, _, value in carried:
                row[j] = value
            carried += [(j, end, row[j]) for j, end in self._merged_down.get(i, ()) if j < len(row)]
            yield row

    def body(self, start: int, decimal: str, labels: list[int]) -> pd.DataFrame:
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
        raw, far = without_far_cells(raw) if raw.startswith(SIGNATURES[0]) else (raw, 0)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        listed = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in listed)
        wanted = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
        if log.asked.sheet is not None:
            wanted = [find_name(log.asked.sheet, names, "sheet")]
        is_ods = ods.is_ods(raw)
        load = partial(workbook.get_sheet_by_name, load_merged_cells=not is_ods)
        sheet = max(map(load, wanted or names), key=_values_in)
        if far:
            log.note(f"{count(far, 'cell')} far from any table left out.")
        check_size(sheet.total_height, sheet.total_width)
        log.guesses["sheet"] = sheet.name
        merged = ods.merged_ranges(raw, sheet.name) if is_ods else sheet.merged_cell_ranges
        return SheetGrid(sheet, names, merged)
    except (CalamineError, BadZipFile, zlib.error) as error:
        raise InputError(f"The workbook is damaged or protected by a password ({error}).") from None


def _values_in(sheet: Any) -> float:
    if not sheet.height:
        return -1
    rows = list(islice(sheet.iter_rows(), 200))
    kinds = Counter(cell_kind(as_text(cell)) for row in rows for cell in row[:100])
    goes_on = any(cell != "" for row in rows[-20:] for cell in row)
    share_seen = len(rows) / sheet.height if goes_on else 1
    return float((kinds["number"] + kinds["time"] + kinds["text"] / 20) / share_seen)
