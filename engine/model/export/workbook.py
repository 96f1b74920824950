"""The equation as a workbook, whose formulas follow the rows that are pasted in.

Rows are numbered in steps from their times, and lags look those numbers up. So an absent row is a
gap, as it is in the engine, and a new site starts so many steps on that nothing reaches it.
"""

from collections.abc import Callable
from io import BytesIO
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from varsieve.engine.candidates.clock import Clock
from varsieve.engine.candidates.sources import LEAST_WEIGHT
from varsieve.engine.model.export.formulas import (
    WHEN,
    Dialect,
    Earlier,
    Equation,
    Line,
    Name,
    Smoothed,
    Total,
    parts_of,
)
from varsieve.engine.model.export.text import text_of

SPARE_ROWS = 1000
_ROWS_IN_VIEW = 12
_FAR = 10**8
_THIS_ROW, _ROW_ABOVE = "\0", "\1"
"""Where a formula takes its row's number. No text in it can hold these."""
_TIME, _SITE, _STEP = Name("time"), Name("site"), Name("step")
_TEMPLATES = {
    **{name: f"{name.upper()}({{all}})" for name in ("max", "min", "exp", "sum")},
    "square": "POWER({0}, 2)",
    "sin": "SIN(RADIANS({0}))",
    "cos": "COS(RADIANS({0}))",
    "wrap": "MOD({0}, 360)",
    "bearing": "DEGREES(ATAN2({1}, {0}))",
    "is": "IF(LOWER({0}) = LOWER({1}), 1, 0)",
    "equal": "IF({0} = {1}, 1, 0)",
    "any": "OR({all})",
    "year": "((INT({0} + 1E-8) - DATE(YEAR({0} + 1E-8), 1, 1)) / 365.25)",
    "day": "(INT(MOD({0} + 1E-8, 1) * 1440) / 1440)",
    "weekday": "WEEKDAY({0} + 1E-8, 3)",
    "greatest": "MAX({all})",
    "choose": "CHOOSE({all})",
}
"""A millisecond is added to times, which may be held as a hair short of midnight."""
_HELP = (
    "Paste new rows under the last ones, in the blue columns of the sheet Predictions. Keep the "
    "earlier rows, which delays and smoothing need. For more rows, copy the formulas down. The "
    "green columns are the results, and the grey ones are the steps to them. These are the "
    "predictions of the equation below, which differ somewhat from those of the model's best form."
)


def workbook_of(
    equation: Equation, data: pd.DataFrame, site: str | None, check: Callable[[], None]
) -> bytes:
    """`data` holds the rows to start with: the equation's columns and `site`, by their times."""
    import xlsxwriter

    sheet = _Sheet(equation, site)
    zipped = BytesIO()
    # Closing the book packs it, which a cancelled one must not wait for.
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(zipped, {"constant_memory": True, "tmpdir": scratch})
        _write_rows(book, sheet, data, check)
        words = book.add_worksheet("Equation")
        words.set_column(
            0, 0, 120, book.add_format({"font_name": "Courier New", "text_wrap": True})
        )
        for row, text in enumerate([_HELP, "", *text_of(equation).splitlines()]):
            words.write_string(row, 0, text)
        book.close()
    return zipped.getvalue()


