"""The kinds, units and names that the user gives to a table's columns.

Every option names a column as the file does, so that no correction depends on another.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from varsieve.engine.core.errors import InputError
from varsieve.engine.core.options import Names, make
from varsieve.engine.core.table import Table
from varsieve.engine.core.wording import find_name
from varsieve.engine.reading.numbers import as_categories
from varsieve.engine.reading.settings import Reading

KINDS = {
    "number": "numbers",
    "category": "categories",
    "direction": "directions",
    "running total": "totals",
}
"""The option that lists the columns of each kind."""


def corrected(table: Table, asked: Reading, written: Sequence[str] = ()) -> Table:
    """`written` are the file's own columns, some of which have become times or been reshaped."""
    known = list(dict.fromkeys([*table.columns, *written]))
    labels, plain, directions, totals = (
        {find_name(name, known, "column") for name in names}
        for names in (asked.categories, asked.numbers, asked.directions, asked.totals)
    )
    stated = labels | plain | directions | totals
    directions |= set(table.directions) - stated
    totals |= set(table.totals) - stated
    frame = table.frame.copy(deep=False)
    for column in labels:
        if column in frame and table.kind(column) == "number":
            frame[column] = as_categories(frame[column])
    units = {**table.units, **assignments(asked.units, table.columns)}
    names = _new_names(table.columns, assignments(asked.rename, table.columns))
    return replace(
        table,
        frame=frame,
        units={column: unit for column, unit in units.items() if unit},
        directions=tuple(column for column in names if column in directions),
        totals=tuple(column for column in names if column in totals),
    ).renamed(names)


def assignments(pairs: Names, columns: Sequence[str]) -> dict[str, str]:
    """Texts such as 'Flow=m³/s', by column. A column's own name may hold an equals sign."""
    given = {}
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f"'{pair}' needs an equals sign after the column's name.")
        heads = [column for column in columns if pair.startswith(f"{column}=")]
        head = max(heads, key=len, default=pair.partition("=")[0])
        given[find_name(head, columns, "column")] = pair[len(head) + 1 :].strip()
    return given


def _new_names(columns: list[str], given: dict[str, str]) -> dict[str, str]:
    names = {column: given.get(column) or column for column in columns}
    for name, uses in Counter(names.values()).items():
        if uses > 1:
            raise InputError(f"Two columns would be called '{name}': choose another name.")
    return names


def correction(options: Mapping[str, Any], column: str, part: str, value: str) -> dict[str, Names]:
    """The options to change, so that a column's `part` (kind, units or rename) becomes `value`.

    `column` is its name under the present `options`.
    """
    asked = make(Reading, options)
    renamed = (pair for pair in asked.rename if pair.endswith(f"={column}"))
    written = next(renamed, column).removesuffix(f"={column}")
    folded = written.casefold()
    if part == "kind":
        return {
            option: (
                *(name for name in getattr(asked, option) if name.casefold() != folded),
                *[written] * (kind == value),
            )
            for kind, option in KINDS.items()
        }
    others = [pair for pair in getattr(asked, part) if not pair.casefold().startswith(f"{folded}=")]
    restores = part == "rename" and value == written
    return {part: (*others, *([] if restores else [f"{written}={value}"]))}
