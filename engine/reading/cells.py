"""What one cell's text spells: a number, a date, a time of day, a unit, or no value."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

CellKind = Literal["blank", "number", "time", "text"]

_GROUPING = "'’ \u00a0\u202f\u2009"
NUMBER = re.compile(
    rf"""(?P<limit>[<>≤≥]=?)?\s*(?P<open>\()?(?P<sign>[-+−–])?\s*[$€£¥]?\s*(?P<inner_sign>-)?
    (?P<digits>\d{{1,3}}(?:[{_GROUPING}]\d{{3}})+(?:[.,]\d*)?
      |\d{{1,3}}(?:,\d{{2,3}})*,\d{{3}}(?:\.\d*)? | \d{{1,3}}(?:\.\d{{3}})+(?:,\d*)?
      |\d+(?:[.,]\d*)? | [.,]\d+)
    (?:[ed](?P<exponent>[-+]?\d+))?(?(open)\)|(?P<late_sign>-)?)
    \s*(?P<suffix>[%°$€£*]\S{{0,4}}|(?<=\s)[^\W\d]\S{{0,7}}|[^\W\d]{{1,4}})?""",
    re.VERBOSE | re.IGNORECASE,
)

# Gaps in any column. 'NA' and 'None' are not here, since they can name a region or a treatment.
GAP = re.compile(r"|\?+|-+|–|—|\.|\*+|nan|null|n/a|#(n/a|nv|\w+/0!|\w+[!?])", re.IGNORECASE)
STATUS = re.compile(
    rf"{GAP.pattern}|[-+]?inf(inity)?|n\.?[ad]\.?|none|mm?|missing|bad.*|err.*|no ?data|.*fail.*",
    re.IGNORECASE,
)

_UNIT_WORD = r"""(?:[kmµμunchdgM]?(?:[ms][23²³]?|g|l|w|wh|pa|bar|v|a|j|hz|mol|n|t)|h|hr|min|sec|d
    |yr|mo|dy|mn|k|c|f|pp[mbt]|psi[ag]?|rpm|cfs|cms|gpm|ft[23]?|in|mph|kn|kts|nmi|ntu|ph|volts?|amps?
    |day|deg\s?\w*|percent|ts|rn|utc|units?|[ymdhs]+(?:[-./:\s][ymdhs]+)+|-+)"""
UNIT = re.compile(
    rf"[\[(].*[\])]|[^\s]*[°%‰].*|{_UNIT_WORD}(?:[-^]\d)?(?:[\s/*·.]+{_UNIT_WORD}(?:[-^]\d)?)*",
    re.VERBOSE | re.IGNORECASE,
)

_MONTH_NAMES = (
    "january januar janvier enero|february februar février febrero|march märz mrz mars marzo"
    "|april avril abril|may mai mayo mei|june juni juin junio|july juli juillet julio"
    "|august août agosto|september septembre septiembre|october oktober octobre octubre"
    "|november novembre noviembre|december dezember décembre diciembre"
)
MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES.split("|"), 1)
    for name in names.split()
    for length in (3, 4, None)
}
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "bst": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2} | {
    f"{zone}{season}t": hours + (season == "d")
    for zone, hours in {"e": -5, "c": -6, "m": -7, "p": -8, "ae": 10, "nz": 12}.items()
    for season in "sd"
}

_CLOCK = r"""(?P<hour>\d\d?)
    (?:[:.h](?P<minute>\d\d)(?:[:.](?P<second>\d\d(?:[.,]\d+)?))?|(?=\s*[ap]\.?m))
    \s*(?:(?P<half>[ap])(?:\.?m\.?|\b))?
    \s*(?P<zone>[a-z]{1,4})?\s*(?:(?P<offset>[-+]\d\d?):?(?P<offset_minutes>\d\d)?)?"""
_CLOCK_ALONE = re.compile(_CLOCK, re.VERBOSE)
_DATE_AND_CLOCK = re.compile(rf"(?P<date>.{{3,}}?)(?:[\s,t_:]|\sat\s|\s-\s)\s*{_CLOCK}", re.VERBOSE)
RANGE = re.compile(r"(.{8,}:\d\d) - \d")
_COMPACT = re.compile(r"((?:1[789]|2[01])\d\d)(\d\d)(\d\d)(?:[t\s_:-]?(\d\d)(\d\d)?(\d\d)?z?)?")
_NUMERIC_DATE = re.compile(r"(?:[^\W\d]+\W+)?(\d{1,4})([-./\s])\s?(\d\d?)\2\s?(\d{1,4})\.?")
_MONTH_ALONE = re.compile(r"(?P<y>[12]\d{3})(?:[-/m](?P<m>\d\d?)|\W?q(?P<q>[1-4]))")
_MONTH_THEN_YEAR = re.compile(r"(?:(?P<m>\d\d?)[-/]|q(?P<q>[1-4])\W?)(?P<y>[12]\d{3})")
_DAY_AND_MONTH = re.compile(r"(\d\d?)(?:[-/]|\.(?=\d+\.))\s?(\d\d?)\.?")
_NAMED_DAY = re.compile(r"(?:(?:mon|tue|wed|thu|fri|sat|sun)\w*\W+)?(\d*)\W*([^\W\d_]+)\W*(\d*)")
_DURATION = re.compile(
    r"""(?P<minus>-)?(?:(?P<d>\d+)(?:\s?d(?:ays?)?,?\s*|\.(?=\d+:\d\d:)))?
    (?:(?P<h>\d+):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d(?:[.,]\d+)?))?
      |(?:pt)?(?:(?P<hours>\d+)\s?h\s*)?(?:(?P<minutes>\d+)\s?m(?:in)?\s*)?(?:(?P<seconds>\d+)\s?s)?)""",
    re.VERBOSE,
)
NO_YEAR = -1


class Stamp(NamedTuple):
    """A date's numbers as written, and its time of day.

    `order` is empty where the text leaves it open. Without a year, `third` is NO_YEAR.
    """

    first: int
    second: int
    third: int
    order: str
    seconds: float = 0.0
    offset: float | None = None
    """Seconds east of Greenwich, where the text states a zone."""
    or_year: bool = False
    """Whether the day could be a year instead, as in Mar-14."""


def read_clock(text: str) -> tuple[float, float | None] | None:
    """Seconds since midnight, and the zone's offset if there is one."""
    text = re.sub(r"^(\d\d)(\d\d)(?=\s?(utc|gmt|z)$)", r"\1:\2", text.strip().lower())
    match = _CLOCK_ALONE.fullmatch(text)
    return _clock(match) if match else None


