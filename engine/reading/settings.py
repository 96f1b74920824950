"""The reading options, and the log kept while a file is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.options import Names, Option, Settings

MAX_TEXT_BYTES = 2_000_000_000
MAX_WORKBOOK_BYTES = 200_000_000
MAX_CELLS = 250_000_000
MAX_COLUMNS = 20_000
HEAD_ROWS = 1200
"""How many rows are searched for the names, the units and the start of the data."""

SEPARATORS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " ", "none": "\x1f"}
DECIMALS = {"point": "Point: 1,234.5", "comma": "Comma: 1.234,5"}
DATE_ORDERS = {"dmy": "Day first", "mdy": "Month first", "ymd": "Year first"}


@dataclass(frozen=True, kw_only=True)
class Reading(Settings):
    """How to read a file. Whatever is left as `None` is worked out from the file."""

    sheet: Annotated[str | None, Option("Sheet", "The sheet that holds the data.")] = None
    encoding: Annotated[
        str | None, Option("Encoding", "The text encoding, such as utf-8 or cp1250.")
    ] = None
    separator: Annotated[
        str | None,
        Option(
            "Separator",
            "What stands between the cells of a line.",
            choices={name: name.capitalize() for name in SEPARATORS},
        ),
    ] = None
    decimal: Annotated[
        str | None, Option("Decimal mark", "How numbers are written.", choices=DECIMALS)
    ] = None
    header_row: Annotated[
        int | None, Option("Header row", "The row with the column names; 0 for none.", 0, 1000)
    ] = None
    units_row: Annotated[
        int | None, Option("Units row", "The row with the units; 0 for none.", 0, 1000)
    ] = None
    first_row: Annotated[
        int | None, Option("First data row", "The row where the values begin.", 1, 1000)
    ] = None
    time: Annotated[
        Names | None,
        Option(
            "Time columns",
            "The column with the times, or its parts from the largest down; 'none' for no times.",
        ),
    ] = None
    date_order: Annotated[
        str | None,
        Option("Date order", "How to read a date such as 01/02/03.", choices=DATE_ORDERS),
    ] = None
    zone: Annotated[
        str | None,
        Option(
            "Time zone",
            "The zone of local times, such as Europe/Berlin, so that lags span clock changes.",
            unset="As written",
        ),
    ] = None
    repeats: Annotated[
        str,
        Option(
            "Repeated times",
            "What to do with different rows that have the same time.",
            choices={
                "keep": "Keep all",
                "first": "Keep first",
                "last": "Keep last",
                "mean": "Average",
            },
        ),
    ] = "keep"
    shape: Annotated[
        str | None,
        Option(
            "Shape",
            "A long table has a row for each tag and time, and is turned into a column per tag.",
            choices={"wide": "Wide", "long": "Long: tag, time, value"},
        ),
    ] = None
    missing: Annotated[
        Names | None,
        Option("Missing-value codes", "Values that mean 'no value', such as -999; or 'none'."),
    ] = None
    censored: Annotated[
        str,
        Option(
            "Below a limit",
            "What a value such as <0.05 becomes. One such as >100 becomes its limit, or a gap.",
            choices={"half": "Half the limit", "limit": "The limit", "missing": "A gap"},
        ),
    ] = "half"
    categories: Annotated[
        Names, Option("Read as categories", "Columns whose numbers are only labels.")
    ] = ()
    numbers: Annotated[
        Names, Option("Read as numbers", "Columns to read as plain numbers, with text as gaps.")
    ] = ()
    directions: Annotated[
        Names, Option("Read as directions", "Columns of degrees, which wrap around at 360.")
    ] = ()
    totals: Annotated[
        Names, Option("Read as running totals", "Columns that add up, and may restart from zero.")
    ] = ()
    rename: Annotated[
        Names, Option("New names", "Names to give to columns, such as Column 5=Flow.")
    ] = ()
    units: Annotated[Names, Option("Units", "Units to give to columns, such as Flow=m³/s.")] = ()

    def __post_init__(self) -> None:
        for name in ("rename", "units"):
            if isinstance(given := getattr(self, name), Mapping):
                object.__setattr__(self, name, [f"{old}={new}" for old, new in given.items()])
        super().__post_init__()


@dataclass
class ReadingLog:
    """The user's options, and what was guessed and converted under them."""

    asked: Reading
    guesses: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def note(self, sentence: str) -> None:
        self.notes.append(sentence)


def says_none(names: Names | None) -> bool:
    return names is not None and [name.lower() for name in names] in ([], ["none"])


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns and the limit is {MAX_COLUMNS:,}: export fewer."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"The table has {rows:,} rows of {columns:,} columns and the limit is {MAX_CELLS:,} "
            "cells: export a shorter period or fewer columns."
        )
