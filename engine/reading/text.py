"""Delimited text as a grid of cells."""

import codecs
import csv
import io
import locale
import re
import sys
import warnings
from mmap import mmap
from pathlib import Path
from types import MappingProxyType

import charset_normalizer
import numpy as np
import pandas as pd

from varsieve.engine.core.errors import InputError
from varsieve.engine.reading.cells import cell_kind, is_word, read_stamp
from varsieve.engine.reading.headers import Spans
from varsieve.engine.reading.settings import HEAD_ROWS, SEPARATORS, ReadingLog, check_size

_HEAD_BYTES = 200_000
_MANY_ROWS = 50_000
_STAMP_BYTES = 40
_FEW_LABELS = 10_000
_NOT_TEXT = (
    "The file is neither a workbook nor readable text: if it is text, fill in the Encoding field "
    "(--encoding), such as cp1250, cp1251, shift_jis, gbk or utf-16-le."
)


class TextGrid:
    spans: Spans = MappingProxyType({})

    def __init__(self, raw: bytes | mmap, log: ReadingLog, file: Path | None) -> None:
        utf8 = _as_utf8(raw, log)
        if re.search(rb"\r[^\n]", utf8[:_HEAD_BYTES]):  # pandas loses a cell after such a line.
            utf8 = re.sub(rb"\r+\n|\r", b"\n", utf8)
        # Given a path, pandas parses on every core.
        self._source = file if file and utf8 is raw else bytes(utf8)
        size = _HEAD_BYTES * (1 if utf8[:_HEAD_BYTES].count(b"\n") > 100 else 20)  # For wide rows.
        lines = utf8[:size].removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
        lines = (lines if len(utf8) <= size else lines[:-1] or lines)[:HEAD_ROWS]
        self._rows = len(utf8) * len(lines) // max(1, sum(map(len, lines)))  # An estimate.
        texts = [line.decode(errors="replace") for line in lines]
        name = log.asked.separator or _guess_separator(texts)
        log.guesses["separator"] = name
        self._separator = SEPARATORS[name]
        # Skipping spaces slows pandas down, so it is asked for only where there are some.
        self._padded = any(f"{self._separator} " in text for text in texts)
        self.head = _split(texts, self._separator)
        if name == "space" and len(self.head) == len(texts):
            self._keep_spaced_names(texts)

    def _keep_spaced_names(self, texts: list[str]) -> None:
        """In aligned columns, a name may hold single spaces."""
        width = len(self.head[len(texts) * 3 // 4])
        for i, text in enumerate(texts[:100]):
            names = re.split(r"\s{2,}|\t", text.strip())
            if len(self.head[i]) > len(names) == width and all(
                cell_kind(n) == "text" for n in names
            ):
                self.head[i] = names

    def body(self, start: int, decimal: str, labels: list[int]) -> pd.DataFrame:
        """The rows from `start` on, labelled by their row numbers from 1. Blanks are missing.

        The columns at the positions `labels` stay as they are written.
        """
        width = max(1, *map(len, self.head[start:]))
        stamped = self._rows > _MANY_ROWS and all(
            row and read_stamp(row[0]) for row in self.head[start:][:20]
        )
        # A million stamps cost less as bytes than as Python strings.
        frame = self._parse(start, width, decimal, {0: f"S{_STAMP_BYTES}"} if stamped else {})
        if stamped:
            letters = np.ascontiguousarray(frame[0]).view("S1").reshape(len(frame), -1)
            if (letters[:, -1] != b"").any():
                frame = self._parse(start, width, decimal, {})
            elif not np.strings.isdigit(letters[:, 0]).all():
                texts = np.strings.decode(np.asarray(frame[0]), errors="replace")
                frame[0] = pd.Series(texts).replace("", None)
        # pandas types a large file piece by piece, so that 007 is 7 in one and a label in the next.
        mixed = [j for j, kind in enumerate(frame.dtypes) if kind == np.dtype(object)]
        labels = [*labels, *(j for j in mixed if _may_be_labels(frame[j]))]
        if types := {j: "str" for j in labels if j in frame}:
            frame[list(types)] = self._parse(start, frame.shape[1], decimal, types)[list(types)]
        return frame.set_axis(pd.RangeIndex(start + 1, start + 1 + len(frame)))

    def _parse(self, start: int, width: int, decimal: str, types: dict[int, str]) -> pd.DataFrame:
        check_size(self._rows, width)
        try:
            with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
                return pd.read_csv(
                    io.BytesIO(self._source) if isinstance(self._source, bytes) else self._source,
                    sep=r"\s+" if self._separator == " " else self._separator,
                    decimal="," if decimal == "comma" else ".",
                    skiprows=start,
                    header=None,
                    names=range(width),
                    dtype=types,
                    na_values=[""],
                    keep_default_na=False,
                    skip_blank_lines=False,
                    skipinitialspace=self._padded,
                    compression=None,
                )
        except UnicodeError:
            raise InputError(_NOT_TEXT) from None
        except pd.errors.ParserError as error:
            if wider := re.search(r"saw (\d+)", str(error)):
                return self._parse(
                    start, max(int(wider[1]), width + 1 + width // 4), decimal, types
                )
            raise InputError("The file has a quotation mark that is never closed.") from None


def _may_be_labels(column: pd.Series) -> bool:
    distinct = column.unique()
    words = (cell for cell in distinct if isinstance(cell, str) and is_word(cell))
    return len(distinct) <= _FEW_LABELS and any(words)


def _as_utf8(raw: bytes | mmap, log: ReadingLog) -> bytes | mmap:
    encoding = log.asked.encoding
    if encoding is None:
        windows = locale.getencoding() if sys.platform == "win32" else "cp1252"
        ascii_below = np.frombuffer(raw, np.uint8)[_HEAD_BYTES:].max(initial=0) < 128
        matches = charset_normalizer.from_bytes(
            raw[: _HEAD_BYTES if ascii_below else None],
            cp_isolation=["utf_8", "utf_16", windows],
            threshold=1.0,
        )
        # Valid UTF-8 is never an accident, however odd its words look.
        encoding = min((m.encoding for m in matches), key=lambda name: name != "utf_8", default="")
    log.guesses["encoding"] = encoding.replace("_", "-")
    try:
        utf8 = raw if encoding == "utf_8" else str(raw, encoding or "utf_8").encode()
    except LookupError:
        raise InputError(f"There is no text encoding called '{encoding}'.") from None
    except UnicodeError:
        raise InputError(_NOT_TEXT) from None
    start = utf8[:10_000]
    if len(re.findall(rb"[\0-\x08]", start)) > len(start) / 100:
        raise InputError(_NOT_TEXT)
    return bytes(utf8).replace(b"\0", b"") if b"\0" in start else utf8  # Fixed widths leave some.


def _split(lines: list[str], separator: str) -> list[list[str]]:
    if separator == " ":
        lines = [line.replace("\t", " ").strip() for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        return [[cell.strip() for cell in row] for row in reader]
    except csv.Error:
        raise InputError(
            f"Line {reader.line_num} holds a cell too long to be table data."
        ) from None


def _guess_separator(lines: list[str]) -> str:
    """The separator that cuts most lines, and leaves the most characters in numbers and times."""
    filled = [line[:400] for line in lines if line.strip()]
    sample = filled[len(filled) // 2 :][-40:]
    # Above a short table, most of these lines may still be keywords.
    if len(valued := [line for line in sample if re.match(r"[\s\"',;|+-]*\d", line)]) > 2:
        sample = valued
    scores = {}
    for name, separator in SEPARATORS.items():
        rows = [_split([line], separator)[0] for line in sample]
        cut = [row for row in rows if len(row) > 1 or name == "none"]
        if len(cut) > len(rows) / 3 or name == "none":
            cells = (cell for row in cut for cell in row if not cell.endswith(","))
            scores[name] = sum(len(c) for c in cells if cell_kind(c) in ("number", "time"))
    alone = scores.pop("none")
    best = max(scores, key=scores.__getitem__, default="none")
    # Lines such as 1,5 are one value only under a heading that is itself one cell.
    heading = next(
        (
            line
            for line in reversed(filled[: len(filled) // 2 + 1])
            if cell_kind(line.strip()) == "text"
        ),
        None,
    )
    one_heading = heading is not None and SEPARATORS[best] not in heading.strip()
    if alone > scores.get(best, 0) and (one_heading or not any(scores.values())):
        return "none"
    return best