class _Sheet:
    """The columns in order, and each one's formula."""

    def __init__(self, equation: Equation, site: str | None) -> None:
        self.equation = equation
        self.given = {_TIME: "Time"} if equation.has_times else {}
        self.given |= {_SITE: site} if site else {}
        self.given |= {column.name: column.heading for column in equation.columns}
        self.shown = {WHEN: "Time predicted"} if equation.has_times else {}
        self.shown |= {name: heading for heading, name in equation.outputs.items()}
        self.headings = self.given | self.shown
        self.formulas: dict[Name, str] = {}
        self._texts = {column.name for column in equation.columns if column.is_text}
        self._dialect = Dialect(templates=_TEMPLATES, name=self._cell, text=_quoted)
        self._put(_STEP, self._step, "Step number")
        if equation.has_times:
            self._put(WHEN, lambda: f'IF(ISNUMBER({self._cell(_TIME)}), {self._when()}, "")')
        for line in equation.lines:
            self._add(line)

    def _put(self, name: Name, formula: Callable[[], str], heading: str = "") -> None:
        self.headings.setdefault(name, heading or name.symbol)
        self.formulas[name] = f"={formula()}"

    def _letter(self, name: Name) -> str:
        from xlsxwriter.utility import xl_col_to_name

        return str(xl_col_to_name(list(self.headings).index(name)))

    def _cell(self, name: Name) -> str:
        return self._letter(name) + _THIS_ROW

    def _above(self, name: Name) -> str:
        return self._letter(name) + _ROW_ABOVE

    def _at(self, name: Name, row: str) -> str:
        return f"INDEX({self._letter(name)}:{self._letter(name)}, {row})"

    def _step(self) -> str:
        clock, tests, apart = self.equation.clock, [], "1"
        if clock and self.equation.has_times:
            now, before = self._cell(_TIME), self._above(_TIME)
            # The hour that a clock change repeats counts as one step.
            apart = f"IF({now} = {before}, 1, ROUND({_ticks(clock, before, now)}, 0))"
            tests += [f"COUNT({before}, {now}) < 2"]
        if _SITE in self.given:
            tests += [f"{self._cell(_SITE)} <> {self._above(_SITE)}"]
        if apart != "1":
            tests += [f"{apart} < 1"]
        for test in reversed(tests):
            apart = f"IF({test}, {_FAR}, {apart})"
        return f"N({self._above(_STEP)}) + {apart}"

    def _when(self) -> str:
        time, clock = self._cell(_TIME), self.equation.ahead
        length = self.equation.horizon * clock.size
        if not length:
            return time
        months = "EOMONTH" if self.equation.keeps_month_ends else "EDATE"
        return {
            "microsecond": f"{time} + {self.equation.horizon * clock.days!r}",
            "month": f"{months}({time}, {length}) + MOD({time}, 1)",
            "working day": f"WORKDAY.INTL({time}, {length}, {_weekend(clock)}) + MOD({time}, 1)",
        }[clock.tick]

    def _latest(self, lag: int) -> tuple[str, str]:
        """The step that is wanted, and the last row at or before it."""
        wanted, steps = f"{self._cell(_STEP)} - {lag}", self._letter(_STEP)
        return f"({wanted})", f"MATCH({wanted}, {steps}:{steps}, 1)"

    def _add(self, line: Line) -> None:
        name, step = line.name, self._cell(_STEP)
        heading = f"{name.symbol}: {line.meaning}" if line.meaning else ""
        first, second = Name(f"{name.symbol} value"), Name(f"{name.symbol} weight")
        match line.formula:
            case Earlier(of, lag, carry):
                (wanted, row), since = self._latest(lag), _STEP
                if carry:
                    value, since = self._cell(of), Name(f"{name.symbol} step")
                    known = f"IF(ISNUMBER({value})"
                    self._put(first, lambda: f"{known}, {value}, {self._above(first)})")
                    self._put(since, lambda: f"{known}, {step}, {self._above(since)})")
                    of = first
                value = self._at(of, row)
                test = f"AND(ISNUMBER({value}), {wanted} - {self._at(since, row)} <= {carry})"
            case Smoothed(of, lag, time_constant):
                (wanted, row), keep = self._latest(lag), repr(float(np.exp(-1 / time_constant)))
                decay = f"EXP(MAX((N({self._above(_STEP)}) - {step}) / {time_constant:.15g}, -99))"
                added = f"IF(ISNUMBER({self._cell(of)}), 1 - {keep}, 0)"
                self._put(
                    first,
                    lambda: f"{decay} * N({self._above(first)}) + {added} * N({self._cell(of)})",
                )
                self._put(second, lambda: f"{decay} * N({self._above(second)}) + {added}")
                weight = self._at(second, row)
                value = f"{self._at(first, row)} / {weight}"
                test = f"{weight} * {keep} ^ ({wanted} - {self._at(_STEP, row)}) >= {LEAST_WEIGHT}"
            case Total(of, window):
                start = f"IFERROR({self._latest(window)[1]}, 1) + 1"
                cells = f"{self._at(of, start)}:{self._cell(of)}"
                value, test = f"SUM({cells})", f"COUNT({cells}) = {window}"
            case formula:
                value, test = self._dialect(formula), self._are_known(line)
        self._put(name, lambda: f'IFERROR(IF({test}, {value}, ""), "")', heading)

    def _are_known(self, line: Line) -> str:
        """A spreadsheet would take an empty cell for zero."""
        names = dict.fromkeys(part for part in parts_of(line.formula) if isinstance(part, Name))
        numbers = [self._cell(name) for name in names if name not in self._texts]
        tests = [f'{self._cell(name)} <> ""' for name in names if name in self._texts]
        tests += [f"COUNT({', '.join(numbers)}) = {len(numbers)}"] * bool(numbers)
        return f"AND({', '.join(tests)})" if tests else "TRUE"


