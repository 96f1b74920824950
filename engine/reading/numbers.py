"""Columns of numbers as people write them: either decimal mark, status words, detection limits."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import islice

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from varsieve.engine.core.errors import AmbiguityError
from varsieve.engine.core.table import BLANK
from varsieve.engine.core.wording import count, listing
from varsieve.engine.reading.cells import GAP, NUMBER, STATUS, as_text, decimal_mark_shown
from varsieve.engine.reading.settings import DECIMALS, ReadingLog


def settle_decimal(rows: list[list[str]], log: ReadingLog) -> str:
    """The file's decimal mark. It counts as settled only where some number proves it."""
    cells = islice((cell for row in rows for cell in row[:80] if not cell.isdigit()), 2000)
    mark = log.asked.decimal or _mark_shown(map(NUMBER.fullmatch, cells))
    if mark:
        log.guesses["decimal"] = mark
    # Unsettled, a semicolon file's 1.234 stays text, to be judged with its whole column.
    return mark or ("comma" if _hides_thousands(rows, log) else "point")


def _hides_thousands(rows: list[list[str]], log: ReadingLog) -> bool:
    dotted = any(re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", cell) for row in rows for cell in row)
    return dotted and log.guesses.get("separator") == "semicolon"


def _mark_shown(matches: Iterable[re.Match[str] | None]) -> str | None:
    marks = Counter(decimal_mark_shown(match["digits"]) for match in matches if match)
    del marks[None]
    return max(marks, key=marks.__getitem__, default=None)


def typed_column(column: pd.Series, log: ReadingLog) -> tuple[pd.Series, str]:
    """A column as numbers or as categories, and the unit that its cells spell out, if any."""
    name = str(column.name)
    if name in log.asked.categories or is_bool_dtype(column):
        return as_categories(column), ""
    if is_numeric_dtype(column):
        return column.astype(float), ""
    codes, distinct = pd.factorize(column.to_numpy(object))
    cells = _Cells(distinct, np.bincount(codes[codes >= 0], minlength=len(distinct)))
    if name not in log.asked.numbers and not cells.are_numbers():
        return as_categories(column), ""
    values = np.append(cells.convert(name, log), np.nan)[codes]
    return pd.Series(values, column.index, name=name), cells.unit


def as_categories(column: pd.Series) -> pd.Series:
    """Labels that differ only in case or spacing are one category, as it is usually spelled."""
    codes, distinct = pd.factorize(column)
    uses = np.bincount(codes[codes >= 0], minlength=len(distinct))
    texts = [unicodedata.normalize("NFC", as_text(value)) for value in distinct.tolist()]
    # Single letters keep their case: in codes such as A and a, it is the meaning.
    keys = [_plain(text).casefold() if len(text) > 1 else text for text in texts]
    usual = {keys[i]: texts[i] for i in np.argsort(uses, kind="stable")}
    # An empty cell says 'no alarm' among labels that recur, but nothing among numbers or remarks.
    recur = not is_numeric_dtype(column) and len(usual) <= max(1, uses.sum() / 2)
    blank = BLANK if recur and ((codes < 0).any() or "" in usual) else None
    names = [blank if not key else None if GAP.fullmatch(key) else usual[key] for key in keys]
    labels = pd.Categorical([*names, blank])
    return pd.Series(labels[codes], column.index, name=column.name)


def _plain(text: str) -> str:
    """Without wide letters, odd spaces, or a full stop after a word."""
    return re.sub(r"(?<=[^\W\d])\.$", "", " ".join(unicodedata.normalize("NFKC", text).split()))


class _Cells:
    """The distinct cells of a column that pandas could not read as plain numbers."""

    def __init__(self, distinct: np.ndarray, uses: np.ndarray) -> None:
        self.uses = uses
        self.values = np.array([v if type(v) in (int, float) else np.nan for v in distinct], float)
        self.texts = {
            i: as_text(distinct[i]) for i in np.flatnonzero(np.isnan(self.values)).tolist()
        }
        probe = list(self.texts.values())[:2000]
        is_prose = len(probe) == 2000 and not any(map(NUMBER.fullmatch, probe))
        found = (
            {}
            if is_prose
            else {
                i: NUMBER.fullmatch(text.replace("\uff0e", ".")) for i, text in self.texts.items()
            }
        )
        self.matches = {i: match for i, match in found.items() if match}
        suffixes = Counter(match["suffix"] for match in self.matches.values())
        suffixed = [i for i, match in self.matches.items() if match["suffix"]]
        self.unit = ""
        if uses[suffixed].sum() > uses.sum() / 2:
            if len(suffixes.keys() - {None}) == 1:
                self.unit = self.matches[suffixed[0]]["suffix"]
            else:  # Labels such as 1st and 2nd, rather than values with a quality flag.
                self.matches = {i: m for i, m in self.matches.items() if not m["suffix"]}
        self.words = {i: text for i, text in self.texts.items() if text and i not in self.matches}

    def are_numbers(self) -> bool:
        unknown = [i for i, word in self.words.items() if not STATUS.fullmatch(word)]
        numeric = [*self.matches, *np.flatnonzero(~np.isnan(self.values))]
        if not unknown:
            return bool(numeric) or len(self.words) <= 1
        in_words, in_numbers = self.uses[unknown].sum(), self.uses[numeric].sum()
        whole = all(match["digits"].isdigit() for match in self.matches.values())
        if whole and len(numeric) <= 5 and in_words >= max(5, in_numbers / 5):
            return False  # Grades such as 1, 2 and 'more'.
        return bool(in_numbers >= in_words or len(numeric) >= 3 * len(unknown))

    def convert(self, name: str, log: ReadingLog) -> np.ndarray:
        mark = self._decimal_mark(name, log)
        rule, censored, flagged = log.asked.censored, [], []
        for i, match in self.matches.items():
            self.values[i] = _value(match, mark)
            if match["limit"]:
                censored.append(i)
                halved = rule == "half" and match["limit"][0] in "<≤"
                self.values[i] *= np.nan if rule == "missing" else 0.5 if halved else 1
            if match["suffix"] and not self.unit:
                flagged.append(i)
        outcome = {
            "half": "half of a < limit, or all of a > limit",
            "limit": "the limit",
            "missing": "gaps",
        }
        for cells, told in (
            (list(self.words), "of text read as gaps"),
            (censored, f"beyond a detection limit read as {outcome[rule]}"),
            (flagged, "read without the flag after the number"),
        ):
            if cells:
                examples = listing((f"'{self.texts[i][:30]}'" for i in cells), most=3)
                log.note(f"{name}: {count(self.uses[cells].sum(), 'cell')} {told} ({examples}).")
        return self.values

    def _decimal_mark(self, name: str, log: ReadingLog) -> str:
        mark = log.asked.decimal or _mark_shown(self.matches.values())
        if mark := mark or log.guesses.get("decimal"):
            log.guesses.setdefault("decimal", mark)
            return str(mark)
        marked = [m for m in self.matches.values() if re.search("[.,]", m["digits"])]
        if not marked:
            return "point"
        written = "comma" if "," in marked[0]["digits"] else "point"
        separator = log.guesses.get("separator")
        if separator == "comma" or (written == "point" and separator != "semicolon"):
            return "point"
        if separator == "semicolon" and len(marked) == len(self.matches):
            return written
        raise AmbiguityError(
            f"In '{name}', {marked[0].string} could have a decimal mark or a thousands mark",
            "decimal",
            DECIMALS,
        )


def _value(match: re.Match[str], mark: str) -> float:
    digits = match["digits"]
    decimal = "." if (decimal_mark_shown(digits) or mark) == "point" else ","
    plain = re.sub(rf"[^\d{decimal}]", "", digits).replace(",", ".")
    negative = (
        match["open"] or match["inner_sign"] or match["late_sign"] or (match["sign"] or "+") != "+"
    )
    return float(f"{'-' if negative else ''}{plain}e{match['exponent'] or 0}")
