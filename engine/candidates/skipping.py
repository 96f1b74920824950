"""Rows that the user names by period or by rule, to leave them out or to focus on them."""

import operator
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Flags, Floats
from varsieve.engine.core.errors import InputError
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import find_name

_RULE = re.compile(r"(?P<column>.+?)\s*(?P<sign><=|>=|!=|==|<|>|=)\s*(?P<value>[^<>=]+)")
_SIGNS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "!=": operator.ne,
}
_MONTHS = "january february march april may june july august september october november december"


class Threshold(NamedTuple):
    column: str
    sign: str
    value: float

    def passed_by(self, values: Floats) -> Flags:
        return np.asarray(_SIGNS.get(self.sign, operator.eq)(values, self.value))


def threshold_of(table: Table, rule: str) -> Threshold | None:
    """If the rule asks for values above or below a number."""
    comparison = _comparison(table, rule)
    return comparison if comparison and comparison.sign[0] in "<>" else None


def skipped_rows(table: Table, rule: str) -> Flags:
    if comparison := _comparison(table, rule):
        values = table.numbers(comparison.column)[0]
        return np.asarray(comparison.passed_by(values) & ~np.isnan(values))
    if months := _months(rule):
        if not table.has_times:
            raise InputError(f"'{rule}' needs times, and the table has none.")
        return np.asarray(table.frame.index.month.isin(months))
    first, *rest = (end.strip() for end in rule.split(".."))
    try:
        (last,) = rest or [first]
        return _in_period(table, first, last)
    except (ValueError, TypeError):
        period = "2020-03-01..2020-03-09 or Nov..Mar" if table.has_times else "rows 10..25"
        raise InputError(
            f"'{rule}' is neither a period such as {period} nor a rule such as Flow < 5."
        ) from None


def period_rule(table: Table, first: int, last: int) -> str:
    """The plainest rule that leaves out exactly the rows from position `first` to `last`."""
    if table.has_times:
        ends = table.frame.index[[first, last]]
        wanted = np.arange(first, last + 1)
        for spelled in (
            ends.strftime("%Y-%m-%d"),
            ends.strftime("%Y-%m-%d %H:%M:%S"),
            [end.isoformat(" ") for end in ends],
        ):
            if np.array_equal(np.flatnonzero(_in_period(table, *spelled)), wanted):
                return "..".join(spelled)
    return f"rows {first + 1}..{last + 1}"  # No time parts rows that share one.


def _months(rule: str) -> list[int]:
    """Those of a season such as Nov..Mar, in every year."""
    words = re.split(r"\s*(?:\.\.|-|–| to )\s*", rule.strip().lower())
    names = _MONTHS.split()
    ends = [k for w in words for k, name in enumerate(names) if w[2:] and name.startswith(w)]
    if not len(ends) == len(words) <= 2:
        return []
    return [(ends[0] + k) % 12 + 1 for k in range((ends[-1] - ends[0]) % 12 + 1)]


def _in_period(table: Table, first: str, last: str) -> Flags:
    """Both ends count, in either order, and each reaches over all of the day or month it names."""
    index = table.frame.index
    if first.startswith("rows") or not isinstance(index, pd.DatetimeIndex):
        rows = np.arange(1, len(index) + 1)
        start, end = (text.removeprefix("rows") for text in (first, last))
        sides = [(rows >= int(text), rows <= int(text)) if text else None for text in (start, end)]
    else:
        sides = [_sides(index, text) if text else None for text in (first, last)]
    opening, closing = sides
    if opening and closing:
        return np.asarray((opening[0] | closing[0]) & (opening[1] | closing[1]))
    return opening[0] if opening else closing[1] if closing else np.ones(len(index), bool)


def _sides(index: pd.DatetimeIndex, text: str) -> tuple[Flags, Flags]:
    """The rows from the start of a period on, and those up to its end."""
    if not re.match(r"\d{4}\b", text):  # Year first, so never misread.
        raise ValueError
    if re.search(r":\d\d(\.\d+)?\s*(Z|[-+]\d\d:?\d\d)$", text):
        return index >= pd.Timestamp(text), index <= pd.Timestamp(text)
    period, on_the_clock = pd.Period(text), index.tz_localize(None)
    return on_the_clock >= period.start_time, on_the_clock < (period + 1).start_time


def _comparison(table: Table, rule: str) -> Threshold | None:
    if not (match := _RULE.fullmatch(rule.strip())):
        return None
    column = find_name(match["column"], table.columns, "column")
    sign, text, levels = match["sign"], match["value"].strip("'\" "), table.numbers(column)[1]
    if levels and sign[0] in "<>":
        raise InputError(f"'{column}' holds categories, so a rule can only use = or != on it.")
    if levels:
        wanted = float(levels.index(find_name(text, levels, f"{column} value")))
    elif re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        either = f"{text.replace(',', '')} or {text.replace(',', '.')}"
        raise InputError(f"In '{rule}', the comma could mean two things: write {either}.")
    elif np.isnan(wanted := pd.to_numeric(text.replace(",", "."), errors="coerce")):
        raise InputError(f"'{column}' holds numbers, and '{text}' is not one.")
    return Threshold(column, sign, float(wanted))