def _quoted(text: str) -> str:
    plain = "".join(letter if letter.isprintable() else " " for letter in text[:255])
    return '"' + plain.replace('"', '""') + '"'


def _weekend(clock: Clock) -> str:
    return _quoted(clock.week.translate(str.maketrans("01", "10")))


def _ticks(clock: Clock, start: str, end: str) -> str:
    if clock.tick == "month":
        months = f"12 * (YEAR({end}) - YEAR({start})) + MONTH({end}) - MONTH({start})"
        return f"({months}) / {clock.size}"
    if clock.tick == "working day":
        return f"(NETWORKDAYS.INTL({start}, {end}, {_weekend(clock)}) - 1) / {clock.size}"
    return f"({end} - {start}) / {clock.days!r}"


def _write_rows(book: Any, sheet: _Sheet, data: pd.DataFrame, check: Callable[[], None]) -> None:
    page = book.add_worksheet("Predictions")
    are_days = isinstance(data.index, pd.DatetimeIndex) and data.index.is_normalized
    dates = book.add_format({"num_format": "yyyy-mm-dd" + " hh:mm" * (not are_days)})
    error = sheet.equation.error
    decimals = max(0, 2 - int(np.floor(np.log10(error)))) if error else 3
    results = book.add_format({"num_format": f"{0:.{min(decimals, 15)}f}"})
    steps = book.add_format({"font_color": "#8A949E"})
    # It opens on the latest predictions, with the cursor where the next rows go.
    page.freeze_panes(1, 0, max(1, len(data) - _ROWS_IN_VIEW), 0)
    page.set_selection(len(data) + 1, 0, len(data) + 1, 0)
    for j, (name, heading) in enumerate(sheet.headings.items()):
        colour, style = "#EDEDED", steps
        if name in sheet.given:
            colour, style = "#DDEBF7", None
        elif name in sheet.shown:
            colour, style = "#E2EFDA", None if heading == "out_of_range" else results
        is_time = name in (_TIME, WHEN)
        width = min(max(len(heading) + 3, 17 * is_time, 11), 40)
        page.set_column(j, j, width, dates if is_time else style)
        page.write_string(0, j, heading, book.add_format({"bold": True, "bg_color": colour}))
    given = [
        (data.index.tz_localize(None) - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
        if name == _TIME
        else data[heading]
        for name, heading in sheet.given.items()
    ]
    cells = [column.to_numpy(object).tolist() for column in given]
    formulas = [
        (j, sheet.formulas[name]) for j, name in enumerate(sheet.headings) if name in sheet.formulas
    ]
    for row in range(1, len(data) + SPARE_ROWS + 1):
        check()
        for j, column in enumerate(cells if row <= len(data) else ()):
            if not pd.isna(cell := column[row - 1]):
                is_number = isinstance(cell, int | float) and not isinstance(cell, bool)
                if is_number:
                    page.write_number(row, j, cell)
                else:
                    page.write_string(row, j, str(cell))
        for j, formula in formulas:
            own = formula.replace(_THIS_ROW, str(row + 1)).replace(_ROW_ABOVE, str(row))
            # With no stored value, every spreadsheet works the formula out on opening.
            page.write_formula(row, j, own, None, "")
