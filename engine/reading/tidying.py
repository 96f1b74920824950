"""Rows and columns that are not data: blanks, comments, repeated headers, totals and footers."""

import re
from collections.abc import Sequence
from itertools import takewhile

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.wording import count, listing
from varsieve.engine.reading.cells import STATUS, as_text, cell_kind
from varsieve.engine.reading.layout import COMMENT
from varsieve.engine.reading.settings import ReadingLog

_SUMMARY = re.compile(
    r"(grand |sub)?(totals?|sum|summe|gesamt|mean|average|avg|mittel\w*|median|min(imum)?"
    r"|max(imum)?|count|st\w*\.? ?dev\w*)\W*",
    re.IGNORECASE,
)
_FOOTER_ROWS = 30


def data_rows(frame: pd.DataFrame, names: list[str], log: ReadingLog) -> pd.DataFrame:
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


def _cells(frame: pd.DataFrame) -> dict[int, list[str]]:
    rows = frame.iloc[:, :30].to_numpy(object, na_value="")
    return {
        number: [as_text(c) for c in row] for number, row in zip(frame.index, rows, strict=True)
    }


def _inner_strays(frame: pd.DataFrame, names: list[str]) -> list[int]:
    """Comments, subheadings and repeats of the header. A different header means a second table."""
    sample = filter(any, _cells(frame.iloc[:: max(1, len(frame) // 20)]).values())
    valued = [
        j
        for j, column in enumerate(zip(*sample, strict=True))
        if _values_in(column) > len(column) / 2
    ]
    strays: list[int] = []
    for number, cells in _cells(_without_values(frame, valued)).items() if valued else ():
        words = {cells[j] for j in valued if _is_word(cells[j])}
        repeats_header = names and cells[: len(names)] == names[: len(cells)]
        subheading = len(valued) > 1 and cells[0] in words and not any(cells[1:])
        set_apart = number - 1 not in frame.index and number + 2 in frame.index
        if COMMENT.match(cells[0]) or repeats_header or subheading or not any(cells):
            strays.append(number)
        elif len(words) == len(valued) > 1 and set_apart:
            raise InputError(
                f"A second table begins at row {number}: save each table as a file or "
                "sheet of its own."
            )
    return strays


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


def _is_word(cell: str) -> bool:
    return cell_kind(cell) == "text" and not STATUS.fullmatch(cell)


def _footer(frame: pd.DataFrame) -> list[int]:
    """Closing rows that hold a total, or a remark where the rows above hold values."""
    above = list(_cells(frame.iloc[: max(1, len(frame) - 6)].tail(40)).values())
    seen, usual = (
        {cell for row in above for cell in row},
        np.median([_values_in(row) for row in above]),
    )
    # Where rows begin with a label, a short one with a value is still data.
    longest_remark = 1 if _is_word(above[0][0]) else 2

    def is_footer(cells: list[str]) -> bool:
        first, *rest = [cell for cell in cells if cell] or [""]
        short = len(rest) < longest_remark and (len(rest) + 1 < usual or " " in first)
        remark = usual > 0 and short and _is_word(cells[0])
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
