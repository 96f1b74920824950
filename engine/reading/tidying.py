"""Rows and columns that are not data: blanks, comments, repeated headers, totals and footers."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.wording import count, listing
from varsieve.engine.reading.cells import as_text, cell_kind, is_word
from varsieve.engine.reading.layout import COMMENT
from varsieve.engine.reading.settings import ReadingLog

_SUMMARY = re.compile(
    r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average|avg|mittel\w*|median|min(imum)?"
    r"|max(imum)?|count|st\w*\.? ?dev\w*)\W*",
    re.IGNORECASE,
)
_FOOTER_ROWS = 30
_FAR_ROWS = 5


def data_rows(frame: pd.DataFrame, names: list[str], log: ReadingLog) -> pd.DataFrame:
    frame = _without_outlying_cells(frame, names, log)
    if frame.iloc[:, 0].hasnans:
        frame = frame.dropna(how="all")
    if frame.empty:
        raise InputError("The file has no rows of data below its header.")
    strays = {*_inner_strays(frame, names), *_footer(frame)}
    if strays:
        rows = listing(sorted(strays), most=3)
        log.note(
            f"{count(len(strays), 'row')} of headings, remarks or totals left out (row {rows})."
        )
        frame = frame.drop(index=list(strays)).infer_objects()
    _refuse_surplus_cells(frame, len(names))
    return frame


def _without_outlying_cells(frame: pd.DataFrame, names: list[str], log: ReadingLog) -> pd.DataFrame:
    """A few cells that empty columns or many empty rows part from the table are jottings."""
    named = max((j + 1 for j, name in enumerate(names) if name), default=1)
    if frame.empty or (named >= frame.shape[1] and not frame.iloc[-_FOOTER_ROWS:, 0].hasnans):
        return frame
    filled = frame.notna().to_numpy(copy=True)
    cells, in_column = filled.sum(), filled.sum(axis=0)
    few = max(1, min(_FOOTER_ROWS, in_column.max() // 5))
    for j in np.flatnonzero(in_column[named:] == 0) + named:
        if in_column[j:].max() <= few:
            frame, filled = frame.iloc[:, :j], filled[:, :j]
            break
    rows = np.flatnonzero(filled.any(axis=1))
    for gap in np.flatnonzero(np.diff(rows) > _FAR_ROWS):
        beyond = filled[rows[gap + 1] :]
        if beyond.sum() <= few and 2 * beyond.sum(axis=1).max() <= (in_column > few).sum():
            frame, filled = frame.iloc[: rows[gap] + 1].infer_objects(), filled[: rows[gap] + 1]
            break
    if lost := cells - filled.sum():
        log.note(f"{count(lost, 'cell')} far from the table left out.")
    return frame


def _cells(frame: pd.DataFrame) -> dict[int, list[str]]:
    rows = frame.iloc[:, :30].to_numpy(object, na_value="")
    return {
        number: [as_text(c) for c in row] for number, row in zip(frame.index, rows, strict=True)
    }


def _inner_strays(frame: pd.DataFrame, names: list[str]) -> list[int]:
    """Comments, subheadings and repeats of the header. A different header means a second table."""
    sample = list(filter(any, _cells(frame.iloc[:: max(1, len(frame) // 20)]).values()))
    labelled = sum(is_word(cells[0]) for cells in sample) / max(len(sample), 1)
    valued = [
        j
        for j, column in enumerate(zip(*sample, strict=True))
        if _values_in(column) > len(column) / 2
    ]
    strays: list[int] = []
    for number, cells in _cells(_without_values(frame, valued)).items() if valued else ():
        words = {cells[j] for j in valued if is_word(cells[j])}
        repeats_header = names and cells[: len(names)] == names[: len(cells)]
        subheading = len(valued) > 1 and cells[0] in words and not any(cells[1:])
        set_apart = number - 1 not in frame.index and number + 2 in frame.index
        if COMMENT.match(cells[0]) or repeats_header or subheading or not any(cells):
            strays.append(number)
            if repeats_header and labelled < 0.5:
                strays += _keywords_above(frame, number)
        elif len(words) == len(valued) > 1 and set_apart:
            raise InputError(
                f"A second table begins at row {number}: save each table as a file or "
                "sheet of its own."
            )
    return strays


def _keywords_above(frame: pd.DataFrame, header: int) -> list[int]:
    """Where exports follow each other in one file, each brings its block of keywords."""
    above = frame.iloc[:, 0].loc[: header - 1].tail(100).iloc[::-1]
    return list(takewhile(lambda row: is_word(as_text(above[row])), above.index))


def _without_values(frame: pd.DataFrame, columns: list[int]) -> pd.DataFrame:
    """The rows with no digit leading any of these columns. The quickest columns go first."""
    numeric = list(map(is_numeric_dtype, frame.dtypes))
    for j in sorted(columns, key=lambda j: (not numeric[j], -j)):
        column = frame.iloc[:, j]
        if frame.empty:
            break
        if is_numeric_dtype(column):
            frame = frame[column.isna()]
        else:
            frame = frame[
                np.array([not as_text(c).lstrip("-")[:1].isdigit() for c in column], bool)
            ]
    return frame.head(20_000)


def _values_in(cells: Sequence[str]) -> int:
    return sum(cell_kind(cell) in ("number", "time") for cell in cells)


def _footer(frame: pd.DataFrame) -> list[int]:
    """Closing rows that hold a total, or a remark where the rows above hold values."""
    above = list(_cells(frame.iloc[: max(1, len(frame) - 6)].tail(40)).values())
    seen, usual = (
        {cell for row in above for cell in row},
        np.median([_values_in(row) for row in above]),
    )
    # Where rows begin with a label, a short one with a value is still data.
    longest_remark = 1 if is_word(above[0][0]) else 2

    def is_footer(cells: list[str]) -> bool:
        first, *rest = [cell for cell in cells if cell] or [""]
        short = len(rest) < longest_remark and (len(rest) + 1 < usual or " " in first)
        remark = usual > 0 and short and is_word(cells[0])
        return not first or (first not in seen and bool(_SUMMARY.fullmatch(first) or remark))

    tail = reversed(_cells(frame.tail(_FOOTER_ROWS)).items())
    footer = [number for number, _ in takewhile(lambda row: is_footer(row[1]), tail)]
    return footer if len(footer) < len(frame) else []


def _refuse_surplus_cells(frame: pd.DataFrame, width: int) -> None:
    """A number beyond the last name, in a few rows only, means that their cells have slipped."""
    for j in range(width, frame.shape[1]) if width else ():
        filled = frame.iloc[:, j].dropna()
        numbers = [
            row for row, cell in filled.head(50).items() if cell_kind(as_text(cell)) == "number"
        ]
        if numbers and len(filled) < len(frame):
            raise InputError(
                f"Row {numbers[0]} has more cells than the header has names: look for a stray "
                "separator, or a decimal comma outside quotes."
            )
