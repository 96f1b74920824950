"""Column names from a header that may run over several rows, with headings over groups."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import takewhile

from varsieve.engine.reading.cells import UNIT, CellKind, cell_kind, is_number

Row = list[str]
Spans = Mapping[tuple[int, int], int]
"""The last column of each merged cell, by its row and first column."""
RULER = re.compile(r"[-=_+|\s]*")
_MOST_ROWS_ABOVE = 4


def unit_share(row: Row) -> float:
    cells = [cell for cell in row if not RULER.fullmatch(cell)]
    return sum(bool(UNIT.fullmatch(cell)) for cell in cells) / max(len(cells), 1)


class Header:
    """The row `main` of those `above` the data, and the rows around it that are as long."""

    def __init__(
        self, above: dict[int, Row], main: int, spans: Spans, kinds: list[CellKind]
    ) -> None:
        self._above, self._main, self._spans, self._kinds = above, main, spans, kinds
        # Times are never inputs, and tables side by side are known by their times' equal names.
        self._valued = [j for j, kind in enumerate(kinds) if kind in ("number", "text")]
        upward = range(main - 1, main - 1 - _MOST_ROWS_ABOVE, -1)
        near = [*takewhile(above.__contains__, upward), *(i for i in above if i >= main)]
        shortest = min(len(above[main]), max(self._valued, default=0) + 1)
        self._written = {
            i: ["" if RULER.fullmatch(c) else c for c in above[i]]
            + [""] * (len(kinds) - len(above[i]))
            for i in sorted(near)
            if shortest <= len(above[i]) <= len(kinds) + 1 or i == main
        }
        self._rows = {i: self._spread(i) for i in self._written}

    def read(self, alone: bool) -> tuple[Row, int | None, list[int]]:
        """The names, the row of units, and the rows that the names are made of."""
        main, used = self._main, [self._main]
        grouped = self._rows[main] != self._written[main]
        spare = {i for i in self._above if i > main and unit_share(self._above[i]) > 0.6}
        others = [i for i in self._rows if i != main and not alone and (grouped or i not in spare)]
        # Words tell columns apart better than units or serial numbers do.
        others.sort(key=lambda i: (i in spare, any(map(is_number, self._rows[i])), abs(i - main)))
        for i in others:
            if self._continues_names(i) or self._repeats([*used, i]) < self._repeats(used):
                used = sorted([*used, i])
        names = self._names(used) if used[1:] else self._written[main]
        for i in (i for i in others if i not in spare):
            names = [name or self._filler(i, j) for j, name in enumerate(names)]
        while len(names) > len(self._above[main]) and not names[-1]:
            names.pop()
        under = (i for i in self._above if i > main and (i not in used or i in spare))
        units = [i for i in under if unit_share(self._above[i]) >= 0.25]
        units += [i for i in self._rows if i not in used and self._holds_units(i)]
        return names, next(iter(units), None), used

    def _holds_units(self, i: int) -> bool:
        return self._rows[i] == self._written[i] and unit_share(self._written[i]) > 0.6

    def _filler(self, row: int, column: int) -> str:
        """A name that stands a row higher or lower than the others."""
        cell = self._written[row][column] if column < len(self._kinds) else ""
        named = cell and self._kinds[column] != "blank" and cell_kind(cell) == "text"
        return cell if named else ""

    def _spread(self, i: int) -> Row:
        """The row with each heading repeated over its group."""
        row = list(self._written[i])
        lower = next((cells for k, cells in self._written.items() if k > i), None)
        if merged := [(j, last) for (k, j), last in self._spans.items() if k == i and j < len(row)]:
            for j, last in merged:
                row[j : last + 1] = [row[j]] * len(row[j : last + 1])
        elif lower:  # Saved as text, a merged cell is its heading and then blanks.
            uses = Counter(lower)
            under = [j for j in self._valued if lower[j] and any(row[: j + 1])]
            sparse = sum(bool(row[j]) for j in under) <= 0.6 * len(under)
            for j in under:
                goes_on = lower[j - 1] and self._kinds[j - 1] != "time"
                if not row[j] and goes_on and (sparse or uses[lower[j]] > 1):
                    row[j] = row[j - 1]
        return row

    def _continues_names(self, i: int) -> bool:
        """Whether a row holds parts of the names, and not a title or a site's details."""
        row, main = self._rows[i], self._rows[self._main]
        headings = [row[j] for j in self._valued if row[j] and row[j] != main[j]]
        if not all(cell_kind(h) == "text" and h[-1] != ":" for h in headings):
            return False
        # Right under plain words, more words finish them. Under tags, they only describe.
        plain = all(re.fullmatch(r"[^\d_]*", main[j]) for j in self._valued)
        if i > self._main and not (i == self._main + 1 and plain and unit_share(row) < 0.25):
            return False
        if sum(cell_kind(main[j]) == "time" for j in self._valued) > len(self._valued) / 2:
            return False
        if self._holds_units(i):
            return False
        first = next(j for j, kind in enumerate(self._kinds) if kind != "blank")
        merged = sum(k == i and last > j for (k, j), last in self._spans.items())
        if row[first] not in ("", main[first]) and (merged < 2 or self._kinds[first] == "time"):
            return False
        # One heading over every column is a title, and one over the months says what they hold.
        partial = row[first] or len(headings) < len(self._valued)
        return len(set(headings)) > 1 or bool(merged and partial and 0 < len(headings) < 12)

    def _names(self, used: list[int]) -> Row:
        def name(j: int) -> str:
            words = dict.fromkeys(self._rows[i][j] for i in used if self._rows[i][j])
            own = self._written[self._main][j]
            return own if own and j not in valued else " ".join(words)

        valued = set(self._valued)
        return [name(j) for j in range(len(self._kinds))]

    def _repeats(self, used: list[int]) -> int:
        """How many of the columns that the main row names have another's name."""
        names = self._names(used) if used[1:] else self._rows[self._main]
        named = [names[j] for j in self._valued if self._rows[self._main][j]]
        return len(named) - len(set(named))
