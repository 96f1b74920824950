"""Missing-value codes such as -999, recognised only where they stand apart from the real values."""

import re

import numpy as np
import pandas as pd

from varsieve.engine.core.wording import count, listing
from varsieve.engine.reading.settings import ReadingLog, says_none

_SURE = re.compile(r"-(999+(\.9+)?|99\.9+|7777+|8888+|6999|7999|3276[78]|2147483648)")
_POSSIBLE = re.compile(r"-?99+(\.9+)?|-(200|888|777|9998)|32767|65535")
_OVERFLOW = 1e25


def blank_codes(frame: pd.DataFrame, log: ReadingLog) -> pd.DataFrame:
    asked = log.asked.missing
    if says_none(asked):
        return frame
    columns = {name: frame[name].to_numpy() for name in frame.select_dtypes(float)}
    if asked is None:
        codes = {name: _codes_in(values, set()) for name, values in columns.items()}
        # A code proven in one column needs less proof in the others.
        if known := {code for found in codes.values() for code in found}:
            codes = {name: _codes_in(values, known) for name, values in columns.items()}
            shown = sorted(code for code in known if abs(code) < _OVERFLOW)
            log.guesses["missing"] = tuple(f"{code:g}" for code in shown) or None
    else:
        numbers = pd.to_numeric(pd.Series(asked).str.replace(",", "."), errors="coerce").dropna()
        codes = {name: [*numbers, np.inf, -np.inf] for name in columns}
        codes |= {name: list(asked) for name in frame.select_dtypes("category")}
    for name, found in codes.items():
        if found and (coded := frame[name].isin(found)).any():
            written = listing(
                (f"{v:g}" if isinstance(v, float) else v for v in frame[name][coded].unique()), 2
            )
            log.note(f"{name}: {count(coded.sum(), 'cell')} with the code {written} read as gaps.")
            frame[name] = frame[name].mask(coded)
    return frame


def _codes_in(values: np.ndarray, known: set[float]) -> list[float]:
    codes: list[float] = []
    while len(values):
        ends = [float(np.fmin.reduce(values)), float(np.fmax.reduce(values))]
        if max(map(abs, ends)) >= _OVERFLOW:
            sizes = np.abs(values)
            large = (sizes >= 1e15) & (sizes < _OVERFLOW)
            mostly_ordinary = (sizes < 1e15).sum() > 10 * large.sum()
            found = np.unique(values[sizes >= (_OVERFLOW if mostly_ordinary else np.inf)]).tolist()
        else:
            found = [end for end in ends if _stands_apart(end, values, end in known)]
        if not found:
            break
        codes += found
        values = values[~np.isin(values, found)]
    return codes


def _stands_apart(code: float, values: np.ndarray, known: bool) -> bool:
    text = f"{code:.12g}"
    sure = bool(_SURE.fullmatch(text))
    if not sure and not _POSSIBLE.fullmatch(text):
        return False
    real = np.unique(values[(values != code) & ~np.isnan(values)])
    while len(real) and _SURE.fullmatch(f"{real[0]:.12g}"):  # A second code is no real value.
        real = real[1:]
    if len(real) < 2:
        return sure or (known and bool(np.all(np.abs(real - code) > abs(code) / 2)))
    gap, spread = np.abs(real - code).min(), np.ptp(real)
    if code < 0 <= real[0] and (sure or known or len(real) > 5):
        return True
    if sure or (known and code < 0):
        return bool(gap > min(spread, abs(code)) / 3)
    # One high reading can be a real flood; a code comes back, or lies further out.
    return bool(gap > spread * (1 if known or (values == code).sum() > 1 else 3))
