"""Rows that the user leaves out, by period or by rule."""

import operator
import re

import numpy as np
import pandas as pd

from varsieve.engine.core.arrays import Flags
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


def skipped_rows(table: Table, rule: str) -> Flags:
    if match := _RULE.fullmatch(rule.strip()):
        column = find_name(match["column"], table.columns, "column")
        return _matching(table, column, match["sign"], match["value"].strip("'\" "))
    first, *rest = (end.strip() for end in rule.split(".."))
    try:
        (last,) = rest or [first]
        return _in_period(table, first, last)
    except (ValueError, TypeError):
        period = "2020-03-01..2020-03-09" if table.has_times else "rows 10..25"
        raise InputError(
            f"'{rule}' is neither a period such as {period} nor a rule such as Flow < 5."
        ) from None


def period_rule(table: Table, first: int, last: int) -> str:
    """The rule that leaves out the rows from position `first` to `last`."""
    index = table.frame.index
    if not isinstance(index, pd.DatetimeIndex):
        return f"rows {first + 1}..{last + 1}"
    whole_days = (index[:100] == index[:100].normalize()).all()
    return "..".join(
        f"{index[row]:%Y-%m-%d}" if whole_days else f"{index[row]:%Y-%m-%d %H:%M:%S}"
        for row in (first, last)
    )


def _in_period(table: Table, first: str, last: str) -> Flags:
    index = table.frame.index
    skipped = np.zeros(len(index), bool)
    if not table.has_times:
        start = int(first.removeprefix("rows") or 1)
        skipped[max(start, 1) - 1 : int(last.removeprefix("rows") or len(index))] = True
    elif all(re.match(r"\d{4}\b|$", end) for end in (first, last)):  # Year first, so never misread.
        skipped[index.slice_indexer(first or None, last or None)] = True
    else:
        raise ValueError
    return skipped


def _matching(table: Table, column: str, sign: str, text: str) -> Flags:
    values, levels = table.numbers(column)
    if levels and sign[0] in "<>":
        raise InputError(f"'{column}' holds categories, so a rule can only use = or != on it.")
    if levels:
        wanted = float(levels.index(find_name(text, levels, f"{column} value")))
    elif np.isnan(wanted := pd.to_numeric(text.replace(",", "."), errors="coerce")):
        raise InputError(f"'{column}' holds numbers, and '{text}' is not one.")
    return np.asarray(_SIGNS.get(sign, operator.eq)(values, wanted) & ~np.isnan(values))
