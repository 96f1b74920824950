"""From bytes to a grid of cells, for text and for workbooks."""

import csv
import io
import locale
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice, pairwise
from os import cpu_count
from typing import Any, Protocol

import charset_normalizer
import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from varsieve.engine.data.reading.cells import cell_kind
from varsieve.engine.data.reading.settings import SEPARATORS, Account, check_size
from varsieve.engine.errors import InputError
from varsieve.engine.wording import find_name

HEAD_ROWS = 1200
_HEAD_BYTES = 4_000_000
_PIECE_BYTES = 8_000_000
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Grid(Protocol):
    head: list[list[str]]
    """The first rows, as stripped text."""

    def body(self, start: int, decimal: str) -> pd.DataFrame:
        """The rows from `start` on, labelled by their row numbers from 1. Blanks are missing."""


def is_workbook(raw: bytes) -> bool:
    return raw.startswith(_WORKBOOK_SIGNATURES)


class TextGrid:
    def __init__(self, raw: bytes, account: Account) -> None:
        self._utf8 = _as_utf8(raw, account)
        lines = self._utf8[:_HEAD_BYTES].splitlines(keepends=True)
        whole_lines = lines if len(self._utf8) <= _HEAD_BYTES else lines[:-1] or lines
        self._lines = [line.decode(errors="replace") for line in whole_lines[:HEAD_ROWS]]
        name = account.asked.separator or _guess_separator(self._lines)
        account.guesses["separator"] = name
        self._separator = SEPARATORS[name]
        self.head, self._lines_before = _split(self._lines, self._separator)

    def body(self, start: int, decimal: str) -> pd.DataFrame:
        width = max(map(len, self.head[start:]))
        check_size(self._utf8.count(b"\n") if len(self._utf8) * width > 1e8 else 0, width)
        offset = len("".join(self._lines[: self._lines_before[start]]).encode())
        with ThreadPoolExecutor(cpu_count()) as pool:
            pieces = pool.map(
                lambda cut: self._parse(self._utf8[cut[0] : cut[1]], width, decimal),
                pairwise(self._cuts(offset)),
            )
            frame = pd.concat(pieces, ignore_index=True)
        return frame.set_axis(pd.RangeIndex(start + 1, start + 1 + len(frame)))

    def _cuts(self, offset: int) -> list[int]:
        """Line ends outside quotes, at which the text can be parsed in parallel."""
        cuts = [offset]
        while cut := self._utf8.find(b"\n", cuts[-1] + _PIECE_BYTES) + 1:
            quoted = self._utf8.find(b'"', cuts[-1], cut) >= 0
            if cut == len(self._utf8) or (quoted and self._utf8.count(b'"', cuts[-1], cut) % 2):
                break
            cuts.append(cut)
        return [*cuts, len(self._utf8)]

    def _parse(self, piece: bytes, width: int, decimal: str) -> pd.DataFrame:
        # A blank first line of full width keeps pandas from taking surplus cells for an index.
        ruler = self._separator.join(['""'] * width).encode() + b"\n"
        try:
            return pd.read_csv(
                io.BytesIO(ruler + piece),
                sep=r"\s+" if self._separator == " " else self._separator,
                decimal="," if decimal == "comma" else ".",
                header=None,
                na_values=[""],
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
            ).iloc[1:]
        except pd.errors.ParserError as error:
            if wider := re.search(r"saw (\d+)", str(error)):
                check_size(piece.count(b"\n"), int(wider[1]))
                return self._parse(piece, max(int(wider[1]), width + width // 4), decimal)
            raise InputError("The file has a quotation mark that is never closed.") from None


def _as_utf8(raw: bytes, account: Account) -> bytes:
    encoding = account.asked.encoding
    if encoding is None:
        windows = locale.getencoding() if sys.platform == "win32" else "cp1252"
        allowed = ["utf_8", "utf_16", windows]
        matches = charset_normalizer.from_bytes(raw, cp_isolation=allowed, threshold=1.0)
        # Valid UTF-8 is never an accident, however odd its words look.
        encoding = min(
            (m.encoding for m in matches), key=lambda name: name != "utf_8", default="utf_8"
        )
    account.guesses["encoding"] = encoding.replace("_", "-")
    try:
        text = raw.decode(encoding)
    except LookupError:
        raise InputError(f"There is no text encoding called '{encoding}'.") from None
    except UnicodeError:
        text = "\0"
    if "\0" in text[:10_000]:
        raise InputError(
            "The file is neither a workbook nor readable text; if it is text, name its encoding."
        )
    return text.removeprefix("\ufeff").rstrip("\x1a\0").encode()


def _split(lines: list[str], separator: str) -> tuple[list[list[str]], list[int]]:
    """The rows of cells, and the number of lines before each: a quoted cell may span several."""
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, before = [], [0]
    try:
        for row in reader:
            rows.append([cell.strip() for cell in row])
            before.append(reader.line_num)
    except csv.Error:
        raise InputError(f"Line {before[-1] + 1} holds a cell too long to be table data.") from None
    return rows, before


def _guess_separator(lines: list[str]) -> str:
    """The separator that cuts most lines, and leaves the most characters in numbers and times."""
    filled = [line[:2000] for line in lines if line.strip()]
    sample = filled[len(filled) // 2 :][-40:]
    scores = {}
    for name, separator in SEPARATORS.items():
        rows = [_split([line], separator)[0][0] for line in sample]
        if name == "none" or sum(len(row) > 1 for row in rows) > len(rows) / 2:
            cells = (cell for row in rows for cell in row if not cell.endswith(","))
            scores[name] = sum(len(c) for c in cells if cell_kind(c) in ("number", "time"))
    alone = scores.pop("none")
    best = max(scores, key=scores.__getitem__, default="none")
    # Lines such as 1,5 are one value only under a heading that is itself one cell.
    heading = next((line for line in reversed(filled) if cell_kind(line.strip()) == "text"), None)
    if heading and alone > scores.get(best, 0) and SEPARATORS[best] not in heading.strip():
        return "none"
    return best


@dataclass
class SheetGrid:
    rows: list[list[Any]]
    sheets: tuple[str, ...]

    def __post_init__(self) -> None:
        self.head = [[as_text(cell) for cell in row] for row in self.rows[:HEAD_ROWS]]

    def body(self, start: int, decimal: str) -> pd.DataFrame:
        numbers = pd.RangeIndex(start + 1, len(self.rows) + 1)
        frame = pd.DataFrame(self.rows[start:], index=numbers, dtype=object)
        return frame.mask(frame == "").infer_objects()


def open_sheet(raw: bytes, account: Account) -> SheetGrid:
    """The sheet that was asked for, or else the one with the most values."""
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        listed = [s for s in workbook.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in listed)
        wanted = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
        if account.asked.sheet is not None:
            wanted = [find_name(account.asked.sheet, names, "sheet")]
        sheet = max(map(workbook.get_sheet_by_name, wanted or names), key=_values_in)
        check_size(sheet.total_height, sheet.total_width)
        account.guesses["sheet"] = sheet.name
        return SheetGrid(sheet.to_python(skip_empty_area=False), names)
    except CalamineError as error:
        raise InputError(f"The workbook is damaged or protected by a password ({error}).") from None


def _values_in(sheet: Any) -> float:
    if not sheet.height:
        return -1
    rows = list(islice(sheet.iter_rows(), 200))
    kinds = Counter(cell_kind(as_text(cell)) for row in rows for cell in row[:100])
    return float((kinds["number"] + kinds["time"] + kinds["text"] / 20) * sheet.height / len(rows))


def as_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return str(cell).strip()