def read_duration(text: str) -> float | None:
    """The seconds in 36:15:00, '2 days, 1:30:00' or '1h 30min'."""
    match = _DURATION.fullmatch(text.strip().lower())
    sizes = (86400, 3600, 60, 1, 3600, 60, 1)
    parts = (
        [(p, size) for p, size in zip(match.groups()[1:], sizes, strict=True) if p] if match else []
    )
    if not match or len(parts) < 2:  # A lone 5m is a number with a unit.
        return None
    seconds = sum(float(part.replace(",", ".")) * size for part, size in parts)
    return -seconds if match["minus"] else seconds


def read_seconds(text: str) -> float | None:
    """A time of day or a duration."""
    clock = read_clock(text)
    return clock[0] if clock else read_duration(text)


def _clock(match: re.Match[str]) -> tuple[float, float | None] | None:
    hour, minute = int(match["hour"]), int(match["minute"] or 0)
    if hour > 24 or minute > 59:
        return None
    if match["half"] and hour <= 12:
        hour = hour % 12 + 12 * (match["half"] == "p")
    seconds = 3600 * hour + 60 * minute + float((match["second"] or "0").replace(",", "."))
    if match["offset"]:
        east = 3600 * abs(int(match["offset"])) + 60 * int(match["offset_minutes"] or 0)
        return seconds, -east if match["offset"][0] == "-" else east
    return seconds, 3600 * _ZONE_HOURS[match["zone"]] if match["zone"] in _ZONE_HOURS else None


