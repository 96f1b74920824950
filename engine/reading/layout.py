"""Where the names, the units and the data lie among a file's first rows."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import groupby, islice, pairwise
from unicodedata import normalize

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.wording import listing
from varsieve.engine.reading.cells import (
    GAP,
    STATUS,
    CellKind,
    cell_kind,
    is_number,
    is_word,
    read_stamp,
)
from varsieve.engine.reading.headers import RULER, Header, Row, Spans, unit_share
from varsieve.engine.reading.settings import ReadingLog

COMMENT = re.compile(r"(?:#+|%+|//|!)(?![A-Z/0]+[!?A]$)\s*")
_COLUMNS_JUDGED = 40


@dataclass(frozen=True)
class Layout:
    names: Row
    header: Row
    """The row that names the most columns, as it is written."""
    units: Row
    start: int


def find_layout(head: list[Row], spans: Spans, log: ReadingLog) -> Layout:
    asked = log.asked
    filled = {i: row for i, row in enumerate(head) if any(row)}
    given = max(asked.header_row or 0, asked.units_row or 0)
    below = {i: row for i, row in filled.items() if i >= given}
    if not below or (asked.first_row or 0) > len(head):
        raise InputError("The file has no rows of data.")
    body = _Body([row for row in below.values() if not COMMENT.match(row[0])] or [*below.values()])
    start = asked.first_row - 1 if asked.first_row else body.first_row(below, bool(given))
    if not asked.first_row and not given and body.ends_header(head[max(start - 1, 0) : start + 1]):
        start += 1
    above = {i: body.uncommented(row) for i, row in filled.items() if i < start}

    if asked.header_row is not None:
        header = asked.header_row - 1 if asked.header_row else None
    else:
        header = body.best_header(above, exact=log.guesses.get("separator") == "space")
        if (
            header is None
            and not asked.first_row
            and start in filled
            and body.heads_numbers(head[start])
        ):
            header, start = start, start + 1
            above[header] = head[header]
    if start >= len(head):
        raise InputError("The file has no rows of data below its header.")

    names, units = Row(), None
    if header is not None and header in above:
        rows = Header(above, header, spans, body.kinds_of(len(above[header])))
        names, units, used = rows.read(alone=asked.header_row is not None)
        if len(used) > 1:
            log.note(f"The names are put together from rows {listing(i + 1 for i in used)}.")
    if asked.units_row is not None:
        units = asked.units_row - 1
    log.guesses.update(
        header_row=0 if header is None else header + 1,
        units_row=0 if units is None else units + 1,
        first_row=start + 1,
    )
    unit_row = above.get(-1 if units is None else units, [])
    if log.guesses.get("separator") == "space" and unit_row:
        # Blank cells leave no trace between spaces, and it is the leading times that have no unit.
        unit_row = [""] * (len(names) - len(unit_row)) + unit_row
    return Layout(
        [normalize("NFC", " ".join(name.split())) for name in names],
        [" ".join(name.split()) for name in above.get(-1 if header is None else header, [])],
        [re.sub(r"^[\[(](.*)[\])]$", r"\1", unit).strip("-#") for unit in unit_row],
        start,
    )


class _Body:
    """What the data's columns hold, judged from rows well below any header."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = _without_keywords(rows[len(rows) // 2 :])[
            -max(20, min(100, 2000 // len(rows[-1]))) :
        ]
        self.width = Counter(map(len, self.rows)).most_common(1)[0][0]
        self.columns = [
            [row[j] if j < len(row) else "" for row in self.rows]
            for j in range(min(self.width, _COLUMNS_JUDGED))
        ]
        self.kinds = [_column_kind(column) for column in self.columns]
        self.valued = [j for j, kind in enumerate(self.kinds) if kind in ("number", "time")]
        self.used = [j for j, kind in enumerate(self.kinds) if kind != "blank"]
        self.reach = max(sum(map(bool, row)) for row in self.rows)

    def kinds_of(self, width: int) -> list[CellKind]:
        """The kinds of that many columns. Those too far right to be judged count as numbers."""
        beyond: CellKind = "number" if self.width > _COLUMNS_JUDGED else "blank"
        return [*self.kinds, *[beyond] * width][: max(width, self.width)]

    def first_row(self, rows: dict[int, Row], header_known: bool) -> int:
        if not self.valued:  # All text: the first full row is the header.
            full = [i for i, row in rows.items() if sum(map(bool, row)) >= len(self.used)]
            first = next(iter(full or rows))
            return first if header_known else first + 1
        plain = (i for i, row in rows.items() if self._is_data(row) and not self._is_keyed(row))
        data = list(islice(plain, 40)) or [i for i, row in rows.items() if self._is_data(row)][:40]
        if not data:
            return max(rows) + 1
        # A block of site details can look like data, but a header follows it and precedes the rest.
        for before, (last, following) in enumerate(pairwise(data[:12]), 1):
            between = [rows[i] for i in range(last + 1, following) if i in rows]
            earlier = [row for i, row in rows.items() if i < data[0]]
            fresh = [row for row in between if self._is_names(row) and row not in earlier]
            if fresh and len(data) > 3 * before:
                return following
        # Rows that begin with a word, such as a blank sample's, are data right under a header.
        first = data[0]
        for i in reversed([i for i in rows if i < data[0]]):
            timeless = "time" in self.kinds and "time" not in map(cell_kind, rows[i])
            if timeless or not self._is_data(rows[i]):
                return first if self._spans_table(rows[i]) or not rows[i][0] else data[0]
            first = i
        return first if header_known else data[0]

    def _is_keyed(self, row: Row) -> bool:
        """Whether it begins with a word where the rows of data have none."""
        j, cell = next((j, cell) for j, cell in enumerate(row) if cell)
        unused = j < len(self.kinds) and self.kinds[j] != "text" and cell not in self.columns[j]
        return unused and is_word(cell)

    def _spans_table(self, row: Row) -> bool:
        return sum(map(bool, row)) > len(self.used) / 2

    def _is_data(self, row: Row) -> bool:
        if COMMENT.match(row[0]) and not COMMENT.match(self.columns[0][0]):
            return False
        cells = {j: row[j] for j in self.valued if j < len(row) and row[j]}
        if "time" in self.kinds and cell_kind(cells.get(self.kinds.index("time"), "")) == "time":
            return sum(map(bool, row)) > 1 or 2 * len(row) > self.width
        fitting = sum(cell_kind(cell) == self.kinds[j] for j, cell in cells.items())
        strange = [j for j, cell in cells.items() if self._is_strange(j, cell)]
        if 2 * len(row) <= self.width or any(self.kinds[j] == "time" for j in strange):
            return False
        only_gaps = bool(cells) and all(
            GAP.fullmatch(c) and not RULER.fullmatch(c) for c in cells.values()
        )
        return fitting > len(strange) or only_gaps

    def _is_strange(self, column: int, cell: str) -> bool:
        fits = cell_kind(cell) == self.kinds[column] or STATUS.fullmatch(cell)
        return not fits and cell not in self.columns[column]

    def _is_names(self, row: Row) -> bool:
        cells = {row[j] for j in self.valued if j < len(row) and self._is_strange(j, row[j])}
        return len(cells) == len(self.valued) and len(self.used) > 1 and len(cells) > 1

    def uncommented(self, row: Row) -> Row:
        """A row above the data, without its comment mark, and cut to fit the columns."""
        if mark := COMMENT.match(row[0]):
            first = row[0][mark.end() :]
            if first or len(row) > self.width:
                row = [first, *row[1:]] if first else row[1:]
        line = " ".join(row)
        if len(row) != self.width and (
            mark or (len(row) > self.width and re.search(r"[\[(]", line))
        ):
            # Names in a comment have their own separator, and a unit stays with its name.
            for pattern in (r"\s*[,;]\s*", r"\s+(?![\[(])"):
                if len(parts := re.split(pattern, line)) == self.width:
                    return parts
        counted = all(c.isdigit() for c in self.columns[0]) and _is_even_run(self.columns[0])
        if len(row) == self.width - 1 > 1 and (counted or self.kinds[:2] == ["time", "time"]):
            return ["", *row]  # Row numbers have no name, and a date and its time share one.
        return row

    def best_header(self, above: dict[int, Row], exact: bool) -> int | None:
        """The nearest of the rows that best name the columns."""

        def score(row: Row) -> float:
            names = {row[j] for j in self.used if j < len(row) and not RULER.fullmatch(row[j])}
            surplus = sum(map(bool, row[self.width :]))
            if (exact and len(row) != self.width) or not self._spans_table(row):
                return 0
            dates = sum(bool(read_stamp(name)) for name in names)
            if dates > max(3, len(self.used) / 2) and "time" not in self.kinds:
                return len(self.used)  # Dates name their columns better than their weekdays do.
            likeness = sum(map(_name_likeness, names)) * (0.6 if unit_share(row) > 0.6 else 1)
            return max(likeness - surplus / 2, 0.1 * bool(names) - surplus)

        scores, parted = {}, False
        valued = {i for i, row in above.items() if self._is_data(row)}
        for i in sorted(above, reverse=True):
            row = above[i]
            # A line among keywords is itself one, unless it has a word for each column.
            listed = i in valued and not valued.isdisjoint((i - 1, i + 1))
            fits = len(row) >= self.width and sum(map(is_word, row)) >= 0.8 * self.reach
            if not listed and (fits or not parted):
                scores[i] = score(row)
            parted = parted or not self._spans_table(row)
        return max((i for i in scores if scores[i] > 0), key=scores.__getitem__, default=None)

    def ends_header(self, rows: list[Row]) -> bool:
        """Whether numbers such as depths finish the headings of groups in the row above them."""
        if len(rows) < 2 or len(rows[0]) != len(rows[1]) or not rows[0] or not all(self.columns[0]):
            return False
        upper, lower = rows
        headings = [upper[j] for j in self.valued if 0 < j < len(upper)]
        grouped = any(map(is_word, headings)) and headings.count("") >= len(headings) / 2
        return grouped and is_word(upper[0]) and lower[0] in ("", upper[0])

    def heads_numbers(self, row: Row) -> bool:
        """Whether a first row of numbers, such as years or wavelengths, is a header after all."""
        if not row[0] and all(self.columns[0]):
            return True
        numbers = [cell for cell in row if is_number(cell)]
        if len(numbers) > 2 and _is_even_run(numbers) and not any(map(_is_even_run, self.rows)):
            return True
        strange = any(self._is_strange(j, row[j]) for j in self.valued if j < len(row))
        return strange and "time" not in map(cell_kind, row) and len(set(row)) == len(row)


def _without_keywords(rows: list[Row]) -> list[Row]:
    """The lower half of a file still has keywords where the table is short, or comes in parts."""
    runs = [
        (keyed, list(run))
        for keyed, run in groupby(rows, lambda row: is_word(next(filter(None, row))))
    ]
    kept = []
    for (keyed, run), (_, following) in pairwise([*runs, (False, [])]):
        last = run[-1]
        ends_block = following[1:] and (
            len(last) != len(following[0]) or not any(map(is_number, last))
        )
        if not (keyed and ends_block and len({row[0] for row in run}) > len(run) / 2):
            kept += run
    return kept


def _column_kind(cells: list[str]) -> CellKind:
    kinds = Counter(cell_kind(cell) for cell in cells if cell)
    words = {cell for cell in cells if is_word(cell)}
    value: CellKind = "time" if kinds["time"] > kinds["number"] else "number"
    if kinds[value] and (kinds[value] >= kinds["text"] or len(words) <= 1):
        return value
    return "text" if kinds else "blank"


def _name_likeness(cell: str) -> float:
    if cell_kind(cell) != "text" or re.fullmatch(r"\d+[a-z]", cell):
        return 0.3
    return 0.6 if cell.endswith(":") else 1.0


def _is_even_run(cells: list[str]) -> bool:
    if not all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(cells)}
    return len(steps) == 1 and min(steps) > 0