def read_stamp(text: str) -> Stamp | None:
    text = (period[1] if (period := RANGE.match(text)) else text).strip().lower()
    if len(text) > 50:
        return None
    if compact := _COMPACT.fullmatch(text):
        year, month, day, hour, minute, second = (int(part or 0) for part in compact.groups())
        return Stamp(year, month, day, "ymd", 3600 * hour + 60 * minute + second)
    match = _DATE_AND_CLOCK.fullmatch(text)
    if match and (clock := _clock(match)):
        written = match["date"].strip()
        if date := _read_yearless(written, f"{written}:" not in text) or _read_date(written):
            return date._replace(seconds=clock[0], offset=clock[1])
    return _read_yearless(text, clocked=False) or _read_date(text)


def _read_yearless(text: str, clocked: bool) -> Stamp | None:
    if match := re.fullmatch(r"(\d\d?)[月월]\s?(\d\d?)[日일]", text):
        return Stamp(int(match[2]), int(match[1]), NO_YEAR, "dmy")
    if match := _DAY_AND_MONTH.fullmatch(text):
        small, large = sorted(map(int, match.groups()))
        # Alone, 1-5 and 3/4 are more often a range and a fraction.
        spelled = clocked or re.fullmatch(r"\d\d/\d\d|.*\.", text)
        if spelled and 1 <= small <= 12 and large <= 31:
            return Stamp(int(match[1]), int(match[2]), NO_YEAR, "")
    elif (match := _NAMED_DAY.fullmatch(text)) and match[2] in MONTHS:
        day = match[1] + match[3]
        if bool(match[1]) != bool(match[3]) and len(day) <= 2 and 1 <= int(day) <= 31:
            return Stamp(int(day), MONTHS[match[2]], NO_YEAR, "dmy", or_year=not clocked)
    return None


def _read_date(text: str) -> Stamp | None:
    if compact := _COMPACT.fullmatch(text):
        return Stamp(int(compact[1]), int(compact[2]), int(compact[3]), "ymd")
    if match := _MONTH_ALONE.fullmatch(text) or _MONTH_THEN_YEAR.fullmatch(text):
        return Stamp(int(match["y"]), int(match["m"] or 3 * int(match["q"]) - 2), 1, "ymd")
    plain = re.sub(r"(?<=\d)(st|nd|rd|th)\b|日", "", re.sub("[年月]", "-", text))
    numbers = re.findall(r"\d+", plain)
    if months := [MONTHS[word] for word in re.findall(r"[^\W\d_]+", plain) if word in MONTHS]:
        if len(numbers) == 1 and len(numbers[0]) in (2, 4) and not plain[0].isdigit():
            return Stamp(int(numbers[0]), months[-1], 1, "ymd")
        if len(numbers) == 2 and max(map(len, numbers)) in (2, 4):
            order = "ymd" if len(numbers[0]) == 4 else "dmy"
            return Stamp(int(numbers[0]), months[-1], int(numbers[1]), order)
    elif match := _NUMERIC_DATE.fullmatch(plain):
        first, second, third = int(match[1]), int(match[3]), int(match[4])
        if len(match[1]) == 4 and len(match[4]) <= 2:
            return Stamp(first, second, third, "ymd")
        if len(match[1]) <= 2 and len(match[4]) in (2, 4) and (match[2] != " " or third > 99):
            return Stamp(first, second, third, "")
    return None


def is_number(text: str) -> bool:
    match = NUMBER.fullmatch(text)
    return match is not None and not (match["suffix"] or "").isalpha()


@lru_cache(maxsize=4096)
def cell_kind(text: str) -> CellKind:
    if not text:
        return "blank"
    if is_number(text):
        return "number"
    return "time" if read_stamp(text) or read_seconds(text) is not None else "text"


def is_word(cell: str) -> bool:
    return cell_kind(cell) == "text" and not STATUS.fullmatch(cell)


def decimal_mark_shown(digits: str) -> str | None:
    """'point' or 'comma' where the digits prove it; 1.234 and 1,234 could be either."""
    marks = re.findall("[.,]", digits)
    if not marks or re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        return None
    groups_only = len(marks) > 1 and marks[-1] == marks[0]
    return "point" if (marks[-1] == ".") != groups_only else "comma"


def as_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return (cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)).strip()
